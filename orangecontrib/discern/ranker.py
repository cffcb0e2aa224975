"""Relief on Orange tables: the parameters and the work that scorer and preprocessor share."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from Orange.data import Domain, Table
from Orange.util import dummy_callback, wrap_callback

from orangecontrib.discern import core
from orangecontrib.discern.dependence import labels_of
from orangecontrib.discern.misread import MisreadWarning, misread_columns, misread_message
from orangecontrib.discern.ranking import Ranking, Stage
from orangecontrib.discern.tables import declared_values, fit_arguments, require_table

Progress = Callable[[float], object]

SECONDS_BETWEEN_PARTIALS = 0.3


class _Step(NamedTuple):
    """Computes one field of a `Ranking` from the fields before it."""

    field: str
    wanted: bool
    depends_on: tuple[Any, ...]
    cost: float  # in scoring passes; it only paces the progress
    run: Callable[[dict[str, Any], Progress], Any]


class Ranker:
    """Ranks with ReliefF for a categorical target, and with RReliefF for a numeric one.

    The parameters are those of `core.ReliefF`. With `turf_keep`, TuRF drops the worst
    `turf_step` of the features and scores again, until that many remain. `unit` and `time` may
    also name metas.
    """

    # Those that version 0.1 pickled lack these.
    as_weka: bool = False
    unit: Any = "auto"
    time: Any = "auto"

    def __init__(
        self,
        *,
        n_neighbors: int | str = 10,
        sigma: float | None = None,
        n_samples: int | None = None,
        scaling: str = "range",
        n_features_to_select: int | str | None = None,
        threshold: float | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
        turf_keep: int | None = None,
        turf_step: float = 0.5,
        as_weka: bool = False,
        unit: Any = "auto",
        time: Any = "auto",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.n_samples = n_samples
        self.scaling = scaling
        self.n_features_to_select = n_features_to_select
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.turf_keep = turf_keep
        self.turf_step = turf_step
        self.as_weka = as_weka
        self.unit = unit
        self.time = time

    def rank(
        self,
        data: Table,
        *,
        test_noise: bool = False,
        n_folds: int | None = None,
        compact: bool = False,
        progress_callback: Progress | None = None,
        on_partial: Callable[[Ranking], object] | None = None,
        resume: Ranking | None = None,
    ) -> Ranking:
        """Score the features; on request, test them, find the compact set and cross-validate.

        `progress_callback` gets the share done and cancels by raising. `on_partial` gets what is
        known so far. `resume` is any earlier ranking: what still holds of it is not done again.
        """
        require_table(data)
        table = data.domain, len(data), data.checksum(), self.unit, self.time
        stages = dict(resume.stages) if resume else {}
        if resume is not None and stages and stages["scored"].made_with[: len(table)] == table:
            misread = resume.misread
        else:
            stages, misread = {}, tuple(misread_columns(data))
            if misread:
                warnings.warn(misread_message(misread), MisreadWarning, stacklevel=2)
        arguments = fit_arguments(data)
        study = self._estimator(data.domain).study(*arguments, labels=labels_of(data))
        (progress_callback or dummy_callback)(0.0)  # a chance to cancel
        if on_partial is not None:
            _ = study.directions  # Now, lest whoever shows the results has to wait for them.
        partial = on_partial and _now_and_then(on_partial, data.domain, study)
        steps = self._steps(study, table, test_noise, n_folds, compact, partial)
        stages = {
            step.field: stages[step.field]
            for step in steps
            if step.field in stages and stages[step.field].made_with == step.depends_on
        }
        steps = [step for step in steps if step.wanted]

        def known() -> dict[str, Any]:
            return {step.field: stages[step.field].result for step in steps if step.field in stages}

        def ranking() -> Ranking:
            return Ranking(data.domain, study, **known(), misread=misread, stages=dict(stages))

        pending = [step for step in steps if step.field not in stages]
        done, total = 0.0, sum(step.cost for step in pending)
        for step in pending:
            if on_partial is not None and "scored" in stages:
                on_partial(ranking())
            span = done / total, (done + step.cost) / total
            progress = wrap_callback(progress_callback or dummy_callback, *span)
            stages[step.field] = Stage(step.depends_on, step.run(known(), progress))
            progress(1.0)
            done += step.cost
        return ranking()

    def _rank_for_selection(
        self, data: Table, progress: Progress | None, test_noise: bool = False, **more: Any
    ) -> Ranking:
        """A ranking with all that this ranker's own selection needs."""
        wanted = self.n_features_to_select
        tested = core.needs_test(wanted, self.threshold, self.as_weka) or test_noise
        return self.rank(
            data, test_noise=tested, compact=wanted == "compact", progress_callback=progress, **more
        )

    def _steps(
        self,
        study: core.Study,
        table: tuple[Any, ...],
        test_noise: bool,
        n_folds: int | None,
        compact: bool,
        on_partial: Callable[[Any], None] | None,
    ) -> list[_Step]:
        testing = *table, self.n_samples, self.random_state
        scoring = *testing, self.n_neighbors, self.sigma, self.scaling, self.as_weka
        scoring += self.turf_keep, self.turf_step
        return [
            _Step("scored", True, scoring, 1, lambda _, part: study.score(part, on_partial)),
            _Step("verdict", test_noise or compact, testing, 3, lambda _, part: study.test(part)),
            _Step(
                "compact_set",
                compact,
                scoring,
                8,
                lambda known, part: study.compact(known["scored"], known["verdict"], part),
            ),
            _Step(
                "stability",
                bool(n_folds),
                (*scoring, n_folds),
                n_folds or 0,
                lambda _, part: study.cross_validate(n_folds or 0, part),
            ),
        ]

    def _estimator(self, domain: Domain) -> core.ReliefSelector:
        algorithm = core.ReliefF if domain.class_var.is_discrete else core.RReliefF
        estimator = algorithm(
            n_neighbors=self.n_neighbors,
            sigma=self.sigma,
            n_samples=self.n_samples,
            scaling=self.scaling,
            categorical_features=declared_values(domain) or None,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
            as_weka=self.as_weka,
            unit=self.unit,
            time=self.time,
        )
        if self.turf_keep is None:
            return estimator
        return core.TuRF(estimator, step=self.turf_step, n_features_to_select=self.turf_keep)


def _now_and_then(
    on_partial: Callable[[Ranking], object], domain: Domain, study: core.Study
) -> Callable[[Any], None]:
    """Pass provisional scores on at a pace that a person can read, and none from a short run."""
    last = time.monotonic()

    def forward(scores: Any) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_PARTIALS:
            on_partial(Ranking.provisional(domain, study, scores))
            last = time.monotonic()

    return forward
