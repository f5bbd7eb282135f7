import numpy as np
import pytest
from scipy.cluster import hierarchy

import catclust
from catclust.criteria import adjusted_rand_index
from catclust.hierarchy import LINKAGES, Tree
from catclust.measures import MEASURES
from tests.clustering import tables


def test_every_cut_undoes_the_last_merges_and_numbers_the_largest_first():
    tree = catclust.cluster(tables.tied(0, 30), measure="sm").tree
    n = tree.n_leaves
    groups = {leaf: {leaf} for leaf in range(n)}
    finest, numbers = tree.nested_cuts(range(n, 0, -1))
    for step, k in enumerate(range(n, 0, -1)):
        cut = tree.cut(k)
        assert {frozenset(np.flatnonzero(cut == c)) for c in range(1, k + 1)} == set(
            map(frozenset, groups.values())
        )
        assert (np.diff(np.bincount(cut)[1:]) <= 0).all()
        np.testing.assert_array_equal(numbers[step][finest], cut)
        if k > 1:
            groups[n + step] = groups.pop(tree.matrix[step, 0]) | groups.pop(tree.matrix[step, 1])


def test_heights_and_ties():
    tree = Tree(np.array([[0, 1, 1, 2], [2, 3, 1.000001, 2], [4, 5, 3, 4]], float), np.arange(4))
    assert [tree.height(k) for k in (1, 2, 3, 4)] == [3, 1.000001, 1, 0]
    assert [tree.tied(k) for k in (1, 2, 3, 4)] == [False, False, True, False]
    assert [tree.k_at_height(height) for height in (0, 2, 3, 9)] == [4, 2, 1, 1]


def test_a_cut_at_a_tied_height_takes_all_its_merges():
    tree = catclust.cluster(tables.tied(1), measure="sm", linkage="complete").tree
    for mismatches in range(6):
        expected = hierarchy.fcluster(tree.matrix, (mismatches + 0.5) / 6, "distance")
        assert adjusted_rand_index(tree.cut(tree.k_at_height(mismatches / 6)), expected) == 1


def test_a_tied_cut_says_so():
    result = catclust.cluster(tables.all_tied(0, 12), measure="sm", k=3)
    assert result.cuts[0].tied
    assert len(result.cuts[0].sizes) == 3
    assert "tied_cut" in [notice.code for notice in result.notices]


def test_a_cut_that_separates_identical_rows_says_so():
    data = np.array([[0, 0, 0]] * 9 + [[0, 0, 1]] * 8 + [[1, 1, 1]] * 2 + [[1, 1, 2], [1, 1, 3]])
    for measure, separated in [("goodall3", True), ("sm", False)]:
        result = catclust.cluster(data, measure=measure, k=5)
        assert (len(set(result.cuts[0].memberships[9:17])) > 1) == separated
        assert ("identical_rows_separated" in [notice.code for notice in result.notices]) == separated


def test_a_row_left_out_keeps_its_place_and_affects_nothing():
    rows = tables.tied(2).tolist()
    whole = catclust.cluster({"columns": list("abcdef"), "rows": rows}, k=4)
    gapped = catclust.cluster({"columns": list("abcdef"), "rows": [*rows[:5], [None] * 6, *rows[5:]]}, k=4)
    np.testing.assert_array_equal(gapped.cuts[0].memberships, np.insert(whole.cuts[0].memberships, 5, 0))
    assert 5 not in gapped.tree.leaves
    assert gapped.cuts[0].criteria == whole.cuts[0].criteria


@pytest.mark.parametrize("measure", MEASURES)
def test_identical_rows_give_one_finite_cluster(measure):
    for linkage in LINKAGES:
        result = catclust.cluster(np.zeros((6, 3), int), measure=measure, linkage=linkage, criteria=["dunn"])
        assert hierarchy.is_valid_linkage(result.tree.matrix)
        assert np.isfinite(result.tree.matrix).all()
        assert [cut.sizes for cut in result.cuts] == [[6]]


def test_the_default_range_shrinks_to_the_distinct_rows():
    assert [cut.k for cut in catclust.cluster(tables.tied(0)).cuts] == list(range(2, 11))
    assert [cut.k for cut in catclust.cluster(np.array([[0, 0], [0, 1], [2, 1], [2, 1]])).cuts] == [2, 3]


@pytest.mark.parametrize(
    ("options", "code", "says"),
    [
        ({"k": 4}, "invalid_k", "from 1 to 3, the number of distinct rows"),
        ({"k": [0, 2]}, "invalid_k", "k is 0"),
        ({"k": []}, "invalid_k", "empty"),
        ({"k": range(1, 500)}, "too_many_cuts", "limit is 100"),
        ({"linkage": "avrage"}, "unknown_linkage", "Did you mean 'average'"),
        ({"criteria": ["silhuette"]}, "unknown_criterion", "Did you mean 'silhouette'"),
    ],
)
def test_bad_options_name_their_cause(options, code, says):
    with pytest.raises(catclust.InputError, match=says) as raised:
        catclust.cluster(np.array([[0, 0], [0, 1], [2, 1], [2, 1]]), **options)
    assert raised.value.code == code


def test_progress_rises_to_the_end():
    shares = []
    with catclust.running(progress=shares.append):
        catclust.cluster(np.random.default_rng(0).integers(0, 2, (6000, 20)), criteria=["silhouette"])
    assert len(set(shares)) > 10
    assert (np.diff(shares) > -1e-12).all()
    assert shares[-1] == 1
