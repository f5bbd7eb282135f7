"""The matrices against the naive twin, and their properties."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from catclust.runtime import running
from catclust.variables import MATRICES, cluster_variables
from tests.variables import naive
from tests.variables.tables import names, notice, planted, table, with_gaps, words

seeded = settings(derandomize=True, deadline=None, max_examples=60)


def varied(low, high):
    shapes = st.tuples(st.integers(4, 12), st.integers(2, 4))
    tables = arrays(np.int64, shapes, elements=st.integers(low, high), fill=st.nothing())
    return tables.filter(lambda x: np.ptp(x, axis=0).all())


def scored(array):
    return cluster_variables(array, missing_values=[])


@seeded
@given(varied(-20, 20), st.booleans())
def test_range_symmetry_and_the_hellinger_relation(x, signed):
    x = x if signed else x + 20
    result = scored(x)
    assert_array_equal(result.affinity, result.affinity.T)
    assert_array_equal(result.val, result.val.T)
    assert_array_equal(np.diag(result.affinity), 1)
    assert (-1 if signed else 0) <= result.affinity.min() <= result.affinity.max() <= 1
    assert 0 <= result.val.min() <= result.val.max() <= 1
    roots = np.sign(x) * np.sqrt(np.abs(x) / np.abs(x).sum(axis=0))
    assert_allclose(result.hellinger**2, ((roots[:, :, None] - roots[:, None]) ** 2).sum(axis=0), atol=1e-13)


@seeded
@given(varied(0, 1))
def test_affinity_of_zeros_and_ones_is_ochiai(x):
    both = x.T @ x
    assert_allclose(scored(x).affinity, both / np.sqrt(np.outer(np.diag(both), np.diag(both))), atol=1e-14)


@seeded
@given(varied(0, 30), st.integers(1, 5))
def test_merging_proportional_rows_keeps_the_affinity(x, factor):
    merged = np.vstack([x[:-1], x[-1] * (1 + factor)])
    assume(np.ptp(merged, axis=0).all())
    assert_allclose(scored(np.vstack([x, x[-1] * factor])).affinity, scored(merged).affinity, atol=1e-13)


@seeded
@given(varied(0, 30), st.sampled_from([1e-300, 0.5, 7.0, 1e300]))
def test_a_proportional_column_has_affinity_one_and_changes_no_other_pair(x, factor):
    wider = scored(np.column_stack([x, x[:, 0] * factor]))
    assert wider.affinity[0, -1] == pytest.approx(1)
    assert_allclose(wider.z[:-1, :-1], scored(x).z, atol=1e-12)


def test_columns_with_no_row_in_common_above_zero_have_affinity_zero():
    assert scored(np.array([[3, 0], [1, 0], [0, 2], [0, 5]])).affinity[0, 1] == pytest.approx(0, abs=1e-15)


def weights_for(n_rows, weighted):
    return np.random.default_rng(5).lognormal(0, 0.5, n_rows) if weighted else None


def analysed(columns, weights, **options):
    if weights is None:
        return cluster_variables(table(**columns), **options)
    return cluster_variables(table(**columns, w=weights), weight_column="w", **options)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_scores_equal_the_naive_twin(gaps, weighted):
    rng, likert = np.random.default_rng(1), planted(200, [2, 2])[0]
    x = np.column_stack([likert, likert[:, 0] > 3, rng.poisson(30, 200), rng.normal(0, 9, 200)]).astype(float)
    x[:, 1:] = with_gaps(x[:, 1:], gaps)
    weights = weights_for(200, weighted)
    result = analysed(dict(zip(names(7), x.T, strict=True)), weights)
    expected = np.array([[naive.score_pair(a, b, weights) for a in x.T] for b in x.T])
    assert_allclose(result.affinity, expected[..., 0], atol=1e-12)
    assert_allclose(result.z, expected[..., 1], atol=1e-11)
    assert_array_equal(result.rows_in_common, (~np.isnan(x)).T.astype(int) @ ~np.isnan(x))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_mixed_table_equals_the_naive_twin(gaps, weighted):
    x = planted(400, [3, 3], loading=0.5)[0].astype(float)
    x[:, 2:] = with_gaps(x[:, 2:], gaps)
    x[:, 4] = 6 - x[:, 4]
    weights, is_text = weights_for(400, weighted), [False, True, True, False, False, True]
    columns = {name: words(c) if text else c for name, c, text in zip("abcdef", x.T, is_text, strict=True)}
    result = analysed(columns, weights)
    for i, j in combinations(range(6), 2):
        affinity = strength = np.nan
        if is_text[i] and is_text[j]:
            z, strength = naive.text_pair(x[:, i], x[:, j], weights)
        elif is_text[i] or is_text[j]:
            z, strength = naive.mixed_pair(*x.T[[i, j] if is_text[i] else [j, i]], weights)
        else:
            affinity, signed = naive.score_pair(x[:, i], x[:, j], weights)
            z = stats.norm.isf(2 * stats.norm.sf(abs(signed)))
        found = [result.z[i, j], result.z[j, i], result.cramers_v[i, j], result.affinity[i, j]]
        assert_allclose(found, [z, z, strength, affinity], atol=1e-9)
    assert "'b', 'c', 'f'" in notice(result, "two_sided")


def test_questions_with_hundreds_of_answers_equal_the_naive_twin():
    x = np.random.default_rng(2).integers(0, [300, 3, 150, 5], (3000, 4))
    nominal = {"columns": {name: {"role": "nominal"} for name in names(4)}}
    result = cluster_variables(x, codebook=nominal)
    for i, j in [(0, 1), (1, 2), (2, 3), (0, 3)]:
        assert result.z[i, j] == pytest.approx(naive.text_pair(*x.T[[i, j]].astype(float))[0], abs=1e-8)


@pytest.mark.parametrize("n_columns", [60, 450])
def test_many_blocks_equal_the_naive_twin_on_any_number_of_threads(n_columns):
    x = with_gaps(planted(600_000 // n_columns, [n_columns // 2] * 2)[0], 0.1)
    result = cluster_variables(x)
    for i, j in [(0, 1), (7, n_columns - 1)]:
        assert_allclose(
            [result.affinity[i, j], result.z[i, j]], naive.score_pair(x[:, i], x[:, j]), atol=1e-10
        )
    with running(threads=1):
        assert_array_equal(cluster_variables(x).tree.matrix, result.tree.matrix)


def test_a_large_offset_costs_no_digits():
    x = planted(500, [2])[0] + 1e9
    assert scored(x).z[0, 1] == pytest.approx(np.sqrt(499) * np.corrcoef(x.T)[0, 1], rel=1e-6)


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int64, np.float32, ">f8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_array_path_equals_the_usual_one(dtype, order):
    x = np.column_stack([planted(80, [3, 3])[0], np.full(80, 2)]).astype(dtype, order=order)
    x.flags.writeable = False
    fast, usual = cluster_variables(x), cluster_variables({"columns": names(7), "rows": x.tolist()})
    assert (fast.names, fast.excluded_columns) == (usual.names, usual.excluded_columns)
    for name in set(MATRICES) - {"cramers_v"}:
        assert_allclose(getattr(fast, name), getattr(usual, name), atol=1e-12)


@pytest.mark.parametrize("two_sided", [False, True])
def test_two_valued_pairs_have_hypergeometric_p_values(two_sided):
    likert = planted(150, [3, 3], seed=3)[0]
    x = with_gaps(np.column_stack([likert > [2, 3, 4, 1, 4, 3], likert[:, 0] < 3]), 0.1)
    columns = dict(zip(names(7), (x + np.array([0, 0, 1, 0, 0, 0, 0])).T, strict=True))
    result = cluster_variables(table(**columns, **({"t": words(likert[:, 0])} if two_sided else {})))
    for i, j in combinations(range(7), 2):
        a, b, _ = naive.common_rows(x[:, i], x[:, j], None)
        law, counts = stats.hypergeom(len(a), int(a.sum()), int(b.sum())), np.arange(len(a))
        as_far = abs(counts - law.mean()) >= abs(a @ b - law.mean()) - 1e-9 if two_sided else counts >= a @ b
        assert result.p_value[j, i] == pytest.approx(law.pmf(counts[as_far]).sum(), rel=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_texts", [0, 20, 40])
def test_val_of_independent_columns_is_close_to_uniform(n_texts, weighted):
    x = with_gaps(np.random.default_rng(4).choice(5, (600, 40), p=[0.05, 0.1, 0.2, 0.25, 0.4]) + 1, 0.1)
    columns = {name: words(x[:, j]) if j < n_texts else x[:, j] for j, name in enumerate(names(40))}
    val = analysed(columns, weights_for(600, weighted)).val[np.triu_indices(40, 1)]
    assert stats.kstest(val, "uniform").statistic < 0.06
    assert 0.025 < np.mean(val > 0.95) < 0.075


def test_a_rare_answer_of_tiny_weight_leaves_val_in_order():
    x = planted(300, [1, 1, 1])[0]
    x[0, 0], weights = 9, np.r_[1e-4, np.ones(299)]
    result = analysed({"a": words(x[:, 0]), "b": words(x[:, 1]), "c": x[:, 2]}, weights)
    assert (np.abs(result.z[0, 1:]) < 3).all()
