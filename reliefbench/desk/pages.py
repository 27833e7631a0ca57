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
from reliefbench.desk.columns import first_with_role
from reliefbench.desk.edits import MOST_MESSAGES, NOTE_CHARACTERS
from reliefbench.desk.exports import column_name, local_time
from reliefbench.desk.inbox_state import NO_LABEL, InboxState, Status
from reliefbench.desk.intake import MOST_ROWS, UPLOAD_MEGABYTES
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.rows import described, rows_of
from reliefbench.models.codebooks.needs import UNCHECKED, needs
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


def desk_of(request: Request) -> OpenDesk:
    return request.app.state.desk


def rendered(request: Request, template: str, **values: Any) -> str:
    """A template, with what every page knows. Call it inside `OpenDesk.reading`."""
    desk = desk_of(request)
    history = desk.state.history
    return TEMPLATES.get_template(template).render(
        desk_name=desk.database.path.stem,
        who=name_of(request),
        worker_status=desk.worker_status,
        history=history,
        codebook=history.codebook,
        seen=len(history.changes),
        message_count=len(desk.state),
        **values,
    )


def inbox(request: Request) -> Response:
    """The most urgent rows that pass the filters. `like` lists one row's messages, each by itself."""
    query = request.query_params
    filters = {name: query[name] for name in ("label", "status", "search", "like") if query.get(name)}
    status = _STATUSES.get(filters.get("status", ""), "open")
    desk = desk_of(request)
    with desk.reading() as state:
        is_wanted = np.ones(len(state), bool)
        if filters.get("search", "").strip():
            is_wanted &= desk.search.matching(filters["search"])
        if "like" in filters:
            is_wanted &= state.groups == state.groups[_message_ids(state, filters["like"])[0] - 1]
        is_match = is_wanted & state.matching(filters.get("label", ""), status)
        page = state.page(is_match, _number(query.get("below", "inf")), grouped="like" not in filters)

        def link(**changed: str | float) -> str:
            return "/?" + urlencode({name: value for name, value in (filters | changed).items() if value})

        values = {
            "page": page,
            "rows": rows_of(state, page.rows),
            "label_counts": state.label_counts(is_wanted & state.matching("", status)),
            "is_first_page": "below" not in query,
        }
        return HTMLResponse(
            rendered(request, "inbox.html", filters=filters, status=status, link=link, **values)
        )


def entry(request: Request) -> Response:
    """One entry of the inbox as it is now, and with `editing` its form and history too."""
    with desk_of(request).reading() as state:
        ids = _message_ids(state, request.query_params.get("ids", ""))
        (row,) = rows_of(state, [np.array(ids) - 1])
        is_editing = "editing" in request.query_params
        return HTMLResponse(rendered(request, "entry.html", entry=row.entries[0], is_editing=is_editing))


def labelling(request: Request) -> Response:
    with desk_of(request).reading():
        return HTMLResponse(rendered(request, "labelling.html"))


def findings(request: Request) -> Response:
    with desk_of(request).reading():
        return HTMLResponse(rendered(request, "findings.html"))


def codebook(request: Request) -> Response:
    with desk_of(request).reading() as state:
        has_built_in_words = any(label.words in _built_in_words() for label in state.history.codebook.labels)
        return HTMLResponse(rendered(request, "codebook.html", caution=has_built_in_words and UNCHECKED))


def new_messages(request: Request) -> Response:
    with desk_of(request).reading() as state:
        uploads = [change for change in state.history.changes if change.kind == "upload"]
        values = {"suffixes": SUFFIXES, "megabytes": UPLOAD_MEGABYTES, "most_rows": MOST_ROWS}
        return HTMLResponse(rendered(request, "add.html", uploads=uploads[::-1][:_UPLOADS_SHOWN], **values))


def export(request: Request) -> Response:
    desk = desk_of(request)
    with desk.reading():
        desk.search.catch_up()
        columns = [*map(column_name, desk.search.columns), "notes", "added"]
        return HTMLResponse(rendered(request, "export.html", columns=columns, caution=CAUTION))


def summary_page(request: Request) -> Response:
    desk = desk_of(request)
    with desk.reading() as state:
        choices = _summary_choices(request)
        tables = {plot: _counts(desk, choices, plot) for plot in ("day", "column") if len(state)}
        unsorted = len(state) - len(state.model_scores)
        values = {"columns": list(desk.search.columns), "query": urlencode(choices), "unsorted": unsorted}
        return HTMLResponse(rendered(request, "summary.html", choices=choices, tables=tables, **values))


def summary_plot(request: Request) -> Response:
    desk = desk_of(request)
    plot = request.path_params["plot"]
    with desk.reading() as state:
        choices = _summary_choices(request)
        counts = _counts(desk, choices, plot) if len(state) else None
        if counts is None:
            raise HTTPException(404, "There is no such plot.")
        codebook = state.history.codebook
        column = codebook.keys.index(choices["label"])
        chart = counts.chart("Day" if plot == "day" else choices["by"], column, codebook.labels[column].name)
    return Response(desk.services.draw(chart), media_type="image/svg+xml")


def status(request: Request) -> Response:
    """What an open page asks for every few seconds."""
    desk = desk_of(request)
    with desk.reading() as state:
        worker_status = desk.worker_status
        return JSONResponse(
            {
                "doing": worker_status.doing,
                "progress": worker_status.progress,
                "notices": list(worker_status.notices.values()),
                "messages": len(state),
                "sorted": len(state.model_scores),
                "sorting": worker_status.scores_version,
                "learnt": state.model_scores.learnt_up_to,
                "seen": len(state.history.changes),
            }
        )


@cache
def _built_in_words() -> set[Sequence[str]]:
    return {code.words for code in needs()}


def _summary_choices(request: Request) -> dict[str, str]:
    desk = desk_of(request)
    desk.search.catch_up()
    columns = list(desk.search.columns)
    codebook = desk.state.history.codebook
    allowed = {
        "label": [codebook.by_priority[0].key, *codebook.keys],
        "date": [first_with_role("date", columns), "", *columns],
        "order": ["", "day-first", "month-first"],
        "by": [first_with_role("place", columns), "", *columns],
    }
    query = request.query_params
    return {name: query[name] if query.get(name) in values else values[0] for name, values in allowed.items()}


def _counts(desk: OpenDesk, choices: dict[str, str], plot: str) -> summary.Counts | None:
    if plot == "day":
        return desk.summariser.by_day(choices["date"], choices["order"] or None)
    return desk.summariser.by_column(choices["by"]) if plot == "column" and choices["by"] else None


def _message_ids(state: InboxState, text: str) -> list[int]:
    words = text.split(",")[:MOST_MESSAGES]
    if not all(word.isdecimal() and len(word) < 10 and 1 <= int(word) <= len(state) for word in words):
        raise HTTPException(404, "There is no such message.")
    return list(map(int, words))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise HTTPException(404, "There is no such page.") from None
