"""Lesson 5: why uniformity matters. The data is simulated."""

from Orange.evaluation import CA, CrossValidation

from orangecontrib.discern.classification import StochasticDiscriminationLearner
from orangecontrib.discern.rules import rulesets_table
from orangecontrib.discern.tutorials.simulate import load

STRATEGIES = "none", "batch", "fixed", "annealing", "decreasing", "increasing"


def main() -> None:
    points = load("islands")
    on_small_island = (points.Y == 1) & (points.X.sum(axis=1) < 75)
    folds = CrossValidation(k=5, random_state=42)  # those of Test and Score

    print(f"{'Strategy':<12}{'Generated':>10}{'Uniformity':>12}{'CA':>8}  Small island found")
    for strategy in STRATEGIES:
        learner = StochasticDiscriminationLearner("classic", strategy, target_class="land")
        ruleset = rulesets_table(learner(points))[0]
        results = folds(points, [learner])
        found = results.predicted[0, on_small_island[results.row_indices]].mean()
        print(
            f"{strategy:<12}{ruleset['Generated'].value:>10,.0f}"
            f"{ruleset['Uniformity'].value:>12.3f}{CA(results)[0]:>8.3f}  {found:4.0%}"
        )


if __name__ == "__main__":
    main()
