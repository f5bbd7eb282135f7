"""Small surveys for the segmentation's tests."""

import numpy as np

from benchmarks.planted import planted

WORDS = np.array([None, "red", "green", "blue", "grey"], dtype=object)


def survey(n=400, k=3, seed=0, blanks=0.08, **settings):
    """Records of worded answers with some blanks, a weight and a region, and each record's class."""
    codes, classes = planted(n, k, seed, **{"questions": 10, "loyalty": 0.75} | settings)
    rng = np.random.default_rng(seed)
    codes[:, 1:][rng.random(codes[:, 1:].shape) < blanks] = 0
    records = [{f"q{j}": word for j, word in enumerate(row)} for row in WORDS[codes].tolist()]
    for place, record in enumerate(records):
        record["respondent_id"] = f"r{place:05}"
        record["wt"] = round(float(rng.lognormal(0, 0.6)), 3)
        record["region"] = ["north", "south", None][rng.choice(3, p=[0.5, 0.45, 0.05])]
    return records, classes


UNWEIGHTED = {"exclude": ["wt"], "profile_columns": ["region"], "id_column": "respondent_id", "resamples": 0}
WEIGHTED = UNWEIGHTED | {"exclude": None, "weight_column": "wt"}


def codes_of(result):
    return [notice.code for notice in result.notices]
