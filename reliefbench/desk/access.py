"""Who may use the desk: those who have its token, and no other site through their browser."""

import base64
import secrets
from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

NAME_CHARACTERS = 40
_NAME_COOKIE = "reliefbench_name"
_COOKIE_SECONDS = 30 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_SIGN_IN = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Desk</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,"><h1>This desk needs its token</h1>
<p>Ask whoever started the desk for its address, which ends in the token.
After a restart there may be a new one.
<form action="/"><label>Token <input name="token" type="password" required autofocus></label>
<button>Open the desk</button></form></html>"""


class Gate:
    """Middleware that lets through only requests with the token, and no change that another site asks for."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "http":
            await (self._answer_at_the_gate(Request(scope)) or self.app)(scope, receive, send_with_headers)
        elif scope["type"] == "lifespan":
            await self.app(scope, receive, send)

    def _answer_at_the_gate(self, request: Request) -> Response | None:
        # Browsers share a computer's cookies between its ports, and it may have several desks.
        cookie = f"reliefbench_token_{request.scope['server'][1]}"
        if request.method == "GET" and request.url.path == "/" and "token" in request.query_params:
            if not self._is_token(request.query_params["token"].strip()):
                return _unauthorised(request)
            response = RedirectResponse("/", 303)
            is_secure = request.url.scheme == "https"
            response.set_cookie(cookie, quote(self.token), _COOKIE_SECONDS, secure=is_secure, httponly=True)
            return response

        has_header = "authorization" in request.headers
        token = _credentials(request)[1] if has_header else unquote(request.cookies.get(cookie, ""))
        if not self._is_token(token):
            return _unauthorised(request)
        if request.method not in ("GET", "HEAD") and _is_from_another_site(request):
            return JSONResponse({"error": "Another site may not change this desk."}, 403)
        return None

    def _is_token(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(errors="replace"), self.token.encode(errors="replace"))


def name_of(request: Request) -> str:
    """The name that a person typed, or a program's user name. It says who, and proves nothing."""
    name = unquote(request.cookies.get(_NAME_COOKIE, "")) or _credentials(request)[0]
    return " ".join(name.split())[:NAME_CHARACTERS]


def _credentials(request: Request) -> tuple[str, str]:
    """The user name and the token in the request's Authorization header."""
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return "", value.strip()
    if scheme.lower() == "basic":
        with suppress(ValueError):
            name, _, password = base64.b64decode(value).partition(b":")
            return _decoded(name), _decoded(password)
    return "", ""


def _decoded(credential: bytes) -> str:
    """Browsers and curl send UTF-8. Python's requests, which KoboToolbox uses, sends Latin-1."""
    try:
        return credential.decode()
    except UnicodeDecodeError:
        return credential.decode("latin-1")


def _is_from_another_site(request: Request) -> bool:
    """A browser says where a request comes from in one of these headers. A program sends neither."""
    site = request.headers.get("sec-fetch-site")
    if site:
        return site != "same-origin"
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")


def _unauthorised(request: Request) -> Response:
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(_SIGN_IN, 401, {"WWW-Authenticate": "Bearer"})
    # A browser would answer a challenge to Basic with a dialogue of its own.
    scheme = 'Basic realm="desk"' if request.url.path.startswith("/api/") else "Bearer"
    error = "The token is missing or wrong. If the desk was restarted, open its new address in another tab."
    return JSONResponse({"error": error}, 401, {"WWW-Authenticate": scheme})
