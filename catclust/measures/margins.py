"""Category frequencies, laid out so that a measure's formula runs once for all variables."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from catclust.table import Floats, Integers, Variable


class Margins:
    """The categories of all variables in one list, and the pairs of them that need a score.

    A score table is one flat array of cells: first each category against itself, then the mismatches
    `u` against `v`. No measure can tell equally frequent categories apart, so they share their mismatch
    cells, and a variable with 50,000 categories needs no table of 50,000 squared.
    """

    def __init__(self, variables: Sequence[Variable], codes: NDArray[np.int32], counts: Integers) -> None:
        sizes = np.array([len(variable.categories) for variable in variables])
        self.starts: Integers = np.concatenate([[0], np.cumsum(sizes)])
        self.slots: NDArray[np.int32] = codes + self.starts[:-1].astype(np.int32)
        """Each row's answers, as places in the list of all categories."""
        self.variable: Integers = np.repeat(np.arange(len(sizes)), sizes)
        self.blank = np.concatenate([np.arange(len(v.categories)) == v.blank for v in variables])
        self.present = np.concatenate([v.present or (False,) * len(v.categories) for v in variables])

        self.n = int(counts.sum())
        self.k: Integers = sizes[self.variable]
        self.f: Integers = np.concatenate(
            [np.bincount(column, counts, size) for column, size in zip(codes.T, sizes, strict=True)]
        ).astype(np.int64)
        self.p: Floats = self.f / self.n
        self._by_count = self.variable * (self.n + 1) + self.f
        self._lay_out_cells()

    def _lay_out_cells(self) -> None:
        alike = 4 * self._by_count + 2 * self.blank + self.present
        _, example, kind = np.unique(alike, return_index=True, return_inverse=True)
        kind_variable = self.variable[example]
        first_kind = np.searchsorted(kind_variable, kind_variable)
        row_length = np.bincount(kind_variable)[kind_variable]
        row_start = np.cumsum(row_length) - row_length
        self.u: Integers = np.repeat(example, row_length)
        self.v: Integers = example[np.arange(len(self.u)) - np.repeat(row_start - first_kind, row_length)]
        # Two different categories a and b meet in cell `cell_row[a] + cell_column[b]`.
        self.cell_row: Integers = len(self.f) + row_start[kind]
        self.cell_column: Integers = kind - first_kind[kind]
        self.cell_u: Integers = np.concatenate([np.arange(len(self.f)), self.u])
        self.cell_v: Integers = np.concatenate([np.arange(len(self.f)), self.v])
        # A category that is alone of its kind never mismatches that kind.
        self._never_met = (self.u == self.v) & (np.bincount(kind)[kind[self.u]] == 1)

    def cells(self, match: Floats | float, mismatch: Floats | float) -> Floats:
        """One score table from a value per category and a value per pair (`u`, `v`)."""
        table = np.empty(len(self.cell_u))
        table[: len(self.f)] = match
        table[len(self.f) :] = np.where(self._never_met, table[self.u], mismatch)
        return table

    def per_cell(self, of_variable: Floats) -> Floats:
        return of_variable[self.variable[self.cell_u]]

    def per_row(self, of_category: Floats) -> Floats:
        """The sum over each row's answers."""
        totals = np.empty(len(self.slots))
        step = 1 + 2**17 // self.slots.shape[1]
        for start in range(0, len(totals), step):
            totals[start : start + step] = of_category.take(self.slots[start : start + step]).sum(axis=1)
        return totals

    def least(self, table: Floats) -> Floats:
        """The lowest score that each category can meet."""
        rows, row_of = np.unique(self.cell_row, return_inverse=True)
        return np.minimum(table[: len(self.f)], np.minimum.reduceat(table, rows)[row_of])

    def total(self, of_category: Floats) -> Floats:
        """For each category, the sum over all categories of its variable."""
        return np.add.reduceat(of_category, self.starts[:-1])[self.variable]

    def total_between(
        self, amounts: Integers, category: Integers, low: Integers | int, high: Integers | int
    ) -> Integers:
        """The sum over the categories of `category`'s variable whose count is from `low` to `high`."""
        order = np.argsort(self._by_count)
        keys = self._by_count[order]
        running = np.concatenate([[0], np.cumsum(amounts[order])])
        base = self.variable[category] * (self.n + 1)
        first, past = keys.searchsorted(base + low), keys.searchsorted(base + high, "right")
        return np.asarray(running[past] - running[first])
