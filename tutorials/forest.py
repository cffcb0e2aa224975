"""Lesson 6: against the forest."""

from Orange.classification import RandomForestLearner
from Orange.data import Table
from Orange.evaluation import AUC, CA, CrossValidation
from sklearn.calibration import calibration_curve
from sklearn.model_selection import ShuffleSplit

from orangecontrib.discern.classification import StochasticDiscriminationLearner
from orangecontrib.discern.rules import explain


def compare(patients: Table) -> None:
    learners = {
        "Stochastic Discrimination": StochasticDiscriminationLearner(),
        "Random forest": RandomForestLearner(n_estimators=100, random_state=0),
    }
    folds = CrossValidation(k=10, random_state=42)  # those of Test and Score
    results = folds(patients, list(learners.values()))
    for index, name in enumerate(learners):
        print(f"{name}: AUC {AUC(results)[index]:.3f}, CA {CA(results)[index]:.3f}")
        bins = calibration_curve(results.actual, results.probabilities[index, :, 1], n_bins=4)
        for observed, predicted in zip(*bins, strict=True):
            print(f"  where it says {predicted:4.0%}, {observed:4.0%} are ill")


def explain_one(patients: Table) -> None:
    others, one = next(ShuffleSplit(test_size=1, random_state=42).split(patients.X))
    why = explain(StochasticDiscriminationLearner()(patients[others]), patients[one])
    print(f"\nThe held-out patient is of class {why.prediction} with p = {why.probability:.3f}.")
    for row in why.conditions[:5]:
        print(f"  {row['Contribution'].value:+.3f} from {row['Condition']}")


def main() -> None:
    patients = Table("heart_disease")
    compare(patients)
    explain_one(patients)


if __name__ == "__main__":
    main()
