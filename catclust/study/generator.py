"""Tables with known clusters, by NORTA: correlated normals, then Φ, then the inverse of each margin."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.special import ndtr

from catclust.errors import LimitError
from catclust.reading import Dataset, checked
from catclust.reading.cells import NumberCells
from catclust.reading.dataset import Column
from catclust.study.design import Design, ends, within
from catclust.table import Floats, Integers, Table, Variable

LABEL_COLUMN = "cluster"
MOST_CELLS = 20_000_000
MOST_REPLICATIONS = 10_000
_BLOCK_CELLS = 250_000


class GeneratorOptions(Design):
    replication: Annotated[int, *within(1, MOST_REPLICATIONS)] = Field(
        1, description="Which table of the experiment with the same options and seed to make."
    )


@dataclass(frozen=True, eq=False)
class Generated:
    design: Design
    values: NDArray[np.uint8]
    """Rows by variables, in random order: categories from 1 for nominal data, 0 and 1 for binary data."""
    labels: Integers
    """Each row's true cluster, from 1."""
    categories: Integers
    """How many categories each variable has. A sample may miss some."""
    margins: Floats
    """Clusters by variables: the start a of the margin U(a, a + 1), or the probability of a 1."""
    correlations: Floats
    """Each cluster's latent correlation matrix."""

    @property
    def names(self) -> list[str]:
        return [f"v{place + 1}" for place in range(len(self.categories))]

    def table(self) -> Table:
        """The encoded table, with the true clusters as its labels."""
        codes = np.empty_like(self.values)
        variables = []
        for place, (name, column) in enumerate(zip(self.names, self.values.T, strict=True)):
            used = np.bincount(column) > 0
            codes[:, place] = (used.cumsum() - 1)[column]
            met = used.nonzero()[0].tolist()
            present = tuple(map(bool, met)) if self.design.data_type == "binary" else None
            variables.append(Variable(name, name, tuple(map(str, met)), present=present))
        return Table(codes, tuple(variables), np.arange(len(codes)), len(codes), labels=self.labels - 1)

    def dataset(self) -> Dataset:
        """The variables, and the column `cluster`, which is analysed only where it is named."""
        columns = [
            Column(name, NumberCells(column), role="nominal")
            for name, column in zip(self.names, self.values.T, strict=True)
        ]
        truth = Column(LABEL_COLUMN, NumberCells(self.labels), role="ignored", reason="the true clusters")
        return Dataset((*columns, truth), "generated")


def generate(**options: Any) -> Generated:
    """One table with known clusters. The options are those of GeneratorOptions."""
    asked = checked(GeneratorOptions, options)
    return draw(asked, asked.replication)


def cells_of(design: Design) -> int:
    """The most numbers that one table and its correlation matrices can hold, if that is within the limit."""
    cells = (ends(design.rows)[1] + design.clusters * design.variables) * design.variables
    if cells > MOST_CELLS:
        message = f"(rows + clusters * variables) * variables is {cells:,}; the limit is {MOST_CELLS:,}."
        raise LimitError("too_many_cells", f"The table is too large to generate: {message}")
    return cells


def draw(design: Design, replication: int) -> Generated:
    """Each replication has a random stream of its own, so tables can be made anywhere and in any order."""
    cells_of(design)
    random = np.random.default_rng(np.random.SeedSequence(design.seed, spawn_key=(replication,)))
    k, m = design.clusters, design.variables
    n = int(random.integers(*ends(design.rows), endpoint=True))
    categories = random.integers(*ends(design.applied_categories), size=m, endpoint=True)
    places = design.applied_separation * random.random((k, m))
    margins = places if design.data_type == "nominal" else places + (1 - design.applied_separation) / 2
    correlations = _correlations(design, random)
    labels = random.permutation(n) % k

    values = np.empty((n, m), np.uint8, order="F")
    lowest, width = margins.min(axis=0), np.ptp(margins, axis=0) + 1
    for cluster, correlation in enumerate(correlations):
        factor, members = np.linalg.cholesky(correlation), np.flatnonzero(labels == cluster)
        for start in range(0, len(members), step := _BLOCK_CELLS // m):
            rows = members[start : start + step]
            uniform = ndtr(random.standard_normal((len(rows), m)) @ factor.T)
            if design.data_type == "binary":
                values[rows] = uniform > 1 - margins[cluster]
            else:
                # Equal-width categories over the range of all clusters together.
                share_of_range = (margins[cluster] + uniform - lowest) / width
                values[rows] = np.minimum(np.floor(share_of_range * categories) + 1, categories)
    return Generated(design, values, labels + 1, categories, margins, correlations)


def _correlations(design: Design, random: np.random.Generator) -> Floats:
    k, m = design.clusters, design.variables
    if design.correlation is not None:
        return np.broadcast_to(np.where(np.eye(m, dtype=bool), 1.0, design.correlation), (k, m, m))
    # The cosines of m random directions in m + 1 dimensions are uniform over all correlation matrices.
    correlations = np.empty((k, m, m))
    for correlation in correlations:
        directions = random.standard_normal((m, m + 1))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        correlation[:] = directions @ directions.T
    return correlations
