"""A tree of rows kept with its result, with as much of the table as scoring a new cut needs."""

from pathlib import Path

import numpy as np

from catclust.hierarchy import Tree
from catclust.table import Table, Variable

TREE = "tree.npys"
"""Arrays in NumPy's format, end to end: one file to flush, and none of a zip file's checksums."""


def save_tree(folder: Path, tree: Tree, table: Table) -> None:
    labels = np.empty(0, np.int64) if table.labels is None else table.labels
    with (folder / TREE).open("wb") as file:
        for array in (tree.matrix, tree.leaves, table.n_rows, table.n_categories, table.shares, labels):
            np.save(file, array)
        np.save(file, table.codes)


def load_tree(folder: Path) -> tuple[Tree, Table]:
    """The table's variables and categories have numbers for names: no answer's text is kept."""
    with (folder / TREE).open("rb") as file:
        matrix, leaves, n_rows, n_categories, shares, labels, codes = (np.load(file) for _ in range(7))
    variables = tuple(
        Variable(str(place), str(place), tuple(map(str, range(count))), share=float(share))
        for place, (count, share) in enumerate(zip(n_categories, shares, strict=True))
    )
    return Tree(matrix, leaves), Table(codes, variables, leaves, int(n_rows), labels if len(labels) else None)
