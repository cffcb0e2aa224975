"""The six ways to uniformity side by side, in each method.

python -m benchmarks.uniformity
"""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.learner import discrimination, warm_up
from benchmarks.learner_tables import Problem, keel
from benchmarks.measure import print_header, print_row, seconds

TABLES = ("australian", "german", "ionosphere", "pima", "sonar", "tic-tac-toe", "vehicle", "wdbc")
THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.5)
WITHOUT_THRESHOLD = [("batch", 0.1), ("none", 0.1), ("decreasing", 0.1)]
WITH_THRESHOLD = [(name, t) for name in ("fixed", "annealing", "increasing") for t in THRESHOLDS]


def measure(problem: Problem, **parameters: object) -> np.ndarray:
    """Means over the folds and rulesets."""
    estimator, X = discrimination(problem, **parameters)
    results = []
    for train, test in problem.splits:
        taken = seconds(lambda rows=train: estimator.fit(X[rows], problem.y[rows]), budget=0)
        kept = estimator.n_kept_
        results.append(
            [
                100 * estimator.score(X[test], problem.y[test]),
                estimator.uniformity_.mean(),
                estimator.n_generated_.mean(),
                kept.mean(),
                100 * estimator.budget_exhausted_.mean(),
                1000 * taken,
            ]
        )
    return np.mean(results, axis=0)


def main() -> None:
    problems = list(map(keel, TABLES))
    columns = "Accuracy", "Uniformity", "Generated", "Kept", "Gave up", "Fit, ms"
    formats = "{:.1f}", "{:.3f}", "{:,.0f}", "{:,.0f}", "{:.0f}%", "{:.0f}"
    guided = WITHOUT_THRESHOLD + [row for row in WITH_THRESHOLD if row[1] == 0.1]
    for method, rows in ("classic", WITHOUT_THRESHOLD + WITH_THRESHOLD), ("guided", guided):
        print_header(method.capitalize(), "Threshold", *columns)
        for strategy, threshold in rows:
            parameters = {"uniformity": strategy, "uniformity_threshold": threshold}
            means = np.mean([measure(p, method=method, **parameters) for p in problems], axis=0)
            shown = threshold if (strategy, threshold) in WITH_THRESHOLD else ""
            print_row([strategy, shown, *map(str.format, formats, means)])


if __name__ == "__main__":
    with threadpool_limits(1):
        warm_up()
        main()
