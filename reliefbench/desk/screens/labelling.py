"""The Label screen, which offers one message after another."""

from collections import Counter
from functools import partial
from itertools import islice
from typing import Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.access import name_of
from reliefbench.desk.rows import direction
from reliefbench.desk.web import desk_of, person, rendered, with_body
from reliefbench.desk.worker_status import Suggestion

_ANSWERS_SHOWN = 10
_CHANGES_SEARCHED = 2_000


class _Labeller(BaseModel):
    """A labelling page, and the message that it shows, if it wants to keep that one."""

    page: str = Field(max_length=64)
    message: int = 0
    picked_as: Literal["random", "uncertain", ""] = ""


def page(template: str, request: Request) -> Response:
    """The page or a part of it, with how many texts people have labelled, and how many with each label."""
    with desk_of(request).reading() as state:
        answers = [change.value["answers"] for change in state.history.labellings().values()]
        yeses = Counter(key for answer in answers for key, is_yes in answer.items() if is_yes)
        return HTMLResponse(rendered(request, template, labelled=len(answers), yeses=yeses))


def latest_answers(request: Request) -> Response:
    """What this person has answered here, and can still take back."""
    who = name_of(request)
    desk = desk_of(request)
    with desk.reading() as state:
        history = state.history
        own_answers = (
            change
            for change in reversed(history.changes[-_CHANGES_SEARCHED:])
            if change.who == who and change.kind in ("labels", "skip") and change.value["picked_as"]
        )
        in_force = (each for each in own_answers if history.can_undo(each) and history.has(each.messages[0]))
        changes = list(islice(in_force, _ANSWERS_SHOWN))
        messages = desk.database.messages(change.messages[0] for change in changes)
        answers = [(change, messages[change.messages[0]].text) for change in changes]
        return HTMLResponse(rendered(request, "answers.html", answers=answers))


def next_to_label(request: Request, body: bytes) -> Response:
    """Give a page its message. It comes without the model's guesses, which would sway the labeller."""
    labeller = _Labeller.model_validate_json(body)
    desk = desk_of(request)
    wanted = Suggestion(labeller.message, labeller.picked_as)
    with desk.reading() as state:
        suggestions = desk.worker_status.suggestions
        suggestion = desk.label_queue.next_for(labeller.page, person(request), suggestions, wanted)
        answer = {"codebook": state.history.codebook_change.id, "seen": len(state.history.changes)}
        if suggestion is None:
            return JSONResponse({**answer, "message": None, "busy": bool(desk.worker_status.doing)})
        text = desk.database.messages([suggestion.message])[suggestion.message].text
        return JSONResponse({**answer, **suggestion._asdict(), "text": text, "direction": direction(text)})


ROUTES = [
    Route("/label", partial(page, "labelling.html")),
    Route("/label", with_body(next_to_label), methods=["POST"]),
    Route("/label/choices", partial(page, "label_choices.html")),
    Route("/answers", latest_answers),
    Route("/findings", partial(page, "findings.html")),
]
