"""What the tests of the three Stochastic Discrimination widgets share."""

import ast
import threading
import warnings
from unittest.mock import patch

from AnyQt.QtCore import QEvent, Qt
from AnyQt.QtGui import QTextDocumentFragment
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.classification import MajorityLearner
from Orange.data import Domain, Table
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.tests.utils import simulate

from tests.learning_cases import TYPED, mixed, mixed_model, ruleless, separable, small_learner

LONG = 120_000  # milliseconds; the first fit compiles


def rendered(html):
    return QTextDocumentFragment.fromHtml(html).toPlainText()


def cells(view, name, role=Qt.DisplayRole):
    model = view.model()
    column = [column.name for column in model.columns].index(name)
    return [model.index(row, column).data(role) for row in range(model.rowCount())]


def label_of(class_name):
    """As the widgets name a class of `mixed`."""
    return f'risk = "{class_name}"' if "<" in class_name else f"risk = {class_name}"


def newer_model():
    state = mixed_model().__getstate__()
    model = object.__new__(type(mixed_model()))
    with warnings.catch_warnings(action="ignore"):
        model.__setstate__(state | {"format_version": state["format_version"] + 1})
    return model


class LearningWidgetTest(WidgetTest):
    """Errors in slots fail the test, where Qt would abort the process."""

    def __init_subclass__(cls):
        super().__init_subclass__()
        cls.__test__ = cls.__name__.startswith("Test")

    __test__ = False

    def setUp(self):
        hook = self.enterContext(patch("sys.excepthook"))
        self.addCleanup(hook.assert_not_called)
        self.widget = self.create_widget(self.WIDGET)

    def send(self, widget=None, wait=True, **inputs):
        widget = widget or self.widget
        signals = [(getattr(widget.Inputs, name), value) for name, value in inputs.items()]
        self.send_signals(signals, widget=widget)
        if wait:
            self.finish(widget)

    def finish(self, widget=None):
        widget = widget or self.widget
        self.wait_until(lambda: widget.task is None)

    def wait_until(self, condition):
        for _ in range(LONG // 2):
            if condition():
                return
            QTest.qWait(2)
        raise TimeoutError

    def output(self, name, widget=None):
        widget = widget or self.widget
        self.finish(widget)
        return self.get_output(getattr(widget.Outputs, name), widget=widget)

    def choose(self, setting, label):
        simulate.combobox_activate_item(getattr(self.widget.controls, setting), label)
        self.finish()

    def reopen(self):
        """Replace the widget by one with its settings, which a workflow saves as literals."""
        settings = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(self.WIDGET, ast.literal_eval(repr(settings)))

    def remove(self):
        """Delete the widget as the canvas does."""
        self.widgets.remove(self.widget)
        self.widget.onDeleteWidget()
        self.widget.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)

    def report(self):
        self.widget.create_report_html()
        return rendered(self.widget.report_html)


class ViewerCases:
    """For both viewers. A subclass defines `is_blank()` and `check_shows(widget, model, data)`."""

    def test_unusable_models_clear_the_view_with_a_message(self):
        widget = self.widget
        for model, message, text in (
            (MajorityLearner()(mixed()), widget.Error.other_model, "only models from"),
            (small_learner()(ruleless()), widget.Warning.no_rules, "no rules"),
            (newer_model(), widget.Error.failed, "newer version"),
        ):
            self.send(model=mixed_model(), data=mixed())
            assert not self.is_blank()
            assert not widget.Error.active
            self.send(model=model)
            assert message.is_shown()
            assert text in str(message)
            assert self.is_blank()
            assert not self.report().count("Model:")

    def test_data_without_the_features_gets_a_message(self):
        self.send(model=mixed_model(), data=Table("iris"))
        assert TYPED in rendered(str(self.widget.Error.unrelated_data))
        self.send(data=mixed().transform(Domain(mixed().domain.attributes[:4])))
        assert not self.widget.Error.active
        assert "'seen'" in str(self.widget.Warning.absent_features)
        self.send(data=mixed()[:0])
        assert list(self.widget.Warning.active) == [self.widget.Warning.no_rows]

    def test_removing_the_model_clears_everything(self):
        self.send(model=mixed_model(), data=mixed())
        self.send(model=None)
        assert self.is_blank()

    def test_only_the_last_of_rapidly_swapped_inputs_counts(self):
        other = small_learner("classic")(separable())
        for _ in range(5):
            self.send(model=other, data=separable(), wait=False)
            self.send(model=None, wait=False)
            self.send(model=mixed_model(), data=mixed()[:1], wait=False)
            QTest.qWait(3)
        self.send(model=other, data=separable())
        self.check_shows(self.widget, other, separable())
        self.send(model=mixed_model(), data=mixed(), wait=False)
        future = self.widget.task.future
        self.send(model=None)
        self.wait_until(future.done)
        QTest.qWait(10)
        assert self.is_blank()

    def test_two_at_once(self):
        second = self.create_widget(self.WIDGET)
        self.send(model=mixed_model(), data=mixed(), wait=False)
        self.send(second, model=mixed_model(), data=mixed(seed=1))
        self.check_shows(self.widget, mixed_model(), mixed())
        self.check_shows(second, mixed_model(), mixed(seed=1))

    def test_a_busy_widget_is_removed_without_waiting(self):
        model, started, released = small_learner()(mixed()), threading.Event(), threading.Event()
        features_of = model.features_of

        def held_up(data):
            started.set()
            assert released.wait(LONG / 1000)
            return features_of(data)

        model.features_of = held_up
        self.send(model=model, data=mixed()[:1], wait=False)
        future = self.widget.task.future
        self.wait_until(started.is_set)
        self.remove()
        assert not future.done()
        released.set()
        self.wait_until(future.done)
        QTest.qWait(10)
        assert not any(self.signal_manager.outputs.values())

    def test_a_failure_clears_the_outputs_and_names_the_cause(self):
        self.send(model=mixed_model(), data=mixed())
        model = small_learner()(mixed())
        with patch.object(model, "features_of", side_effect=MemoryError):
            self.send(model=model, data=mixed()[:1])
        assert "memory" in str(self.widget.Error.failed)
        assert self.is_blank()
