"""One JSON object a line on standard error, with neither keys nor answers."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_logger = logging.getLogger("catclust")


def log(event: str, level: int = logging.INFO, /, **fields: object) -> None:
    _logger.log(level, event, extra={"fields": fields})


def log_error(event: str, error: BaseException, /, **fields: object) -> None:
    log(event, logging.ERROR, **fields, **_without_message(error))


def _without_message(error: BaseException) -> dict[str, object]:
    """The type and the place of an error. Its message is left out, as libraries quote data in theirs."""
    frames = traceback.extract_tb(error.__traceback__)
    return {"error": type(error).__name__, "trace": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]}


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {"logger": record.name}),
        }
        if record.exc_info and record.exc_info[1]:
            entry |= _without_message(record.exc_info[1])
        return orjson.dumps({name: value for name, value in entry.items() if value is not None}).decode()


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    _logger.setLevel(level.upper())
    # The multipart parser's warnings quote the body.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
