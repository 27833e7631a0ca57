"""The Inbox screen, and the changes that people make to messages."""

import base64
import re
import zlib
from typing import NamedTuple, Self
from urllib.parse import urlencode

import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.access import name_of
from reliefbench.desk.edits import Conflict, Edit
from reliefbench.desk.inbox_state import ROWS_ON_A_PAGE, InboxState, Status
from reliefbench.desk.rows import Entry, rows_of
from reliefbench.desk.web import desk_of, person, rendered, with_body

# `like`, `sender` and `since` each stand for a small list of its own, which a search leaves.
_FILTERS = ("label", "status", "owner", "search", "like", "sender", "since")
_STATUSES: dict[str, Status] = {"open": "open", "done": "done", "all": "all"}
_MESSAGE_NUMBER = re.compile(r"\s*#?(\d{1,9})\s*")


class _Listing(NamedTuple):
    """A list of messages: its filters, whether each message is in it, and the counts beside it."""

    filters: dict[str, str]
    is_match: np.ndarray
    counts: dict[str, int]

    @classmethod
    def of(cls, request: Request, state: InboxState) -> Self:
        query = request.query_params
        filters = {name: query[name] for name in _FILTERS if query.get(name, "").strip()}
        by_label = state.by_label()
        by_owner = state.by_owner(name_of(request))
        choices = {"status": _STATUSES.keys(), "label": by_label.keys(), "owner": by_owner.keys()}
        for name, known in choices.items():
            if filters.get(name) not in known:  # such as a label that has been removed
                filters.pop(name, None)
        is_found = _found(request, state, filters)
        is_wanted = is_found & state.with_status(_STATUSES[filters.get("status", "open")])
        with_label = is_wanted & by_label[filters.get("label", "")]
        with_owner = is_wanted & by_owner[filters.get("owner", "")]
        is_match = with_label & with_owner

        counts = {f"label:{key}": _count(mask & with_owner) for key, mask in by_label.items()}
        counts |= {f"owner:{key}": _count(mask & with_label) for key, mask in by_owner.items()}
        return cls(filters, is_match, counts | {"listed": _count(is_match), "found": _count(is_found)})


def inbox(request: Request) -> Response:
    """The most urgent messages of a list that the earlier pages have not shown.

    The link to the next page names all those shown so far, so that nothing is skipped or repeated when the
    order changes, or the desk is restarted, between two pages.
    """
    with desk_of(request).reading() as state:
        filters, is_match, counts = _Listing.of(request, state)
        is_shown = _unpacked(request.query_params.get("after", ""), len(state))
        numbered = _numbered(state, filters.get("search", ""))
        members = []
        if numbered and not is_shown[numbered - 1]:  # it comes first, whatever the filters are
            members.append(np.array([numbered - 1]))
            is_shown[numbered - 1] = True
        members += _first_rows(state, filters, is_match & ~is_shown)
        rows = rows_of(state, members)
        for row in rows:
            is_shown[np.array(row.ids) - 1] = True

        def link(**changed: str | int) -> str:
            return "/?" + urlencode({name: value for name, value in (filters | changed).items() if value})

        page = rendered(
            request,
            "inbox.html",
            filters=filters,
            counts=counts,
            groups=state.history.codebook.groups,
            rows=rows,
            unsorted=state.unsorted,
            numbered=numbered,
            link=link,
            is_first_page="after" not in request.query_params,
            next_page=(is_match & ~is_shown).any() and link(after=_packed(is_shown)),
        )
        return HTMLResponse(page)


def message_page(request: Request) -> Response:
    """One message, opened. This is the link that people pass on."""
    number = request.path_params["number"]
    with desk_of(request).reading() as state:
        entry = _entry(state, number, is_opened=True)
        page = rendered(request, "message.html", entry=entry, number=number)
        return HTMLResponse(page, 200 if entry else 404)


def entry(request: Request) -> Response:
    """One entry of the inbox as it is now, and with `opened` its form and history too."""
    is_opened = "opened" in request.query_params
    with desk_of(request).reading() as state:
        entry = _entry(state, request.query_params.get("id", ""), is_opened=is_opened)
        return HTMLResponse(rendered(request, "entry.html", entry=entry, is_opened=is_opened))


def news(request: Request) -> Response:
    """For an open list: its counts now, and the latest change to each message since the change `seen`."""
    seen = _numbers(request.query_params.get("seen", "0"), count=1)[0]
    with desk_of(request).reading() as state:
        changes = state.history.changes
        changed = {message: change.id for change in changes[seen:] for message in change.messages}
        counts = _Listing.of(request, state).counts
        return JSONResponse({"counts": counts, "changed": changed, "seen": len(changes)})


def status(request: Request) -> Response:
    """What an open page asks for every few seconds. `since` is when the person last saw the whole inbox."""
    desk = desk_of(request)
    with desk.reading() as state:
        worker_status = desk.worker_status
        since = request.query_params.get("since")
        arrived = np.flatnonzero(_arrived(request, state, since) if since else [])
        urgent = arrived[state.is_urgent(arrived)]
        return JSONResponse(
            {
                "work": desk.work,
                "doing": worker_status.doing,
                "notices": list(worker_status.notices.values()),
                "messages": state.message_count,
                "sorted": state.message_count - state.unsorted,
                "arrived": len(arrived),
                "urgent": len(urgent),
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
        with desk_of(request).reading() as state:
            details = rendered(request, "conflict.html", changes=conflict.changes)
            seen = len(state.history.changes)
        return JSONResponse({"error": str(conflict), "html": details, "seen": seen}, 409)
    return JSONResponse({"changes": numbers, "change": max(numbers, default=None)})


def _found(request: Request, state: InboxState, filters: dict[str, str]) -> np.ndarray:
    """Whether each message is in a list, whatever its status, label and owner."""
    is_found = state.with_status("all")
    if "search" in filters:
        is_found &= desk_of(request).search.matching(filters["search"])
    if "like" in filters:
        is_found &= state.groups == state.groups[_position(state, filters["like"])]
    if "sender" in filters:
        is_found &= np.isin(np.arange(len(state)), state.of_sender(_position(state, filters["sender"])))
    if "since" in filters:
        is_found &= _arrived(request, state, filters["since"])
    return is_found


def _first_rows(state: InboxState, filters: dict[str, str], is_match: np.ndarray) -> list[np.ndarray]:
    if "sender" in filters:
        sent = state.of_sender(_position(state, filters["sender"]))
        return list(sent[is_match[sent]][:ROWS_ON_A_PAGE, np.newaxis])
    # Someone who searches, or asks for look-alikes, wants to see each message.
    return state.first_rows(is_match, grouped="like" not in filters and "search" not in filters)


def _arrived(request: Request, state: InboxState, since: str) -> np.ndarray:
    """A moment is written as the ids of the last message and the last change, as in "600-45"."""
    last_message, last_change = _numbers(since, count=2)
    return state.arrived_since(last_message, last_change, name_of(request))


def _numbers(text: str, count: int) -> list[int]:
    numbers = re.findall(r"\d{1,9}", text)
    if len(numbers) != count:
        raise HTTPException(404, "There is no such page.")
    return list(map(int, numbers))


def _numbered(state: InboxState, text: str) -> int | None:
    """The id of the message that "20" or "#20" names, if it is at the desk."""
    number = _MESSAGE_NUMBER.fullmatch(text)
    return int(number[1]) if number and state.history.has(int(number[1])) else None


def _entry(state: InboxState, text: str, *, is_opened: bool) -> Entry | None:
    number = _numbered(state, text)
    if not number:
        return None
    (row,) = rows_of(state, [np.array([number - 1])], is_opened=is_opened)
    return row.entries[0]


def _position(state: InboxState, text: str) -> int:
    number = _numbered(state, text)
    if not number:
        raise HTTPException(404, "There is no such message.")
    return number - 1


def _count(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


def _packed(is_shown: np.ndarray) -> str:
    """A bit for each message, compressed to fit an address. Each page adds about 60 characters."""
    return base64.urlsafe_b64encode(zlib.compress(np.packbits(is_shown).tobytes())).decode()


def _unpacked(text: str, count: int) -> np.ndarray:
    try:
        bits = zlib.decompressobj().decompress(base64.urlsafe_b64decode(text), count // 8 + 1)
    except (ValueError, zlib.error):
        raise HTTPException(404, "There is no such page.") from None
    padded = bits.ljust(count // 8 + 1, b"\0")
    return np.unpackbits(np.frombuffer(padded, np.uint8), count=count).astype(bool)


ROUTES = [
    Route("/", inbox),
    Route("/messages/{number}", message_page),
    Route("/entry", entry),
    Route("/news", news),
    Route("/status", status),
    Route("/changes", with_body(change), methods=["POST"]),
]
