"""Stochastic Discrimination through the estimator, an Orange script and the widgets.

    python -m benchmarks.interfaces_learner [TABLE.npz ...]

A table's file holds X, y, names and the mask `categorical`; a target with over 30 values is a
number. Without files it takes Orange's heart_disease and housing, and 20,000 simulated rows. Times
are processor time of all threads, in milliseconds.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from AnyQt.QtCore import QEventLoop, Qt
from AnyQt.QtWidgets import QApplication
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from sklearn.base import clone
from sklearn.datasets import make_classification

from benchmarks.measure import print_header, print_row, seconds
from orangecontrib.discern.contributions import contributions_table
from orangecontrib.discern.coverage import coverage_table, replay
from orangecontrib.discern.modelling import StochasticDiscriminationLearner
from orangecontrib.discern.rules import covered_data, explain, rules_table
from orangecontrib.discern.widgets.owcoverage import OWCoverage
from orangecontrib.discern.widgets.owrules import RULE_COLUMNS, OWRules
from orangecontrib.discern.widgets.owstochasticdiscrimination import OWStochasticDiscrimination

N_EXPLAINED = 20

Job = Callable[[], object]


def tables(paths: list[str]) -> list[Table]:
    if paths:
        return [as_table(Path(path).stem, **np.load(path)) for path in paths]
    X, y = make_classification(20_000, 20, n_informative=10, random_state=0)
    simulated = as_table("simulated", X, y, [f"x{at}" for at in range(20)], [False] * 20)
    return [Table("heart_disease"), Table("housing"), simulated]


def as_table(
    title: str, X: np.ndarray, y: np.ndarray, names: Any, categorical: Any, **_: Any
) -> Table:
    def variable(name: str, column: np.ndarray, has_codes: bool) -> Variable:
        if has_codes:
            return DiscreteVariable(
                name, [f"v{code}" for code in range(int(np.nanmax(column)) + 1)]
            )
        return ContinuousVariable(name)

    features = [variable(str(name), X[:, at], categorical[at]) for at, name in enumerate(names)]
    table = Table.from_numpy(Domain(features, variable("target", y, len(np.unique(y)) <= 30)), X, y)
    table.name = title
    return table


def opened(kind: type) -> Any:
    widget = kind()
    widget.show()
    widget.resize(widget.sizeHint())
    settle(widget)
    return widget


def settle(widget: Any) -> None:
    """Wait until the widget has computed, sent and painted."""
    while widget.task is not None:
        QApplication.processEvents(QEventLoop.WaitForMoreEvents)
    QApplication.processEvents()


def send(widget: Any, **inputs: Any) -> None:
    for name, value in inputs.items():
        getattr(widget, f"set_{name}")(value)
    widget.handleNewSignals()
    settle(widget)


def milliseconds(job: Job | None) -> str:
    return "" if job is None else f"{1000 * seconds(job):,.1f}"


def compare_interfaces(data: Table, model: Any, fitter: Any, coverage: Any, rules: Any) -> None:
    estimator, row, X, y = model.estimator, data[:1], data.X, data.Y
    listed, some = rules_table(model), data[:N_EXPLAINED]

    def list_rules() -> None:
        send(rules, model=None)
        send(rules, model=model, data=data)

    def select_rule() -> None:
        rules.rule_view.selectRow(1 - max(rules.rule_view.currentIndex().row(), 0))
        settle(rules)

    def explain_row() -> None:
        estimator.contributions(X[:1])
        estimator.covering_rules(X[:1])

    jobs: dict[str, tuple[Job | None, ...]] = {
        "Fit": (
            lambda: clone(estimator).fit(X, y),
            lambda: StochasticDiscriminationLearner()(data),
            lambda: send(fitter, data=data),
        ),
        "Predict all rows": (lambda: estimator.predict(X), lambda: model(data), None),
        "Predict one row": (lambda: estimator.predict(X[:1]), lambda: model(row), None),
        "Word all rules": (None, lambda: rules_table(model), list_rules),
        "Rows of one rule": (
            lambda: estimator.covered_rows(X, [0]),
            lambda: covered_data(model, data, [0]),
            select_rule,
        ),
        "Explain one row": (
            explain_row,
            lambda: explain(model, row, listed),
            lambda: send(rules, data=row),
        ),
        "Explain one row, from a new model": (None, lambda: explain(model, row), None),
        f"Contributions of {N_EXPLAINED} rows": (
            lambda: estimator.contributions(some.X),
            lambda: contributions_table(model, some),
            None,
        ),
    }
    if data.domain.has_discrete_class:
        jobs["Coverage and its replay"] = (
            lambda: (estimator.coverage(X), estimator.replay(0, X, y)),
            lambda: (coverage_table(model, data), replay(model, model.ruleset_classes[0], data)),
            lambda: send(coverage, model=model, data=data),
        )
    title = f"{data.name}: {len(data):,} rows, {model.n_rules:,} rules"
    print_header(title, "Estimator", "Script", "Widget")
    for name, interfaces in jobs.items():
        print_row([name, *map(milliseconds, interfaces)])


def time_gestures(data: Table, model: Any, coverage: Any, rules: Any) -> None:
    """How long the window is busy after a click, painting included."""
    send(rules, model=model, data=None)
    results = rules.rule_view.model().results
    view, rng = rules.rule_view, np.random.default_rng(0)
    columns = [column.name for column in RULE_COLUMNS]

    def move(slider: Any) -> None:
        slider.setValue((slider.value() + rng.integers(1, slider.maximum())) % slider.maximum())

    def sort(name: str) -> None:
        view.show_results(None)  # forgets the orders found so far
        view.sortByColumn(columns.index(name), Qt.AscendingOrder)
        view.show_results(results)

    def reverse() -> None:
        header = view.horizontalHeader()
        is_ascending = header.sortIndicatorOrder() == Qt.AscendingOrder
        order = Qt.DescendingOrder if is_ascending else Qt.AscendingOrder
        view.sortByColumn(header.sortIndicatorSection(), order)

    def select_all() -> None:
        view.clearSelection()
        view.selectAll()

    def scatter_selection() -> None:
        view.show_results(results, selected=np.arange(len(rules.listing.distinct) // 2))

    def filter_by(index: int) -> None:
        rules.features.combo.setCurrentIndex(index)
        rules.features.combo.activated.emit(index)

    gestures = {
        "Coverage: move the slider": partial(move, coverage.slider),
        "Rules: scroll": partial(move, view.verticalScrollBar()),
        "Rules: sort by a number": partial(sort, "Length"),
        "Rules: sort by text": partial(sort, "Rule"),
        "Rules: reverse the order": reverse,
        "Rules: filter by a feature": partial(filter_by, 1),
        "Rules: remove the filter": partial(filter_by, 0),
        "Rules: select all": select_all,
        "Rules: sort with half of them selected": scatter_selection,
        "Rules: scroll after that": partial(move, view.verticalScrollBar()),
    }
    print_header(f"{model.n_rules:,} rules", "Widget")
    for name, gesture in gestures.items():
        print_row([name, milliseconds(lambda job=gesture: (job(), QApplication.processEvents()))])


def time_cancelling(data: Table, fitter: Any) -> None:
    """By the clock, the longest wait for a fit to stop, at several points of its progress."""
    waits = []
    for percent in (10, 30, 60, 85):
        fitter.set_data(data)
        fitter.handleNewSignals()
        future = fitter.task.future
        while fitter.progressBarValue < percent and not future.done():
            QApplication.processEvents(QEventLoop.WaitForMoreEvents)
        start = time.perf_counter()
        send(fitter, data=None)
        future.exception()
        waits.append(time.perf_counter() - start)
    print_row(["Cancel a fit, by the clock", f"{1000 * max(waits):,.1f}"])


def main(paths: list[str]) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    fitter, coverage, rules = map(opened, (OWStochasticDiscrimination, OWCoverage, OWRules))
    for data in tables(paths):
        model = StochasticDiscriminationLearner()(data)
        compare_interfaces(data, model, fitter, coverage, rules)
    time_gestures(data, model, coverage, rules)
    time_cancelling(data, fitter)
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1:])
