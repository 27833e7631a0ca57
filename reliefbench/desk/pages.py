"""The pages that people read, and the pieces of them that are loaded later."""

import datetime
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from reliefbench.desk import summary
from reliefbench.desk.access import name_of
from reliefbench.desk.board import NO_LABEL, Board, Status
from reliefbench.desk.columns import first_with_role
from reliefbench.desk.edits import MOST_MESSAGES, NOTE_CHARACTERS
from reliefbench.desk.exports import column_name, local_time
from reliefbench.desk.intake import MOST_ROWS, UPLOAD_MEGABYTES
from reliefbench.desk.office import Office
from reliefbench.desk.rows import described, rows_of
from reliefbench.models.needs import UNCHECKED, needs
from reliefbench.tables.formats import SUFFIXES
from reliefbench.triage.redaction import CAUTION

_STATUSES: dict[str, Status] = {"open": "open", "done": "done", "all": "all"}
_UPLOADS_SHOWN = 10


def _when(moment: str) -> str:
    time = local_time(moment)
    return f"{time:%H:%M}" if time.date() == datetime.date.today() else f"{time.day} {time:%b %H:%M}"


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {"when": _when, "spaced": lambda name: name.replace("_", " "), "count": "{:,}".format}
TEMPLATES.globals |= {
    "zip": zip,
    "described": described,
    "NO_LABEL": NO_LABEL,
    "NOTE_CHARACTERS": NOTE_CHARACTERS,
}


def office_of(request: Request) -> Office:
    return request.app.state.office


def rendered(request: Request, template: str, **values: Any) -> str:
    """A template, with what every page knows. Call it inside `Office.reading`."""
    office = office_of(request)
    history = office.board.history
    return TEMPLATES.get_template(template).render(
        desk_name=office.database.path.stem,
        who=name_of(request),
        news=office.news,
        history=history,
        codebook=history.codebook,
        seen=len(history.changes),
        message_count=len(office.board),
        **values,
    )


def inbox(request: Request) -> Response:
    """The most urgent rows that pass the filters. `like` lists one row's messages, each by itself."""
    query = request.query_params
    filters = {name: query[name] for name in ("label", "status", "search", "like") if query.get(name)}
    status = _STATUSES.get(filters.get("status", ""), "open")
    office = office_of(request)
    with office.reading() as board:
        is_wanted = np.ones(len(board), bool)
        if filters.get("search", "").strip():
            is_wanted &= office.search.matching(filters["search"])
        if "like" in filters:
            is_wanted &= board.groups == board.groups[_message_ids(board, filters["like"])[0] - 1]
        is_match = is_wanted & board.matching(filters.get("label", ""), status)
        page = board.page(is_match, _number(query.get("below", "inf")), grouped="like" not in filters)

        def link(**changed: str | float) -> str:
            return "/?" + urlencode({name: value for name, value in (filters | changed).items() if value})

        values = {
            "page": page,
            "rows": rows_of(board, page.rows),
            "label_counts": board.label_counts(is_wanted & board.matching("", status)),
            "is_first_page": "below" not in query,
        }
        return HTMLResponse(
            rendered(request, "inbox.html", filters=filters, status=status, link=link, **values)
        )


def entry(request: Request) -> Response:
    """One entry of the inbox as it is now, and with `editing` its form and history too."""
    with office_of(request).reading() as board:
        ids = _message_ids(board, request.query_params.get("ids", ""))
        (row,) = rows_of(board, [np.array(ids) - 1])
        is_editing = "editing" in request.query_params
        return HTMLResponse(rendered(request, "entry.html", entry=row.entries[0], is_editing=is_editing))


def labelling(request: Request) -> Response:
    with office_of(request).reading():
        return HTMLResponse(rendered(request, "labelling.html"))


def findings(request: Request) -> Response:
    with office_of(request).reading():
        return HTMLResponse(rendered(request, "findings.html"))


def codebook(request: Request) -> Response:
    with office_of(request).reading() as board:
        has_built_in_words = any(label.words in _built_in_words() for label in board.history.codebook.labels)
        return HTMLResponse(rendered(request, "codebook.html", caution=has_built_in_words and UNCHECKED))


def new_messages(request: Request) -> Response:
    with office_of(request).reading() as board:
        uploads = [change for change in board.history.changes if change.kind == "upload"]
        values = {"suffixes": SUFFIXES, "megabytes": UPLOAD_MEGABYTES, "most_rows": MOST_ROWS}
        return HTMLResponse(rendered(request, "add.html", uploads=uploads[::-1][:_UPLOADS_SHOWN], **values))


def export(request: Request) -> Response:
    office = office_of(request)
    with office.reading():
        office.search.catch_up()
        columns = [*map(column_name, office.search.columns), "notes", "added"]
        return HTMLResponse(rendered(request, "export.html", columns=columns, caution=CAUTION))


def summary_page(request: Request) -> Response:
    office = office_of(request)
    with office.reading() as board:
        choices = _summary_choices(request)
        tables = {plot: _counts(office, choices, plot) for plot in ("day", "column") if len(board)}
        unsorted = len(board) - len(board.sorting)
        values = {"columns": list(office.search.columns), "query": urlencode(choices), "unsorted": unsorted}
        return HTMLResponse(rendered(request, "summary.html", choices=choices, tables=tables, **values))


def summary_plot(request: Request) -> Response:
    office = office_of(request)
    plot = request.path_params["plot"]
    with office.reading() as board:
        choices = _summary_choices(request)
        counts = _counts(office, choices, plot) if len(board) else None
        if counts is None:
            raise HTTPException(404, "There is no such plot.")
        codebook = board.history.codebook
        column = codebook.keys.index(choices["label"])
        chart = counts.chart("Day" if plot == "day" else choices["by"], column, codebook.labels[column].name)
    return Response(office.services.draw(chart), media_type="image/svg+xml")


def status(request: Request) -> Response:
    """What an open page asks for every few seconds."""
    office = office_of(request)
    with office.reading() as board:
        news = office.news
        return JSONResponse(
            {
                "doing": news.doing,
                "progress": news.progress,
                "notices": list(news.notices.values()),
                "messages": len(board),
                "sorted": len(board.sorting),
                "sorting": news.sorting_number,
                "learnt": board.sorting.lesson,
                "seen": len(board.history.changes),
            }
        )


@cache
def _built_in_words() -> set[Sequence[str]]:
    return {code.words for code in needs()}


def _summary_choices(request: Request) -> dict[str, str]:
    office = office_of(request)
    office.search.catch_up()
    columns = list(office.search.columns)
    codebook = office.board.history.codebook
    allowed = {
        "label": [codebook.by_priority[0].key, *codebook.keys],
        "date": [first_with_role("date", columns), "", *columns],
        "order": ["", "day-first", "month-first"],
        "by": [first_with_role("place", columns), "", *columns],
    }
    query = request.query_params
    return {name: query[name] if query.get(name) in values else values[0] for name, values in allowed.items()}


def _counts(office: Office, choices: dict[str, str], plot: str) -> summary.Counts | None:
    if plot == "day":
        return office.summariser.by_day(choices["date"], choices["order"] or None)
    return office.summariser.by_column(choices["by"]) if plot == "column" and choices["by"] else None


def _message_ids(board: Board, text: str) -> list[int]:
    words = text.split(",")[:MOST_MESSAGES]
    if not all(word.isdecimal() and len(word) < 10 and 1 <= int(word) <= len(board) for word in words):
        raise HTTPException(404, "There is no such message.")
    return list(map(int, words))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise HTTPException(404, "There is no such page.") from None
