"""The dissimilarities of all pairs of rows."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from catclust.clustering.dissimilarity import dissimilarity
from catclust.errors import unknown_name
from catclust.hierarchy.matrices import row_distances, scorer_of
from catclust.hierarchy.memory import scan_bytes
from catclust.measures import BinaryCoding
from catclust.measures.registry import VariableWeights
from catclust.notices import Notice
from catclust.table import Floats, Table

Form = Literal["condensed", "square"]


@dataclass(frozen=True, eq=False)
class Distances:
    table: Table
    distances: Floats
    """In SciPy's condensed order, or square with a zero diagonal; NaN for a row that was left out."""
    measure: str
    binary_coding: BinaryCoding | None
    notices: tuple[Notice, ...]


def distances(
    data: Any,
    *,
    measure: str = "lin",
    variable_weights: VariableWeights | None = None,
    form: Form = "condensed",
    binary_coding: BinaryCoding = "auto",
    **table_options: Any,
) -> Distances:
    """The float64 dissimilarity of every pair of rows."""
    square = _is_square(form)
    fitted = dissimilarity(data, measure, variable_weights, binary_coding, table_options)
    table = fitted.table
    scorer = scorer_of(fitted.scores, np.float64).take(fitted.rows.index)
    values = row_distances(scorer, np.array(table.rows, np.int64), table.n_rows, square)
    return Distances(table, values, fitted.measure.name, fitted.binary_coding, fitted.notices)


def distances_memory(
    table: Table,
    *,
    measure: str = "lin",
    variable_weights: VariableWeights | None = None,
    form: Form = "condensed",
    binary_coding: BinaryCoding = "auto",
) -> int:
    """The bytes that `distances` will need beyond the table. It refuses the same options."""
    fitted = dissimilarity(table, measure, variable_weights, binary_coding, {})
    return (8 if _is_square(form) else 4) * table.n_rows**2 + scan_bytes(fitted.scores, table.n_rows, 8)


def _is_square(form: Form) -> bool:
    if form not in get_args(Form):
        raise unknown_name("form", form, get_args(Form))
    return form == "square"
