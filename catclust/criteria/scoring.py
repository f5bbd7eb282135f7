"""The criteria's formulas.

While they are compared, an undefined value is NaN and an unbounded one (a perfect partition's pseudo F)
is infinite, so that it wins. Both are reported as None.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from catclust.criteria.rand import index_of_cells, tally
from catclust.criteria.registry import CRITERIA
from catclust.criteria.variability import Variability, variability
from catclust.hierarchy.separation import separation
from catclust.measures import Scores, distinct_rows
from catclust.table import Integers, Table

Values = dict[str, float]


def score_partitions(
    table: Table,
    part: Integers,
    levels: Mapping[int, Integers],
    ks: Sequence[int],
    scores: Scores | None = None,
) -> dict[int, Values]:
    """The criteria for each of `ks`; with `scores`, silhouette and Dunn too.

    `part` puts each row in a part, and `levels[k]` each part in one of k clusters, all counted from 0.
    The criteria that compare neighbouring levels are NaN where `levels` lacks k - 1 or k + 1.
    """
    rows = distinct_rows(table)
    members, member_part, counts = tally(rows.index, part)
    levels = {1: np.zeros(int(member_part.max()) + 1, np.int64), **levels}
    spreads = variability(rows, members, counts, member_part, np.array(list(levels.values())))
    within = dict(zip(levels, spreads, strict=True))
    values = {k: _from_variability(table, k, within) | {"ari": math.nan} for k in ks}

    if table.labels is not None and (known := table.labels >= 0).any():
        label_part, label, label_counts = tally(part[known], table.labels[known])
        for k in ks:
            values[k]["ari"] = index_of_cells(*tally(levels[k][label_part], label, label_counts))
    if scores is not None:
        found = separation(scores, members, counts, member_part, np.array([levels[k] for k in ks]))
        for k, silhouette, between, widest in zip(ks, *(each.tolist() for each in found), strict=True):
            defined = 1 < k < len(part)
            values[k]["silhouette"] = silhouette if defined else math.nan
            values[k]["dunn"] = _ratio(between, widest) if defined else math.nan
    return values


def _from_variability(table: Table, k: int, within: Mapping[int, Variability]) -> Values:
    n, m = len(table.rows), float(table.shares.sum())
    absent = Variability(math.nan, math.nan, math.nan, math.nan)
    whole, coarser, this, finer = (within.get(level, absent) for level in (1, k - 1, k, k + 1))
    parameters = k * float(table.shares @ (table.n_categories - 1))
    return this._asdict() | {
        "psfm": pseudo_f(n, k, whole.wcm, this.wcm),
        "psfe": pseudo_f(n, k, whole.wce, this.wce),
        "bic": 2 * n * m * this.wce + parameters * math.log(n),
        "aic": 2 * n * m * this.wce + parameters * 2,
        "bk": m * (coarser.wce_normalized - 2 * this.wce_normalized + finer.wce_normalized),
        "cu": m * (whole.wcm - this.wcm) / k if k > 1 else math.nan,
        "ci": m * (whole.wce - this.wce) / k if k > 1 else math.nan,
        "hm": (_ratio(this.wcm, finer.wcm) - 1) * (n - k - 1),
        "he": (_ratio(this.wce, finer.wce) - 1) * (n - k - 1),
    }


def pseudo_f(n: int, k: int, whole: float, within: float) -> float:
    """From the variability of all n rows, and that within their k clusters."""
    return _ratio((n - k) * (whole - within), (k - 1) * within)


def _ratio(above: float, below: float) -> float:
    if below == 0:
        return math.inf if above > 0 else math.nan
    return above / below


def best_k(values: Mapping[int, Values]) -> dict[str, int | None]:
    """The best k by each criterion that marks one; of equally good ones, the smallest."""
    best: dict[str, int | None] = {}
    for name, criterion in CRITERIA.items():
        if criterion.best and any(name in of_k for of_k in values.values()):
            sign = -1 if criterion.best == "max" else 1
            ranked = [(sign * of_k[name], k) for k, of_k in values.items() if not math.isnan(of_k[name])]
            best[name] = min(ranked)[1] if ranked else None
    return best


def reported(values: Values) -> dict[str, float | None]:
    return {
        name: values[name] if math.isfinite(values[name]) else None for name in CRITERIA if name in values
    }
