"""The two-step rank procedure: rank the measures by PSFM within each case, then average over the cases.

PSFM grows with a table's size and variability, so its values cannot be averaged, but its ranks can.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catclust.measures import Measure
from catclust.table import Floats

# One partition, numbered in two ways, sums the same terms in another order.
_SAME_PSFM = 1e-9


@dataclass(frozen=True)
class MeasureSummary:
    """A measure over all cases. Rank 1 is the highest PSFM."""

    measure: str
    paper_name: str | None
    type: str
    mean_rank: float
    sd_rank: float | None
    mean_ari: float | None
    mean_largest_share: float


@dataclass(frozen=True)
class MeasureEstimate(MeasureSummary):
    """A measure over independent tables, with the standard error of each figure."""

    se_rank: float | None
    se_sd_rank: float | None
    se_ari: float | None


@dataclass(frozen=True)
class TypeSummary:
    """The mean of all measures of one type, and the one of them with the best mean rank."""

    type: str
    n_measures: int
    best_measure: str
    mean_rank: float
    mean_ari: float | None


@dataclass(frozen=True)
class TypeDifference:
    """Nominal less binary measures, case by case. A lower rank and a higher ARI favour the nominal ones."""

    mean_rank: float
    mean_ari: float | None
    se_rank: float | None
    se_ari: float | None


def psfm_ranks(psfm: Floats) -> Floats:
    """Ranks from 1 for the highest value; ties share their mean rank, and undefined values come last."""
    values = np.where(np.isnan(psfm), -np.inf, psfm)
    order = np.argsort(-values)
    above, below = values[order[:-1]], values[order[1:]]
    level = np.append(0, np.cumsum(~np.isclose(above, below, rtol=_SAME_PSFM, atol=1e-12)))
    counts = np.bincount(level)
    ranks = np.empty(len(values))
    ranks[order] = (counts.cumsum() - (counts - 1) / 2)[level]
    return ranks


@dataclass(frozen=True, eq=False)
class Cases:
    """Each array is cases by measures. `ari` is NaN without known classes."""

    measures: Sequence[Measure]
    ranks: Floats
    ari: Floats
    largest_share: Floats

    def summaries(self) -> list[MeasureSummary]:
        return [self._summary(place) for place in self._best_first()]

    def estimates(self) -> list[MeasureEstimate]:
        return [
            MeasureEstimate(
                **vars(self._summary(place)),
                se_rank=_se_of_mean(self.ranks[:, place]),
                se_sd_rank=_se_of_sd(self.ranks[:, place]),
                se_ari=_se_of_mean(self.ari[:, place]),
            )
            for place in self._best_first()
        ]

    def by_type(self) -> list[TypeSummary]:
        return [
            TypeSummary(
                type=name,
                n_measures=len(places),
                best_measure=self.measures[places[0]].name,
                mean_rank=float(self.ranks[:, places].mean()),
                mean_ari=finite(self.ari[:, places].mean()),
            )
            for name, places in self._places_by_type().items()
        ]

    def nominal_minus_binary(self, independent: bool) -> TypeDifference | None:
        """Only independent cases have standard errors."""
        places = self._places_by_type()
        if "nominal" not in places or "binary" not in places:
            return None
        rank, ari = (
            values[:, places["nominal"]].mean(axis=1) - values[:, places["binary"]].mean(axis=1)
            for values in (self.ranks, self.ari)
        )
        errors = (_se_of_mean(rank), _se_of_mean(ari)) if independent else (None, None)
        return TypeDifference(float(rank.mean()), finite(ari.mean()), *errors)

    def _summary(self, place: int) -> MeasureSummary:
        measure = self.measures[place]
        return MeasureSummary(
            measure=measure.name,
            paper_name=measure.paper_name,
            type=measure.type,
            mean_rank=float(self.ranks[:, place].mean()),
            sd_rank=_sd(self.ranks[:, place]),
            mean_ari=finite(self.ari[:, place].mean()),
            mean_largest_share=float(self.largest_share[:, place].mean()),
        )

    def _best_first(self) -> list[int]:
        return sorted(range(len(self.measures)), key=self.ranks.mean(axis=0).__getitem__)

    def _places_by_type(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {"nominal": [], "binary": [], "mixed": []}
        for place in self._best_first():
            places[self.measures[place].type].append(place)
        return {name: found for name, found in places.items() if found}


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _sd(values: Floats) -> float | None:
    return finite(values.std(ddof=1)) if len(values) > 1 else None


def _se_of_mean(values: Floats) -> float | None:
    sd = _sd(values)
    return sd and sd / math.sqrt(len(values))


def _se_of_sd(values: Floats) -> float | None:
    """By the delta method, from the fourth moment: ranks are far from normal."""
    sd, n = _sd(values), len(values)
    if not sd:
        return sd
    fourth = float(((values - values.mean()) ** 4).mean())
    return math.sqrt((fourth - sd**4 * (n - 3) / (n - 1)) / n) / (2 * sd)
