"""The one form that every measure takes: sums of table cells over the variables, then a link."""

from dataclasses import dataclass
from enum import IntEnum

from catclust.measures.margins import Margins
from catclust.table import Floats


class Link(IntEnum):
    """How a pair's sum A, and the rows' own terms, become a dissimilarity."""

    RATIO = 0
    """A / B, where B is the second table's sum or, with one table, own_i + own_j + constant * A."""
    INVERSE = 1
    """constant / A"""
    ROOT = 2
    """The square root of A."""
    YULE = 3
    """From A = b + c, own = the row's ones, and constant = a + b + c + d."""
    PEARSON = 4
    """From the same."""


@dataclass(frozen=True, eq=False)
class Scores:
    """A measure fitted to a table.

    Cells hold what a pair loses, not what it shares: sums of non-negative losses keep their relative
    precision in float32, where one minus a similarity would not.
    """

    margins: Margins
    tables: tuple[Floats, ...]
    link: Link = Link.RATIO
    own: Floats | float = 0.0
    constant: float = 0.0
    undefined: float | None = 0.0
    """The dissimilarity where B is 0. None stands for the largest other one in the data, plus 1."""
    positions: Floats | None = None
    """Rows by quantities. Their absolute differences add to A, except where one is NaN."""
    least_weight: float = 1.0
    """The lightest variable's weight: the binary links take a count far below it for a rounded 0."""
