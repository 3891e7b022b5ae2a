"""Serves the page on the loopback address, and carries its requests to the Session."""

from __future__ import annotations

import asyncio
import json
import os
import socket
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from secrets import token_urlsafe

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, ScriptError, WrongCall
from gaffe._base.root import Root
from gaffe._studio import collector
from gaffe._studio.fields import Fields
from gaffe._studio.guard import Guard
from gaffe._studio.photos import too_large
from gaffe._studio.places import Json
from gaffe._studio.preview import PictureAnswer
from gaffe._studio.session import Session

_LOOPBACK = "127.0.0.1"
_PAGE = Path(__file__).with_name("page")
_KINDS = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_LOOK_SECONDS = 0.01
# A reload that takes longer is shown to be under way.
_BUSY_SECONDS = 0.2


def serve(script: Path, port: int, announce: Callable[[str], None], root: Root | None) -> None:
    """Runs until it is interrupted. `announce` gets the address, once that can be opened."""
    session, token = Session(script, root), token_urlsafe(24)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        message = f"cannot listen on port {port}: {os.strerror(error.errno or 0)}"
        raise Fault(message, "leave out `--port` to take a free one") from None
    with listener, ThreadPoolExecutor(1) as worker:
        # Otherwise the tail of each answer waits for the browser's delayed acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        announce(f"http://{_LOOPBACK}:{port}/{token}/")
        session.open()
        try:
            _Site(session, worker, port, token).server.run([listener])
        finally:
            if session.export:
                session.export.stop()


class _Site:
    def __init__(self, session: Session, worker: ThreadPoolExecutor, port: int, token: str) -> None:
        self._session, self._worker = session, worker
        routes = [
            Route("/api/news", self._news),
            Route("/api/{name}", self._api, methods=["POST"]),
            Route("/", _page),
            Route("/{name}", _page),
        ]
        app = Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), port, token)
        config = uvicorn.Config(app, lifespan="off", ws="none", log_level="error", proxy_headers=False)
        self.server = uvicorn.Server(config)

    async def _news(self, request: Request) -> Response:
        return StreamingResponse(self._watch(), media_type="text/event-stream")

    async def _watch(self) -> AsyncIterator[str]:
        """Streams the news to one page. Saves are looked for only while a page is open."""
        told, session = None, self._session
        while not self.server.should_exit:
            look = asyncio.wrap_future(self._worker.submit(session.reload_if_saved))
            is_busy = True
            while is_busy:
                is_busy = not (await asyncio.wait([look], timeout=_BUSY_SECONDS))[0]
                news = {
                    "news": session.news,
                    "export": session.export and session.export.status,
                    "isBusy": is_busy,
                }
                state = None if is_busy else look.result()
                if news != told:
                    yield f"data: {json.dumps((told := news) | {'state': state})}\n\n"
            if state is not None:
                self._worker.submit(session.run_to_playhead)
            await asyncio.sleep(_LOOK_SECONDS)

    async def _api(self, request: Request) -> Response:
        """The fields are the body. For a body that is a file, they are in the query."""
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.UPLOAD_BYTES:
                    return _json({"refusal": too_large().in_one_line}, 413)
        except ClientDisconnect:
            return Response(status_code=400)
        asked = request.path_params["name"], request.query_params.get("fields"), bytes(body)
        return await asyncio.wrap_future(self._worker.submit(self._answer, *asked))

    def _answer(self, name: str, query: str | None, body: bytes) -> Response:
        if name not in self._session.answers:
            return Response(status_code=404)
        places = self._session.places
        try:
            fields = (
                Fields.parse(body) if query is None else Fields(Fields.parse(query).values | {"file": body})
            )
            answer = self._session.answers[name](fields)
        except ScriptError as error:
            return _json(
                {"messages": places.messages(error.diagnostics), "build": self._session.build_number}, 422
            )
        except Fault as fault:
            refusal = {"refusal": fault.in_one_line, "place": fault.span and places.of(fault.span)}
            return _json(refusal, 400 if isinstance(fault, WrongCall) else 409)
        if isinstance(answer, PictureAnswer):
            answer = _packed(answer)
            collector.resume_soon()
        if isinstance(answer, bytes):
            return Response(answer, media_type="application/octet-stream")
        return _json(answer)


def _json(answer: Json, status: int = 200) -> Response:
    """It is escaped to ASCII, since a file's name may hold bytes that are no text."""
    return Response(json.dumps(answer), status, media_type="application/json")


def _packed(shown: PictureAnswer) -> bytes:
    """The length of the facts, the facts as JSON, the pixels, then the sound. All start at a multiple of 4.

    On the loopback, raw pixels arrive sooner than any encoder could finish.
    """
    height, width = shown.pixels.shape[:2]
    facts = json.dumps(shown.facts | {"width": width, "height": height}).encode()
    facts += b" " * (-len(facts) % 4)
    return b"".join([len(facts).to_bytes(4, "little"), facts, shown.pixels.data, shown.sound])


async def _page(request: Request) -> Response:
    files = {path.name: path for path in _PAGE.iterdir()}
    if (path := files.get(request.path_params.get("name", "index.html"))) is None:
        return Response(status_code=404)
    return Response(path.read_bytes(), media_type=_KINDS[path.suffix])
