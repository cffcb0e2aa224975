"""Lesson 6: against the forest."""

from Orange.classification import RandomForestLearner
from Orange.data import Table
from Orange.evaluation import AUC, CA, CrossValidation
from sklearn.calibration import calibration_curve
from sklearn.model_selection import ShuffleSplit

from orangecontrib.discern.classification import StochasticDiscriminationLearner
from orangecontrib.discern.modelling import ShortRulesLearner
from orangecontrib.discern.rules import explain
from orangecontrib.discern.scorecard import Scorecard


def compare(patients: Table) -> None:
    learners = {
        "Stochastic Discrimination": StochasticDiscriminationLearner(),
        "Random forest": RandomForestLearner(n_estimators=100, random_state=0),
        "Short Rules": ShortRulesLearner(),
    }
    folds = CrossValidation(k=10, random_state=42)  # those of Test and Score
    results = folds(patients, list(learners.values()))
    for index, name in enumerate(learners):
        print(f"{name}: AUC {AUC(results)[index]:.3f}, CA {CA(results)[index]:.3f}")
        bins = calibration_curve(results.actual, results.probabilities[index, :, 1], n_bins=4)
        for observed, predicted in zip(*bins, strict=True):
            print(f"  where it says {predicted:4.0%}, {observed:4.0%} are ill")


def add_up(others: Table, patient: Table) -> None:
    model = ShortRulesLearner()(others)
    card = Scorecard(model)
    print(f"\n{card}\n\nThe lines that apply to the held-out patient:")
    (applies,) = card.covers(patient)
    for line in applies.nonzero()[0]:
        print(f"  {card.point_texts[line]:>3}  {card.rules[line]}")
    score = card.points[applies].sum()
    odds = 2 ** (score / 10)
    print(f"A score of {score:.0f} gives {card.subject} with p = {odds / (1 + odds):.3f}.")


def ask_why(others: Table, patient: Table) -> None:
    why = explain(StochasticDiscriminationLearner()(others), patient)
    print(f"\nThe full model says class {why.prediction} with p = {why.probability:.3f}.")
    for row in why.conditions[:5]:
        print(f"  {row['Contribution'].value:+.3f} from {row['Condition']}")


def main() -> None:
    patients = Table("heart_disease")
    compare(patients)
    others, one = next(ShuffleSplit(test_size=1, random_state=42).split(patients.X))
    add_up(patients[others], patients[one])
    ask_why(patients[others], patients[one])


if __name__ == "__main__":
    main()
