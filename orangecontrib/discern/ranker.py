"""Relief on Orange tables: the parameters and the work that scorer and preprocessor share."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from Orange.data import Domain, Table
from Orange.util import dummy_callback, wrap_callback

from orangecontrib.discern import core
from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.tables import declared_values, fit_arguments

Progress = Callable[[float], object]

SECONDS_BETWEEN_PARTIALS = 0.3
NOISE_TEST_COST = 3  # in scoring passes; it only paces the progress


class Ranker:
    """Ranks with ReliefF for a categorical target, and with RReliefF for a numeric one.

    The parameters are those of `core.ReliefF`. With `turf_keep`, TuRF drops the worst
    `turf_step` of the features and scores again, until that many remain.
    """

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

    def rank(
        self,
        data: Table,
        *,
        test_noise: bool = False,
        n_folds: int | None = None,
        progress_callback: Progress | None = None,
        on_partial: Callable[[Ranking], object] | None = None,
        resume: Ranking | None = None,
    ) -> Ranking:
        """Score the features; on request, test them against noise and cross-validate the ranking.

        `progress_callback` gets the share done and cancels by raising. `on_partial` gets what is
        known so far. `resume` is a ranking of the same data, whose parts are not computed again.
        """
        arguments = fit_arguments(data)
        ranking = None if resume is None or resume.is_provisional else resume
        scoring = 1 if ranking is None else 0
        testing = NOISE_TEST_COST if test_noise and (not ranking or ranking.p_values is None) else 0
        folding = n_folds if n_folds and (not ranking or ranking.stability is None) else 0
        total = scoring + testing + folding
        announce = on_partial or dummy_callback

        def stage(start: int, length: int) -> Progress:
            callback = progress_callback or dummy_callback
            return wrap_callback(callback, start / total, (start + length) / total)

        if ranking is None:
            fitted = self._estimator(data.domain).fit(
                *arguments,
                callback=stage(0, scoring),
                on_partial=on_partial and _now_and_then(on_partial, data.domain),
            )
            ranking = Ranking(data.domain, fitted.feature_importances_, fitted.ranking_, fitted)
        if testing:
            announce(ranking)
            p_values = core.noise_test(
                self._estimator(data.domain), *arguments, callback=stage(scoring, testing)
            )
            ranking = replace(ranking, p_values=p_values)
        if folding:
            announce(ranking)
            stability = core.cross_validated_ranking(
                self._estimator(data.domain),
                *arguments,
                n_folds=folding,
                callback=stage(scoring + testing, folding),
            )
            ranking = replace(ranking, stability=stability)
        return ranking

    def _estimator(self, domain: Domain) -> Any:
        algorithm = core.ReliefF if domain.class_var.is_discrete else core.RReliefF
        estimator = algorithm(
            n_neighbors=self.n_neighbors,
            sigma=self.sigma,
            n_samples=self.n_samples,
            scaling=self.scaling,
            categorical_features=declared_values(domain) or None,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
        )
        if self.turf_keep is None:
            return estimator
        return core.TuRF(estimator, step=self.turf_step, n_features_to_select=self.turf_keep)


def _now_and_then(on_partial: Callable[[Ranking], object], domain: Domain) -> Callable[[Any], None]:
    """Pass provisional scores on at a pace that a person can read, and none from a short run."""
    last = time.monotonic()

    def forward(scores: Any) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_PARTIALS:
            on_partial(Ranking.provisional(domain, scores))
            last = time.monotonic()

    return forward
