"""The Export screen."""

import datetime
import tempfile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from reliefbench.desk.exports import Export, What, column_name
from reliefbench.desk.web import desk_of, rendered, with_body
from reliefbench.errors import ReliefbenchError
from reliefbench.triage.redaction import CAUTION


class _Download(BaseModel):
    what: What
    format: Literal["xlsx", "csv", "jsonl"] = "xlsx"
    keep: list[str] = []


def export(request: Request) -> Response:
    desk = desk_of(request)
    with desk.reading():
        desk.search.catch_up()
        columns = [*map(column_name, desk.search.columns), "notes", "added"]
        return HTMLResponse(rendered(request, "export.html", columns=columns, caution=CAUTION))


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


ROUTES = [Route("/export", export), Route("/export", with_body(download), methods=["POST"])]
