"""The Label screen, which offers one message after another."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.history import History
from reliefbench.desk.web import desk_of, person, rendered, with_body
from reliefbench.desk.worker_status import Suggestion


class _Labeller(BaseModel):
    """A labelling page, and the message that it shows, if it wants to keep that one."""

    page: str = Field(max_length=64)
    message: int = 0
    picked_as: Literal["random", "uncertain", ""] = ""


def labelling(request: Request) -> Response:
    with desk_of(request).reading() as state:
        return HTMLResponse(rendered(request, "labelling.html", yeses=_yeses(state.history)))


def findings(request: Request) -> Response:
    with desk_of(request).reading() as state:
        return HTMLResponse(rendered(request, "findings.html", yeses=_yeses(state.history)))


def next_to_label(request: Request, body: bytes) -> Response:
    """Give a page its message. It comes without the model's guesses, which would sway the labeller."""
    labeller = _Labeller.model_validate_json(body)
    desk = desk_of(request)
    with desk.reading() as state:
        if 1 <= labeller.message <= len(state):
            desk.label_queue.hold(labeller.page, Suggestion(labeller.message, labeller.picked_as))
        suggestion = desk.label_queue.next_for(labeller.page, person(request), desk.worker_status.suggestions)
        if suggestion is None:
            return JSONResponse({"message": None, "busy": bool(desk.worker_status.doing)})
        text = desk.database.messages([suggestion.message])[suggestion.message].text
        return JSONResponse({**suggestion._asdict(), "text": text, "seen": len(state.history.changes)})


def _yeses(history: History) -> Counter[str]:
    """To how many texts people have given each label."""
    answers = (change.value["answers"] for change in history.labellings().values())
    return Counter(key for answer in answers for key, is_yes in answer.items() if is_yes)


ROUTES = [
    Route("/label", labelling),
    Route("/label", with_body(next_to_label), methods=["POST"]),
    Route("/findings", findings),
]
