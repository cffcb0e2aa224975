"""Relief through the estimator, the Orange script and the widget.

Run `python -m benchmarks.interfaces_relief`. Times are processor seconds over all threads. The
widget's run from the arrival of the data until its outputs are sent and its table is drawn.
"""

import os
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from AnyQt.QtCore import QEventLoop, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from benchmarks import relief_tables
from benchmarks.measure import print_header, print_row, seconds
from orangecontrib.discern.core import ReliefF, RReliefF
from orangecontrib.discern.score import ReliefScorer
from orangecontrib.discern.tables import declared_values
from orangecontrib.discern.tutorials.simulate import emissions
from orangecontrib.discern.widgets.owrelief import OWRelief
from orangecontrib.discern.widgets.reliefcontrols import BEATS_NOISE, MANUAL


def simulated(rows: int, columns: int) -> Table:
    problem = relief_tables.normal(rows, columns)
    features = [ContinuousVariable(f"x{column}") for column in range(columns)]
    domain = Domain(features, DiscreteVariable("y", ("a", "b")))
    return Table.from_numpy(domain, problem.X, problem.y)


def tables() -> Iterator[tuple[str, Table]]:
    for name in "iris", "heart_disease", "housing":
        yield name, Table(name)
    yield "simulated panel", emissions()
    for shape in (5_000, 100), (30_000, 20), (200, 20_000):
        yield "simulated", simulated(*shape)


def open_widget(test_noise: bool) -> OWRelief:
    """Only a manual selection can do without the test."""
    widget = OWRelief()
    widget.selection, widget.test_noise = BEATS_NOISE if test_noise else MANUAL, test_noise
    widget.show()
    return widget


def run_widget(widget: OWRelief, data: Table) -> None:
    widget.set_data(data)
    while widget.task is not None:
        QApplication.processEvents(QEventLoop.WaitForMoreEvents)
    QApplication.processEvents()
    assert widget.selected is not None


def compare_interfaces() -> None:
    print_header("Table", "Size", "Noise test", "Estimator, ms", "Script, ms", "Widget, ms")
    for name, data in tables():
        for test_noise in False, True:
            countries = data.get_column("country") if "country" in data.domain else None
            algorithm = ReliefF if data.domain.has_discrete_class else RReliefF
            estimator = algorithm(
                categorical_features=declared_values(data.domain) or None,
                n_features_to_select="auto" if test_noise else None,
                n_jobs=-1,
            )
            widget = open_widget(test_noise)
            widget.picked_names = [feature.name for feature in data.domain.attributes[:5]]
            jobs = (
                partial(estimator.fit, data.X, data.Y, groups=countries),
                partial(ReliefScorer().rank, data, test_noise=test_noise),
                partial(run_widget, widget, data),
            )
            jobs[0]()  # compiles
            times = [f"{1000 * seconds(job):,.0f}" for job in jobs]
            size = "{:,} × {:,}".format(*data.X.shape)
            print_row([name, size, "yes" if test_noise else "no", *times])
            widget.hide()


def time_handling() -> None:
    """What the user waits for once 20,000 features are scored."""
    widget = open_widget(test_noise=True)
    run_widget(widget, simulated(200, 20_000))
    actions = {
        "Sort by name": lambda: widget.view.sortByColumn(1, Qt.AscendingOrder),
        "Select the best 10": lambda: widget.controls.n_best.setValue(10),
        "Select the best 10,000": lambda: widget.controls.n_best.setValue(10_000),
        "Draw another feature": lambda: widget.panel.drawn.choose("x7"),
        "Scroll to the end": widget.view.scrollToBottom,
        "Filter by name": lambda: widget.panel.name_filter.setText("x1"),
    }
    print_header("With 20,000 features", "ms")
    for name, action in actions.items():
        start = time.process_time()
        action()
        QApplication.processEvents()
        print_row([name, f"{1000 * (time.process_time() - start):,.0f}"])


def time_stopping() -> None:
    """The longest wait, by the clock, from Stop until the worker is free."""
    print_header("Stop during", "ms")
    for stage, shape in ("Scoring", (300_000, 20)), ("The noise test", (30_000, 100)):
        data, widget, waits = simulated(*shape), open_widget(test_noise=True), []
        for delay in 100, 500, 1500:
            widget.set_data(data)
            while stage != "Scoring" and (not widget.ranking or widget.ranking.is_provisional):
                QTest.qWait(10)
            QTest.qWait(delay)
            future, start = widget.task.future, time.perf_counter()
            widget.stop_button.click()
            future.exception()
            waits.append(time.perf_counter() - start)
        print_row([f"{stage}, {shape[0]:,} × {shape[1]}", f"{1000 * np.max(waits):,.0f}"])


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    compare_interfaces()
    time_handling()
    time_stopping()
