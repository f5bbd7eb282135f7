"""Every criterion, by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from catclust.errors import unknown_name


@dataclass(frozen=True)
class Criterion:
    name: str
    best: Literal["max", "min"] | None
    """Which end marks the best k; None for those that only fall as k grows."""
    description: str
    on_request: bool = False
    """Whether it needs another pass over all pairs of rows."""


CRITERIA: dict[str, Criterion] = {
    criterion.name: criterion
    for criterion in [
        Criterion("psfm", "max", "Pseudo F, from mutability."),
        Criterion("psfe", "max", "Pseudo F, from entropy."),
        Criterion("ari", "max", "Adjusted Rand index against the known classes."),
        Criterion("wcm", None, "Mean within-cluster Gini mutability."),
        Criterion("wce", None, "Mean within-cluster entropy."),
        Criterion("wcm_normalized", None, "Mutability scaled from 0 to 1: nomclust's WCM."),
        Criterion("wce_normalized", None, "Entropy scaled from 0 to 1: nomclust's WCE."),
        Criterion("bic", "min", "Bayesian information criterion."),
        Criterion("aic", "min", "Akaike's information criterion."),
        Criterion("bk", "max", "Best k: the bend in normalised entropy from k - 1 to k + 1."),
        Criterion("cu", "max", "Category utility."),
        Criterion("ci", "max", "Category information."),
        Criterion("hm", "min", "Hartigan's gain from one more cluster, from mutability."),
        Criterion("he", "min", "Hartigan's gain from one more cluster, from entropy."),
        Criterion("silhouette", "max", "Mean silhouette width under the measure.", on_request=True),
        Criterion(
            "dunn", "max", "Least dissimilarity between clusters over greatest within.", on_request=True
        ),
    ]
}


def find_criteria(names: Iterable[str] | str | None) -> set[str]:
    """The criteria with these names, in any letter case."""
    asked = [names] if isinstance(names, str) else list(names or ())
    for name in asked:
        if name.casefold() not in CRITERIA:
            raise unknown_name("criterion", name, CRITERIA)
    return {name.casefold() for name in asked}
