"""Criteria for a partition that was made elsewhere."""

from typing import Any

from pydantic import Field

from catclust import clustering
from catclust_service.analyses.example import ROWS
from catclust_service.analyses.interface import Analysis, Plan, Request, Run
from catclust_service.analyses.results import TableResult, table_fields
from catclust_service.analyses.row_options import MeasureOptions, pass_seconds

Classes = list[int | float | str | bool | None]


class EvaluationOptions(MeasureOptions):
    # `exclude` keeps a value for each row from being echoed in the result's options.
    memberships: Classes = Field(description="Each row's cluster; null leaves the row out.", exclude=True)
    labels: Classes | None = Field(None, description="Each row's known class, for `ari`.", exclude=True)
    criteria: list[str] | None = Field(
        None, description="Criteria to add: `silhouette`, `dunn`. Only these depend on the measure."
    )


class Evaluation(TableResult):
    k: int = Field(description="The number of clusters in `memberships`.")
    criteria: dict[str, float | None] = Field(description="Null where a criterion is undefined.")


def plan(request: Request[EvaluationOptions]) -> Plan:
    options = request.options
    _, table = options.encoded(request.dataset)
    memory = clustering.evaluation_memory(table, **options.for_library())

    def run(_: Run) -> dict[str, Any]:
        found = clustering.evaluate(table, **options.for_library())
        return table_fields(table) | {"notices": found.notices, "k": found.k, "criteria": found.criteria}

    return Plan(run, memory, pass_seconds(table) if options.criteria else 0)


ANALYSIS = Analysis(
    kind="evaluations",
    description="Score a given partition of the rows",
    options=EvaluationOptions,
    result=Evaluation,
    plan=plan,
    example={"memberships": [1 + place % 2 for place in range(len(ROWS))], "criteria": ["silhouette"]},
)
