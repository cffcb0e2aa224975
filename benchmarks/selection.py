"""What the noise cut keeps, beside Orange's scorers: python -m benchmarks.selection [REBATE]

Orange's scorers have no cut, so each is told how many features are real and takes its best.
"""

import argparse
from pathlib import Path

import numpy as np
from Orange.preprocess import score

from benchmarks import selection_tables as tables
from benchmarks.measure import print_header, print_row
from benchmarks.selection_tables import Case
from orangecontrib.discern.core import TuRF

RIVALS = "Orange's Relief", "Orange's single-feature score"


def cut(case: Case) -> np.ndarray:
    estimator = case.estimator(n_features_to_select="auto")
    return estimator.fit(case.X, case.y).get_support()


def found_by_orange(case: Case) -> list[int]:
    """With its defaults. The single-feature score is information gain or univariate regression."""
    data = case.table()
    if case.numeric_target:
        numbers = Case(case.X, case.y).table()  # The regression takes no categories.
        scores = score.RReliefF(random_state=0)(data), score.UnivariateLinearRegression()(numbers)
    else:
        scores = score.ReliefF(random_state=0)(data), score.InfoGain()(data)
    return [found(case, -each) for each in scores]


def found(case: Case, ranks: np.ndarray) -> int:
    return len(set(np.argsort(ranks)[: len(case.real)]) & set(case.real))


def without_signal(count: int = 1000) -> None:
    print_header("Tables without signal", "With a false selection", "Features selected")
    for name, make in tables.NOISE.items():
        cuts = [cut(make(np.random.default_rng(seed))) for seed in range(count)]
        shares = np.mean([(mask.any(), mask.mean()) for mask in cuts], axis=0)
        print_row([name, *(f"{share:.1%}" for share in shares)])


def with_signal(count: int = 100) -> None:
    print_header("Tables with signal", "With a false selection", "Recall of the cut", *RIVALS)
    for name, make in tables.SIGNAL.items():
        results = []
        for seed in range(count):
            case = make(np.random.default_rng(seed))
            mask, real = cut(case), list(case.real)
            recalls = np.array([mask[real].sum(), *found_by_orange(case)]) / len(real)
            results.append([np.delete(mask, real).any(), *recalls])
        print_row([name, *(f"{share:.0%}" for share in np.mean(results, axis=0))])


def rebate(folder: Path) -> None:
    print_header("File", "Real", "False selections", "Kept by the cut", "Relief", "TuRF", *RIVALS)
    for path in sorted(folder.glob("*.tsv.gz")):
        case = tables.rebate(path)
        mask, real = cut(case), list(case.real)
        rankers = case.estimator(), TuRF(case.estimator())
        ours = [found(case, ranker.fit(case.X, case.y).ranking_) for ranker in rankers]
        counts = len(real), np.delete(mask, real).sum(), mask[real].sum()
        print_row([path.name.removesuffix(".tsv.gz"), *counts, *ours, *found_by_orange(case)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rebate", nargs="?", type=Path, help="a folder of ReBATE's .tsv.gz files")
    folder = parser.parse_args().rebate
    without_signal()
    with_signal()
    if folder:
        rebate(folder)
