"""The encoded table that rows are clustered from."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catclust.notices import ExcludedColumn, Notice

Codes = NDArray[np.unsignedinteger[Any]]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Variable:
    """One column of codes: a question, or one option of a multi-select question."""

    name: str
    column: str
    """The question's name, as options and results spell it. The options of a multi-select share it."""
    categories: tuple[str, ...]
    """The text of each code. All occur in the table, in an order that does not depend on row order."""
    label: str | None = None
    """The question's wording, where the file has it."""
    blank: int | None = None
    """The code that stands for a missing answer."""
    present: tuple[bool, ...] | None = None
    """For a 0/1, true/false, yes/no or ticked/blank variable, which codes mean "present"."""
    positions: Floats | None = None
    """For an ordinal or numeric variable, each code's rank or value; NaN at `blank`."""
    share: float = 1.0
    """Its part of its question: 1 over the number of options, so that a multi-select counts once."""

    def only(self, used: NDArray[np.bool_]) -> "Variable":
        """The same variable with only the marked categories."""
        return replace(
            self,
            categories=tuple(compress(self.categories, used)),
            blank=int(used[: self.blank].sum()) if self.blank is not None and used[self.blank] else None,
            present=self.present and tuple(compress(self.present, used)),
            positions=None if self.positions is None else self.positions[used],
        )


@dataclass(frozen=True, eq=False)
class Table:
    """Respondents by variables. Rows that were left out have no codes, but keep their place in `n_rows`."""

    codes: Codes
    """Kept rows by variables, column-major, in the smallest unsigned type that fits."""
    variables: tuple[Variable, ...]
    rows: Integers
    """The input row of each row of `codes`, ascending."""
    n_rows: int
    labels: Integers | None = None
    """The known class of each kept row, from 0; -1 where it is missing."""
    weights: Floats | None = None
    """The survey weight of each kept row."""
    excluded_columns: tuple[ExcludedColumn, ...] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The names of the questions in use."""
        return list(dict.fromkeys(variable.column for variable in self.variables))

    @cached_property
    def n_categories(self) -> Integers:
        return np.array([len(variable.categories) for variable in self.variables], dtype=np.int64)

    @cached_property
    def shares(self) -> Floats:
        return np.array([variable.share for variable in self.variables], dtype=np.float64)

    def in_input_order(self, values: NDArray[Any], left_out: float = 0) -> NDArray[Any]:
        """Spread one value per kept row over all input rows."""
        if len(self.rows) == self.n_rows:
            return values
        spread = np.full((self.n_rows, *values.shape[1:]), left_out, dtype=values.dtype)
        spread[self.rows] = values
        return spread

    def take(self, kept: Integers) -> "Table":
        """The table of these rows of `codes` (ascending), without the categories that they do not use."""
        codes = np.asfortranarray(self.codes[kept])
        variables = []
        for column, variable in zip(codes.T, self.variables, strict=True):
            used = np.bincount(column, minlength=len(variable.categories)) > 0
            column[:] = (np.cumsum(used) - 1)[column]
            variables.append(variable.only(used))
        return replace(
            self,
            codes=codes,
            variables=tuple(variables),
            rows=self.rows[kept],
            labels=None if self.labels is None else self.labels[kept],
            weights=None if self.weights is None else self.weights[kept],
        )
