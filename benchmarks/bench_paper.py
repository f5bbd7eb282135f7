"""Rerun the paper's experiment beside its Tables 5 and 6, and try the measures on real labelled tables."""

import numpy as np

from benchmarks.measuring import SHARED_DATA, print_header, print_row
from catclust.hierarchy import LINKAGES
from catclust.measures import MEASURES
from catclust.study import Experiment, compare, experiment

# Mean PSFM rank, its standard deviation and mean ARI, on nominal and on binary data. From Cibulková, Šulc,
# Sirota and Řezanková (2019), The effect of binary data transformation in categorical data clustering.
PUBLISHED = {
    "SMC": {"nominal": (7.9, 3.94, 0.566), "binary": (8.1, 3.82, 0.308)},
    "EUC": {"nominal": (7.9, 3.82, 0.565), "binary": (8.5, 4.20, 0.310)},
    "PRS": {"nominal": (12.9, 4.78, 0.484), "binary": (16.9, 0.53, 0.069)},
    "YUQ": {"nominal": (8.1, 4.27, 0.548), "binary": (8.2, 4.33, 0.303)},
    "JAC": {"nominal": (8.0, 3.90, 0.567), "binary": (8.5, 4.03, 0.308)},
    "ES": {"nominal": (9.7, 6.04, 0.395), "binary": (8.1, 3.98, 0.306)},
    "IOF": {"nominal": (8.2, 4.60, 0.533), "binary": (7.9, 4.13, 0.304)},
    "OF": {"nominal": (8.9, 4.59, 0.600), "binary": (8.2, 3.88, 0.307)},
    "LIN": {"nominal": (7.9, 4.18, 0.564), "binary": (6.5, 4.27, 0.329)},
    "LIN1": {"nominal": (14.1, 4.03, 0.512), "binary": (6.6, 4.35, 0.329)},
    "VE": {"nominal": (7.8, 3.94, 0.565), "binary": (8.3, 3.81, 0.307)},
    "VM": {"nominal": (7.8, 3.91, 0.566), "binary": (8.2, 3.88, 0.308)},
    "SM": {"nominal": (7.8, 3.77, 0.566), "binary": (8.1, 3.84, 0.307)},
    "G1": {"nominal": (8.8, 4.52, 0.592), "binary": (9.1, 5.26, 0.336)},
    "G2": {"nominal": (8.9, 4.49, 0.585), "binary": (11.3, 4.70, 0.275)},
    "G3": {"nominal": (8.5, 4.14, 0.580), "binary": (6.9, 4.81, 0.336)},
    "G4": {"nominal": (10.0, 6.04, 0.389), "binary": (13.7, 4.33, 0.200)},
}


def correlations(found: Experiment) -> str:
    ours = [(each.mean_rank, each.sd_rank, each.mean_ari) for each in found.ranking]
    theirs = [PUBLISHED[each.paper_name][found.data_type] for each in found.ranking]
    rank, sd, ari = np.corrcoef(ours, theirs, rowvar=False).diagonal(3)
    return f"Correlation with the paper: mean rank {rank:.2f}, its SD {sd:.2f}, mean ARI {ari:.2f}."


def beside_the_paper(data_type: str) -> None:
    found = experiment(data_type=data_type)
    print(f"\n{found.replications} {data_type} tables, separation {found.options.separation}")
    print_header("Measure", "Type", "Mean rank", "Paper", "SD of rank", "Paper", "Mean ARI", "Paper")
    for each in found.ranking:
        rank, sd, ari = PUBLISHED[each.paper_name][data_type]
        print_row(
            f"`{each.measure}` ({each.paper_name})",
            each.type,
            *(f"{each.mean_rank:.1f} ± {each.se_rank:.2f}", f"{rank:.1f}"),
            *(f"{each.sd_rank:.2f} ± {each.se_sd_rank:.2f}", f"{sd:.2f}"),
            *(f"{each.mean_ari:.3f} ± {each.se_ari:.3f}", f"{ari:.3f}"),
        )
    print(f"\n{correlations(found)}")
    gap = found.nominal_minus_binary
    print(
        f"Nominal less binary measures: mean rank {gap.mean_rank:+.2f} ± {gap.se_rank:.2f}, "
        f"ARI {gap.mean_ari:+.3f} ± {gap.se_ari:.3f}."
    )


def with_dummies_of_binary_data() -> None:
    found = experiment(data_type="binary", binary_coding="dummy")
    aris = ", ".join(f"{each.measure} {each.mean_ari:.3f}" for each in found.ranking if each.type == "binary")
    print(f"\nMean ARI if the binary tables are dummy-coded too: {aris}.\n{correlations(found)}")


def on_labelled_tables() -> None:
    paths = sorted((SHARED_DATA / "labelled").glob("*.csv"))
    if not paths:
        print(f"\nThere are no labelled tables in {SHARED_DATA / 'labelled'}.")
        return
    # Without declared orders, gower is simple matching.
    measures = [name for name in MEASURES if name != "gower"]
    rankings = [
        compare(path, label_column="class", measures=measures, linkages=LINKAGES).ranking for path in paths
    ]
    aris = [{(tree.measure, tree.linkage): tree.ari for tree in ranking} for ranking in rankings]
    rows = {
        f"`{measure}`": [[ari[measure, linkage] for ari in aris] for linkage in LINKAGES]
        for measure in measures
    }
    rows = dict(sorted(rows.items(), key=lambda row: -np.mean(row[1][0])))
    rows["First by PSFM"] = [
        [next(tree.ari for tree in ranking if tree.linkage == linkage) for ranking in rankings]
        for linkage in LINKAGES
    ]
    print("\nARI on each table under average linkage; then the mean over the tables, by linkage")
    print_header("Measure", *(path.stem for path in paths), *(f"`{linkage}`" for linkage in LINKAGES))
    for name, by_linkage in rows.items():
        print_row(name, *(f"{ari:z.2f}" for ari in [*by_linkage[0], *np.mean(by_linkage, axis=1)]))


def main() -> None:
    beside_the_paper("nominal")
    beside_the_paper("binary")
    with_dummies_of_binary_data()
    on_labelled_tables()
