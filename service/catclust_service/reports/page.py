"""The files of the page at `/`."""

from pathlib import Path

from catclust_service.reports.rendering import render

_STATIC = Path(__file__).with_name("static")


def html(needs_key: bool) -> str:
    return render("page.html", needs_key=needs_key)


def script() -> bytes:
    return (_STATIC / "page.js").read_bytes()


def example_survey() -> bytes:
    """Building a wheel copies the example into the package. A checkout has only the original."""
    packaged = _STATIC / "survey.csv"
    return (packaged if packaged.exists() else _STATIC.parents[3] / "examples/survey.csv").read_bytes()
