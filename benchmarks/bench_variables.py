"""Clustering variables beside NumPy, pandas and SciPy; and how well the trees find known scales."""

import time
from functools import partial
from itertools import combinations

import numpy as np

from benchmarks.measuring import (
    SHARED_DATA,
    best_time,
    in_fresh_process,
    peak_megabytes,
    print_header,
    print_row,
    reset_peak,
)
from catclust.variables import MATRICES, cluster_variables, warm_up

ROWS, COLUMNS = 100_000, 200
SAMPLED_PAIRS = 100
ANSWERS = ["never", "rarely", "sometimes", "often", "always"]


def likert(n_rows, sizes, seed=0):
    """Five-point items in blocks that each share a trait."""
    rng = np.random.default_rng(seed)
    scores = np.empty((n_rows, sum(sizes)), np.int8)
    for start, size in zip(np.cumsum(sizes) - sizes, sizes, strict=True):
        latent = 0.7 * rng.standard_normal((n_rows, 1)) + 0.71 * rng.standard_normal((n_rows, size))
        scores[:, start : start + size] = np.digitize(latent, [-1.2, -0.4, 0.4, 1.2]) + 1
    return scores


def scores(n_rows=ROWS, n_columns=COLUMNS, dtype=np.float64):
    return likert(n_rows, [n_columns // 20] * 20).astype(dtype)


def gappy_scores(n_rows=ROWS, n_columns=COLUMNS):
    table = scores(n_rows, n_columns)
    table[np.random.default_rng(1).random(table.shape, np.float32) < 0.1] = np.nan
    return table


def texts():
    import polars as pl

    answers = pl.Series(ANSWERS, dtype=pl.Enum(ANSWERS))
    columns = scores(dtype=np.int8).T
    return pl.DataFrame({f"q{place}": answers.gather(column - 1) for place, column in enumerate(columns)})


def numpy_time(table):
    return best_time(lambda: np.corrcoef(np.sqrt(table), rowvar=False), 5)


def pandas_time(table):
    import pandas as pd

    return best_time(pd.DataFrame(np.sqrt(table)).corr, 1)


def crosstab_time(table):
    """Scaled up from a sample of the pairs, since all of them take minutes."""
    import pandas as pd
    from scipy.stats import chi2_contingency

    columns = [pd.Categorical.from_codes(each.to_physical().to_numpy(), ANSWERS) for each in table]
    pairs = list(combinations(columns, 2))
    sample = pairs[:: len(pairs) // SAMPLED_PAIRS]
    seconds = best_time(lambda: [chi2_contingency(pd.crosstab(*pair)) for pair in sample], 2)
    return seconds * len(pairs) / len(sample)


CASES = {
    "100,000 x 200 scores": (scores, "NumPy `corrcoef` of the roots", numpy_time),
    "The same, 10% missing": (gappy_scores, "pandas `corr`", pandas_time),
    "100,000 x 200 text questions": (texts, "`crosstab` + `chi2_contingency`", crosstab_time),
    "1,000,000 x 20 scores": (partial(scores, 1_000_000, 20), "NumPy `corrcoef` of the roots", numpy_time),
    "10,000 x 2,000 scores": (partial(scores, 10_000, 2_000), "NumPy `corrcoef` of the roots", numpy_time),
}
MEMORY_CASES = {name: case[0] for name, case in CASES.items()} | {
    "100,000 x 200 scores, one byte each": partial(scores, dtype=np.int8),
    "10,000 x 2,000 scores, 10% missing": partial(gappy_scores, 10_000, 2_000),
}


def megabytes(name):
    """Of the table, of the matrices, and the most that the analysis held, the matrices included."""
    import ctypes

    warm_up()
    table = MEMORY_CASES[name]()
    ctypes.CDLL(None).malloc_trim(0)  # Or the analysis would reuse, unseen, what making the table freed.
    before = reset_peak()
    result = cluster_variables(table)
    held = peak_megabytes() - before
    matrices = sum(matrix.nbytes for each in MATRICES if (matrix := getattr(result, each)) is not None)
    return (
        (table.nbytes if isinstance(table, np.ndarray) else table.estimated_size()) / 1e6,
        matrices / 1e6,
        held,
    )


def speed():
    warm_up()
    print_header("Table", "Whole analysis", "Peer", "Its matrix alone", "Peer / catclust")
    for name, (make, peer, peer_time) in CASES.items():
        table = make()
        theirs = peer_time(table)
        time.sleep(0.3)  # The peer's BLAS threads spin for a while after their work.
        ours = best_time(partial(cluster_variables, table))
        print_row(name, f"{ours:.3f} s", peer, f"{theirs:.3f} s", f"{theirs / ours:.2f}")


def memory():
    print_header("Table", "Its size", "Matrices", "Peak beyond the table", "3 x table + matrices")
    for name in MEMORY_CASES:
        table, matrices, held = in_fresh_process(megabytes, name)
        print_row(name, *(f"{size:,.0f} MB" for size in (table, matrices, held, 3 * table + matrices)))


def recovery(replications=100):
    print_header("Blocks", "Rows", "Found at the true k", "Largest STAT is there", "`best_k` is there")
    for sizes in ([5, 5, 5], [7, 5, 5, 3]):
        known = {f"column_{j + 1}": int(b) for j, b in enumerate(np.repeat(np.arange(len(sizes)), sizes))}
        for n_rows in (100, 300, 100_000):
            hits = np.zeros(3)
            for seed in range(replications):
                result = cluster_variables(likert(n_rows, sizes, seed), k=len(sizes), known_groups=known)
                largest = max(result.levels[:-1], key=lambda level: level.stat).k
                if result.cuts[0].criteria["ari"] == 1:
                    hits += [True, largest == len(sizes), result.best_k == len(sizes)]
            print_row(sizes, f"{n_rows:,}", *(f"{hit / replications:.0%}" for hit in hits))


def bfi():
    if not (path := SHARED_DATA / "bfi.csv").exists():
        return
    scales = {f"{scale}{item}": scale for scale in "ACENO" for item in range(1, 6)}
    print_header(
        "Linkage", "`positive`: ARI at k = 5", "`either`: ARI at k = 5", "`either`: best k", "Its ARI"
    )
    for linkage in ("avl", "avb", "av1", "single", "average", "complete", "ward"):
        positive, either = (
            cluster_variables(path, linkage=linkage, direction=direction, known_groups=scales)
            for direction in ("positive", "either")
        )
        ari = [{cut.k: f"{cut.criteria['ari']:.2f}" for cut in each.cuts} for each in (positive, either)]
        print_row(f"`{linkage}`", ari[0][5], ari[1][5], either.best_k, ari[1][either.best_k])


def main():
    speed()
    memory()
    recovery()
    bfi()
