"""The dissimilarity of every pair of rows."""

from typing import Any

from pydantic import Field

from catclust import clustering
from catclust.clustering.matrix import Form
from catclust.notices import Notice
from catclust_service.analyses.interface import Analysis, Download, Plan, Request, Run
from catclust_service.analyses.results import TableResult, save_array, table_fields
from catclust_service.analyses.row_options import MeasureOptions

MOST_IN_JSON = 5_000_000
FILE = "distances.npy"


class DistanceOptions(MeasureOptions):
    form: Form = Field(
        "condensed", description="`condensed` is SciPy's order: the upper triangle, row by row."
    )


class Distances(TableResult):
    distances: list[float | None] | list[list[float | None]] | None = Field(
        description=f"Null for a pair with a row left out. Past {MOST_IN_JSON:,} values the whole field is "
        f"null: download `{FILE}`."
    )


def plan(request: Request[DistanceOptions]) -> Plan:
    options = request.options
    _, table = options.encoded(request.dataset)
    memory = clustering.distances_memory(table, **options.for_library())
    count = table.n_rows**2 if options.form == "square" else table.n_rows * (table.n_rows - 1) // 2
    in_json = count <= MOST_IN_JSON

    def run(given: Run) -> dict[str, Any]:
        found = clustering.distances(table, **options.for_library())
        save_array(given.folder / FILE, found.distances)
        too_many = Notice("download_only", f"{count:,} distances are too many for JSON. Download {FILE}.")
        return table_fields(table) | {
            "options": {
                "measure": found.measure,
                "binary_coding": found.binary_coding or options.binary_coding,
            },
            "notices": found.notices if in_json else (*found.notices, too_many),
            "distances": found.distances if in_json else None,
        }

    return Plan(
        run,
        memory,
        seconds=count * (1e-7 if in_json else 3e-8) + count * 2e-10 * len(table.variables),
    )


ANALYSIS = Analysis(
    kind="distances",
    description="Measure the dissimilarity of every pair of rows",
    options=DistanceOptions,
    result=Distances,
    plan=plan,
    example={"measure": "eskin", "form": "square"},
    downloads=(
        Download(
            FILE,
            "application/octet-stream",
            "Download the distances\n\nA float64 array in NumPy's format, with NaN for a row left out.",
        ),
    ),
)
