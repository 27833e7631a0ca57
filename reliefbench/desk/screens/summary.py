"""The Summary screen, which prints as the situation report, and its tables as files."""

import datetime
import io
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from reliefbench.desk import summary
from reliefbench.desk.exports import Row, sorting_note, write_rows
from reliefbench.desk.inbox_state import InboxState
from reliefbench.desk.sharing import may_be_sensitive
from reliefbench.desk.summary import Category, Counts
from reliefbench.desk.web import desk_of, rendered
from reliefbench.triage.redaction import redact, redact_cell

_HOURS_OF_A_SHIFT = 12
_MOST_LINES = 20
_MOST_CATEGORIES = 12
_CASE_CHARACTERS = 200
_CASE_COLUMNS = ["number", "time", "place", "taken_by", "text"]


@dataclass(frozen=True)
class _Report:
    """What a request chose, and the counts. `plotted` is a position in `categories`."""

    since: datetime.datetime
    plotted: int
    by: str
    categories: list[Category]
    tables: dict[str, Counts]


def summary_page(request: Request) -> Response:
    desk = desk_of(request)
    with desk.reading() as state:
        report = _report(request, state)
        key = report.categories[report.plotted].key
        choices = {"since": report.since.isoformat(timespec="minutes"), "label": key, "by": report.by}
        days = report.tables["day"]
        totals = (days.by_people + days.guessed).sum(axis=0)
        commonest = np.argsort(-totals, kind="stable")[:_MOST_CATEGORIES]
        cases, urgent_count = _cases(state)
        values = {
            "report": report,
            "choices": choices,
            "query": urlencode(choices),
            "columns": desk.summariser.columns(),
            "shown": sorted({report.plotted, *commonest.tolist()}),
            "days": days.shortened(_MOST_LINES, "other days"),
            "places": report.tables["place"].shortened(_MOST_LINES, "others"),
            "undated": int(np.count_nonzero(state.with_status("all") & ~state.history.index.has_day)),
            "cases": cases,
            "urgent_count": urgent_count,
            "sorting_note": sorting_note(state),
            "now": datetime.datetime.now(),
        }
        return HTMLResponse(rendered(request, "summary.html", **values))


def download(request: Request) -> Response:
    """One table in full, with exact counts. The counts for partners are on the Export screen."""
    table = request.path_params["table"]
    with desk_of(request).reading() as state:
        report = _report(request, state)
        note = sorting_note(state)
        if table == "urgent":
            header, rows = _CASE_COLUMNS, _cases(state)[0]
        elif table in report.tables:
            title = {
                "shift": f"since {report.since:%Y-%m-%d %H:%M}",
                "day": "day",
                "place": "value" if report.by else "place",
            }[table]
            header = [title, "label", "messages", "labelled_by_team", "guessed_by_desk"]
            rows = [
                dict(zip(header, line, strict=True))
                for line in _lines(report.tables[table], report.categories)
            ]
        else:
            raise HTTPException(404, "There is no such table.")
    content = io.BytesIO()
    write_rows(content, Path("table.csv"), header, [rows], note)
    disposition = f'attachment; filename="summary-{table}-{datetime.date.today()}.csv"'
    return Response(content.getvalue(), headers={"Content-Disposition": disposition}, media_type="text/csv")


def _report(request: Request, state: InboxState) -> _Report:
    query = request.query_params
    summariser = desk_of(request).summariser
    categories = summary.categories_of(state)
    keys = [category.key for category in categories]
    plotted = keys.index(query["label"]) if query.get("label") in keys else 0
    by = query["by"] if query.get("by") in summariser.columns() else ""
    since = _start(query.get("since", ""))
    tables = {
        "shift": summary.since(state, categories, since),
        "day": summary.by_day(state, categories),
        "place": summariser.by_column(categories, by, plotted),
    }
    return _Report(since, plotted, by, categories, tables)


def _start(text: str) -> datetime.datetime:
    if not text:
        earlier = datetime.datetime.now() - datetime.timedelta(hours=_HOURS_OF_A_SHIFT)
        return earlier.replace(minute=0, second=0, microsecond=0)
    try:
        return datetime.datetime.fromisoformat(text).astimezone().replace(tzinfo=None)
    except (ValueError, OverflowError, OSError):
        raise HTTPException(400, "Give a day and a time, such as 2026-03-14T08:00.") from None


def _lines(counts: Counts, categories: list[Category]) -> list[list[str | int | None]]:
    lines: list[list[str | int | None]] = []
    for line, name in enumerate(counts.names):
        lines.append([name, "All messages", int(counts.messages[line]), None, None])
        pairs = zip(counts.by_people[line].tolist(), counts.guessed[line].tolist(), strict=True)
        for category, (by_people, guessed) in zip(categories, pairs, strict=True):
            if by_people or guessed:
                lines.append([name, category.name, by_people + guessed, by_people, guessed])
    return lines


def _cases(state: InboxState) -> tuple[list[Row], int]:
    """The oldest open urgent cases, and how many there are. A report is passed around, so they are masked."""
    ids, count = summary.oldest_urgent(state)
    messages = state.history.database.messages(ids)
    is_sensitive = may_be_sensitive(state)
    cases: list[Row] = []
    for number in ids:
        owner = state.history.owner_of(number)
        time = state.history.index.times[number - 1].astype("datetime64[m]")
        case: Row = {
            "number": number,
            "time": str(time).replace("T", " "),
            "taken_by": owner.value if owner else "",
        }
        if is_sensitive[number - 1]:
            cases.append(case | {"place": "", "text": "(It may be sensitive. Open it at the desk.)"})
        else:
            text = redact(messages[number].text)
            text = text if len(text) <= _CASE_CHARACTERS else f"{text[:_CASE_CHARACTERS]}..."
            cases.append(case | {"place": redact_cell(messages[number].place), "text": text})
    return cases, count


ROUTES = [Route("/summary", summary_page), Route("/summary/{table}.csv", download)]
