"""The Relief widget."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QLabel, QPushButton
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.preprocess.score import Scorer
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import AttributeList, Input, Msg, Output, OWWidget
from orangewidget.utils.signals import LazyValue

from orangecontrib.discern.misread import misread_columns, misread_message
from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.score import ReliefScorer
from orangecontrib.discern.widgets.common import DiscernMixin, as_html
from orangecontrib.discern.widgets.plots import Plot
from orangecontrib.discern.widgets.printing import PrintingMixin
from orangecontrib.discern.widgets.rankingpanel import RankingPanel
from orangecontrib.discern.widgets.reliefcontrols import (
    BEATS_NOISE,
    BEST_N,
    COMPACT,
    MANUAL,
    THRESHOLD,
    ReliefControls,
)
from orangecontrib.discern.widgets.rowcontrols import AUTOMATIC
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


class OWRelief(DiscernMixin, TaskMixin, PrintingMixin, OWWidget):
    name = "Relief"
    description = "Rank features with ReliefF or RReliefF, and keep those that beat noise."
    icon = "icons/Relief.svg"
    priority = 10
    keywords = "relieff, rrelieff, multisurf, turf, rank, score, feature selection, weka, panel"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        reduced_data = Output("Reduced Data", Table, default=True)
        data_with_folds = Output("Data with Folds", Table)
        scores = Output("Scores", Table, dynamic=False)
        features = Output("Features", AttributeList, dynamic=False)
        scorer = Output("Scorer", Scorer, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)

    class Warning(OWWidget.Warning):
        misread = Msg("{}")
        left_out = Msg("{} left out for having no target or a weight of 0.")
        infinite = Msg("{} treated as missing.")
        nothing_beats_noise = Msg(
            "No feature beats noise.\n"
            "The data cannot tell any of these scores from chance, not even the best."
        )
        nothing_selected = Msg(
            "No feature is selected, so there is no Reduced Data.\n"
            "Where the Preprocessor finds none either, it keeps the best one."
        )
        stopped = Msg("Stopped before the end, so there is no output.")

    class Information(OWWidget.Information):
        unlike_weka = Msg("{}")
        manual_preprocessor = Msg(
            "The Preprocessor keeps the best {} of each fold.\n"
            "A choice made by hand cannot be made again inside cross-validation."
        )

    # Version 1 is read as it is. Its widget would ignore the unit, and fail on the compact set.
    settings_version = 2

    # Saved with the workflow only, so that a new widget always starts from the safe defaults.
    selection = Setting(BEATS_NOISE, schema_only=True)
    picked_names = Setting([], schema_only=True)
    unit: str | None = Setting(AUTOMATIC, schema_only=True)
    time: str | None = Setting(AUTOMATIC, schema_only=True)
    as_weka = Setting(False, schema_only=True)
    drawn_name: str | None = Setting(None, schema_only=True)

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
        self.ranking: Ranking | None = None  # what is known so far, with the present settings
        self.selected: np.ndarray | None = None  # None until the ranking is complete
        self._latest: Ranking | None = None  # with any settings; the ranker reuses what it can
        self._asked: tuple[dict[str, Any], ...] = ()  # of the last task
        self._owes_output = False  # send once done, even if Apply is not automatic
        self._sent: dict[str, object] = {}  # by output, what its last value was made from

        self.form = ReliefControls(self, self._on_changed)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self._add_results()
        self._describe()
        self._send_methods()

    def _add_results(self) -> None:
        box = gui.vBox(self.mainArea, True)
        top = gui.hBox(box)
        self.summary = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.summary.setMinimumWidth(1)  # or a long name of the target would widen the window
        self.stop_button = QPushButton(autoDefault=False, clicked=self._stop_or_resume)
        top.layout().addWidget(self.summary, 1)
        top.layout().addWidget(self.stop_button)
        self.panel = RankingPanel(self)
        box.layout().addWidget(self.panel, 1)
        self.view = self.panel.view
        self.view.picked.connect(self._on_picked)
        self.view.setFocus()  # so that Ctrl+C copies the features that were selected for the user

    def sizeHint(self) -> QSize:
        return QSize(1120, 680)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.cancel()
        self.data = data
        self.ranking = self.selected = self._latest = None
        misread = [] if data is None else misread_columns(data)
        self.Warning.misread(misread and misread_message(misread), shown=bool(misread))
        self.form.rows.offer(data)
        self.panel.show_ranking(None, None)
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
            "as_weka": self.as_weka,
            **self.form.rows.options(),
        }

    def _checks(self) -> dict[str, Any]:
        return {
            "test_noise": self.test_noise,
            "n_folds": self.n_folds if self.cross_validate else None,
            "compact": self.selection == COMPACT,
        }

    def _cut(self) -> dict[str, Any]:
        """The selection as parameters; a manual one becomes as many of the best."""
        if self.selection == THRESHOLD:
            return {"threshold": self.threshold}
        picked = len(self.picked_names) if self.selected is None else int(self.selected.sum())
        sizes = {BEATS_NOISE: "auto", COMPACT: "compact", BEST_N: self.n_best, MANUAL: picked or 1}
        return {"n_features_to_select": sizes[self.selection]}

    def _on_changed(self) -> None:
        if self.selection == MANUAL and not self._picked().any():
            self._remember(self.selected)
        if (self._scoring(), self._checks()) != self._asked:
            self._compute()
        elif self.task is None:
            self._select_and_send()

    def _on_picked(self) -> None:
        if self.selected is None:
            self.view.select(())
            return
        self.selection = MANUAL
        self.form.enable_what_applies()
        self.selected = np.zeros_like(self.selected)
        self.selected[self.view.selected] = True
        self._remember(self.selected)
        self._describe()
        self.commit.deferred()

    def _remember(self, selected: np.ndarray | None) -> None:
        if self.ranking is not None and selected is not None:
            self.picked_names = self.ranking.names[selected].tolist()

    def _picked(self) -> np.ndarray:
        if self.ranking is None:
            return np.empty(0, bool)
        picked = set(self.picked_names)
        return self.ranking.ranked & [name in picked for name in self.ranking.names]

    def _compute(self) -> None:
        """Until there is news, the table stays as it was."""
        self.Warning.stopped.clear()
        self.ranking = self.selected = None
        self._asked = scoring, checks = self._scoring(), self._checks()
        if self.data is None:
            self._finish(None)
            return
        task = partial(rank_features, ReliefScorer(**scoring), self.data, checks, self._latest)
        self.compute(task, self._finish, self._show)
        self.view.select(())
        self._describe()

    def _stop_or_resume(self) -> None:
        if self.task is None:
            self._compute()
        else:
            self.cancel()
            self.Warning.stopped()
            self._owes_output = True
            self._finish(self.ranking)

    def on_failed(self) -> None:
        self._owes_output = True
        self._finish(None)

    def _show(self, ranking: Ranking | None) -> None:
        self.ranking = ranking
        if ranking is not None and not ranking.is_provisional:
            self._latest = ranking
        self.panel.show_ranking(self.data, ranking)
        self._describe()

    def _finish(self, ranking: Ranking | None) -> None:
        self._show(ranking)
        self._select_and_send()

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
        n_left_out, n_infinite = (scored.n_left_out, scored.n_infinite) if scored else (0, 0)
        self.Warning.left_out(_count(n_left_out, "row"), shown=n_left_out > 0)
        self.Warning.infinite(_count(n_infinite, "infinite value"), shown=n_infinite > 0)
        all_noise = bool(scored and scored.p_values is not None and not scored.beats_noise.any())
        self.Warning.nothing_beats_noise(shown=all_noise)
        empty = selected is not None and not selected.any()
        self.Warning.nothing_selected(shown=empty)
        reasons = scored.unlike_weka if scored else []
        self.Information.unlike_weka(_unlike_weka(reasons), shown=bool(reasons))
        self.Information.manual_preprocessor(
            self._cut().get("n_features_to_select"),
            shown=self.selection == MANUAL and selected is not None and not empty,
        )
        self.form.rows.show_found(scored)
        self.stop_button.setText("Stop" if self.task else "Resume")
        self.stop_button.setVisible(bool(self.task) or self.Warning.stopped.is_shown())
        self.summary.setText("\n".join(self._summary(scored)))

    def _summary(self, scored: Ranking | None) -> tuple[str, str]:
        if self.data is None or self.Error.active:
            return "No data." if self.data is None else "The data cannot be scored.", ""
        n_left_out = scored.n_left_out if scored else 0
        rows = _count(len(self.data) - n_left_out, "row")
        if n_left_out:
            rows += f" ({n_left_out:,} left out)"
        if scored and scored.dependence:
            rows += f": {scored.description[0].lower()}{scored.description[1:]}"
        if self.selected is not None:
            features = _count(len(self.panel.best_first), "feature")
            state = f"{self.selected.sum():,} of {features} selected."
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
            "as in WEKA": self.as_weka,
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
        ranking, scores, reduced, features = self.ranking, None, None, None
        if self.data is None or ranking is None or self.selected is None:
            self._send(self.Outputs.data_with_folds, None, None)
        else:
            scores = ranking.to_table(self.selected)
            if self.selected.any():
                reduced = ranking.reduce(self.data, self.selected)
                features = AttributeList(reduced.domain.attributes)
            # Made only if it is connected: it is a copy of the whole table.
            folded = LazyValue[Table](partial(ranking.with_folds, self.data), length=len(self.data))
            source = ranking.dependence, self.seed, self.as_weka
            self._send(self.Outputs.data_with_folds, source, folded)
        self.Outputs.reduced_data.send(reduced)
        self.Outputs.scores.send(scores)
        self.Outputs.features.send(features)

    def _send_methods(self) -> None:
        for output, method in (
            (self.Outputs.scorer, ReliefScorer(**self._scoring())),
            (self.Outputs.preprocessor, SelectByRelief(**self._scoring(), **self._cut())),
        ):
            self._send(output, repr(method), method)

    def _send(self, output: Output, source: object, value: object) -> None:
        """Send only if `source` changed, as these outputs set off long work downstream."""
        if self._sent.get(output.name) != source:
            self._sent[output.name] = source
            output.send(value)

    def plots_for_paper(self) -> list[Plot]:
        return [] if self.selected is None else self.panel.plots_for_paper(self.selected)

    def send_report(self) -> None:
        self.report_items("Settings", self._settings_in_words())
        if self.selected is None:
            return
        self.report_paragraph("Result", as_html(self.summary.text()))
        for message in (*self.Warning.active, *self.Information.active):
            self.report_paragraph(as_html(message.formatted))
        best = self.panel.best_first[:REPORTED_FEATURES]
        rows = self.view.as_html_rows(REPORTED_FEATURES, best)
        marks = ["Selected", *np.where(self.selected[best], "yes", "no")]
        table = [[*row, mark] for row, mark in zip(rows, marks, strict=True)]
        self.report_table("Features", table, header_rows=1)
        if len(self.panel.best_first) > REPORTED_FEATURES:
            self.report_caption(f"The best {REPORTED_FEATURES}; the Scores output has them all.")
        self.report_plot()

    def _settings_in_words(self) -> dict[str, Any]:
        scoring = self._scoring()
        selections = {
            BEATS_NOISE: "features that beat noise",
            COMPACT: "a compact set",
            BEST_N: f"best {self.n_best}",
            THRESHOLD: f"score above {self.threshold:g}",
            MANUAL: "manual",
        }
        return {
            **self.form.rows.report_items(),
            "As in WEKA": "yes" if self.as_weka else "no",
            "Neighbours": scoring["n_neighbors"],
            "Sigma": scoring["sigma"],
            "Scaling": scoring["scaling"],
            "Sampled rows": scoring["n_samples"],
            "TuRF down to": scoring["turf_keep"],
            "Folds": self._checks()["n_folds"],
            "Random seed": self.seed,
            "Selection": selections[self.selection],
        }


def _unlike_weka(reasons: list[str]) -> str:
    return f"WEKA would rank otherwise: {'; '.join(reasons)}.\nFor its ranking, tick “As in WEKA”."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
