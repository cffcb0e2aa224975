import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from Orange.data import Table
from scipy import stats
from scipy.spatial.distance import cdist

from benchmarks import selection_tables as tables
from orangecontrib.discern.core import SIGNIFICANCE, ReliefF, RReliefF, noise_test
from orangecontrib.discern.core.columns import summarise
from orangecontrib.discern.core.relief.noise.group_statistics import group_statistics
from orangecontrib.discern.core.relief.noise.pair_statistics import Pairs, pair_statistics
from orangecontrib.discern.core.relief.noise.partners import partner_sets
from orangecontrib.discern.core.relief.noise.targets import N_TARGETS, WIDTH, stand_ins
from orangecontrib.discern.core.relief.search.space import average_ranks, build_space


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


@pytest.mark.parametrize(
    ("shape", "n_real", "binary"),
    [((200, 2), 2, False), ((200, 2), 2, True), ((3000, 3), 2, True), ((3000, 6), 5, True)],
)
def test_parity_is_found_where_near_rows_hardly_differ(shape, n_real, binary):
    X = np.random.default_rng(0).random(shape)
    y = (X[:, :n_real] > 0.5).sum(axis=1) % 2
    p_values = noise_test(ReliefF(), X.round() if binary else X, y)
    assert np.flatnonzero(p_values <= SIGNIFICANCE).tolist() == list(range(n_real))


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


@pytest.mark.parametrize("n_rows", [300, 1500])
def test_stand_ins_are_distinct_permutations_around_the_real_target(n_rows):
    targets = stand_ins(np.arange(n_rows), np.random.default_rng(0))
    matrix = as_matrix(targets)[:n_rows, :N_TARGETS]
    np.testing.assert_array_equal(matrix[:, targets.real], np.arange(n_rows))
    assert (np.arange(n_rows) == np.sort(matrix, axis=0).T).all()
    assert np.unique(matrix, axis=1).shape == matrix.shape


def as_matrix(targets):
    return sliding_window_view(targets.cells, WIDTH)[:: targets.stride]


@pytest.mark.parametrize("shape", [(200, 136), (1100, 8)])
def test_pair_statistics_follow_their_definition(shape):
    random = np.random.default_rng(0)
    cells = random.random(shape, np.float32)
    targets = stand_ins(random.integers(3, size=len(cells)), random)
    partners = random.integers(len(cells), size=(len(cells), 7), dtype=np.int32)
    strips = []
    pairs = Pairs(cells, shape[1], targets, partners)
    pair_statistics(pairs, lambda _, part: strips.append(part), None, lambda _: None)

    matrix = as_matrix(targets)[: len(cells)]
    a, t = np.abs(cells[partners] - cells[:, None]), matrix[partners] != matrix[:, None]
    a, t = (d - d.mean(axis=(0, 1), dtype=float) for d in (a, t))
    sums = t.transpose(0, 2, 1) @ a
    np.testing.assert_allclose(np.hstack(strips), sums.mean(0) / sums.std(0), atol=1e-4)


@pytest.mark.parametrize("n_rows", [7, 60, 400])
def test_partners_are_the_nearest_rows_and_none_comes_twice(n_rows):
    random = np.random.default_rng(0)
    X = random.integers(4, size=(n_rows, 3)).astype(float)
    space = build_space(X, summarise(X), np.zeros(3, int), np.arange(3), np.arange(n_rows))
    sets = partner_sets(space, space.numbers, n_rows, random, None, lambda _: None)[
        : 1 + (n_rows > 9)
    ]
    assert [each.shape[1] for each in sets] == {7: [6], 60: [6, 10], 400: [10, 40]}[n_rows]
    distances = cdist(*[X / np.ptp(X, axis=0)] * 2, "cityblock") + np.diag([np.inf] * n_rows)
    for partners in sets:
        found = np.sort(np.take_along_axis(distances, partners, axis=1))
        np.testing.assert_allclose(found, np.sort(distances)[:, : partners.shape[1]])
        assert np.diff(np.sort(partners)).all()


def test_average_ranks_are_scipys():
    rows = np.random.default_rng(0).integers(5, size=(30, 4)).astype(float)
    np.testing.assert_array_equal(average_ranks(rows), stats.rankdata(rows, axis=1))


def test_hundreds_of_classes():
    y = np.arange(1200) // 4
    X = np.column_stack([y, np.random.default_rng(0).random(1200)])
    assert (noise_test(ReliefF(), X, y) <= SIGNIFICANCE).tolist() == [True, False]


def test_group_statistics_are_scipys():
    random = np.random.default_rng(0)
    groups, classes = random.integers(4, size=90), random.integers(3, size=90)
    cells = (groups[:, None] - 1).astype(np.float32)

    def statistic(target, n_classes):
        targets = stand_ins(target, random)
        return group_statistics(cells, 0, targets, n_classes)[0][targets.real, 0]

    counts = stats.contingency.crosstab(groups, classes).count
    g = stats.chi2_contingency(counts, lambda_="log-likelihood").statistic
    assert 6 * statistic(classes, 3) ** 3 == pytest.approx(g)

    ranks = random.permutation(90)
    h = stats.kruskal(*(ranks[groups == group] for group in range(4))).statistic * 90 / 89
    assert 3 * statistic(ranks, None) ** 3 == pytest.approx(h, rel=1e-4)
