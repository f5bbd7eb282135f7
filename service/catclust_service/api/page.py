"""The page at `/`. It holds no data, so it needs no key; it calls the same routes as any other client."""

from fastapi import APIRouter, Request, Response

from catclust_service.api.access import service_of
from catclust_service.reports import page

router = APIRouter(include_in_schema=False)
# A report is shown from a blob, which inherits this policy: hence its inline styles.
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src data:; frame-src blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cache-control": "no-cache",
    "referrer-policy": "same-origin",
}


@router.get("/")
def show_page(request: Request) -> Response:
    html = page.html(needs_key=bool(service_of(request).settings.tenant_by_key))
    return Response(html, headers=_HEADERS, media_type="text/html")


@router.get("/page.js")
def send_script() -> Response:
    return Response(page.script(), headers=_HEADERS, media_type="text/javascript")


@router.get("/example.csv")
def send_example() -> Response:
    return Response(page.example_survey(), headers=_HEADERS, media_type="text/csv")
