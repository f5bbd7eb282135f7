"""One tree in a comparison, reduced to what ranking it needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catclust.criteria import Values, score_partitions
from catclust.hierarchy import Tree
from catclust.table import Codes, Integers, Table


@dataclass(frozen=True, eq=False)
class Trial:
    """The cuts of one tree, by k."""

    part: Codes
    """Each row's part in the finest cut."""
    levels: dict[int, Integers]
    """The cluster of each part, from 0."""
    criteria: dict[int, Values]
    sizes: dict[int, Integers]
    tied: dict[int, bool]

    def partition(self, k: int) -> Codes:
        return self.levels[k].astype(np.min_scalar_type(k)).take(self.part)

    def figures(self, k: int) -> tuple[float, float, float]:
        """PSFM, ARI and the largest cluster's share."""
        return self.criteria[k]["psfm"], self.criteria[k]["ari"], int(self.sizes[k][0]) / len(self.part)


def trial_of(tree: Tree, table: Table, ks: Sequence[int]) -> Trial:
    part, numbers = tree.nested_cuts(ks)
    levels = {k: of_parts - 1 for k, of_parts in zip(ks, numbers, strict=True)}
    part_sizes = np.bincount(part)
    return Trial(
        part=part.astype(np.min_scalar_type(max(ks))),
        levels=levels,
        criteria=score_partitions(table, part, levels, ks),
        sizes={k: np.bincount(levels[k], part_sizes).astype(np.int64) for k in ks},
        tied={k: tree.tied(k) for k in ks},
    )
