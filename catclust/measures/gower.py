"""Gower's dissimilarity: the mean difference over the variables that both rows answered.

A nominal variable differs by 0 or 1; an ordinal or numeric one by the gap as a share of its range.
"""

from dataclasses import replace

import numpy as np

from catclust.measures.distinct import DistinctRows
from catclust.measures.margins import Margins
from catclust.measures.scores import Scores
from catclust.table import Floats


def gower(rows: DistinctRows, weights: Floats) -> Scores:
    variables, codes = list(rows.variables), rows.codes.copy()
    positions = []
    for c, variable in enumerate(rows.variables):
        if variable.positions is None:
            continue
        halves = variable.positions / 2  # the range of finite values may itself overflow
        above_lowest = halves - np.fmin.reduce(halves)
        positions.append((above_lowest / (np.fmax.reduce(above_lowest) or 1) * weights[c])[codes[:, c]])
        # All that the score tables need of a quantity is whether it was given.
        codes[:, c] = codes[:, c] == variable.blank
        variables[c] = replace(variable, categories=("given", "blank"), blank=1, present=None)

    m = Margins(variables, codes, rows.counts)
    compared = ~(m.blank[m.cell_u] | m.blank[m.cell_v]) * m.per_cell(weights)
    loss = compared * m.cells(0, 1)
    scores = Scores(
        m, (loss, compared), undefined=1, positions=np.column_stack(positions) if positions else None
    )
    return scores if m.f[m.blank].any() else replace(scores, tables=(loss,), own=weights.sum() / 2)
