"""The desk's addresses, and how a failure becomes an answer."""

from pathlib import Path

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from reliefbench.desk.access import Gate
from reliefbench.desk.database import StorageError
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.screens import add, api, codebook, erase, export, inbox, labelling, summary
from reliefbench.desk.worker import GONE
from reliefbench.errors import ReliefbenchError

_SCREENS = (inbox, labelling, add, summary, codebook, export, erase, api)


def create_app(desk: OpenDesk, token: str) -> Starlette:
    """The web application of an open desk. Every request needs the token."""
    routes: list[BaseRoute] = [route for screen in _SCREENS for route in screen.ROUTES]
    routes.append(Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))))
    failures = (HTTPException, ReliefbenchError, ValidationError, ClientDisconnect, OSError, EOFError)
    app = Starlette(
        routes=routes,
        middleware=[Middleware(Gate, token=token)],
        exception_handlers=dict.fromkeys(failures, _failure),
    )
    app.state.desk = desk
    return app


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = " ".join(map(str, first["loc"])) or "The request"
        return JSONResponse({"error": f"{place}: {first['msg']}."}, 400)
    if isinstance(error, StorageError):
        return JSONResponse({"error": str(error)}, 507)
    if isinstance(error, GONE):
        return JSONResponse({"error": "Part of the desk is starting again. Try again in a moment."}, 503)
    if isinstance(error, OSError):
        advice = "If its disk is full, make room and try again."
        return JSONResponse({"error": f"The desk's computer failed: {error.strerror}. {advice}"}, 507)
    return JSONResponse({"error": str(error)}, 400)
