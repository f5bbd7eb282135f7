"""The paper's experiment: generate many tables, cluster each with every measure, and rank the measures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import Annotated, Any, Literal, TypedDict

import numpy as np
from pydantic import Field

from catclust.criteria.rand import index_of_cells, tally
from catclust.criteria.scoring import pseudo_f
from catclust.criteria.variability import variability
from catclust.hierarchy import link_rows
from catclust.measures import DistinctRows, distinct_rows
from catclust.notices import Notice
from catclust.reading import checked
from catclust.study.contenders import find_linkages, find_measures
from catclust.study.design import DataType, Design, ends, span, within
from catclust.study.generator import MOST_REPLICATIONS, cells_of, draw
from catclust.study.ranking import Cases, MeasureEstimate, TypeDifference, TypeSummary, psfm_ranks
from catclust.study.workload import SECONDS_PER_STEP, at_once, check_steps, run_all, tree_steps
from catclust.table import Floats, Integers

_SECONDS_PER_CHUNK = 0.35
_MOST_CHUNKS = 500
_STEPS_PER_CELL = 500


class Outcome(TypedDict):
    """Of one table, for each measure. JSON keeps it exactly."""

    replication: int
    ranks: list[float]
    ari: list[float]
    largest_share: list[float]


class ExperimentOptions(Design):
    rows: Annotated[int | list[int], span(3, 10_000)] = Field(
        [120, 480],
        description="From 3 to 10,000, shared evenly by the clusters. [least, most] draws it for each table.",
    )
    replications: Annotated[int, *within(1, MOST_REPLICATIONS)] = Field(
        300, description="The number of tables."
    )
    measures: list[str] | None = Field(None, description="The measures to rank. By default the paper's 17.")
    linkage: str = Field("average", description="The linkage of every tree.")
    binary_coding: Literal["auto", "dummy"] = Field(
        "auto", description="`dummy` gives the binary measures two dummies for each binary variable too."
    )


@dataclass(frozen=True, eq=False)
class Experiment:
    options: ExperimentOptions
    """As they applied, with the defaults that depend on the data type."""
    data_type: DataType
    replications: int
    ranking: list[MeasureEstimate]
    """Best mean rank first."""
    by_type: list[TypeSummary]
    nominal_minus_binary: TypeDifference | None
    cases: Cases
    """The ranks and ARIs of each table."""
    notices: tuple[Notice, ...]


def experiment(**options: Any) -> Experiment:
    """Rank the measures on generated tables. The options are those of ExperimentOptions."""
    plan = ExperimentPlan(checked(ExperimentOptions, options))
    return plan.gather([plan.run_tables(range(1, plan.options.replications + 1))])


class ExperimentPlan:
    """An experiment that is checked and costed. Its chunks can run anywhere, in any order, and again."""

    def __init__(self, options: ExperimentOptions) -> None:
        self.measures = find_measures(options.measures)
        applied = {
            "measures": [measure.name for measure in self.measures],
            "linkage": find_linkages(options.linkage)[0],
            "separation": options.applied_separation,
            "categories": options.applied_categories,
        }
        self.options = options.model_copy(update=applied)
        self._cells = cells_of(options)
        count = options.replications
        rows = ends(options.rows)[1]
        steps = len(self.measures) * tree_steps(rows, options.variables, rows)
        steps += _STEPS_PER_CELL * self._cells
        check_steps(
            count * steps, count * len(self.measures), "Ask for fewer replications, measures or rows."
        )
        seconds = steps * SECONDS_PER_STEP
        size = min(max(round(_SECONDS_PER_CHUNK / seconds), math.ceil(count / _MOST_CHUNKS)), count)
        self.chunks = [range(first, min(first + size, count + 1)) for first in range(1, count + 1, size)]
        """The replications of each chunk."""
        self.chunk_seconds = size * seconds

    @property
    def memory(self) -> int:
        """The most bytes that a chunk, or `gather`, holds at once."""
        tables = self._at_once(len(self.chunks[0])) * self._bytes_of_table()
        return tables + 300 * self.options.replications * len(self.measures)

    def run_tables(self, replications: Sequence[int]) -> list[Outcome]:
        return run_all(self._run_table, replications, self._at_once(len(replications)))

    def _at_once(self, n_tables: int) -> int:
        return at_once(n_tables, sum(ends(self.options.rows)) // 2, self._bytes_of_table)

    def _bytes_of_table(self) -> int:
        rows, categories = ends(self.options.rows)[1], ends(self.options.applied_categories)[1]
        # Equally frequent categories share their scores, and n rows allow under sqrt(2n) different counts.
        scores = 100 * self.options.variables * (min(categories**2, 2 * rows) + 16 * categories)
        return 40 * self._cells + scores + 2000 * rows + 8 * rows**2

    def _run_table(self, replication: int) -> Outcome:
        generated = draw(self.options, replication)
        rows, k, linkage = distinct_rows(generated.table()), self.options.clusters, self.options.linkage
        trees = (
            link_rows(rows, each.scores(rows, coding=self.options.binary_coding), linkage, each.collapses)
            for each in self.measures
        )
        partitions = np.array([tree.cut(k) for tree in trees]) - 1
        return Outcome(
            replication=replication,
            ranks=psfm_ranks(_psfm_of_each(rows, partitions, k)).tolist(),
            ari=[index_of_cells(*tally(partition, generated.labels)) for partition in partitions],
            largest_share=(partitions == 0).mean(axis=1).tolist(),
        )

    def gather(self, chunks: Sequence[Sequence[Outcome]]) -> Experiment:
        """The result, from what `run_tables` gave for each chunk."""
        outcomes = sorted(chain(*chunks), key=itemgetter("replication"))
        if [each["replication"] for each in outcomes] != list(range(1, self.options.replications + 1)):
            raise ValueError("The chunks do not hold each table of the experiment once.")
        figures = np.array([(each["ranks"], each["ari"], each["largest_share"]) for each in outcomes])
        cases = Cases(self.measures, *figures.transpose(1, 0, 2))
        alone = Notice("one_replication", "One table gives no standard deviations or standard errors.")
        return Experiment(
            options=self.options,
            data_type=self.options.data_type,
            replications=len(outcomes),
            ranking=cases.estimates(),
            by_type=cases.by_type(),
            nominal_minus_binary=cases.nominal_minus_binary(independent=True),
            cases=cases,
            notices=(alone,) if len(outcomes) == 1 else (),
        )


def _psfm_of_each(rows: DistinctRows, partitions: Integers, k: int) -> Floats:
    """In one call: on small tables, scoring each tree by itself would cost half as much as building it."""
    n = len(rows.index)
    with_whole = np.vstack([np.zeros(n, np.int64), partitions])
    whole, *within = variability(rows, rows.index, np.ones(n, np.int64), np.arange(n), with_whole)
    return np.array([pseudo_f(n, k, whole.wcm, each.wcm) for each in within])
