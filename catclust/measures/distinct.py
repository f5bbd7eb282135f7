"""A table's distinct rows, in the one order that every tie is broken by.

Variables and categories are ordered by their counts, so the order depends neither on the order of the
rows nor, unless counts tie, on the order of the columns or the spelling of the answers.
"""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from catclust.compiling import kernel
from catclust.measures.margins import Margins
from catclust.table import Codes, Integers, Table, Variable

Words = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class DistinctRows:
    variables: tuple[Variable, ...]
    codes: NDArray[np.int32]
    """Distinct rows by `variables`."""
    counts: Integers
    """How often each distinct row occurs."""
    index: Integers
    """The distinct row of each row of the table."""

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def margins(self) -> Margins:
        return Margins(self.variables, self.codes, self.counts)


_known: WeakKeyDictionary[Table, DistinctRows] = WeakKeyDictionary()


def distinct_rows(table: Table) -> DistinctRows:
    """Found once for each table, however many estimates, trees and cuts then need them."""
    if table not in _known:
        _known[table] = _find(table)
    return _known[table]


def _find(table: Table) -> DistinctRows:
    sizes = table.n_categories
    first, index = _group_equal_rows(_pack(table.codes, sizes))
    counts = np.bincount(index)
    codes = np.ascontiguousarray(table.codes[first], dtype=np.int32)

    ranks = np.empty(codes.shape, table.codes.dtype, order="F")
    profiles = []
    for c, size in enumerate(sizes):
        frequencies = np.bincount(codes[:, c], counts, size)
        commonest_first = np.argsort(-frequencies, kind="stable")
        ranks[:, c] = np.argsort(commonest_first)[codes[:, c]]
        profiles.append((size, frequencies[commonest_first].tolist()))
    columns = sorted(range(len(sizes)), key=profiles.__getitem__)
    order = np.lexsort(_pack(ranks[:, columns], sizes[columns])[::-1])

    return DistinctRows(
        variables=tuple(table.variables[c] for c in columns),
        codes=codes.take(order, axis=0).take(columns, axis=1),
        counts=counts[order],
        index=np.argsort(order)[index],
    )


def _pack(codes: Codes, sizes: Integers) -> Words:
    """Each row as a few 64-bit numbers, which sort as the rows do."""
    words: list[Words] = []
    room = 0
    for column, size in zip(codes.T, sizes.tolist(), strict=True):
        if room < size:
            words.append(np.zeros(len(codes), np.uint64))
            room = 2**64
        room //= size
        words[-1] *= np.uint64(size)
        words[-1] += column
    return np.array(words)


@kernel
def _group_equal_rows(words: Words) -> tuple[Integers, Integers]:
    """The first row of each kind, and each row's kind. Hashing beats sorting when most rows repeat."""
    n_words, n = words.shape
    bits = int(np.log2(n)) + 2
    kind_at = np.zeros(1 << bits, np.int32)  # from 1, so that untouched pages mean empty
    first = np.empty(n, np.int64)
    index = np.empty(n, np.int64)
    n_kinds = 0
    for row in range(n):
        mixed = np.uint64(0)
        for w in range(n_words):
            mixed = (mixed ^ words[w, row]) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
        place = np.int64(mixed >> np.uint64(64 - bits))
        while kind_at[place] > 0:
            other = first[kind_at[place] - 1]
            equal = True
            for w in range(n_words):
                equal &= words[w, row] == words[w, other]
            if equal:
                break
            place = (place + 1) & ((1 << bits) - 1)
        if kind_at[place] == 0:
            first[n_kinds] = row
            n_kinds += 1
            kind_at[place] = n_kinds
        index[row] = kind_at[place] - 1
    return first[:n_kinds], index
