"""From an upload to plain bytes: out of gzip or zip, and into UTF-8."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from catclust.errors import InputError, listing
from catclust.notices import Notice
from catclust.reading.limits import Limits

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_CHUNK = 1 << 20
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_NOT_CHARSETS = frozenset({"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7"})


def corrupt(what: str, cause: object) -> InputError:
    reason = (str(cause).strip() or type(cause).__name__).splitlines()[0][:200].rstrip(".")
    return InputError("corrupt_file", f"The {what} is cut off or corrupt: {reason}.")


def chunks(stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    return iter(lambda: stream.read(_CHUNK), b"")


def gunzipped(data: bytes, limits: Limits) -> bytes:
    limits.check_size(len(data))
    if not data.startswith(GZIP):
        return data
    # A file that unpacks over a hundredfold is measured first, so that a bomb takes no memory.
    try:
        unpacked = _gunzip(data, limits, keep=100 * len(data) + _CHUNK)
        return unpacked if unpacked is not None else gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise corrupt("gzip file", error) from None


def _gunzip(data: bytes, limits: Limits, keep: int) -> bytes | None:
    kept = io.BytesIO()
    size = 0
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        for chunk in chunks(stream):
            size += len(chunk)
            limits.check_size(size)
            if size <= keep:
                kept.write(chunk)
            else:
                limits.check_size(int.from_bytes(data[-4:], "little"))  # The size that the file states.
    return kept.getvalue() if size <= keep else None


@contextmanager
def opened_zip(data: bytes, limits: Limits) -> Iterator[zipfile.ZipFile]:
    """zipfile stops at each member's stated size, so checking those sizes is enough."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_size(sum(member.file_size for member in archive.infolist()))
            if any(member.compress_type > zipfile.ZIP_DEFLATED for member in archive.infolist()):
                raise InputError(
                    "unsupported_format", "The zip file must use ordinary (deflate) compression."
                )
            yield archive
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise corrupt("zip or xlsx file", error) from None


def only_member(archive: zipfile.ZipFile) -> tuple[str, bytes]:
    """Qualtrics and SurveyMonkey hand out their exports zipped."""
    names = [
        name
        for name in archive.namelist()
        if not name.endswith(("/", ".DS_Store")) and "__MACOSX" not in name
    ]
    if len(names) != 1:
        message = (
            f"The zip file holds {len(names)} files ({listing(names, 4)}). Send the one with the answers."
        )
        raise InputError("unsupported_format", message)
    return names[0], archive.read(names[0])


def as_utf8(data: bytes, charset: str | None) -> tuple[bytes, list[Notice]]:
    """Text that is UTF-8 already is passed on, to be checked by its parser."""
    encoding = _checked_charset(charset) if charset else _detected_charset(data)
    if not encoding.startswith("utf-8"):
        try:
            data = b"".join(text.encode() for text in codecs.iterdecode(chunks(io.BytesIO(data)), encoding))
        except UnicodeError:
            raise invalid_text(encoding) from None
    if b"\0" in data:
        raise InputError(
            "not_a_table", f"Read as {encoding}, the file holds binary data. Check it and `charset`."
        )
    message = "The text was read as Windows-1252. If its accents look wrong, set `charset`."
    notices = [Notice("charset_assumed", message)] if not charset and encoding == "cp1252" else []
    return data.removeprefix(codecs.BOM_UTF8), notices


def invalid_text(encoding: str) -> InputError:
    message = f"The file is not valid {encoding}. It may be cut off, or need another `charset`."
    return InputError("invalid_encoding", message)


def _checked_charset(charset: str) -> str:
    try:
        b"abcd".decode(charset, errors="ignore")
        if codecs.lookup(charset).name not in _NOT_CHARSETS:
            return codecs.lookup(charset).name
    except (LookupError, ValueError):
        pass
    raise InputError("unknown_charset", f"Unknown `charset` {charset[:50]!r}. Give a name such as 'cp1251'.")


def _detected_charset(data: bytes) -> str:
    """ASCII says nothing about the encoding, so the first stretch that has anything else decides."""
    telling = next(
        (chunk for chunk in chunks(io.BytesIO(data)) if not chunk.isascii() or b"\0" in chunk), None
    )
    if telling is None:
        return "utf-8"
    import chardet

    encoding = chardet.detect(telling, max_bytes=len(telling), include_encodings=_DETECTED)["encoding"]
    if encoding is None:
        raise InputError("not_a_table", "The file is binary data in no supported format.")
    return codecs.lookup(encoding).name
