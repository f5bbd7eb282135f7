import math

import numpy as np
import pytest

from catclust.measures import MEASURES
from catclust.study import compare
from catclust.study.ranking import Cases, psfm_ranks


def test_the_two_steps_on_three_tables_worked_by_hand():
    #        sm   lin  smc  jaccard
    psfm = [[50.0, 70, 50, 10], [3.0, 3, 3, 9], [800.0, 900, 700, 600]]
    ranks = [[2.5, 1, 2.5, 4], [3, 3, 3, 1], [2, 1, 3, 4]]
    ari = np.array([[0.5, 0.9, 0.5, 0.1], [0.2, 0.2, 0.2, 0.4], [0.8, 0.7, 0.5, 0.1]])
    assert [psfm_ranks(np.array(table)).tolist() for table in psfm] == ranks

    measures = [MEASURES[name] for name in ("sm", "lin", "smc", "jaccard")]
    cases = Cases(measures, np.array(ranks), ari, np.full((3, 4), 0.5))
    found = cases.estimates()
    assert [each.measure for each in found] == ["lin", "sm", "smc", "jaccard"]
    assert [each.mean_rank for each in found] == pytest.approx([5 / 3, 2.5, 17 / 6, 3])
    assert [each.sd_rank**2 for each in found] == pytest.approx([4 / 3, 1 / 4, 1 / 12, 3])
    assert [each.se_rank for each in found] == pytest.approx([2 / 3, 0.5 / math.sqrt(3), 1 / 6, 1])
    assert [each.mean_ari for each in found] == pytest.approx([0.6, 0.5, 0.4, 0.2])
    assert [each.se_ari for each in found[2:]] == pytest.approx([0.1, 0.1])

    nominal, binary = cases.by_type()
    assert (nominal.type, nominal.best_measure, binary.best_measure) == ("nominal", "lin", "smc")
    assert (nominal.mean_rank, binary.mean_rank, binary.mean_ari) == pytest.approx((25 / 12, 35 / 12, 0.3))
    # Table by table, the nominal measures' mean rank less the binary ones' is -1.5, 1 and -2.
    difference = cases.nominal_minus_binary(independent=True)
    assert (difference.mean_rank, difference.mean_ari) == pytest.approx((-5 / 6, 0.25))
    assert difference.se_rank == pytest.approx(math.sqrt(31 / 12 / 3))


def test_ranks_of_real_trees_on_a_table_worked_by_hand():
    """Each variable has counts 4, 3 and 1, so WCM(1) = 1 - 26/64 = 19/32, and PSFM = 6 (WCM(1)/WCM - 1).

    `lin` and `lin1` put the odd row with the three: WCM = 4/8 * 6/16. `iof` puts it with the four:
    WCM = 5/8 * 8/25. `of` leaves it alone and joins the others: WCM = 7/8 * 24/49.
    """
    rows = [list("ap")] * 4 + [list("bq")] * 3 + [list("cr")]
    found = compare({"columns": ["x", "y"], "rows": rows}, measures=["of", "lin", "iof", "lin1"], k=2)
    assert [(tree.measure, tree.rank, tree.sizes) for tree in found.ranking] == [
        ("lin", 1.5, [4, 4]),
        ("lin1", 1.5, [4, 4]),
        ("iof", 3, [5, 3]),
        ("of", 4, [7, 1]),
    ]
    assert [tree.psfm for tree in found.ranking] == pytest.approx([13, 13, 189 / 16, 37 / 16])
    assert [tree.largest_share for tree in found.ranking] == [4 / 8, 4 / 8, 5 / 8, 7 / 8]


@pytest.mark.parametrize(
    ("psfm", "ranks"),
    [
        ([0.1 + 0.2, 0.3, 0.3000001], [2.5, 2.5, 1]),
        ([5, math.inf, math.nan, math.inf, 0, math.nan], [3, 1.5, 5.5, 1.5, 4, 5.5]),
        ([7], [1]),
    ],
)
def test_rounding_ties_a_perfect_partition_wins_and_an_undefined_one_loses(psfm, ranks):
    assert psfm_ranks(np.array(psfm, float)).tolist() == ranks


def test_standard_errors_match_the_spread_over_repeated_samples():
    skewed = np.minimum(np.random.default_rng(0).geometric(0.3, (300, 2000)), 17).astype(float)
    found = Cases([MEASURES["sm"]] * 2000, skewed, skewed / 20, skewed).estimates()
    for figure, error in [("mean_rank", "se_rank"), ("sd_rank", "se_sd_rank"), ("mean_ari", "se_ari")]:
        spread = np.std([getattr(each, figure) for each in found])
        assert np.mean([getattr(each, error) for each in found]) == pytest.approx(spread, rel=0.06)
