"""A measure with its options, checked against the table that it is for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from catclust.errors import InputError
from catclust.measures import (
    BinaryCoding,
    DistinctRows,
    Measure,
    Scores,
    coding_of,
    distinct_rows,
    find_measure,
)
from catclust.measures.registry import VariableWeights
from catclust.notices import Notice
from catclust.reading import as_table
from catclust.table import Table


@dataclass(frozen=True, eq=False)
class Dissimilarity:
    table: Table
    measure: Measure
    weights: Mapping[str, float]
    binary_coding: BinaryCoding | None
    """`as_is` or `dummy` under a binary measure."""

    @property
    def rows(self) -> DistinctRows:
        return distinct_rows(self.table)

    @cached_property
    def scores(self) -> Scores:
        return self.measure.scores(self.rows, self.weights, self.binary_coding or "auto")

    @property
    def notices(self) -> tuple[Notice, ...]:
        if self.binary_coding == "as_is" and any(
            variable.blank is not None for variable in self.table.variables
        ):
            message = "The columns are all binary and were used as they are; a blank counts as absent."
            return (*self.table.notices, Notice("blank_is_absent", message))
        return self.table.notices


def dissimilarity(
    data: Any,
    measure: str,
    variable_weights: VariableWeights | None,
    binary_coding: BinaryCoding,
    table_options: Mapping[str, Any],
) -> Dissimilarity:
    found = find_measure(measure)
    table = as_table(data, bin_numbers=found.bins_numbers, **table_options)
    if len(table.rows) < 2:
        raise InputError(
            "too_few_rows", f"At least 2 rows with answers are needed; there are {len(table.rows)}."
        )
    coding = coding_of(table.variables, binary_coding) if found.type == "binary" else None
    return Dissimilarity(table, found, found.weights(table, variable_weights), coding)
