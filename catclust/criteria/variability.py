"""How much the answers vary within clusters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catclust.compiling import kernel
from catclust.hierarchy.assembly import group_rows
from catclust.measures import DistinctRows
from catclust.table import Floats, Integers


class Variability(NamedTuple):
    """Means over rows and questions of Gini's mutability and of entropy; then the same, scaled to 1."""

    wcm: float
    wce: float
    wcm_normalized: float
    wce_normalized: float


def variability(
    rows: DistinctRows, members: Integers, counts: Integers, part: Integers, clusters_of_parts: Integers
) -> list[Variability]:
    """Distinct row `members[i]` stands `counts[i]` times in `part[i]`; each partition groups the parts."""
    m = rows.margins
    tallies = _tally_parts(m.slots, members, counts, group_rows(part, np.bincount(part)), part, len(m.f))
    gini, entropy = _spread_within(
        *tallies, clusters_of_parts, m.variable, np.bincount(part, counts).astype(np.int64)
    )
    shares = np.array([variable.share for variable in rows.variables])
    weights, k = shares / (shares.sum() * m.n), np.maximum(np.diff(m.starts), 2)
    columns = (
        gini @ weights,
        entropy @ weights,
        gini @ (weights * k / (k - 1)),
        entropy @ (weights / np.log(k)),
    )
    return [Variability(*values) for values in np.transpose(columns).tolist()]


@kernel
def _tally_parts(
    slots: NDArray[np.int32],
    members: Integers,
    counts: Integers,
    order: Integers,
    part: Integers,
    n_slots: int,
) -> tuple[Integers, Integers, Integers]:
    """A sparse table of parts by categories: each part's first entry, then the entries' slots and counts."""
    n_parts = part[order[-1]] + 1
    starts = np.zeros(n_parts + 1, np.int64)
    entry_slots = np.empty(min(n_parts * n_slots, len(members) * slots.shape[1]), np.int64)
    entry_counts = np.empty_like(entry_slots)
    entry_of = np.full(n_slots, -1)
    n_entries = 0
    for i in order:
        for slot in slots[members[i]]:
            if entry_of[slot] < starts[part[i]]:
                entry_of[slot], entry_slots[n_entries], entry_counts[n_entries] = n_entries, slot, 0
                n_entries += 1
            entry_counts[entry_of[slot]] += counts[i]
        starts[part[i] + 1] = n_entries
    return starts, entry_slots, entry_counts


@kernel
def _spread_within(
    starts: Integers,
    slots: Integers,
    counts: Integers,
    clusters_of_parts: Integers,
    variable: Integers,
    sizes: Integers,
) -> tuple[Floats, Floats]:
    """For each partition and variable, the sums over clusters of size times mutability, and times entropy."""
    n_partitions, n_parts = clusters_of_parts.shape
    gini, entropy = np.zeros((n_partitions, variable[-1] + 1)), np.zeros((n_partitions, variable[-1] + 1))
    in_cluster = np.zeros(len(variable))
    first_part, next_part = np.empty(n_parts, np.int64), np.empty(n_parts, np.int64)
    for partition in range(n_partitions):
        first_part[:] = -1
        for each, cluster in enumerate(clusters_of_parts[partition]):
            next_part[each], first_part[cluster] = first_part[cluster], each
        for first in first_part:
            part, size = first, 0.0
            while part >= 0:
                for entry in range(starts[part], starts[part + 1]):
                    in_cluster[slots[entry]] += counts[entry]
                size += sizes[part]
                part = next_part[part]
            part = first
            while part >= 0:
                for slot in slots[starts[part] : starts[part + 1]]:
                    if in_cluster[slot] > 0:
                        # In this form a cluster that agrees on an answer adds exactly 0.
                        gini[partition, variable[slot]] += in_cluster[slot] * (size - in_cluster[slot]) / size
                        entropy[partition, variable[slot]] += in_cluster[slot] * np.log(
                            size / in_cluster[slot]
                        )
                        in_cluster[slot] = 0
                part = next_part[part]
    return gini, entropy
