"""Lesson 1: which indicators drive road-transport emissions? The data is simulated."""

from Orange.evaluation import R2, CrossValidation
from Orange.regression import LinearRegressionLearner, SVRLearner

from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.score import ReliefScorer
from orangecontrib.discern.tutorials.simulate import load


def main() -> None:
    regions = load("emissions")
    print(f"{'The best ten':<28}{'Score':>8}  Beats noise")
    for row in ReliefScorer().score_table(regions)[:10]:
        print(f"{row['Feature'].value:<28}{row['Score'].value:>8.4f}  {row['Beats noise']}")

    learners = [LinearRegressionLearner(), SVRLearner()]
    folds = CrossValidation(k=5, stratified=False, random_state=42)  # those of Test and Score
    cut = SelectByRelief(n_features_to_select="auto")
    print(f"\n{'R2':<16}{'Linear':>8}{'SVM':>8}")
    for name, preprocessor in ("All indicators", None), ("After the cut", cut):
        linear, svm = R2(folds(regions, learners, preprocessor=preprocessor))
        print(f"{name:<16}{linear:>8.3f}{svm:>8.3f}")


if __name__ == "__main__":
    main()
