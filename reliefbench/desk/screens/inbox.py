"""The Inbox screen, and the changes that people make to messages."""

from urllib.parse import urlencode

import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.edits import MOST_MESSAGES, Conflict, Edit
from reliefbench.desk.inbox_state import InboxState, Status
from reliefbench.desk.rows import rows_of
from reliefbench.desk.web import desk_of, person, refusal, rendered, with_body

_STATUSES: dict[str, Status] = {"open": "open", "done": "done", "all": "all"}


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


def change(request: Request, body: bytes) -> Response:
    edit = Edit.model_validate_json(body)
    try:
        numbers = desk_of(request).save(edit, person(request))
    except Conflict as conflict:
        return refusal(request, conflict)
    return JSONResponse({"changes": numbers, "change": max(numbers, default=None)})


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


ROUTES = [
    Route("/", inbox),
    Route("/entry", entry),
    Route("/status", status),
    Route("/changes", with_body(change), methods=["POST"]),
]
