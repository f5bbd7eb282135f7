import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import catclust
from catclust.hierarchy import scorer
from catclust.measures import MEASURES
from tests.clustering import tables
from tests.clustering.naive import dummies, naive_distances
from tests.clustering.tables import NOMCLUST, reference_table

WEIGHTED = [name for name, measure in MEASURES.items() if measure.takes_weights]


def square(data, **options):
    return catclust.distances(data, form="square", **options).distances


@pytest.mark.parametrize("name", ["small", "binary"])
@pytest.mark.parametrize("measure", NOMCLUST["small"]["distances"])
def test_distances_match_nomclust(name, measure):
    found = catclust.distances(reference_table(name), measure=measure).distances
    np.testing.assert_allclose(found, NOMCLUST[name]["distances"][measure], rtol=0, atol=1e-9)


@pytest.mark.parametrize("measure", NOMCLUST["small"]["weighted_distances"])
def test_weighted_distances_match_nomclust(measure):
    small = NOMCLUST["small"]
    by_name = dict(zip(small["columns"], small["variable_weights"], strict=True))
    for weights in (small["variable_weights"], by_name):
        found = catclust.distances(reference_table("small"), measure=measure, variable_weights=weights)
        np.testing.assert_allclose(found.distances, small["weighted_distances"][measure], rtol=0, atol=1e-9)


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("make", [tables.tied, tables.binary, tables.hubs])
@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_matches_its_naive_twin(measure, make, fused, monkeypatch):
    monkeypatch.setattr(scorer, "_FUSING_PAYS_FROM_ROWS", 0 if fused else 10**9)
    data = make(1, 70)[:, :10]
    np.testing.assert_allclose(square(data, measure=measure), naive_distances(measure, data), atol=1e-10)


@pytest.mark.parametrize("make", [tables.tied, tables.binary])
@pytest.mark.parametrize("measure", WEIGHTED)
def test_weights_match_the_naive_twin(measure, make):
    data = make(2)
    weights = [0.3, 0, 2.1, 1, 0.7, 5, 1, 0.1][: data.shape[1]]
    found = square(data, measure=measure, variable_weights=weights)
    np.testing.assert_allclose(found, naive_distances(measure, data, weights), atol=1e-10)


@pytest.mark.parametrize(
    ("measure", "metric"),
    [("smc", "hamming"), ("euclidean", "euclidean"), ("jaccard", "jaccard"), ("yule_q", "yule")],
)
def test_binary_measures_are_scipys_on_the_dummies(measure, metric):
    data = tables.tied(3)
    result = catclust.distances(data, measure=measure)
    assert result.binary_coding == "dummy"
    np.testing.assert_allclose(result.distances, pdist(dummies(data), metric), atol=1e-12)


def test_one_blank_does_not_switch_the_binary_coding():
    rows = [["yes", "no", "yes"], ["no", "no", "yes"], ["yes", "yes", None], ["yes", "yes", "no"]]
    result = catclust.distances({"columns": ["a", "b", "c"], "rows": rows}, measure="jaccard")
    assert result.binary_coding == "as_is"
    assert "blank_is_absent" in [notice.code for notice in result.notices]
    np.testing.assert_allclose(result.distances, pdist(np.array(rows) == "yes", "jaccard"))


def test_the_binary_coding_can_be_forced():
    data = tables.binary(4)
    forced = catclust.distances(data, measure="jaccard", binary_coding="dummy")
    np.testing.assert_allclose(forced.distances, pdist(dummies(data), "jaccard"))
    with pytest.raises(catclust.InputError, match="as_is"):
        catclust.distances(tables.tied(4), measure="jaccard", binary_coding="as_is")


def test_paper_names_work_in_any_case():
    assert [catclust.distances(tables.tied(0), measure=name).measure for name in ("G1", "es", "Lin1")] == [
        "goodall1",
        "eskin",
        "lin1",
    ]


def test_a_row_left_out_keeps_its_place():
    rows = [["a", "x"], [None, None], ["a", "y"], ["b", "y"]]
    data = {"columns": ["p", "q"], "rows": rows}
    condensed = catclust.distances(data, measure="sm").distances
    np.testing.assert_array_equal(condensed, [np.nan, 0.5, 1, np.nan, np.nan, 0.5])
    np.testing.assert_array_equal(squareform(square(data, measure="sm"), checks=False), condensed)


def test_gower_uses_sizes_and_skips_blanks():
    rng = np.random.default_rng(5)
    values = np.column_stack(
        [rng.normal(50, 10, 80).round(2), rng.integers(1, 6, 80), rng.integers(0, 3, 80)]
    )
    values[:, :2][rng.random((80, 2)) < 0.15] = np.nan
    rows = [[None if np.isnan(value) else value for value in row] for row in values.tolist()]
    codebook = {"columns": {"income": {"role": "numeric"}, "rating": {"role": "ordinal"}}}
    data = {"columns": ["income", "rating", "region"], "rows": rows}

    gaps = np.abs(values[:, None] - values) / (np.nanmax(values, axis=0) - np.nanmin(values, axis=0))
    gaps[..., 2] = gaps[..., 2] > 0
    expected = np.nansum(gaps * [2, 1, 1], axis=2) / (~np.isnan(gaps) @ [2, 1, 1])
    found = square(data, measure="gower", codebook=codebook, variable_weights={"income": 2})
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("measure", "weights", "says"),
    [
        ("lin", [1, 2], "has 2 values, but 6 columns"),
        ("lin", [1, 1, 1, 1, 1, -1], "'q6' is -1"),
        ("lin", {"q2": float("nan")}, "'q2' is nan"),
        ("lin", [0] * 6, "needs a positive weight"),
        ("lin", {"q11": 1}, "Did you mean 'q1'"),
        ("smirnov", [1] * 6, "takes no variable_weights"),
        ("goodal1", None, "Did you mean 'goodall1'"),
    ],
)
def test_bad_options_name_their_cause(measure, weights, says):
    with pytest.raises(catclust.InputError, match=says):
        catclust.distances(reference_table("small"), measure=measure, variable_weights=weights)
