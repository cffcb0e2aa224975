"""Lesson 1: which indicators drive road-transport emissions? The data is simulated."""

from Orange.evaluation import R2, CrossValidation, CrossValidationFeature
from Orange.regression import RandomForestRegressionLearner

from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.score import ReliefScorer
from orangecontrib.discern.tutorials.simulate import load


def main() -> None:
    countries = load("emissions")
    ranking = ReliefScorer().rank(countries, compact=True)
    print(f"{ranking.description}\n\n{'Beats noise':<28}{'Score':>8}  {'Matters':<9}Stand-in")
    table = ranking.to_table(ranking.select("compact"))
    for row in table[: ranking.beats_noise.sum()]:
        name, score, matters = (row[column].value for column in ("Feature", "Score", "Matters"))
        stand_in = (
            "(kept)" if row["Selected"] == "Yes" else row["Stand-in"].value or "(adds little)"
        )
        print(f"{name:<28}{score:>8.4f}  {matters:<9}{stand_in}")

    forest = RandomForestRegressionLearner(n_estimators=20, min_samples_split=2, random_state=0)
    random_rows = CrossValidation(k=5, stratified=False, random_state=42)  # as in Test and Score
    with_folds = ranking.with_folds(countries)
    unseen = CrossValidationFeature(feature=with_folds.domain["Fold"])
    print("\nR2 of a forest, with the selection made anew in each fold")
    for name, test, data, selection in (
        ("Random rows", random_rows, countries, "auto"),
        ("Unseen countries", unseen, with_folds, "auto"),
        ("Unseen countries, compact set", unseen, with_folds, "compact"),
    ):
        results = test(data, [forest], preprocessor=SelectByRelief(n_features_to_select=selection))
        print(f"{name:<32}{R2(results)[0]:.3f}")


if __name__ == "__main__":
    main()
