"""The Add screen, where people look at a file before it is added, and take uploads back."""

import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk import sources, uploads
from reliefbench.desk.columns import Roles
from reliefbench.desk.uploaded_files import MOST_ROWS, UPLOAD_MEGABYTES, Choices
from reliefbench.desk.web import TEMPLATES, desk_of, limited, person, rendered, with_body
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.advice import NeedsSetting
from reliefbench.tables.formats import SUFFIXES
from reliefbench.tables.sources import Source

_MOST_FIELDS = 1_000
_WAYS_OUT = {
    "encoding": "Choose its encoding below, or save it as UTF-8.",
    "sheet": "Save that sheet as a file of its own.",
    "text": "Choose the column of messages.",
}


class _TakingBack(BaseModel):
    upload: int


class _Columns(Choices):
    """The roles for a poster's records, or else for one sheet of an upload."""

    poster: str = ""
    upload: int = 0
    sheet: int = Field(0, ge=0)


def add_page(request: Request) -> Response:
    desk = desk_of(request)
    values = {
        "uploads": list(sources.Sources(desk.database).uploads.values())[::-1],
        "posters": sources.posters(desk.database),
        "erasures": desk.database.changes_of_kind("erase")[::-1],
        "suffixes": SUFFIXES,
        "megabytes": UPLOAD_MEGABYTES,
        "most_rows": MOST_ROWS,
    }
    with desk.reading():
        return HTMLResponse(rendered(request, "add.html", **values))


def preview(request: Request, asked: uploads.Request) -> Response:
    report = desk_of(request).services.preview_file(asked)
    html = TEMPLATES.get_template("preview.html").render(report=report, asked=asked)
    return JSONResponse(
        {"html": html, "counts": report.counts, "columns": [each.text for each in report.sheets]}
    )


def add(request: Request, asked: uploads.Request) -> Response:
    report = desk_of(request).services.add_file(asked, person(request))
    return JSONResponse({"sentences": report.sentences(), "counts": report.counts, "upload": report.upload})


def take_back(request: Request, body: bytes) -> Response:
    number = _TakingBack.model_validate_json(body).upload
    is_taken_back = request.url.path.endswith("take-back")
    count = sources.set_taken_back(
        desk_of(request).database, number, person(request), is_taken_back=is_taken_back
    )
    messages = uploads.counted(count, "message")
    if is_taken_back:
        sentence = f"Took back {messages}. Any that another upload has too, or that were posted, stay."
    else:
        sentence = f"Put back {messages}, with the team's work on them."
    return JSONResponse({"messages": count, "sentences": [sentence]})


def choose_columns(request: Request, body: bytes) -> Response:
    asked = _Columns.model_validate_json(body)
    roles = Roles(asked.sender or "", asked.time or "", asked.place or "", asked.order)
    source = asked.model_dump(include={"poster", "upload", "sheet"})
    sources.choose_roles(desk_of(request).database, roles, person(request), **source)
    return JSONResponse({"sentences": ["The columns are saved."]})


def _with_file(
    action: Callable[[Request, uploads.Request], Response],
) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that reads a form with a file, and then acts in a thread. The file is not kept."""

    def act(request: Request, form: FormData) -> Response:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                return action(request, _asked(form, Path(folder)))
            except NeedsSetting as error:
                facts = {"setting": error.setting, "choices": error.choices}
                return JSONResponse({"error": f"{error.problem} {_WAYS_OUT[error.setting]}", **facts}, 422)

    async def endpoint(request: Request) -> Response:
        async with limited(request, UPLOAD_MEGABYTES).form(max_files=1, max_fields=_MOST_FIELDS) as form:
            return await run_in_threadpool(act, request, form)

    return endpoint


def _asked(form: FormData, folder: Path) -> uploads.Request:
    """A field such as `text` is for every sheet, and one such as `2.text` for the third."""
    file = form.get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        raise ReliefbenchError("Choose a file first.")
    name = PurePath(file.filename).name
    path = folder / "".join(["upload", *re.findall(r"\.[A-Za-z0-9]{1,10}(?![^.])", name)[-2:]])
    with path.open("wb") as copy:
        shutil.copyfileobj(file.file, copy)

    settings: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, value in form.items():
        sheet, _, setting = key.rpartition(".")
        settings[sheet][setting] = list(filter(None, form.getlist(key))) if setting == "text" else value
    for_all = settings.pop("")
    encoding = str(for_all.get("encoding") or "utf-8").strip()
    source = Source(path, encoding, str(for_all.get("sheet", "")) or None, shown_as=name)
    by_sheet = {int(sheet): Choices(**each) for sheet, each in settings.items() if sheet.isdecimal()}
    return uploads.Request(source, Choices(**for_all), by_sheet, for_all.get("unsure") == "known")


ROUTES = [
    Route("/add", add_page),
    Route("/add", _with_file(add), methods=["POST"]),
    Route("/add/preview", _with_file(preview), methods=["POST"]),
    Route("/add/take-back", with_body(take_back), methods=["POST"]),
    Route("/add/put-back", with_body(take_back), methods=["POST"]),
    Route("/add/columns", with_body(choose_columns), methods=["POST"]),
]
