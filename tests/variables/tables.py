"""Small tables to test with."""

import numpy as np


def table(**columns):
    """Named columns as {"columns", "rows"}, with NaN as a missing answer."""
    cells = ([None if cell != cell else cell for cell in np.array(each, object)] for each in columns.values())
    return {"columns": list(columns), "rows": [list(row) for row in zip(*cells, strict=True)]}


def words(codes):
    return [None if np.isnan(code) else f"answer {'abcdefghijklmnop'[int(code)]}" for code in codes]


def planted(n_rows, sizes, seed=0, loading=0.7):
    """Five-point items in blocks that each share a trait, and the block of each item."""
    rng = np.random.default_rng(seed)
    blocks = np.repeat(np.arange(len(sizes)), sizes)
    traits = rng.standard_normal((n_rows, len(sizes)))[:, blocks]
    latent = loading * traits + np.sqrt(1 - loading**2) * rng.standard_normal(traits.shape)
    return np.digitize(latent, [-1.2, -0.4, 0.4, 1.2]) + 1, blocks


def with_gaps(array, share, seed=0):
    return np.where(np.random.default_rng(seed).random(array.shape) < share, np.nan, array)


def names(count):
    return [f"column_{place + 1}" for place in range(count)]


def notice(result, code):
    (found,) = (each for each in result.notices if each.code == code)
    return found.message
