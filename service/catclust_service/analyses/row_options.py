"""The options of the analyses that compare rows by a measure, and the table that those lead to."""

from typing import Any

from pydantic import Field, FiniteFloat

from catclust.measures import MEASURES, BinaryCoding, distinct_rows, find_measure
from catclust.reading import Dataset, Selection, TableOptions, encode, select
from catclust.table import Table

_SECONDS_PER_PAIR = 4e-9
_SECONDS_PER_PAIR_AND_VARIABLE = 1e-10


class MeasureOptions(TableOptions):
    measure: str = Field(
        "lin",
        description="The dissimilarity measure. `GET /v1/measures` describes each.",
        examples=list(MEASURES),
    )
    variable_weights: dict[str, FiniteFloat] | list[FiniteFloat] | None = Field(
        None, description="A weight for each column, in order; or weights by name, 1 for the rest."
    )
    binary_coding: BinaryCoding = Field(
        "auto",
        description="Under a binary measure, whether columns are used as they are or turned into dummy "
        "variables. `auto` uses them as they are if all are binary.",
    )

    def encoded(self, dataset: Dataset) -> tuple[Selection, Table]:
        bin_numbers = find_measure(self.measure).bins_numbers
        selection = select(dataset, self)
        return selection, encode(selection, bin_numbers=bin_numbers)

    def for_library(self) -> dict[str, Any]:
        """The options that still apply once the table is encoded, as the library's keywords."""
        return {name: value for name, value in self if name not in TableOptions.model_fields}


def pass_seconds(table: Table, measure: str | None = None) -> float:
    """Roughly how long one pass over the pairs takes; over distinct rows only, if the measure allows it."""
    collapses = measure is not None and find_measure(measure).collapses
    n = len(distinct_rows(table)) if collapses else len(table.rows)
    return n * n / 2 * (_SECONDS_PER_PAIR + _SECONDS_PER_PAIR_AND_VARIABLE * len(table.variables))
