"""Every measure, by name."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from catclust.errors import InputError, unknown_name
from catclust.measures import binary, nominal
from catclust.measures.distinct import DistinctRows
from catclust.measures.gower import gower
from catclust.measures.scores import Scores
from catclust.table import Floats, Table

VariableWeights = Mapping[str, float] | Sequence[float]

# Beyond this ratio, products of weighted counts leave the range that float32 holds well.
_WIDEST_WEIGHT_RATIO = 1e6


@dataclass(frozen=True)
class Measure:
    name: str
    paper_name: str | None
    """Its name in Cibulková, Šulc, Sirota and Řezanková (2019), if it is one of the 17 there."""
    type: Literal["nominal", "binary", "mixed"]
    formula: Callable[..., Scores]
    description: str
    takes_weights: bool = True
    collapses: bool = True
    """Whether identical rows are always each other's nearest, so that they can be merged first."""

    @property
    def bins_numbers(self) -> bool:
        return self.type != "mixed"

    def weights(self, table: Table, given: VariableWeights | None) -> dict[str, float]:
        """Each question's weight, from a list in column order or a mapping whose default is 1."""
        weights = dict.fromkeys(table.columns, 1.0)
        if given is None:
            return weights
        if not self.takes_weights:
            raise InputError(
                "invalid_variable_weights", f"The measure {self.name!r} takes no variable_weights."
            )
        if not isinstance(given, Mapping):
            if len(given) != len(weights):
                message = (
                    f"variable_weights has {len(given)} values, but {len(weights)} columns are clustered."
                )
                raise InputError(
                    "invalid_variable_weights", f"{message} Give one each, or map names to weights."
                )
            given = dict(zip(weights, given, strict=True))
        for name, weight in given.items():
            if name not in weights:
                raise unknown_name("column", name, weights)
            if not (math.isfinite(weight) and (weight == 0 or 1e-9 <= weight <= 1e9)):
                message = f"The weight of {name!r} is {weight}; it must be 0, or from 1e-9 to 1e9."
                raise InputError("invalid_variable_weights", message)
            weights[name] = float(weight)
        positive = [weight for weight in weights.values() if weight > 0]
        if not positive or max(positive) > _WIDEST_WEIGHT_RATIO * min(positive):
            message = "variable_weights needs a positive weight, and none over a million times another."
            raise InputError("invalid_variable_weights", message)
        return weights

    def scores(
        self,
        rows: DistinctRows,
        weights: Mapping[str, float] | None = None,
        coding: binary.BinaryCoding = "auto",
    ) -> Scores:
        by_variable: Floats = np.array(
            [v.share * (weights[v.column] if weights else 1) for v in rows.variables]
        )
        if self.type == "mixed":
            return self.formula(rows, by_variable)
        if self.type == "binary":
            coding = binary.coding_of(rows.variables, coding)
            return self.formula(binary.two_by_two(rows.margins, by_variable, coding))
        # Formulas also run on pairs of categories that never meet, whose cells are then dropped.
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(rows.margins, by_variable)


def _nominal(
    formula: Callable[..., Scores], paper_name: str | None, description: str, **traits: Any
) -> Measure:
    return Measure(formula.__name__, paper_name, "nominal", formula, description, **traits)


def _binary(formula: Callable[..., Scores], paper_name: str, description: str) -> Measure:
    return Measure(formula.__name__, paper_name, "binary", formula, description)


MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in [
        _nominal(nominal.sm, "SM", "Simple matching: the share of answers that differ."),
        _nominal(nominal.eskin, "ES", "A mismatch counts less in a variable with many categories."),
        _nominal(nominal.iof, "IOF", "A mismatch counts more between frequent categories."),
        _nominal(nominal.of, "OF", "A mismatch counts more between rare categories."),
        _nominal(nominal.lin, "LIN", "Shared information against all the information in both rows."),
        _nominal(
            nominal.lin1, "LIN1", "Lin's measure over categories of similar frequency.", collapses=False
        ),
        _nominal(nominal.ve, "VE", "A match counts more in a variable of high entropy."),
        _nominal(nominal.vm, "VM", "A match counts more in a variable of high Gini mutability."),
        _nominal(nominal.goodall1, "G1", "A match counts more when few categories are as rare."),
        _nominal(nominal.goodall2, "G2", "A match counts more when few categories are as frequent."),
        _nominal(nominal.goodall3, "G3", "A match counts more on a rare category."),
        _nominal(nominal.goodall4, "G4", "A match counts more on a frequent category."),
        _nominal(nominal.burnaby, None, "A mismatch counts more between categories of low odds."),
        _nominal(
            nominal.gambaryan, None, "A match counts most on a half-and-half answer.", takes_weights=False
        ),
        _nominal(
            nominal.smirnov, None, "Weighs each answer against all other categories.", takes_weights=False
        ),
        _nominal(
            nominal.anderberg, None, "Rare matches and rare mismatches count most.", takes_weights=False
        ),
        _binary(binary.smc, "SMC", "Simple matching on 0/1 variables."),
        _binary(binary.euclidean, "EUC", "The Euclidean distance on 0/1 variables."),
        _binary(binary.jaccard, "JAC", "Mismatches among the variables where either row has a 1."),
        _binary(binary.yule_q, "YUQ", "Yule's Q, from the odds ratio of the two rows."),
        _binary(binary.pearson, "PRS", "From the squared correlation of the two rows."),
        Measure("gower", None, "mixed", gower, "Uses the order of ordinal and the size of numeric answers."),
    ]
}

_BY_ANY_NAME = {m.paper_name.casefold(): m for m in MEASURES.values() if m.paper_name} | MEASURES


def find_measure(name: str) -> Measure:
    """The measure with this name or this name in the paper, in any letter case."""
    if name.casefold() not in _BY_ANY_NAME:
        raise unknown_name("measure", name, MEASURES)
    return _BY_ANY_NAME[name.casefold()]
