"""A finished tree, its cuts and its leaf order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catclust.compiling import kernel
from catclust.errors import InputError
from catclust.table import Floats, Integers

TIE_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Tree:
    matrix: Floats
    """SciPy's linkage matrix: the two nodes, the height and the size of each merge, lowest first."""
    leaves: Integers
    """The input row (or column) of each leaf."""

    @property
    def n_leaves(self) -> int:
        return len(self.matrix) + 1

    def cut(self, k: int) -> Integers:
        """Each leaf's cluster, from 1 to k and largest first, after undoing the last k - 1 merges."""
        finest, (numbers,) = self.nested_cuts([k])
        return numbers[finest]

    def nested_cuts(self, ks: Sequence[int]) -> tuple[Integers, list[Integers]]:
        """Several cuts in one pass over the leaves.

        Returns each leaf's part, from 0, in the finest of them; and for each k, the cluster of each part.
        """
        for k in ks:
            self._check(k)
        n, most = self.n_leaves, max(ks)
        parts = self._branches(most)
        finest = _label_below(self._writable(), parts, n - most)
        # The top of the tree is itself a tree, whose leaves are the parts.
        top = self.matrix[n - most :].copy()
        children = top[:, :2]
        is_part = children < 2 * n - most
        children[~is_part] -= 2 * (n - most)
        children[is_part] = np.arange(most)[: is_part.sum()]
        cuts = []
        for k in ks:
            branches = self._branches(k)
            sizes = (
                np.where(branches < n, 1, self.matrix[np.maximum(branches - n, 0), 3])
                if n > 1
                else np.ones(1)
            )
            numbers = np.empty(k, np.int64)
            numbers[np.argsort(-sizes, kind="stable")] = np.arange(1, k + 1)
            cuts.append(numbers[_label_below(top, Tree(top, parts)._branches(k), most - k)])
        return finest, cuts

    def height(self, k: int) -> float:
        """The height of the last merge that a cut into k clusters keeps."""
        self._check(k)
        return float(self.matrix[-k, 2]) if k < self.n_leaves else 0.0

    def tied(self, k: int) -> bool:
        """Whether the cut parts merges of equal height, so that another cut into k would be as right."""
        if k in (1, self.n_leaves):
            return False
        below, above = self.height(k), self.height(k - 1)
        return above - below <= TIE_TOLERANCE * abs(above)

    def k_at_height(self, height: float) -> int:
        """How many clusters the merges up to this height leave. Rounding is forgiven."""
        return self.n_leaves - int(self.matrix[:, 2].searchsorted(height + abs(height) * 1e-6, "right"))

    def leaf_order(self) -> Integers:
        """The leaves from left to right, as a dendrogram draws them."""
        return _leaf_order(self._writable())

    def _writable(self) -> Floats:
        # A matrix read from a file may be read-only, a type for which numba would compile anew.
        return np.require(self.matrix, np.float64, ["C", "W", "E"])

    def _branches(self, k: int) -> Integers:
        """The nodes that a cut leaves, in an order that does not depend on how the leaves are numbered."""
        n = self.n_leaves
        children = self.matrix[n - k :, :2].astype(np.int64).ravel()
        return children[children < 2 * n - k] if k > 1 else np.array([2 * n - 2])

    def _check(self, k: int) -> None:
        if not 1 <= k <= self.n_leaves:
            raise InputError(
                "invalid_k", f"k is {k}, but this tree can be cut into 1 to {self.n_leaves} clusters."
            )


@kernel
def _label_below(matrix: Floats, branches: Integers, n_merges: int) -> Integers:
    n = len(matrix) + 1
    labels = np.empty(n + n_merges, np.int64)
    for label, node in enumerate(branches):
        labels[node] = label
    for step in range(n_merges - 1, -1, -1):
        labels[int(matrix[step, 0])] = labels[int(matrix[step, 1])] = labels[n + step]
    return labels[:n].copy()


@kernel
def _leaf_order(matrix: Floats) -> Integers:
    n = len(matrix) + 1
    places = np.zeros(2 * n - 1, np.int64)
    for step in range(n - 2, -1, -1):
        left, right = int(matrix[step, 0]), int(matrix[step, 1])
        places[left] = places[n + step]
        places[right] = places[left] + (1 if left < n else int(matrix[left - n, 3]))
    order = np.empty(n, np.int64)
    for leaf in range(n):
        order[places[leaf]] = leaf
    return order
