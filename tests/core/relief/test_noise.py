import numpy as np
import pytest
from Orange.data import Table
from scipy import stats

from benchmarks import selection_tables as tables
from orangecontrib.discern.core import SIGNIFICANCE, ReliefF, RReliefF, noise_test
from orangecontrib.discern.core.relief.noise.group_statistics import group_statistics
from orangecontrib.discern.core.relief.noise.pair_statistics import Pairs, pair_statistics
from orangecontrib.discern.core.simd.lanes import aligned


def selected(case):
    estimator = case.estimator(n_features_to_select="auto")
    return tuple(estimator.fit(case.X, case.y).get_support(indices=True).tolist())


@pytest.mark.parametrize("name", tables.NOISE)
def test_noise_is_rarely_selected(name):
    cases = (tables.NOISE[name](np.random.default_rng(seed)) for seed in range(200))
    # 10 are expected, and more than 17 would come up about once in a hundred sets of tables.
    assert sum(bool(selected(case)) for case in cases) <= 17


@pytest.mark.parametrize(
    "make", [tables.strong_and_tied, tables.xor, tables.xor_with_outliers, tables.friedman]
)
def test_signal_is_kept_and_the_noise_beside_it_is_not(make):
    cases = [make(np.random.default_rng(seed)) for seed in range(8)]
    results = [selected(case) for case in cases]
    assert all(set(cases[0].real) <= set(result) for result in results)
    assert sum(result != cases[0].real for result in results) <= 2


def test_the_interactions_of_the_rebate_files_are_kept(shared):
    paths = [path for path in (shared / "rebate").glob("*.gz") if "1000" not in path.name]
    assert len(paths) == 7
    for path in paths:
        case = tables.rebate(path)
        assert selected(case) == case.real, path.name


@pytest.mark.parametrize("copies", [1, 2])
def test_natural_repeats_count_as_evidence(copies):
    titanic = Table("titanic")
    noise = np.random.default_rng(0).integers(2, size=len(titanic))
    X, y = np.tile(np.column_stack([titanic.X, noise]), (copies, 1)), np.tile(titanic.Y, copies)
    p_values = noise_test(ReliefF(categorical_features=range(4)), X, y)
    assert (p_values <= SIGNIFICANCE).tolist() == [True, True, True, False]


def test_the_test_alone_gives_the_estimators_p_values_whatever_the_scoring():
    case = tables.linear(np.random.default_rng(0))
    case.X[:, 5] = 1
    fitted = RReliefF(n_features_to_select="auto").fit(case.X, case.y)
    other = RReliefF(n_neighbors="adaptive", scaling="rank", n_jobs=2)
    np.testing.assert_array_equal(noise_test(other, case.X, case.y), fitted.p_values_)
    assert fitted.p_values_[5] == 1
    assert not hasattr(
        fitted.set_params(n_features_to_select=None).fit(case.X, case.y), "p_values_"
    )


@pytest.mark.parametrize("rows", [2, 3, 5])
def test_a_handful_of_rows_prove_nothing(rows):
    X = np.arange(rows * 2.0).reshape(rows, 2)
    assert noise_test(ReliefF(), X, np.arange(rows) % 2).min() > SIGNIFICANCE


def test_pair_statistics_follow_their_definition():
    random = np.random.default_rng(0)
    cells, targets = aligned((1500, 96), np.float32), aligned((1500, 16), np.float32)
    cells[:], targets[:] = random.random(cells.shape), random.integers(3, size=targets.shape)
    partners = random.integers(1500, size=(1500, 7), dtype=np.int32)
    strips = []
    pairs = Pairs(cells, targets, partners)
    pair_statistics(pairs, lambda _, part: strips.append(part), None, lambda _: None)

    a, t = np.abs(cells[partners] - cells[:, None]), targets[partners] != targets[:, None]
    a, t = (d - d.mean(axis=(0, 1), dtype=float) for d in (a, t))
    sums = np.einsum("ret,ref->rtf", t, a)
    np.testing.assert_allclose(np.hstack(strips), sums.mean(0) / sums.std(0), atol=1e-5)


def test_hundreds_of_classes():
    y = np.arange(1200) // 4
    X = np.column_stack([y, np.random.default_rng(0).random(1200)])
    assert (noise_test(ReliefF(), X, y) <= SIGNIFICANCE).tolist() == [True, False]


def test_group_statistics_are_scipys():
    random = np.random.default_rng(0)
    groups, classes = random.integers(4, size=90), random.integers(3, size=90)
    cells, targets = (groups[:, None] - 1).astype(np.float32), aligned((90, 16), np.float32)

    targets[:] = classes[:, None]
    counts = stats.contingency.crosstab(groups, classes).count
    g = stats.chi2_contingency(counts, lambda_="log-likelihood").statistic
    assert 6 * group_statistics(cells, 0, targets, 3)[0] ** 3 == pytest.approx(g)

    targets[:] = random.permutation(90)[:, None]
    h = stats.kruskal(*(targets[groups == group, 0] for group in range(4))).statistic * 90 / 89
    assert 3 * group_statistics(cells, 0, targets, None)[0] ** 3 == pytest.approx(h, rel=1e-4)
