"""The Codebook screen."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.codebook_edits import CodebookConflict, CodebookEdit, checked_codebook, differences
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.web import desk_of, person, rendered, with_body
from reliefbench.models.codebooks.needs import UNCHECKED, needs

_EDITS_SHOWN = 10


def codebook(request: Request) -> Response:
    with desk_of(request).reading() as state:
        history = state.history
        has_built_in_words = any(label.words in _built_in_words() for label in history.codebook.labels)
        changes = [change for change in history.changes[1:] if change.kind == "codebook"]
        versions = zip(changes, pairwise(history.codebooks), strict=True)
        edits = [(change, differences(*pair)) for change, pair in list(versions)[::-1][:_EDITS_SHOWN]]
        return HTMLResponse(
            rendered(request, "codebook.html", caution=has_built_in_words and UNCHECKED, edits=edits)
        )


def change_codebook(request: Request, body: bytes) -> Response:
    desk = desk_of(request)
    try:
        _save_codebook(desk, CodebookEdit.model_validate_json(body), person(request))
    except CodebookConflict as conflict:
        with desk.reading():
            details = rendered(request, "codebook_conflict.html", clashes=conflict.clashes)
        return JSONResponse({"error": str(conflict), "html": details, "seen": conflict.seen}, 409)
    return JSONResponse({})


def _save_codebook(desk: OpenDesk, edit: CodebookEdit, who: str) -> None:
    """Store a new version of the codebook, if a model can be made from it."""
    while not desk.database.changes_of_request(edit.request):
        with desk.reading() as state:
            current = state.history.codebook
            codebook = checked_codebook(edit, state.history)
        if codebook == current:
            return
        desk.services.check(codebook)
        with desk.database.writing(), desk.reading() as state:
            if state.history.codebook == current:  # or else someone was quicker, and it is merged again
                desk.database.add_change(who, "codebook", [], codebook.to_json(), f"{edit.request}/0")


@cache
def _built_in_words() -> set[Sequence[str]]:
    return {code.words for code in needs()}


ROUTES = [
    Route("/codebook", codebook),
    Route("/codebook", with_body(change_codebook), methods=["POST"]),
]
