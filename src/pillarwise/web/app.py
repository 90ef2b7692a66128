"""The routes, and the server on loopback.

A question that does not fit its type is a 400, input that cannot be used a 422, a conflict with another
writer a 409, and any fault of ours a 500.
"""

import re
import socket
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, get_type_hints

import msgspec
import numpy as np
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pillarwise.errors import InputError
from pillarwise.files.disk import writing
from pillarwise.project.database import ConflictError
from pillarwise.project.sources import harmless
from pillarwise.report.pages import ASSETS as SHARED_ASSETS
from pillarwise.version import VERSION
from pillarwise.web.forms import every_form
from pillarwise.web.guard import LoopbackOnly
from pillarwise.web.jobs import Jobs
from pillarwise.web.routes import assessments, documents, previews, projects
from pillarwise.web.shelf import Shelf
from pillarwise.web.words import Page
from pillarwise.wording import spoken_for

Handler: TypeAlias = Callable[[Shelf, Any], object]

MAX_UPLOAD = 100_000_000
_MAX_QUESTION = 1_000_000
_PATIENCE = 0.2  # seconds that a page waits for a job, before it is told how far that has got
_ASSETS = Path(__file__).with_name("assets")

AT_ONCE: list[Handler] = [
    projects.projects,
    projects.state,
    projects.create,
    projects.add_files,
    projects.correct,
    projects.withdraw,
    projects.inspect,
    projects.keep_workspace,
    assessments.pillar,
    documents.history,
    documents.log,
]
"""Each answers a POST to /api/ and its name."""
AS_JOBS: dict[Handler, str] = {
    assessments.assess: "Assessing",
    assessments.scenarios: "Ageing the mine",
    assessments.what_if: "Evaluating the whole mine",
    assessments.simulate: "Simulating",
    previews.preview: "Reading the files",
    documents.download: "Writing the file",
    documents.issue: "Issuing the register",
    documents.study: "Planning",
}
"""Likewise, but the answer is the name of a job. Each has the words that it starts with."""


class App:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.jobs = Jobs()

    def guarded(self, port: int) -> LoopbackOnly:
        routes = [
            *(self._route(handler) for handler in [*AT_ONCE, *AS_JOBS]),
            Route("/api/forms", _forms),
            Route("/api/jobs/{job}", self._progress),
            Route("/api/jobs/{job}", self._cancel, methods=["DELETE"]),
            Route("/api/folders", self._new_folder, methods=["POST"]),
            Route("/api/folders/{folder}/{name:path}", self._upload, methods=["PUT"]),
            Route("/api/folders/{folder}/{name}", self._download),
            Route("/plotly.js", lambda _: Response(_plotly(), media_type="text/javascript")),
            Mount("/shared", StaticFiles(directory=SHARED_ASSETS)),
            Mount("/", StaticFiles(directory=_ASSETS, html=True)),
        ]
        handlers: Any = {
            ConflictError: lambda _, error: _json({"error": str(error)}, 409),
            InputError: lambda _, error: _json({"error": str(error)}, 422),
            HTTPException: lambda _, error: _json({"error": error.detail}, error.status_code),
            Exception: lambda _, error: _json(
                {"error": f"pillarwise has a fault, and gave no result: {error!r}"}, 500
            ),
        }
        page = (_ASSETS / "index.html").read_text("utf-8")
        (import_map,) = re.findall('<script type="importmap">(.*?)</script>', page)
        return LoopbackOnly(Starlette(routes=routes, exception_handlers=handlers), port, import_map)

    def close(self) -> None:
        self.jobs.close()
        self.shelf.close()

    def _route(self, handler: Handler) -> Route:
        decoder = msgspec.json.Decoder(get_type_hints(handler)["asked"])

        async def respond(request: Request) -> Response:
            try:
                asked = decoder.decode(await _body(request, _MAX_QUESTION))
            except (msgspec.DecodeError, UnicodeError) as error:
                raise HTTPException(400, f"not a question that the page asks: {error}") from None
            if handler in AS_JOBS:
                job = self.jobs.start(lambda: handler(self.shelf, asked), AS_JOBS[handler])
                return _json({"job": job})
            with spoken_for(Page()):
                return await run_in_threadpool(lambda: _json(handler(self.shelf, asked)))

        return Route(f"/api/{handler.__name__}", respond, methods=["POST"])

    def _progress(self, request: Request) -> Response:
        """How far a job has got. One that has ended, or has raised, is then forgotten."""
        name = request.path_params["job"]
        if (job := self.jobs.get(name)) is None:
            raise HTTPException(404, "that work was stopped; start it again")
        is_over = True
        try:
            progress = job.progress(_PATIENCE)
            is_over = progress.state != "running"
            return _json(progress)
        finally:
            if is_over:
                self.jobs.drop(name)

    def _cancel(self, request: Request) -> Response:
        if (job := self.jobs.get(request.path_params["job"])) is not None:
            job.stop()
        return _json({})

    def _new_folder(self, request: Request) -> Response:
        return _json({"folder": self.shelf.new_folder().name})

    async def _upload(self, request: Request) -> Response:
        name = harmless(request.path_params["name"])
        folder = self.shelf.scratch_folder(request.path_params["folder"])
        data = await _body(request, MAX_UPLOAD)
        with writing(Path(name)):
            await run_in_threadpool((folder / name).write_bytes, data)
        return _json({})

    def _download(self, request: Request) -> Response:
        name = request.path_params["name"]
        if (path := self.shelf.files_in(request.path_params["folder"]).get(name)) is None:
            raise HTTPException(404)
        return FileResponse(path, filename=name, media_type="application/octet-stream")


def _forms(request: Request) -> Response:
    return _json({"version": VERSION, "max_upload": MAX_UPLOAD, "forms": every_form()})


def _json(content: object, status: int = 200) -> Response:
    return Response(
        msgspec.json.encode(content, enc_hook=_plain), status, media_type="application/json"
    )


def _plain(value: object) -> object:
    """An array, such as a figure holds, as plain lists and numbers."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise NotImplementedError(f"{type(value)} cannot be sent to the page")


@cache
def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())


async def _body(request: Request, limit: int) -> bytes:
    refusal = HTTPException(413, f"that is over the limit of {limit // 10**6} MB")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise refusal
    return bytes(data)


def serve(shelf: Shelf, port: int, ready: Callable[[str], object]) -> None:
    """Serve until interrupted. Port 0 takes any free one; `ready` is told the address."""
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port}: {error.strerror}; choose another with --port"
        ) from None
    app = App(shelf)
    port = listening.getsockname()[1]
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
