"""Lesson 3: selecting without cheating. The data is simulated noise."""

from Orange.classification import NaiveBayesLearner
from Orange.evaluation import CA, CrossValidation

from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.tutorials.simulate import load


def main() -> None:
    noise = load("noise")
    select = SelectByRelief(n_features_to_select=20)
    folds = CrossValidation(k=5, random_state=42)  # those of Test and Score

    wrong = folds(select(noise), [NaiveBayesLearner()])
    right = folds(noise, [NaiveBayesLearner()], preprocessor=select)

    print(f"Accuracy, selected before cross-validation: {CA(wrong)[0]:.3f}")
    print(f"Accuracy, selected inside each fold:        {CA(right)[0]:.3f}")


if __name__ == "__main__":
    main()
