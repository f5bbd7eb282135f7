"""Tables to time on, and the peer that trees are timed beside."""

import time

import numpy as np
import polars as pl

from benchmarks.measuring import SHARED_DATA

_VERBS = ("keep", "widen", "replace", "shorten", "close")


def generated(rows: int, variables: int, categories: int, classes: int = 0, seed: int = 0) -> np.ndarray:
    """Pure noise; or, with classes, 60% of a row's answers follow its class."""
    rng = np.random.default_rng(seed)
    data = rng.integers(0, categories, (rows, variables), dtype=np.uint8)
    if not classes:
        return data
    typical = rng.integers(0, categories, (classes, variables), dtype=np.uint8)[
        rng.integers(0, classes, rows)
    ]
    return np.where(rng.random(data.shape, np.float32) < 0.6, typical, data)


def repeated(rows: int, distinct: int, variables: int = 20) -> np.ndarray:
    return generated(distinct, variables, 5, classes=6)[np.random.default_rng(1).integers(0, distinct, rows)]


def survey(rows: int) -> tuple[str, pl.DataFrame]:
    """The first rows of the 2016 CCES where it is at hand, else a generated table of its shape."""
    path = SHARED_DATA / "cces16.csv"
    if path.exists():
        return "CCES 2016", pl.read_csv(path, infer_schema=False, n_rows=rows)
    return "generated", pl.DataFrame(generated(rows, 15, 6, classes=5)).cast(pl.String)


def as_codes(frame: pl.DataFrame) -> np.ndarray:
    return frame.select(pl.all().fill_null("").rank("dense")).to_numpy()


def peer_seconds(
    codes: np.ndarray, linkages: tuple[str, ...] = ("average",), repeats: int = 2
) -> dict[str, float]:
    """SciPy's `pdist` (hamming) plus fastcluster, each part at its best."""
    import fastcluster
    from scipy.spatial.distance import pdist

    values = np.ascontiguousarray(codes, np.float64)
    # Touched beforehand, so that the peer does not pay for the first use of its memory.
    condensed = np.ones(len(values) * (len(values) - 1) // 2)
    scoring, linking = [], {linkage: [] for linkage in linkages}
    for _ in range(repeats):
        start = time.perf_counter()
        pdist(values, "hamming", out=condensed)
        scoring.append(time.perf_counter() - start)
        for linkage in linkages:
            used_up = condensed if len(linkages) == 1 else condensed.copy()
            np.ones_like(condensed)  # and likewise the room for fastcluster's own copy
            start = time.perf_counter()
            fastcluster.linkage(used_up, linkage, preserve_input=False)
            linking[linkage].append(time.perf_counter() - start)
    return {linkage: min(scoring) + min(times) for linkage, times in linking.items()}


def worded(rows: int, variables: int = 20) -> pl.DataFrame:
    """As a survey platform exports it: an id, answers in words, a tenth of them blank, and a comment."""
    rng, codes = np.random.default_rng(2), generated(rows, variables, 5, classes=5)
    codes[rng.random(codes.shape) < 0.1] = 5
    answers = pl.Series([f"I would, on the whole, rather {verb} this than not" for verb in _VERBS] + [None])
    comments = [f'Visit {row}: "fine", but the café\nwas shut' if row % 3 else None for row in range(rows)]
    return pl.DataFrame(
        {
            "respondent_id": [f"R_{number:015x}" for number in rng.integers(0, 16**15, rows)],
            **{f"What of service {j + 1}?": answers.gather(column) for j, column in enumerate(codes.T)},
            "Any comments?": comments,
        }
    )
