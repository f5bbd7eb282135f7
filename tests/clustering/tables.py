"""Seeded tables that are hard on an engine: ties, repeats, hubs and chains."""

import json
from pathlib import Path

import numpy as np

NOMCLUST = json.loads((Path(__file__).parents[1] / "reference" / "nomclust.json").read_text())


def reference_table(name):
    return {"columns": NOMCLUST[name]["columns"], "rows": NOMCLUST[name]["rows"]}


def tied(seed, n=110):
    """Few, skewed categories and many repeated rows; one column is constant."""
    rng = np.random.default_rng(seed)
    columns = [rng.choice(k, n, p=rng.dirichlet(np.full(k, 2))) for k in (2, 3, 3, 4, 6)]
    return np.column_stack([*columns, np.full(n, 7)])[rng.integers(0, n, n + 40)]


def binary(seed, n=130):
    """With all-zero and all-one rows, where the binary measures and `lin` are undefined."""
    data = (np.random.default_rng(seed).random((n, 8)) < np.linspace(0.15, 0.7, 8)).astype(int)
    data[:3], data[3:5] = 0, 1
    return data


def all_tied(seed, n=90):
    """Every pair of rows is equally far apart."""
    return np.eye(n, dtype=int)


def hubs(seed, n=140):
    """Each row strays from one centre in its own columns, so that all are nearest to the same few."""
    rng = np.random.default_rng(seed)
    strays = rng.random((n, 30)) < np.linspace(0, 0.5, n)[:, None]
    return strays * rng.integers(2, 40, (n, 30))


def chain(seed, n=70):
    """Each row is next to the one before, at slowly growing gaps."""
    ends = np.cumsum(1 + np.arange(n) // 20)
    return (np.arange(ends[-1]) < ends[:, None]).astype(int)


HARD_TABLES = [tied, binary, all_tied, hubs, chain]
