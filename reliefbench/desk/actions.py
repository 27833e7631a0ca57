"""The requests that change a desk, or take something out of it."""

import datetime
import re
import shutil
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path, PurePath
from typing import Literal

from pydantic import BaseModel, Field
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.types import Message

from reliefbench.desk import intake
from reliefbench.desk.access import name_of
from reliefbench.desk.edits import CodebookEdit, Conflict, Edit
from reliefbench.desk.exports import Export, What
from reliefbench.desk.intake import UPLOAD_MEGABYTES, UnclearColumn
from reliefbench.desk.pages import desk_of, rendered
from reliefbench.desk.worker_status import Suggestion
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.sources import Source
from reliefbench.tables.structure import from_json

BODY_MEGABYTES = 2


class _Labeller(BaseModel):
    """A labelling page, and the message that it shows, if it wants to keep that one."""

    page: str = Field(max_length=64)
    message: int = 0
    picked_as: Literal["random", "uncertain", ""] = ""


class _Download(BaseModel):
    what: What
    format: Literal["xlsx", "csv", "jsonl"] = "xlsx"
    keep: list[str] = []


def with_body(action: Callable[[Request, bytes], Response]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that reads a request's body, and then acts in a thread."""

    async def endpoint(request: Request) -> Response:
        body = await _limited(request, BODY_MEGABYTES).body()
        return await run_in_threadpool(action, request, body)

    return endpoint


def change(request: Request, body: bytes) -> Response:
    edit = Edit.model_validate_json(body)
    try:
        number = desk_of(request).save(edit, _person(request))
    except Conflict as conflict:
        return _conflict(request, conflict)
    return JSONResponse({"change": number})


def change_codebook(request: Request, body: bytes) -> Response:
    try:
        desk_of(request).save_codebook(CodebookEdit.model_validate_json(body), _person(request))
    except Conflict as conflict:
        return _conflict(request, conflict)
    return JSONResponse({})


def next_to_label(request: Request, body: bytes) -> Response:
    """Give a page its message. It comes without the model's guesses, which would sway the labeller."""
    labeller = _Labeller.model_validate_json(body)
    desk = desk_of(request)
    with desk.reading() as state:
        if 1 <= labeller.message <= len(state):
            desk.label_queue.hold(labeller.page, Suggestion(labeller.message, labeller.picked_as))
        suggestion = desk.label_queue.next_for(
            labeller.page, _person(request), desk.worker_status.suggestions
        )
        if suggestion is None:
            return JSONResponse({"message": None, "busy": bool(desk.worker_status.doing)})
        text = desk.database.messages([suggestion.message])[suggestion.message].text
        return JSONResponse({**suggestion._asdict(), "text": text, "seen": len(state.history.changes)})


def post_messages(request: Request, body: bytes) -> Response:
    """Store one JSON record or a list of them, and answer in the same shape."""
    try:
        content = from_json(body.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ReliefbenchError(f"The body is not JSON in UTF-8 ({error}). Nothing was stored.") from None
    desk = desk_of(request)
    with desk.reading() as state:
        likely_columns = state.history.text_columns
    records = intake.read_posted(content, request.query_params.getlist("text"), likely_columns)
    answers = desk.post(records, name_of(request) or "API")
    is_labelled = all(answer["labels"] is not None for answer in answers)
    return JSONResponse(answers if isinstance(content, list) else answers[0], 200 if is_labelled else 202)


async def upload(request: Request) -> Response:
    async with _limited(request, UPLOAD_MEGABYTES).form(max_files=1, max_fields=10) as form:
        return await run_in_threadpool(_add_upload, request, form)


def download(request: Request, body: bytes) -> Response:
    asked = _Download.model_validate_json(body)
    desk = desk_of(request)
    suffix = "zip" if asked.what == "model" else asked.format
    name = f"{desk.database.path.stem}-{asked.what}-{datetime.datetime.now():%Y-%m-%d-%H%M}.{suffix}"
    folder = tempfile.TemporaryDirectory()
    draft = Path(folder.name, "export")
    try:
        desk.services.export(Export(asked.what, name, asked.keep), draft)
    except ReliefbenchError as error:
        folder.cleanup()
        raise ReliefbenchError(
            str(error).replace("Name an --output that ends in .csv", "Choose CSV")
        ) from None
    return FileResponse(draft, filename=name, background=BackgroundTask(folder.cleanup))


def _add_upload(request: Request, form: FormData) -> Response:
    file = form.get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        raise ReliefbenchError("Choose a file first.")
    settings = {name: value.strip() for name, value in form.items() if isinstance(value, str)}
    name = PurePath(file.filename).name
    suffixes = "".join(re.findall(r"\.[A-Za-z0-9]{1,10}(?![^.])", name)[-2:])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"upload{suffixes}")
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        source = Source(
            path, settings.get("encoding") or "utf-8", settings.get("sheet") or None, shown_as=name
        )
        columns = [settings["text"]] if settings.get("text") else []
        try:
            sentences = desk_of(request).services.add_file(source, columns, _person(request))
        except UnclearColumn as unclear:
            question = "Which column holds the messages?"
            return JSONResponse({"error": question, "columns": list(unclear.examples.items())}, 422)
        except ReliefbenchError as error:
            raise type(error)(_in_the_words_of_the_form(str(error).replace(str(path), name))) from None
    return JSONResponse({"sentences": list(map(_in_the_words_of_the_form, sentences))})


def _in_the_words_of_the_form(message: str) -> str:
    boxes = {"--text": "Column of messages", "--sheet": "Sheet", "--encoding": "Encoding"}
    for option, box in boxes.items():
        message = message.replace(option, f'the box "{box}"')
    return message


def _person(request: Request) -> str:
    name = name_of(request)
    if not name:
        raise ReliefbenchError("Give your name first, so that the team can see who did what.")
    return name


def _conflict(request: Request, conflict: Conflict) -> Response:
    with desk_of(request).reading() as state:
        details = rendered(request, "conflict.html", changes=conflict.changes)
        return JSONResponse(
            {"error": str(conflict), "html": details, "seen": len(state.history.changes)}, 409
        )


def _limited(request: Request, megabytes: int) -> Request:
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
