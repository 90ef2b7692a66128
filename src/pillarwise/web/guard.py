"""Who may talk to the app: this machine's own browser, from the app's own page."""

import hashlib
from base64 import b64encode

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Plotly needs inline styles, and eval for 3D. Nothing may be fetched from elsewhere.
_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval' 'sha256-{}'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; frame-ancestors 'none'"
)


class LoopbackOnly:
    """Refuses a foreign Host, which is how DNS rebinding arrives, and a foreign Origin."""

    def __init__(self, app: ASGIApp, port: int, inline_script: str) -> None:
        """The page may run no script from its own text but the one that is given."""
        self._app = app
        digest = b64encode(hashlib.sha256(inline_script.encode()).digest()).decode()
        self._headers = {
            "content-security-policy": _POLICY.format(digest),
            "x-content-type-options": "nosniff",
            "cache-control": "no-cache",
        }
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        allowed = (
            host in self._hosts and headers.get("origin", f"http://{host}") == f"http://{host}"
        )

        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        refusal = PlainTextResponse("pillarwise answers only its own page on this machine.", 403)
        await (self._app if allowed else refusal)(scope, receive, with_policy)
