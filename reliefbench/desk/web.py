"""What every screen uses: the open desk, the person, templates and a request's body."""

import datetime
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message

from reliefbench.desk.access import NAME_CHARACTERS, name_of
from reliefbench.desk.edits import NOTE_CHARACTERS
from reliefbench.desk.exports import local_time
from reliefbench.desk.history import person_key
from reliefbench.desk.inbox_state import GROUP, NO_LABEL, NOT_UNDERSTOOD, THREAT, TO_LISTEN_TO
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.rows import described, direction, glimpse
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.chats import ATTACHMENT

BODY_MEGABYTES = 2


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
TEMPLATES.filters |= {"direction": direction, "glimpse": glimpse}
TEMPLATES.globals |= {
    "zip": zip,
    "described": described,
    "MANY_LABELS": 20,  # a longer list of labels gets a box to find one
    "NO_LABEL": NO_LABEL,
    "THREAT": THREAT,
    "NOT_UNDERSTOOD": NOT_UNDERSTOOD,
    "TO_LISTEN_TO": TO_LISTEN_TO,
    "GROUP": GROUP,
    "ATTACHMENT": ATTACHMENT,
    "NAME_CHARACTERS": NAME_CHARACTERS,
    "person_key": person_key,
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
        message_count=desk.state.message_count,
        work=desk.work,
        # What has not been sorted yet may still turn out to be urgent, so it does not count as seen.
        moment=f"{len(desk.state.model_scores)}-{len(history.changes)}",
        **values,
    )


def with_body(action: Callable[[Request, bytes], Response]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that reads a request's body, and then acts in a thread."""

    async def endpoint(request: Request) -> Response:
        body = await limited(request, BODY_MEGABYTES).body()
        return await run_in_threadpool(action, request, body)

    return endpoint


def person(request: Request) -> str:
    name = name_of(request)
    if not name:
        raise ReliefbenchError("Give your name first, so that the team can see who did what.")
    return name


def limited(request: Request, megabytes: int) -> Request:
    """The request, with a body that is refused as soon as it is known to be too long."""
    limit = megabytes * 1_000_000
    too_large = HTTPException(413, f"That is over the limit of {megabytes} MB. Send it in smaller parts.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large
        return message

    return Request(request.scope, receive)
