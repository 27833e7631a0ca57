"""The Export screen."""

import datetime
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from reliefbench.desk.exports import Export, What, column_name, sorting_note
from reliefbench.desk.web import desk_of, rendered, with_body
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.writers import TooLargeForExcel
from reliefbench.triage.redaction import CAUTION


class _Download(BaseModel):
    what: What
    format: Literal["xlsx", "csv", "jsonl"] = "xlsx"
    keep: list[str] = []


def export(request: Request) -> Response:
    desk = desk_of(request)
    with desk.reading() as state:
        values = {
            "columns": [*map(column_name, desk.summariser.columns()), "notes", "added"],
            "sensitive": [label.name for label in state.history.codebook.labels if label.sensitive],
            "sorting_note": sorting_note(state),
        }
        return HTMLResponse(rendered(request, "export.html", caution=CAUTION, **values))


def download(request: Request, body: bytes) -> Response:
    asked = _Download.model_validate_json(body)
    desk = desk_of(request)
    suffix = {"model": "zip", "backup": "db"}.get(asked.what, asked.format)
    name = f"{desk.database.path.stem}-{asked.what}-{datetime.datetime.now():%Y-%m-%d-%H%M}.{suffix}"
    with ExitStack() as stack:
        draft = Path(stack.enter_context(tempfile.TemporaryDirectory()), "export")
        try:
            note = desk.services.export(Export(asked.what, name, asked.keep), draft)
        except TooLargeForExcel as error:
            raise ReliefbenchError(f"{error.problem} Choose CSV.") from None
        cleaning = BackgroundTask(stack.pop_all().close)
        return FileResponse(draft, headers={"X-Note": note}, filename=name, background=cleaning)


ROUTES = [Route("/export", export), Route("/export", with_body(download), methods=["POST"])]
