"""The whole experiment beside a plain NumPy and SciPy loop, and a comparison beside 17 single trees."""

from pathlib import Path

import numpy as np

import catclust
from benchmarks.measuring import SHARED_DATA, best_time, print_header, print_row
from benchmarks.plain_study import one_table
from benchmarks.serving import WAIT, serving
from catclust.reading import as_table
from catclust.study import PAPER_MEASURES, compare, experiment, generate, warm_up

DATA_TYPES = ("nominal", "binary")
REPLICATIONS = 300


def whole_experiment() -> None:
    plain, ours = {}, {}

    def plain_loop() -> None:
        for data_type in DATA_TYPES:
            tables = (generate(data_type=data_type, replication=r + 1) for r in range(REPLICATIONS))
            plain[data_type] = np.stack([one_table(table, PAPER_MEASURES) for table in tables], axis=1)

    def library() -> None:
        for data_type in DATA_TYPES:
            ours[data_type] = experiment(data_type=data_type, replications=REPLICATIONS).cases

    seconds = {"NumPy and SciPy": best_time(plain_loop, 1), "`experiment`": best_time(library, 2)}
    with serving() as server:

        def over_http() -> None:
            for data_type in DATA_TYPES:
                options = {"data_type": data_type, "replications": REPLICATIONS}
                assert server.client.post("/v1/experiments", json=options, headers=WAIT).status_code == 200

        seconds["`POST /v1/experiments`"] = best_time(over_http, 2)

    print_header("600 tables by 17 measures", "Seconds", "Times as fast")
    for name, taken in seconds.items():
        print_row(name, f"{taken:.1f}", f"{seconds['NumPy and SciPy'] / taken:.1f}")
    print_header("Against the plain loop", "Largest gap in mean ARI", "Measures equal on 95% of tables")
    for data_type, cases in ours.items():
        gaps = plain[data_type][1] - cases.ari
        equal = ((np.abs(gaps) < 1e-9).mean(axis=0) >= 0.95).sum()
        print_row(data_type, f"{np.abs(gaps.mean(axis=0)).max():.3f}", equal)


def one_comparison(name: str, source: object, **options: object) -> None:
    def singly() -> None:
        table = as_table(source, **options)
        for measure in PAPER_MEASURES:
            catclust.cluster(table, measure=measure, k=4)

    n_rows = as_table(source, **options).n_rows
    repeats = 2 if n_rows > 1000 else 30
    together, apart = best_time(lambda: compare(source, k=4, **options), repeats), best_time(singly, repeats)
    print_row(name, f"{n_rows:,}", f"{together:.3f}", f"{apart:.3f}", f"{together / apart:.2f}")


def comparisons() -> None:
    print_header("Table, read once", "Rows", "Comparison, s", "17 trees, s", "Ratio")
    one_comparison("generated", generate(rows=150).dataset(), label_column="cluster")
    one_comparison("survey.csv", Path(__file__).parents[1] / "examples/survey.csv", label_column="persona")
    if (mushroom := SHARED_DATA / "labelled/mushroom.csv").exists():
        one_comparison("mushroom.csv", mushroom, label_column="class")
    one_comparison("generated", generate(rows=15_000).dataset(), label_column="cluster")


def main() -> None:
    warm_up()
    whole_experiment()
    comparisons()
