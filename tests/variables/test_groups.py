"""Groups of respondents."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from catclust.variables import cluster_variables
from tests.variables.tables import notice, table, with_gaps, words

REGIONS = ["East", "Isles", "Midlands", "North", "South", "West"]


def survey(n_rows=900, shift=1.0):
    """Three questions, which the last three regions answer higher than the first three."""
    rng = np.random.default_rng(0)
    region = rng.integers(0, 6, n_rows)
    answers = np.digitize(rng.normal(shift * (region >= 3), 1, (3, n_rows)), [-0.5, 0.5, 1.5])
    return region, with_gaps(answers, 0.1), rng.uniform(0.2, 3, n_rows)


def grouped(region, answers, weights=None, **options):
    columns = {
        "region": [REGIONS[r] for r in region],
        "a": words(answers[0]),
        "b": answers[1],
        "c": answers[2],
    }
    if weights is not None:
        columns, options = columns | {"w": weights}, options | {"weight_column": "w"}
    return cluster_variables(table(**columns), group_by="region", **options)


@pytest.mark.parametrize("weighted", [False, True])
def test_affinity_is_the_mean_over_the_questions_that_both_answered(weighted):
    region, answers, weights = survey()
    answers[2, region == 0] = np.nan
    result = grouped(region, answers, weights if weighted else None)
    w = weights if weighted else np.ones(len(region))
    counts = np.array(
        [[[w[(region == g) & (q == a)].sum() for a in range(4)] for q in answers] for g in range(6)]
    )
    with np.errstate(invalid="ignore"):
        roots = np.sqrt(counts / counts.sum(axis=2, keepdims=True))
    expected = np.nanmean(np.einsum("gqa,hqa->ghq", roots, roots), axis=2)
    assert_allclose(result.affinity, expected)
    assert_allclose(result.hellinger**2, 2 * (1 - expected), atol=1e-14)
    assert (result.names, result.columns) == (REGIONS, ["a", "b", "c"])
    assert result.group_sizes == np.bincount(region[~np.isnan(answers).all(axis=0)]).tolist()
    assert (result.z, result.val, result.levels[0].validity) == (None, None, None)


@pytest.mark.parametrize("linkage", [None, "ward", "avl"])
def test_alike_groups_are_found(linkage):
    known = dict(zip(REGIONS, "aaabbb", strict=True))
    result = grouped(*survey()[:2], linkage=linkage, known_groups=known)
    assert (result.linkage, result.best_k) == (linkage or "average", 2)
    assert result.cuts[0].criteria["ari"] == 1


def test_permutations_shuffle_the_groups():
    alike, apart = (grouped(*survey(shift=shift)[:2], permutations=99) for shift in (0, 1))
    assert apart.permutation_test.p_value < 0.1 < alike.permutation_test.p_value


def test_age_bands_small_groups_and_rows_without_a_group():
    _, answers, _ = survey(200)
    age = np.r_[np.full(5, np.nan), np.arange(195) % 50 + 18]
    bands = {"columns": {"age": {"bins": [30, 50, 65]}}}
    result = cluster_variables(table(age=age, a=np.nan_to_num(answers[0])), group_by="age", codebook=bands)
    assert result.group_sizes == [48, 80, 58, 9]
    assert notice(result, "rows_without_group").startswith("5 rows")
    assert repr(result.names[3]) in notice(result, "small_groups")
    assert [(each.name, each.reason) for each in result.excluded_columns] == [("age", "used as `group_by`")]


def test_groups_with_no_question_in_common_are_a_null_pair():
    region, answers, _ = survey()
    answers[0, region == 0], answers[1:, region == 1] = np.nan, np.nan
    result = grouped(region, answers)
    assert np.isnan(result.affinity).sum() == 2
    assert "'East' and 'Isles'" in notice(result, "null_pairs")
