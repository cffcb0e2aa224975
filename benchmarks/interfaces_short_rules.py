"""Short Rules through the estimator, an Orange script and the widget.

    python -m benchmarks.interfaces_short_rules [TABLE.npz ...]

The tables are those of `interfaces_learner`. Times are processor time, in milliseconds.
"""

import os
import sys

from AnyQt.QtWidgets import QApplication
from Orange.data import Table
from sklearn.base import clone

from benchmarks.interfaces_learner import milliseconds, opened, send, settle, tables
from benchmarks.measure import print_header, print_row
from orangecontrib.discern.comparison import compare
from orangecontrib.discern.modelling import ShortRulesLearner, StochasticDiscriminationLearner
from orangecontrib.discern.scorecard import Scorecard
from orangecontrib.discern.widgets.owshortrules import OWShortRules


def compare_interfaces(data: Table) -> None:
    learner, widget, X, y = ShortRulesLearner(), opened(OWShortRules), data.X, data.Y
    model, lines = learner(data), widget.card_view.lines
    full = StochasticDiscriminationLearner()(data).estimator

    def show(wants_cost: bool) -> None:
        widget.wants_cost = wants_cost
        send(widget, data=data)

    def select_rule() -> None:
        lines.selectRow(1 + (lines.current == 1))
        settle(widget)

    jobs = {
        "Fit the full model": (lambda: clone(full).fit(X, y), None, None),
        "Fit, and count the rules' rows": (
            lambda: clone(model.estimator).fit(X, y).covers(X),
            lambda: Scorecard(learner(data)).table(data),
            lambda: show(False),
        ),
        "The same, and compare": (
            None,
            lambda: (Scorecard(learner(data)).table(data), compare(learner, data)),
            lambda: show(True),
        ),
        "Predict all rows": (
            lambda: model.estimator.predict(X),
            lambda: model(data),
            None,
        ),
        "Rows of one rule": (
            lambda: model.estimator.covered_rows(X, [0]),
            lambda: data[Scorecard(model).rows(data, [1])],
            select_rule,
        ),
    }
    print_header(f"{data.name}, {len(data):,} rows", "Estimator", "Script", "Widget")
    for name, interfaces in jobs.items():
        print_row([name, *map(milliseconds, interfaces)])


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _application = QApplication([])
    for data in tables(sys.argv[1:]):
        compare_interfaces(data)


if __name__ == "__main__":
    main()
