"""How a Stochastic Discrimination model covers rows, as tables: what the Coverage widget shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table
from Orange.data.util import get_unique_names

from orangecontrib.discern.classification import StochasticDiscriminationModel, for_classes
from orangecontrib.discern.results import result_table


@dataclass(frozen=True)
class Replay:
    """A ruleset at several steps of its growth, from its first rule to its last.

    Error is the share of rows on the wrong side of the midpoint, where only the classic method
    decides. When no row has a class, all rows stand in the columns of the rest.
    """

    class_name: str
    curves: Table  # per step: Rules, Class mean, Rest mean, Midpoint, Uniformity, Error
    histograms: Table  # per step and bin: Rules, From, To, Class share, Rest share
    probabilities: Table  # of the whole ruleset: Coverage, Probability; only the guided method's
    coverage: np.ndarray | None  # (steps, rows); None for the training summary
    n_unlabelled: int  # rows without a class
    model_error: float  # as Error, but by the whole model's predictions; NaN without labelled rows

    @property
    def steps(self) -> np.ndarray:
        """The number of rules at each step."""
        return self.curves.get_column("Rules").astype(int)

    @property
    def is_labelled(self) -> bool:
        return self.coverage is None or self.n_unlabelled < self.coverage.shape[1]

    def histogram(self, step: int = -1) -> Table:
        """The bins of one step."""
        return self.histograms[self.histograms.get_column("Rules") == self.steps[step]]

    def rows_between(self, low: float, high: float, step: int = -1) -> np.ndarray:
        """The indices of the rows whose coverage at a step is from `low` to `high`, inclusive."""
        if self.coverage is None:
            raise ValueError("The training summary has no rows; replay the ruleset on data.")
        return np.flatnonzero((self.coverage[step] >= low) & (self.coverage[step] <= high))


def replay(
    model: StochasticDiscriminationModel,
    class_name: str,
    data: Table | None = None,
    steps: Sequence[int] | None = None,
) -> Replay:
    """Replay a class's ruleset on data or, without any, from the model's training summary.

    With data, `steps` may name the numbers of rules to stop at.
    """
    estimator, ruleset = model.estimator, for_classes(model).ruleset_of(class_name)
    n_unlabelled, is_labelled, model_error = 0, True, np.nan
    if data is None:
        result = estimator.replay(ruleset, steps=steps)
    else:
        labels = _labels(model, data)
        n_unlabelled = int(np.isnan(labels).sum())
        is_labelled = n_unlabelled < len(data)
        X, code = model.features_of(data), model.ruleset_codes[ruleset]
        weights = data.W.ravel() if data.has_weights() else np.ones(len(data))
        result = estimator.replay(
            ruleset, X, labels if is_labelled else np.full(len(data), -1.0), weights, steps=steps
        )
        if (weights := weights * ~np.isnan(labels)).any():
            wrong = (estimator.predict(X) == code) != (labels == code)
            model_error = float(np.average(wrong, weights=weights))
    curves = {
        "Rules": result.steps,
        "Class mean": result.class_mean,
        "Rest mean": result.rest_mean,
        "Midpoint": result.midpoint,
        "Uniformity": result.uniformity,
        "Error": result.error if is_labelled else np.full(len(result.steps), np.nan),
    }
    edges = result.edges.clip(0, 1)
    histograms = {
        "Rules": np.repeat(result.steps, result.histograms.shape[-1]),
        "From": edges[:, :-1].ravel(),
        "To": edges[:, 1:].ravel(),
        "Class share": result.histograms[:, 0].ravel(),
        "Rest share": result.histograms[:, 1].ravel(),
    }
    coverage, probability = estimator.probability_curve(ruleset)
    return Replay(
        class_name,
        result_table("Curves", curves),
        result_table("Histograms", histograms)[histograms["From"] < histograms["To"]],
        result_table("Probabilities", {"Coverage": coverage, "Probability": probability}),
        result.coverage,
        n_unlabelled,
        model_error,
    )


def coverage_table(model: StochasticDiscriminationModel, data: Table) -> Table:
    """The data, with each ruleset's coverage as a further meta column."""
    domain = data.domain
    titles = [f"Coverage ({name})" for name in for_classes(model).ruleset_classes]
    names = get_unique_names(domain, titles)
    columns = tuple(map(ContinuousVariable, names))
    table = data.transform(Domain(domain.attributes, domain.class_vars, domain.metas + columns))
    coverage = model.coverage(data)
    with table.unlocked(table.metas):
        table.metas[:, -len(columns) :] = coverage
    return table


def _labels(model: StochasticDiscriminationModel, data: Table) -> np.ndarray:
    """Each row's class in the model's codes: -1 for a class that it does not know."""
    class_var = model.domain.class_var
    labels = data.transform(Domain([], class_var)).get_column(class_var)
    if class_var in data.domain:
        labelled = ~np.isnan(data.get_column(class_var.name))
        return np.where(labelled & np.isnan(labels), -1.0, labels)
    return labels
