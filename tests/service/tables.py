"""Tables for the service's tests."""

from pathlib import Path

import numpy as np
import polars as pl

SURVEY = (Path(__file__).parents[2] / "examples/survey.csv").read_bytes()


def noise(rows, columns=10, seed=0):
    """CSV of random answers. The time to cluster it grows with the square of the rows."""
    answers = np.random.default_rng(seed).integers(1, 6, (rows, columns), dtype=np.int8)
    return pl.DataFrame(answers, [f"q{column}" for column in range(columns)]).write_csv().encode()
