"""Rank the columns of one table and cross-validate a classifier on another, without a screen.

Run it with `python -m orangecontrib.discern.tutorials.quickstart`.
"""

from Orange.classification import NaiveBayesLearner, RandomForestLearner
from Orange.data import Table
from Orange.evaluation import AUC, CA, CrossValidation

from orangecontrib.discern.modelling import StochasticDiscriminationLearner
from orangecontrib.discern.score import ReliefScorer


def rank_housing() -> None:
    print("Which columns of `housing` predict the price? (RReliefF)\n")
    scores = ReliefScorer().score_table(Table("housing"))
    print(f"{'Feature':<10}{'Score':>8}{'p-value':>10}  Beats noise")
    for row in scores:
        name, score, p_value = row["Feature"].value, row["Score"].value, row["p-value"].value
        print(f"{name:<10}{score:>8.4f}{p_value:>10.3f}  {row['Beats noise']}")


def classify_heart_disease() -> None:
    print("\nWho has heart disease? (10-fold cross-validation on `heart_disease`)\n")
    learners = {
        "Stochastic Discrimination": StochasticDiscriminationLearner(),
        "Random forest": RandomForestLearner(n_estimators=100, random_state=0),
        "Naive Bayes": NaiveBayesLearner(),
    }
    results = CrossValidation(k=10)(Table("heart_disease"), list(learners.values()))
    print(f"{'Learner':<28}{'Accuracy':>8}{'AUC':>8}")
    for name, accuracy, auc in zip(learners, CA(results), AUC(results), strict=True):
        print(f"{name:<28}{accuracy:>8.3f}{auc:>8.3f}")


def main() -> None:
    print("The first run compiles the add-on for this computer, which takes some seconds.\n")
    rank_housing()
    classify_heart_disease()


if __name__ == "__main__":
    main()
