"""Criteria for a partition that was made elsewhere."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from catclust.clustering.dissimilarity import Dissimilarity, dissimilarity
from catclust.clustering.trees import check_criteria, check_pairs
from catclust.criteria import reported, score_partitions
from catclust.errors import InputError
from catclust.hierarchy.memory import scan_bytes
from catclust.measures import BinaryCoding
from catclust.measures.registry import VariableWeights
from catclust.notices import Notice
from catclust.table import Integers, Table

Classes = Sequence[int | float | str | bool | None] | np.ndarray[Any, Any]
"""A class for each input row; None, NaN or empty text where it has none."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    table: Table
    """The rows that have a membership."""
    k: int
    criteria: dict[str, float | None]
    notices: tuple[Notice, ...]


def evaluate(
    data: Any,
    *,
    memberships: Classes,
    labels: Classes | None = None,
    criteria: Iterable[str] | None = None,
    measure: str = "lin",
    variable_weights: VariableWeights | None = None,
    binary_coding: BinaryCoding = "auto",
    **table_options: Any,
) -> Evaluation:
    """Score one partition of the rows; with `labels` or a label column, against those classes too.

    The measure matters to silhouette and Dunn alone, which are given when `criteria` names them.
    """
    fitted = dissimilarity(data, measure, variable_weights, binary_coding, table_options)
    fitted, part, needs_pairs = _check(fitted, memberships, labels, criteria)
    k = int(part.max()) + 1
    values = score_partitions(
        fitted.table, part, {k: np.arange(k)}, [k], fitted.scores if needs_pairs else None
    )
    return Evaluation(fitted.table, k, reported(values[k]), fitted.notices)


def evaluation_memory(
    table: Table,
    *,
    memberships: Classes,
    labels: Classes | None = None,
    criteria: Iterable[str] | None = None,
    measure: str = "lin",
    variable_weights: VariableWeights | None = None,
    binary_coding: BinaryCoding = "auto",
) -> int:
    """The bytes that `evaluate` will need beyond the table. It refuses the same options."""
    fitted = dissimilarity(table, measure, variable_weights, binary_coding, {})
    fitted, part, needs_pairs = _check(fitted, memberships, labels, criteria)
    k, n, m = int(part.max()) + 1, len(table.rows), len(table.variables)
    tallies = 16 * min(n * m, k * int(table.n_categories.sum()))
    pairs = scan_bytes(fitted.scores, n, 8, per_thread=1536 * k) if needs_pairs else 0
    return 100 * n + 12 * len(fitted.rows) * m + tallies + pairs


def _check(
    fitted: Dissimilarity, memberships: Classes, labels: Classes | None, criteria: Iterable[str] | None
) -> tuple[Dissimilarity, Integers, bool]:
    table = fitted.table
    part = _coded("memberships", memberships, table)
    if labels is not None:
        if table.labels is not None:
            raise InputError("conflicting_options", "Give labels or label_column, not both.")
        table = replace(table, labels=_coded("labels", labels, table))
    kept = np.flatnonzero(part >= 0)
    if len(kept) < 2:
        raise InputError(
            "too_few_rows", f"At least 2 rows need answers and a membership; {len(kept)} have both."
        )
    if len(kept) < len(part):
        notice = Notice(
            "rows_without_membership", f"{len(part) - len(kept):,} rows have no membership and were left out."
        )
        table = replace(table.take(kept), notices=(*table.notices, notice))
    fitted = replace(fitted, table=table)
    needs_pairs = check_criteria(table, criteria)
    if needs_pairs:
        check_pairs(len(kept))
    return fitted, part[kept], needs_pairs


def _coded(option: str, classes: Classes, table: Table) -> Integers:
    """The kept rows' classes, numbered from 0; -1 where there is none."""
    if len(classes) != table.n_rows:
        message = f"{option} has {len(classes):,} values, but the table has {table.n_rows:,} rows."
        raise InputError("wrong_length", f"{message} Give one for each row, null for a row to leave out.")
    values = np.asarray(classes, dtype=object)[table.rows].tolist()
    distinct = dict.fromkeys(values, -1)
    named = (value for value in distinct if value not in (None, "") and value == value)
    distinct.update({value: code for code, value in enumerate(named)})
    return np.fromiter(map(distinct.__getitem__, values), np.int64, len(values))
