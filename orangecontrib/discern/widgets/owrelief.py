"""The Relief widget."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QLabel, QLineEdit, QPushButton
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.preprocess.score import Scorer
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import AttributeList, Input, Msg, Output, OWWidget

from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.score import ReliefScorer
from orangecontrib.discern.widgets.common import DiscernMixin, as_html
from orangecontrib.discern.widgets.rankingtable import COLUMNS, UNDERRATED, ranking_results
from orangecontrib.discern.widgets.reliefcontrols import (
    BEATS_NOISE,
    BEST_N,
    MANUAL,
    THRESHOLD,
    ReliefControls,
)
from orangecontrib.discern.widgets.resultview import ResultView
from orangecontrib.discern.widgets.tasks import TaskMixin

REPORTED_FEATURES = 100  # Orange cuts a report's table there


def rank_features(
    scorer: ReliefScorer,
    data: Table,
    checks: dict[str, Any],
    known: Ranking | None,
    callback: Callable[[float], None],
    on_partial: Callable[[Ranking], None],
) -> Ranking:
    return scorer.rank(
        data, **checks, progress_callback=callback, on_partial=on_partial, resume=known
    )


class OWRelief(DiscernMixin, TaskMixin, OWWidget):
    name = "Relief"
    description = "Rank features with ReliefF or RReliefF, and keep those that beat noise."
    icon = "icons/Relief.svg"
    priority = 10
    keywords = "relieff, rrelieff, multisurf, turf, rank, score, feature selection, weka"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        reduced_data = Output("Reduced Data", Table, default=True)
        scores = Output("Scores", Table, dynamic=False)
        features = Output("Features", AttributeList, dynamic=False)
        scorer = Output("Scorer", Scorer, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)

    class Warning(OWWidget.Warning):
        left_out = Msg("{} left out for having no target or a weight of 0.")
        infinite = Msg("{} treated as missing.")
        nothing_beats_noise = Msg(
            "No feature beats noise.\n"
            "The data cannot tell any of these scores from chance, not even the best."
        )
        nothing_selected = Msg("No feature is selected.")
        stopped = Msg("Stopped before the end, so there is no output.")

    class Information(OWWidget.Information):
        manual_preprocessor = Msg(
            "The Preprocessor keeps the best {} of each fold.\n"
            "A choice made by hand cannot be made again inside cross-validation."
        )

    # Saved with the workflow only, so that a new widget always starts from the automatic cut.
    selection = Setting(BEATS_NOISE, schema_only=True)
    picked_names = Setting([], schema_only=True)
    n_best = Setting(5)
    threshold = Setting(0.0)

    test_noise = Setting(True)
    cross_validate = Setting(False)
    n_folds = Setting(10)

    n_neighbors = Setting(10)
    rank_scaling = Setting(False)
    weight_by_rank = Setting(False)
    sigma = Setting(2.0)
    adaptive = Setting(False)
    use_turf = Setting(False)
    turf_keep = Setting(10)
    sample_rows = Setting(False)
    n_samples = Setting(1000)
    seed = Setting(0)

    show_more = Setting(False)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        OWWidget.__init__(self)
        TaskMixin.__init__(self)
        self.data: Table | None = None
        self.ranking: Ranking | None = None  # what is known so far
        self.selected: np.ndarray | None = None  # None until the ranking is complete
        self._checks_under_way = self._checks()
        self._owes_output = False  # send once done, even if Apply is not automatic
        self._sent: dict[str, str] = {}

        self.form = ReliefControls(
            self, self._on_selection_changed, self._on_checks_changed, self._on_scoring_changed
        )
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self._add_table()
        self._show_ranking()
        self._send_methods()

    def _add_table(self) -> None:
        box = gui.vBox(self.mainArea, True)
        top = gui.hBox(box)
        self.summary = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.summary.setMinimumWidth(1)  # or a long name of the target would widen the window
        self.stop_button = QPushButton(autoDefault=False, clicked=self._stop_or_resume)
        self.name_filter = QLineEdit(placeholderText="Filter by name…", clearButtonEnabled=True)
        self.view = ResultView(COLUMNS, "Feature")
        self.footnote = QLabel(UNDERRATED, wordWrap=True)
        top.layout().addWidget(self.summary, 1)
        top.layout().addWidget(self.stop_button)
        for part in self.name_filter, self.view, self.footnote:
            box.layout().addWidget(part)
        self.name_filter.textChanged.connect(self._filter)
        self.view.picked.connect(self._on_picked)

    def sizeHint(self) -> QSize:
        return QSize(1120, 560)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.cancel()
        self.data = data
        self.ranking = self.selected = None
        self._send_results()
        self._owes_output = True
        self._compute()

    def _scoring(self) -> dict[str, Any]:
        return {
            "n_neighbors": "adaptive" if self.adaptive else self.n_neighbors,
            "sigma": self.sigma if self.weight_by_rank and not self.adaptive else None,
            "n_samples": self.n_samples if self.sample_rows else None,
            "scaling": "rank" if self.rank_scaling else "range",
            "random_state": self.seed,
            "turf_keep": self.turf_keep if self.use_turf else None,
        }

    def _checks(self) -> dict[str, Any]:
        return {
            "test_noise": self.test_noise,
            "n_folds": self.n_folds if self.cross_validate else None,
        }

    def _cut(self) -> dict[str, Any]:
        """The selection as parameters; a manual one becomes as many of the best."""
        if self.selection == BEATS_NOISE:
            return {"n_features_to_select": "auto"}
        if self.selection == BEST_N:
            return {"n_features_to_select": self.n_best}
        if self.selection == THRESHOLD:
            return {"threshold": self.threshold}
        picked = len(self.picked_names) if self.selected is None else int(self.selected.sum())
        return {"n_features_to_select": max(picked, 1)}

    def _on_scoring_changed(self) -> None:
        self.form.enable_what_applies()
        self.ranking = None
        self._compute()

    def _on_checks_changed(self) -> None:
        self.form.enable_what_applies()
        self._compute()

    def _on_selection_changed(self) -> None:
        self.form.enable_what_applies()
        if self.selection == MANUAL and not self._picked().any():
            self._remember(self.selected)
        if self._checks() != self._checks_under_way:
            self._on_checks_changed()
        elif self.task is None:
            self._select_and_send()

    def _on_picked(self) -> None:
        if self.selected is None:
            self.view.select(())
            return
        selected = np.isin(np.arange(len(self.selected)), self.view.selected)
        self.selection = MANUAL
        self.form.enable_what_applies()
        self._remember(selected)
        self.selected = selected
        self._describe()
        self.commit.deferred()

    def _remember(self, selected: np.ndarray | None) -> None:
        if self.ranking is not None and selected is not None:
            self.picked_names = self.ranking.names[selected].tolist()

    def _picked(self) -> np.ndarray:
        picked = set(self.picked_names)
        names = () if self.ranking is None else self.ranking.names
        return np.array([name in picked for name in names], dtype=bool)

    def _compute(self) -> None:
        self.Warning.stopped.clear()
        self.selected = None
        self._checks_under_way = self._checks()
        if self.data is None:
            self._finish(None)
            return
        scorer = ReliefScorer(**self._scoring())
        task = partial(rank_features, scorer, self.data, self._checks(), self.ranking)
        self.compute(task, self._finish, self._show_partial)
        self._show_ranking()

    def _stop_or_resume(self) -> None:
        if self.task is None:
            self._compute()
        else:
            self.cancel()
            self.Warning.stopped()
            self._owes_output = True
            self._finish(self.ranking)

    def _show_partial(self, result: Ranking) -> None:
        self.ranking = result
        self._show_ranking()

    def on_failed(self) -> None:
        self._owes_output = True
        self._finish(None)

    def _finish(self, ranking: Ranking | None) -> None:
        self.ranking = ranking
        self._list_features()
        self._select_and_send()

    def _show_ranking(self) -> None:
        self._list_features()
        self._describe()

    def _list_features(self) -> None:
        results = None if self.ranking is None else ranking_results(self.ranking)
        self.view.show_results(results, self._wanted_rows())

    def _filter(self) -> None:
        self.view.show_results(self.view.model().results, self._wanted_rows(), self.view.selected)

    def _wanted_rows(self) -> np.ndarray:
        """The features whose names pass the filter, best first."""
        if self.ranking is None:
            return np.empty(0, int)
        rows, text = np.argsort(self.ranking.ranks), self.name_filter.text().strip().casefold()
        return (
            rows[[text in name.casefold() for name in self.ranking.names[rows]]] if text else rows
        )

    def _select_and_send(self) -> None:
        if self.ranking is None or self.Warning.stopped.is_shown():
            self.selected = None
        elif self.selection == MANUAL:
            self.selected = self._picked()
        else:
            self.selected = self.ranking.select(**self._cut())
        self.view.select(() if self.selected is None else np.flatnonzero(self.selected))
        self._describe()
        if self._owes_output:
            self.commit.now()
        else:
            self.commit.deferred()

    def _describe(self) -> None:
        """Bring the texts and messages in line with what is known."""
        ranking, selected = self.ranking, self.selected
        scored = None if ranking is None or ranking.is_provisional else ranking
        tested = None if scored is None or scored.p_values is None else scored
        n_left_out, n_infinite = (scored.n_left_out, scored.n_infinite) if scored else (0, 0)
        self.Warning.left_out(_count(n_left_out, "row"), shown=n_left_out > 0)
        self.Warning.infinite(_count(n_infinite, "infinite value"), shown=n_infinite > 0)
        all_noise = tested is not None and not tested.beats_noise.any()
        self.Warning.nothing_beats_noise(shown=all_noise)
        empty = selected is not None and not selected.any()
        self.Warning.nothing_selected(shown=empty and self.selection != BEATS_NOISE)
        self.Information.manual_preprocessor(
            self._cut().get("n_features_to_select"),
            shown=self.selection == MANUAL and selected is not None and not empty,
        )
        self.footnote.setVisible(tested is not None and bool(tested.underrated.any()))
        self.stop_button.setText("Stop" if self.task else "Resume")
        self.stop_button.setVisible(bool(self.task) or self.Warning.stopped.is_shown())
        self.summary.setText("\n".join(self._summary(n_left_out)))

    def _summary(self, n_left_out: int) -> tuple[str, str]:
        if self.data is None or self.Error.active:
            return "No data." if self.data is None else "The data cannot be scored.", ""
        rows = _count(len(self.data) - n_left_out, "row")
        if n_left_out:
            rows += f" ({n_left_out:,} left out)"
        if self.selected is not None:
            state = f"{self.selected.sum():,} of {_count(len(self.selected), 'feature')} selected."
        elif self.ranking is not None and self.ranking.is_provisional:
            state = "Provisional scores, from the rows done so far."
        elif self.task is None:
            state = "Stopped."
        else:
            state = "Scoring…" if self.ranking is None else "Checking the scores…"
        return f"{self._algorithm()} on {rows}.", state

    def _algorithm(self) -> str:
        target = None if self.data is None else self.data.domain.class_var
        if target is None:
            return "Relief"
        name, kind = ("ReliefF", "categorical") if target.is_discrete else ("RReliefF", "numeric")
        variants = {
            "MultiSURF": self.adaptive,
            "TuRF": self.use_turf,
            "weighted": self.weight_by_rank and not self.adaptive,
            "sampled": self.sample_rows,
        }
        if any(variants.values()):
            name += f" ({', '.join(variant for variant, used in variants.items() if used)})"
        return f"{name} for the {kind} target “{target.name}”,"

    @gui.deferred
    def commit(self) -> None:
        self._owes_output = self.task is not None
        if self.task is None:
            self._send_results()
            self._send_methods()

    def _send_results(self) -> None:
        scores = reduced = features = None
        if self.ranking is not None and self.selected is not None:
            scores = self.ranking.to_table(self.selected)
            if self.selected.any():
                reduced = self.ranking.reduce(self.data, self.selected)
                features = AttributeList(reduced.domain.attributes)
        self.Outputs.reduced_data.send(reduced)
        self.Outputs.scores.send(scores)
        self.Outputs.features.send(features)

    def _send_methods(self) -> None:
        """Send each only if it changed, as it sets off a whole new scoring downstream."""
        for output, method in (
            (self.Outputs.scorer, ReliefScorer(**self._scoring())),
            (self.Outputs.preprocessor, SelectByRelief(**self._scoring(), **self._cut())),
        ):
            if self._sent.get(output.name) != repr(method):
                self._sent[output.name] = repr(method)
                output.send(method)

    def send_report(self) -> None:
        scoring = self._scoring()
        cut = ("features that beat noise", f"best {self.n_best}", f"score above {self.threshold:g}")
        self.report_items(
            "Settings",
            {
                "Neighbours": scoring["n_neighbors"],
                "Sigma": scoring["sigma"],
                "Scaling": scoring["scaling"],
                "Sampled rows": scoring["n_samples"],
                "TuRF down to": scoring["turf_keep"],
                "Folds": self._checks()["n_folds"],
                "Random seed": self.seed,
                "Selection": (*cut, "manual")[self.selection],
            },
        )
        if self.ranking is None or self.selected is None:
            return
        self.report_paragraph("Result", as_html(self.summary.text()))
        for warning in self.Warning.active:
            self.report_paragraph(as_html(warning.formatted))
        best = np.argsort(self.ranking.ranks)
        rows = self.view.as_html_rows(REPORTED_FEATURES, best)
        marks = ["Selected", *np.where(self.selected[best], "yes", "no")]
        self.report_table(
            "Features",
            [[*row, mark] for row, mark in zip(rows, marks, strict=False)],
            header_rows=1,
        )
        if len(self.selected) > REPORTED_FEATURES:
            self.report_caption(f"The best {REPORTED_FEATURES}; the Scores output has them all.")
        if not self.footnote.isHidden():
            self.report_caption(UNDERRATED)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
