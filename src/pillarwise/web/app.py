"""The routes, and the server on loopback."""

import json
import secrets
import socket
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import uvicorn
from plotly.io.json import to_json_plotly
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from pillarwise.errors import InputError
from pillarwise.report.pages import render
from pillarwise.rock.quantities import COLUMNS
from pillarwise.web.guard import LoopbackOnly
from pillarwise.web.tab import Tab
from pillarwise.web.words import Page
from pillarwise.wording import spoken_for

MAX_UPLOAD = 100_000_000
MAX_TABS = 20
_MAX_QUESTION = 1_000_000
_UNITS = {"m": ["m", "ft", "mm"], "MPa": ["MPa", "psi", "kPa"], "kg/m3": ["kg/m3", "t/m3", "kN/m3", "lb/ft3"],
          "fraction": ["fraction", "%"]}  # fmt: skip


def _json(content: Any, status: int = 200) -> Response:
    return Response(to_json_plotly(content), status, media_type="application/json")


async def _body(request: Request, limit: int) -> bytes:
    refusal, data = (
        HTTPException(413, f"that is over the limit of {limit // 10**6} MB"),
        bytearray(),
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise refusal
    return bytes(data)


class App:
    """Each tab has a secret name, and its own files. Past MAX_TABS, the longest idle is closed."""

    def __init__(self) -> None:
        self.tabs: OrderedDict[str, Tab] = OrderedDict()
        units = {name: _UNITS.get(q.unit, []) for name, q in COLUMNS.items()}
        self._page = render("app.html", units=units, max_upload=MAX_UPLOAD)

    def guarded(self, port: int) -> LoopbackOnly:
        routes = [
            Route("/", self._home),
            Route("/tabs", self._open, methods=["POST"]),
            Route("/tabs/{tab}/upload", self._upload, methods=["POST"]),
            Route("/tabs/{tab}/download/{name}", self._download),
            Route("/tabs/{tab}/{verb}", self._ask, methods=["POST"]),
        ]
        handlers: Any = {
            InputError: lambda _, error: _json({"error": str(error)}, 422),
            HTTPException: lambda _, error: _json({"error": error.detail}, error.status_code),
        }
        return LoopbackOnly(Starlette(routes=routes, exception_handlers=handlers), port)

    def close(self) -> None:
        while self.tabs:
            self.tabs.popitem()[1].close()

    def _tab(self, request: Request) -> Tab:
        if (name := request.path_params["tab"]) not in self.tabs:
            raise HTTPException(404, "this tab has been closed; open its files again")
        self.tabs.move_to_end(name)
        return self.tabs[name]

    async def _home(self, request: Request) -> Response:
        return HTMLResponse(self._page)

    async def _open(self, request: Request) -> Response:
        self.tabs[name := secrets.token_urlsafe()] = Tab()
        if len(self.tabs) > MAX_TABS:
            self.tabs.popitem(last=False)[1].close()
        return _json({"tab": name})

    async def _upload(self, request: Request) -> Response:
        tab, name = self._tab(request), request.query_params.get("name", "")
        await run_in_threadpool(tab.keep, name, await _body(request, MAX_UPLOAD))
        return _json({})

    async def _download(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in ("report.html", "register.xlsx"):
            raise HTTPException(404)
        data = await run_in_threadpool(self._tab(request).download, name)
        return Response(
            data,
            headers={"content-disposition": f'attachment; filename="{name}"'},
            media_type="application/octet-stream",
        )

    async def _ask(self, request: Request) -> Response:
        tab = self._tab(request)
        verbs: dict[str, Callable[[Any], Any]] = {
            "example": tab.example,
            "columns": tab.columns,
            "pillar": tab.pillar,
            "assess": lambda asked: tab.start(tab.assess, asked),
            "what_if": lambda asked: tab.start(tab.what_if, asked),
            "simulate": lambda asked: tab.start(tab.simulate, asked),
            "job": lambda _: tab.job and tab.job.report,
            "cancel": lambda _: tab.stop(),
            "close": lambda _: self.tabs.pop(request.path_params["tab"]).close(),
        }
        body = await _body(request, _MAX_QUESTION)
        try:
            verb = verbs[request.path_params["verb"]]
            with spoken_for(Page()):
                return await run_in_threadpool(lambda: _json(verb(json.loads(body)) or {}))
        except (
            LookupError,
            TypeError,
            AttributeError,
            json.JSONDecodeError,
            UnicodeError,
        ) as error:
            raise HTTPException(400, f"not a request that the page makes ({error!r})") from None


def serve(port: int, ready: Callable[[str], object]) -> None:
    """Serve until interrupted. Port 0 takes any free one; `ready` is told the address."""
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port}: {error.strerror}; choose another with --port"
        ) from None
    app, port = App(), listening.getsockname()[1]
    config = uvicorn.Config(
        app.guarded(port),
        log_level="warning",
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=2,
    )
    ready(f"http://127.0.0.1:{port}")
    try:
        uvicorn.Server(config).run([listening])
    finally:
        app.close()
