"""The page that asks before a message, or all of a sender's, is erased."""

from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.erasure import WHAT_REMAINS, report_of
from reliefbench.desk.message_index import MessageIndex
from reliefbench.desk.web import desk_of, person, rendered, with_body
from reliefbench.errors import ReliefbenchError

_MESSAGES_SHOWN = 20


class _Erasure(BaseModel):
    """`count` is how many messages the person was asked about."""

    message: int
    sender: bool = False
    count: int | None = None


def question(request: Request) -> Response:
    number = request.query_params.get("message", "")
    desk = desk_of(request)
    with desk.reading() as state:
        ids = _with_those_of_its_sender(state.history.index, int(number[:10]) if number.isdecimal() else 0)
        message, *others = (desk.database.messages([each])[each] for each in ids[:_MESSAGES_SHOWN])
        is_erased = state.history.index.is_erased[message.id - 1]
        values = {"message": message, "others": others, "count": len(ids), "is_erased": is_erased}
        return HTMLResponse(rendered(request, "erase.html", remains=WHAT_REMAINS, **values))


def erase(request: Request, body: bytes) -> Response:
    asked = _Erasure.model_validate_json(body)
    desk = desk_of(request)
    with desk.reading() as state:
        index = state.history.index
        ids = _with_those_of_its_sender(index, asked.message)
        ids = ids if asked.sender else ids[:1]
        if asked.count not in (None, len(ids)) and not index.is_erased[asked.message - 1]:
            raise ReliefbenchError("This sender's messages have changed. Load the page again to see them.")
    count = desk.services.erase(ids, person(request))
    return JSONResponse({"erased": count, "sentences": report_of(count)})


def _with_those_of_its_sender(index: MessageIndex, message: int) -> list[int]:
    if not 1 <= message <= len(index):
        raise HTTPException(404, "There is no such message.")
    ids = index.sent_by(index.database.messages([message])[message].sender)
    return [message, *(number for number in ids if number != message)]


ROUTES = [Route("/erase", question), Route("/erase", with_body(erase), methods=["POST"])]
