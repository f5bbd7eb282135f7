"""Who is calling, and whether they may."""

import hashlib
import hmac
import re
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers

from catclust_service.jobs.service import Service
from catclust_service.machine import is_loopback
from catclust_service.problems import Problem
from catclust_service.settings import OPEN_TENANT

_bearer = HTTPBearer(
    auto_error=False, scheme_name="key", description="A key from CATCLUST_API_KEYS, if the operator set any."
)


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _tenant(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> str:
    keys = service_of(request).settings.tenant_by_key
    if not keys:
        return OPEN_TENANT
    # Digests are of one length, and every key is tried, so the time taken tells nothing.
    offered = _digest(given.credentials if given else "")
    matches = [tenant for key, tenant in keys.items() if hmac.compare_digest(_digest(key), offered)]
    if not matches:
        raise Problem("unauthorized", "Send a valid key, as `Authorization: Bearer KEY`.")
    request.state.tenant = matches[0]
    return matches[0]


Tenant = Annotated[str, Depends(_tenant)]
NEEDS_KEY = [Depends(_tenant)]


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def refuse_foreign_pages(headers: Headers) -> None:
    """With no keys, nothing else keeps a web page in the user's browser from calling the service."""
    host = headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host)):
        raise Problem("foreign_host", "With no CATCLUST_API_KEYS set, the Host must be a loopback address.")
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower():
        raise Problem("foreign_origin", "With no CATCLUST_API_KEYS set, pages of other origins may not call.")
