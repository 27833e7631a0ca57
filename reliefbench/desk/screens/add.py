"""The Add screen, where people upload files of messages."""

import re
import shutil
import tempfile
from pathlib import Path, PurePath

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.intake import MOST_ROWS, UPLOAD_MEGABYTES, UnclearColumn
from reliefbench.desk.web import desk_of, limited, person, rendered
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.formats import SUFFIXES
from reliefbench.tables.sources import Source

_UPLOADS_SHOWN = 10


def new_messages(request: Request) -> Response:
    with desk_of(request).reading() as state:
        uploads = [change for change in state.history.changes if change.kind == "upload"]
        values = {"suffixes": SUFFIXES, "megabytes": UPLOAD_MEGABYTES, "most_rows": MOST_ROWS}
        return HTMLResponse(rendered(request, "add.html", uploads=uploads[::-1][:_UPLOADS_SHOWN], **values))


async def upload(request: Request) -> Response:
    async with limited(request, UPLOAD_MEGABYTES).form(max_files=1, max_fields=10) as form:
        return await run_in_threadpool(_add_upload, request, form)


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
            sentences = desk_of(request).services.add_file(source, columns, person(request))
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


ROUTES = [Route("/add", new_messages), Route("/add", upload, methods=["POST"])]
