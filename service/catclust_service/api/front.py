"""What every request passes through: its id, the guard of a keyless service, errors, metrics, the log."""

import logging
import re
import secrets
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from catclust_service import logs
from catclust_service.api.access import refuse_foreign_pages
from catclust_service.api.errors import problem_response

_PROBES = ("/healthz", "/readyz", "/metrics")
_METHODS = ("GET", "HEAD", "POST", "PATCH", "DELETE")


class Front:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, headers = time.perf_counter(), 0, Headers(scope=scope)
        id = headers.get("x-request-id", "")
        id = id if re.fullmatch(r"[\w.-]{1,64}", id, re.ASCII) else secrets.token_hex(8)
        logs.request_id.set(id)

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = [(b"x-request-id", id.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        state = scope["app"].state
        try:
            if not state.service.settings.tenant_by_key:
                refuse_foreign_pages(headers)
            await self._app(scope, receive, stamped)
        except Exception as error:
            if status:
                raise
            await problem_response(error)(scope, receive, stamped)
        finally:
            # The route's pattern, not the URL: a query string can hold answers, and labels must be few.
            route = getattr(scope.get("route"), "path", "other")
            method = scope["method"] if scope["method"] in _METHODS else "other"
            seconds = time.perf_counter() - started
            state.metrics.count_request(method, route, status, seconds)
            known = {name: scope.get("state", {}).get(name) for name in ("tenant", "job_id")}
            level = logging.DEBUG if route in _PROBES else logging.INFO
            logs.log(
                "request",
                level,
                method=method,
                route=route,
                status=status,
                seconds=round(seconds, 4),
                **known,
            )
