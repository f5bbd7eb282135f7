"""A fitted measure, packed into the flat arrays that kernels read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catclust.measures import Scores
from catclust.table import Integers

Reals = NDArray[np.floating[Any]]
"""float32 or float64, whichever the scorer was packed in."""

# Neighbouring variables share one table while it has at most this many rows: one addition then serves
# them all, and a block's expanded tables still fit the processor's cache.
_FUSED_CATEGORIES = 36
_FUSING_PAYS_FROM_ROWS = 1500


class Scorer(NamedTuple):
    slots: NDArray[np.uint32]
    """Rows by terms. A term is a variable, or several fused; a slot is one of its categories."""
    starts: Integers
    """Each term's first slot, and the number of slots at the end."""
    cell_row: NDArray[np.uint32]
    cell_column: NDArray[np.uint32]
    tables: Reals
    own: Reals
    positions: Reals
    link: int
    constant: float
    undefined: float
    rounded_zero: float

    def take(self, rows: Integers) -> "Scorer":
        """The same measure on these rows, in this order."""
        return self._replace(
            slots=self.slots.take(rows, axis=0),
            own=self.own[rows],
            positions=self.positions.take(rows, axis=0),
        )


def pack(scores: Scores, precision: type[np.floating[Any]]) -> Scorer:
    m = scores.margins
    n = len(m.slots)
    scorer = Scorer(
        slots=m.slots.view(np.uint32),
        starts=m.starts,
        cell_row=m.cell_row.astype(np.uint32),
        cell_column=m.cell_column.astype(np.uint32),
        tables=np.array(scores.tables),
        own=np.full(n, scores.own, precision),
        positions=np.empty((n, 0), precision)
        if scores.positions is None
        else scores.positions.astype(precision),
        link=int(scores.link),
        constant=float(scores.constant),
        undefined=float(scores.undefined or 0),
        rounded_zero=float(scores.least_weight) / 4,
    )
    if n >= _FUSING_PAYS_FROM_ROWS:
        scorer = fuse(scorer)
    return scorer._replace(tables=scorer.tables.astype(precision))


def _fusable_groups(sizes: Integers) -> list[list[int]]:
    groups: list[list[int]] = []
    room = 0
    for term, size in enumerate(sizes.tolist()):
        if size > room:
            groups.append([])
            room = _FUSED_CATEGORIES
        groups[-1].append(term)
        room //= size
    return groups


def fused_sizes(sizes: Integers) -> list[int]:
    """How many slots each term has after fusing."""
    return [int(sizes[group].prod()) for group in _fusable_groups(sizes)]


def fuse(scorer: Scorer) -> Scorer:
    """Join small variables into terms whose categories are their combinations."""
    n_sums, n_slots = len(scorer.tables), len(scorer.cell_row)
    groups = _fusable_groups(np.diff(scorer.starts))
    slots = np.empty((len(scorer.slots), len(groups)), np.uint32)
    starts, matches, cell_rows, cell_columns = [0], [], [], []
    mismatches = [scorer.tables[:, n_slots:]]
    n_cells = mismatches[0].shape[1]
    for term, group in enumerate(groups):
        codes = scorer.slots[:, group[0]] - int(scorer.starts[group[0]])
        if len(group) == 1:
            kept = slice(*scorer.starts[group[0] : group[0] + 2])
            matches.append(scorer.tables[:, kept])
            cell_rows.append(scorer.cell_row[kept] - n_slots)
            cell_columns.append(scorer.cell_column[kept])
        else:
            table = _square_table(scorer, group[0])
            for variable in group[1:]:
                added = _square_table(scorer, variable)
                size = table.shape[1] * added.shape[1]
                table = (table[:, :, None, :, None] + added[:, None, :, None, :]).reshape(n_sums, size, size)
                codes = codes * added.shape[1] + (scorer.slots[:, variable] - int(scorer.starts[variable]))
            matches.append(table.diagonal(axis1=1, axis2=2))
            mismatches.append(table.reshape(n_sums, -1))
            cell_rows.append(n_cells + size * np.arange(size))
            cell_columns.append(np.arange(size))
            n_cells += size * size
        slots[:, term] = codes + starts[-1]
        starts.append(starts[-1] + matches[-1].shape[1])
    return scorer._replace(
        slots=slots,
        starts=np.array(starts),
        cell_row=(np.concatenate(cell_rows) + starts[-1]).astype(np.uint32),
        cell_column=np.concatenate(cell_columns).astype(np.uint32),
        tables=np.ascontiguousarray(np.concatenate(matches + mismatches, axis=1)),
    )


def _square_table(scorer: Scorer, variable: int) -> Reals:
    slots = np.arange(*scorer.starts[variable : variable + 2])
    cells = scorer.cell_row[slots, None] + scorer.cell_column[slots]
    np.fill_diagonal(cells, slots)
    return scorer.tables[:, cells]
