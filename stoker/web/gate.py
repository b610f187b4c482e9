"""The one gate that every request passes: pages, the WebSocket, uploads, downloads and the API."""

import asyncio
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine.base.language import _
from stoker.access.people import Person
from stoker.web.api import HEALTH
from stoker.web.forms import CODE, SIGN_IN
from stoker.web.lifespan import site, workspace

_PUBLIC = (HEALTH, SIGN_IN, CODE)
_SET_BY_PROXIES = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_POLICY_VIOLATION = 1008
_LOOK_SECONDS = 1


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        request.state.person = _identify(request)
        refusal = _refuse_foreign(request) or _refuse_stranger(request)

        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Frame-Options"] = "SAMEORIGIN"
            await send(message)

        async def receive_while_allowed() -> Message:
            """An open page keeps its socket for days, so its owner is checked all along.

            Closed, the page connects again, and is drawn for whoever that is by then.
            """
            coming = asyncio.ensure_future(receive())
            try:
                while True:
                    await asyncio.wait([coming], timeout=_LOOK_SECONDS)
                    came = coming.result() if coming.done() else None
                    if came and came["type"] != "websocket.receive":
                        return came
                    if _identify(request) != request.state.person:
                        break
                    if came:
                        return came
            finally:
                coming.cancel()
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        if scope["type"] == "http":
            await (refusal or self._app)(scope, receive, send_unframed)
        elif refusal:
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        else:
            await self._app(scope, receive_while_allowed, send)
        return None


def _identify(request: HTTPConnection) -> Person | None:
    if not _is_api(request):
        return workspace().directory.visitor(request.cookies)
    scheme, _space, token = request.headers.get("authorization", "").partition(" ")
    return workspace().directory.program(token.strip() if scheme.lower() == "bearer" else "")


def _is_api(request: HTTPConnection) -> bool:
    return request.scope["path"].startswith("/api/")


def _refuse_foreign(request: HTTPConnection) -> Response | None:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if not site().answers_to(host, request.scope["server"][0]):
        message = _("Stoker does not answer to this name. If it should, start it with --name.")
        return JSONResponse({"error": message}, 400)
    if origin is not None and origin.lower().partition("://")[2] != host.lower():
        message = _("Requests from other sites are refused. A proxy must pass Host on unchanged.")
        return JSONResponse({"error": message}, 403)
    if workspace().directory.open and any(name in request.headers for name in _SET_BY_PROXIES):
        message = _("Behind a proxy, start Stoker with --name, which turns sign-in on.")
        return JSONResponse({"error": message}, 403)
    return None


def _refuse_stranger(request: HTTPConnection) -> Response | None:
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if request.state.person or path in _PUBLIC:
        return None
    if _is_api(request):
        message = _("Send an API token, as “Authorization: Bearer TOKEN”.")
        return JSONResponse({"error": message}, 401, {"WWW-Authenticate": "Bearer"})
    if "text/html" in request.headers.get("accept", ""):
        wanted = urlencode({"next": f"{path}?{query}".removesuffix("?")})
        return RedirectResponse(f"{SIGN_IN}?{wanted}", 303)
    return JSONResponse({"error": _("Sign in at {path}.").format(path=SIGN_IN)}, 401)
