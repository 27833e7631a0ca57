"""The Codebook screen."""

from collections.abc import Sequence
from functools import cache

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.codebook_edits import CodebookEdit, checked_codebook
from reliefbench.desk.edits import Conflict
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.web import desk_of, person, refusal, rendered, with_body
from reliefbench.models.codebooks.needs import UNCHECKED, needs


def codebook(request: Request) -> Response:
    with desk_of(request).reading() as state:
        has_built_in_words = any(label.words in _built_in_words() for label in state.history.codebook.labels)
        return HTMLResponse(rendered(request, "codebook.html", caution=has_built_in_words and UNCHECKED))


def change_codebook(request: Request, body: bytes) -> Response:
    try:
        _save_codebook(desk_of(request), CodebookEdit.model_validate_json(body), person(request))
    except Conflict as conflict:
        return refusal(request, conflict)
    return JSONResponse({})


def _save_codebook(desk: OpenDesk, edit: CodebookEdit, who: str) -> None:
    """Store a new version of the codebook, if a model can be made from it."""
    if desk.database.change_of_request(edit.request):
        return
    with desk.reading() as state:
        codebook = checked_codebook(edit, state.history)
    desk.services.check(codebook)
    with desk.database.writing(), desk.reading() as state:
        codebook = checked_codebook(edit, state.history)  # someone may have been quicker
        desk.database.add_change(who, "codebook", [], codebook.to_json(), edit.request)


@cache
def _built_in_words() -> set[Sequence[str]]:
    return {code.words for code in needs()}


ROUTES = [
    Route("/codebook", codebook),
    Route("/codebook", with_body(change_codebook), methods=["POST"]),
]
