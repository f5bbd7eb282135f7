"""Tables with known classes, for the segmentation's benchmark and tests."""

import numpy as np
from numpy.typing import NDArray

Labelled = tuple[NDArray[np.int64], NDArray[np.int64]]


def planted(
    n: int,
    k: int,
    seed: int,
    *,
    questions: int = 20,
    answers: int = 4,
    loyalty: float = 0.7,
    careless: float = 0.05,
    unevenness: float = 3,
) -> Labelled:
    """Each class gives its favourite answer with probability `loyalty`. The careless have class -1.

    The largest class is `unevenness` times the smallest.
    """
    rng = np.random.default_rng(seed)
    sizes = np.linspace(1, unevenness, k)
    classes = rng.choice(k, n, p=sizes / sizes.sum())
    codes = rng.integers(answers, size=(k, questions))[classes]
    strays = rng.random(codes.shape) > loyalty
    codes[strays] = (codes[strays] + rng.integers(1, answers, strays.sum())) % answers
    at_random = rng.random(n) < careless
    codes[at_random] = rng.integers(answers, size=(at_random.sum(), questions))
    return codes + 1, np.where(at_random, -1, classes)


def dirichlet(n: int, k: int, seed: int, *, questions: int = 15, spread: float = 0.5) -> Labelled:
    """Classes with random answer probabilities, on questions of 2 to 6 answers; 5% are careless."""
    rng = np.random.default_rng(seed)
    classes = rng.choice(k, n, p=rng.dirichlet(np.full(k, 10)))
    classes[rng.random(n) < 0.05] = -1
    columns = []
    for answers in rng.integers(2, 7, questions):
        chances = np.vstack([rng.dirichlet(np.full(answers, spread), k), np.full(answers, 1 / answers)])
        columns.append(1 + (rng.random(n)[:, None] > chances.cumsum(axis=1)[classes, :-1]).sum(axis=1))
    return np.column_stack(columns), classes


def noise(n: int, seed: int) -> NDArray[np.int64]:
    """5 to 40 independent questions; skewed for an odd seed."""
    rng = np.random.default_rng(seed)
    columns = [
        rng.choice(answers, n, p=rng.dirichlet(np.ones(answers)) if seed % 2 else None)
        for answers in rng.integers(2, 7, rng.integers(5, 41))
    ]
    return np.column_stack(columns) + 1
