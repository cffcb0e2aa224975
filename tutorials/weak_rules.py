"""Lesson 4: from weak rules to a strong classifier."""

import numpy as np
from Orange.data import Table

from orangecontrib.discern.classification import StochasticDiscriminationLearner
from orangecontrib.discern.coverage import replay
from orangecontrib.discern.rules import rules_table


def main() -> None:
    patients = Table("heart_disease")
    model = StochasticDiscriminationLearner(method="classic", target_class="1")(patients)

    rules = rules_table(model)
    for rule in rules[:3]:
        ill, rest = rule["Class share"].value, rule["Rest share"].value
        print(f"{ill:4.0%} of the ill, {rest:4.0%} of the rest: {rule['Rule']}")
    print(f"Median enrichment: {np.median(rules.get_column('Enrichment')):.3f}\n")

    measures = "Class mean", "Rest mean", "Midpoint", "Uniformity", "Error"
    print("Rules", *(f"{measure:>11}" for measure in measures))
    for step in replay(model, "1", patients, steps=[1, 5, 20, 100, 500]).curves:
        print(f"{step['Rules'].value:5.0f}", *(f"{step[name].value:11.3f}" for name in measures))


if __name__ == "__main__":
    main()
