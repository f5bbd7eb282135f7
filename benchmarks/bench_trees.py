"""The library's `cluster` (tree, 9 cuts and criteria) beside the peer's tree, by measure and linkage."""

from functools import partial

import fastcluster
import numpy as np

import catclust
from benchmarks.measuring import best_time, print_header, print_row
from benchmarks.tables import as_codes, generated, peer_seconds, survey
from catclust.clustering import warm_up
from catclust.hierarchy import LINKAGES
from catclust.measures import MEASURES

ROWS = 20_000


def main() -> None:
    warm_up()
    name, frame = survey(ROWS)
    peer = peer_seconds(as_codes(frame), tuple(LINKAGES), repeats=1)
    print_header(f"{name}, {ROWS:,} rows", "Peer", "`lin`", "Ratio", "Median measure", "Slowest measure")
    for linkage in LINKAGES:
        times = {
            measure: best_time(partial(catclust.cluster, frame, measure=measure, linkage=linkage), 1)
            for measure in MEASURES
        }
        lin = best_time(partial(catclust.cluster, frame, linkage=linkage))
        slowest = max(times, key=times.get)
        median, worst = peer[linkage] / np.median(list(times.values())), peer[linkage] / times[slowest]
        cells = f"{peer[linkage]:.2f} s", f"{lin:.2f} s", f"{peer[linkage] / lin:.1f}", f"{median:.1f}"
        print_row(linkage, *cells, f"{worst:.1f} (`{slowest}`)")

    plain = best_time(partial(catclust.cluster, frame))
    more = best_time(partial(catclust.cluster, frame, criteria=["silhouette", "dunn"])) - plain
    print(f"\nSilhouette and Dunn for all 9 cuts add {more:.2f} s to {plain:.2f} s.")
    _compare_heights()


def _compare_heights() -> None:
    data = generated(ROWS, 20, 6)
    weights = np.random.default_rng(0).uniform(0.5, 2, 20)
    condensed = catclust.distances(data, variable_weights=weights).distances
    print_header("Untied data", "Largest relative gap to fastcluster's heights")
    for linkage in LINKAGES:
        ours = catclust.cluster(data, variable_weights=weights, linkage=linkage).tree.matrix[:, 2]
        print_row(linkage, f"{np.abs(ours / fastcluster.linkage(condensed, linkage)[:, 2] - 1).max():.0e}")
