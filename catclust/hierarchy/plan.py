"""How much of a tree is built without a matrix. It depends on the data's shape alone, as the tree must."""

import math
from dataclasses import dataclass

_MOST_MATRIX_BYTES = 900_000_000


@dataclass(frozen=True)
class Plan:
    matrix_side: int
    """Rounds of scanning and merging go on until this many clusters are left."""
    near_pairs: int
    """How many pairs a round keeps."""
    budget: int
    """How many leaf pairs a round may score one by one."""


def make_plan(n_leaves: int, n_terms: int, item_size: int) -> Plan:
    side = min(10 * math.sqrt(n_leaves * (n_terms + 4)), math.sqrt(_MOST_MATRIX_BYTES / item_size))
    return Plan(
        matrix_side=max(2000, int(side)),
        near_pairs=min(n_leaves * max(16, n_leaves // 2000), 16_000_000),
        budget=n_leaves**2 // 100,
    )
