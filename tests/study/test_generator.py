import numpy as np
import pytest
from scipy import optimize, stats

from catclust import InputError, LimitError
from catclust.reading import as_table
from catclust.study import generate

MATRIX = [[1, 0.7, -0.4], [0.7, 1, 0.1], [-0.4, 0.1, 1]]


def assert_share(hits, expected):
    assert abs(hits.mean() - expected) <= 4.5 * np.sqrt(expected * (1 - expected) / len(hits))


def tetrachoric(x, y):
    """The correlation of the two normals behind two yes/no variables."""
    thresholds = stats.norm.ppf([x.mean(), y.mean()])

    def excess(r):
        return stats.multivariate_normal(cov=[[1, r], [r, 1]], seed=0).cdf(thresholds) - (x & y).mean()

    return optimize.brentq(excess, -0.999, 0.999, xtol=1e-4)


@pytest.mark.parametrize("separation", [0, 0.6, 3])
def test_nominal_margins_are_uniform_and_cut_into_equal_widths(separation):
    made = generate(rows=60_000, variables=4, clusters=3, categories=[3, 7], separation=separation)
    assert ((made.margins >= 0) & (made.margins <= separation)).all()
    assert np.ptp(made.margins) >= separation / 2
    for starts, column, size in zip(made.margins.T, made.values.T, made.categories, strict=True):
        edges = np.linspace(starts.min(), starts.max() + 1, size + 1)
        for cluster, start in enumerate(starts, 1):
            for category, share in enumerate(np.diff(stats.uniform(start).cdf(edges)), 1):
                assert_share(column[made.labels == cluster] == category, share)


@pytest.mark.parametrize("separation", [0, 0.4, 1])
def test_binary_margins_have_each_clusters_probability(separation):
    made = generate(data_type="binary", rows=60_000, variables=6, separation=separation)
    assert np.abs(made.margins - 0.5).max() <= separation / 2
    assert np.ptp(made.margins) >= separation / 2
    for (cluster, variable), probability in np.ndenumerate(made.margins):
        assert_share(made.values[made.labels == cluster + 1, variable], probability)


@pytest.mark.parametrize("data_type", ["nominal", "binary"])
@pytest.mark.parametrize("correlation", [0, 0.8, -0.45, MATRIX, None])
def test_latent_correlations_are_those_asked_for(data_type, correlation):
    options = {"data_type": data_type, "correlation": correlation, "separation": 0.5}
    made = generate(rows=100_000, variables=3, clusters=2, categories=2, **options)
    for cluster, drawn in enumerate(made.correlations, 1):
        asked = drawn if correlation is None else np.broadcast_to(correlation, (3, 3))
        upper = made.values[made.labels == cluster] == made.values.max()
        for a, b in [(0, 1), (0, 2), (1, 2)]:
            assert tetrachoric(upper[:, a], upper[:, b]) == pytest.approx(asked[a, b], abs=0.03)


def test_random_correlation_matrices_are_uniform():
    """Then each entry is Beta(m/2, m/2), stretched to run from -1 to 1."""
    drawn = np.concatenate(
        [generate(variables=4, clusters=100, seed=seed).correlations for seed in range(30)]
    )
    assert np.allclose(drawn.diagonal(axis1=1, axis2=2), 1)
    for a, b in [(0, 1), (2, 3)]:
        assert stats.kstest(drawn[:, a, b], stats.beta(2, 2, -1, 2).cdf).pvalue > 0.01


def test_the_defaults_are_the_papers_design():
    tables = [generate(replication=replication) for replication in range(1, 201)]
    rows = [len(made.values) for made in tables]
    assert 120 <= min(rows) < 135
    assert 465 < max(rows) <= 480
    assert {size for made in tables for size in made.categories} == set(range(2, 11))
    for made in tables:
        sizes = np.bincount(made.labels)[1:]
        assert (made.values.shape[1], len(sizes)) == (10, 4)
        assert np.ptp(sizes) <= 1
        assert (np.diff(made.labels) < 0).sum() > 10, "the order of the rows gives the clusters away"


def test_the_seed_and_the_replication_fix_the_table():
    def values(**options):
        return generate(rows=6, variables=3, clusters=2, **options).values.tolist()

    assert values(seed=3) == values(seed=3, replication=1)
    assert values(seed=3) != values(seed=4) != values(seed=3, replication=2) != values(seed=3)


@pytest.mark.parametrize(
    "options", [{}, {"data_type": "binary"}, {"categories": 100, "rows": 130}, {"separation": 50}]
)
def test_the_dataset_reads_as_the_table(options):
    made = generate(**options)
    direct, read = made.table(), as_table(made.dataset(), label_column="cluster")
    assert (direct.codes == read.codes).all()
    assert (direct.labels == read.labels).all()
    assert [(v.name, v.categories, v.present) for v in direct.variables] == [
        (v.name, v.categories, v.present) for v in read.variables
    ]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"rows": 2}, "rows: must be from 3 to 1,000,000"),
        ({"rows": [200, 100]}, r"\[least, most\]"),
        ({"rows": []}, r"\[least, most\]"),
        ({"rows": [10, 20, 30]}, r"\[least, most\]"),
        ({"rows": [4, 100]}, "clusters: is 4, but must be from 2 to 3"),
        ({"variables": 0, "correlation": 0.5}, "variables: must be from 1 to 1,000"),
        ({"categories": [1, 5]}, "categories: must be from 2 to 100"),
        ({"categories": 3, "data_type": "binary"}, "must be 2 for binary"),
        ({"clusters": 1}, "clusters: must be from 2 to 100"),
        ({"correlation": 1}, "from -0.111 to 0.999"),
        ({"correlation": MATRIX}, "10 rows of 10"),
        ({"variables": 2, "correlation": [[1, 0.2], [0.3, 1]]}, "symmetric"),
        ({"variables": 2, "correlation": [[1, 1e308], [-1e308, 1]]}, "from -1 to 1"),
        ({"variables": 3, "correlation": [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]}, "definite"),
        ({"separation": -1}, "from 0 to 100 for nominal"),
        ({"separation": float("nan")}, "finite"),
        ({"seed": -1}, "seed: must be from 0 to"),
        ({"cluster": 3}, "Did you mean 'clusters'"),
    ],
)
def test_an_option_out_of_range_names_the_range(options, named):
    with pytest.raises(InputError, match=named):
        generate(**options)


@pytest.mark.parametrize(("variables", "correlation"), [(10, -0.111), (2, -0.999), (300, 0.999), (1, 0.5)])
def test_the_ends_of_the_range_of_correlations_work(variables, correlation):
    assert generate(variables=variables, correlation=correlation).values.shape[1] == variables


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="the limit is 20,000,000"):
        generate(rows=1_000_000, variables=100)
