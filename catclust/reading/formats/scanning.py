"""Where each record of a CSV file ends and how many cells it has, which Polars does not tell."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from catclust.compiling import kernel
from catclust.reading.limits import Limits
from catclust.table import Integers

REGULAR, IRREGULAR, UNCLOSED = 0, 1, 2
_QUOTE, _LF, _CR = 34, 10, 13
_ONES = np.uint64(0x0101010101010101)
_LOW_BITS = np.uint64(0x7F7F7F7F7F7F7F7F)
_BATCH = 1 << 17


@kernel
def _matches(word: np.uint64, byte: int) -> np.uint64:
    """1 in each byte of the word that equals `byte`, and 0 in the others."""
    differences = word ^ (_ONES * np.uint64(byte))
    return ~(((differences & _LOW_BITS) + _LOW_BITS) | differences | _LOW_BITS) >> np.uint64(7)


@kernel
def _byte_sum(word: np.uint64) -> np.int64:
    return np.int64((word * _ONES) >> np.uint64(56))


@kernel
def _scan(
    data: NDArray[np.uint8], words: NDArray[Any], start: int, delimiter: int, ends: Integers, widths: Integers
) -> tuple[int, int]:
    """Fill `ends` and `widths` from `start` on. Returns the number of records and what stopped the scan."""
    size = len(data)
    n_records = 0
    n_cells = 1
    quoted = False
    at = start
    while at < size and n_records < len(ends):
        # Eight bytes at a time, up to the next quote or line end.
        if at >> 3 < len(words):
            word = words[at >> 3]
            ahead = _ONES << np.uint64(8 * (at & 7))
            stops = (_matches(word, _QUOTE) | _matches(word, _LF) | _matches(word, _CR)) & ahead
            before_stop = (stops - np.uint64(1)) & ~stops & ahead
            if not quoted:
                n_cells += int(_byte_sum(_matches(word, delimiter) & before_stop))
            at += int(_byte_sum(before_stop))
            if not stops:
                continue
        byte = data[at]
        at += 1
        if byte == _QUOTE:
            # A quote opens at the start of a cell and closes at its end; a doubled one does both.
            beside = at if quoted else at - 2
            if 0 <= beside < size and data[beside] != delimiter and data[beside] not in (_QUOTE, _LF, _CR):
                return n_records, IRREGULAR
            quoted = not quoted
        elif quoted:
            continue
        elif byte == delimiter:
            n_cells += 1
        elif byte == _CR and (at == size or data[at] != _LF):
            return n_records, IRREGULAR
        elif byte == _LF:
            empty = at - start == 1 or (at - start == 2 and data[start] == _CR)
            ends[n_records], widths[n_records] = at, 0 if empty else n_cells
            n_records, n_cells, start = n_records + 1, 1, at
    if quoted:
        return n_records, UNCLOSED
    if start < at:
        ends[n_records], widths[n_records] = at, n_cells
        n_records += 1
    return n_records, REGULAR


def scan_records(data: bytes, delimiter: str, limits: Limits) -> tuple[Integers, Integers, int]:
    """The records' bounds (one more than there are records), their cell counts, and how the scan ended.

    An empty line has no cells. The scan stops early at a lone CR, or a quote in the middle of a cell.
    """
    octets = np.frombuffer(data, dtype=np.uint8)
    words = np.frombuffer(data, dtype="<u8", count=len(data) // 8)
    bounds, widths = [np.zeros(1, dtype=np.int64)], []
    while True:
        ends, counts = np.empty((2, min(_BATCH, len(data) + 1)), dtype=np.int64)
        found, outcome = _scan(octets, words, int(bounds[-1][-1]), ord(delimiter), ends, counts)
        bounds.append(ends[:found])
        widths.append(counts[:found])
        if outcome != REGULAR or found < len(ends):
            return np.concatenate(bounds), np.concatenate(widths), outcome
        if len(widths) * _BATCH > 2 * limits.rows + _BATCH:
            limits.check_shape(len(widths) * _BATCH, 1)
