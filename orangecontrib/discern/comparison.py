"""What a short list costs: its accuracy beside the full model's, on rows that neither has seen."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from Orange.base import Model
from Orange.data import Domain, Table
from Orange.util import dummy_callback, wrap_callback
from sklearn.metrics import mean_absolute_error, r2_score, roc_auc_score

from orangecontrib.discern import core
from orangecontrib.discern.dependence import describe, labels_of
from orangecontrib.discern.modelling import ShortRulesLearner, StochasticDiscriminationLearner
from orangecontrib.discern.results import result_table
from orangecontrib.discern.scorecard import known_outcomes
from orangecontrib.discern.tables import fit_arguments

MEAN_ERROR = "Mean error"
ENOUGH_ROWS = 5000  # held out; a large table needs no more folds than give these
LEAST_ROWS = 10
_DISTINCT = 0.9  # where this share of the rows is distinct, equal rows are copies


class Comparison(NamedTuple):
    table: Table  # a row for each measure, with the Short list, the Full model and the Difference
    method: str  # in a sentence


def compare(
    learner: ShortRulesLearner,
    data: Table,
    held_out: Table | None = None,
    progress_callback: Callable[[float], object] = dummy_callback,
) -> Comparison:
    """Fit the learner and the default full model to `data`, and test both on `held_out`.

    Without `held_out`, they are cross-validated. Preprocessors see only the training rows.
    """
    if held_out is None:
        splits, method = _folds(learner, data)
    else:
        unseen = unseen_rows(held_out, data)
        if len(held_out) and not len(unseen):
            raise ValueError("Every test row is a training row or a copy of one.")
        splits = [(data, unseen)]
        method = f"Tested on {len(unseen):,} held-out rows, which neither model has seen."
    target = data.domain.class_var
    outcomes, weights = np.hstack([known_outcomes(test, target) for _, test in splits])
    if not weights.any():
        raise ValueError(f"No held-out row has a value of {target.name!r}.")

    parameters = learner.params
    full = StochasticDiscriminationLearner(
        parameters.get("preprocessors"), random_state=parameters["random_state"]
    )
    kind = Model.Probs if target.is_discrete else Model.Value
    predictions: list[np.ndarray] = []
    n_fits = 2 * len(splits)
    for each in (learner, full):
        for training, test in splits:
            span = len(predictions) / n_fits, (len(predictions) + 1) / n_fits
            model = each(training, wrap_callback(progress_callback, *span))
            predictions.append(model(test, kind))
    measure = _for_classes if target.is_discrete else _for_numbers
    known = weights > 0
    short_list, full_model = (
        pd.Series(measure(outcomes[known], own[known], weights[known]))
        for own in np.split(np.concatenate(predictions), 2)
    )
    columns = {
        "Measure": short_list.index.to_numpy(object),
        "Short list": short_list.to_numpy(),
        "Full model": full_model.to_numpy(),
        "Difference": (short_list - full_model).to_numpy(),
    }
    return Comparison(result_table("Comparison", columns), method)


def unseen_rows(test: Table, training: Table) -> Table:
    """The test rows that are neither training rows nor copies of them."""
    seen = np.isin(test.ids, training.ids)
    domain = Domain(training.domain.attributes, training.domain.class_vars)
    if not (test.is_sparse() or training.is_sparse()):
        own, given = (_fingerprints(table.transform(domain)) for table in (training, test))
        equal = given.isin(own).to_numpy()
        if equal.any() and own.nunique() > _DISTINCT * len(own):
            # Other cases fall in the same rows of a table of counts, but not with the same counts.
            is_same = np.array_equal(own, given) and np.array_equal(training.W, test.W)
            if is_same or not _has_counts(training):
                seen |= equal
    return test[~seen]


def _has_counts(data: Table) -> bool:
    return data.has_weights() and _cases(ShortRulesLearner(), data).counts is not None


def _fingerprints(data: Table) -> pd.Series:
    return pd.util.hash_pandas_object(pd.DataFrame(np.column_stack([data.X, data.Y])), index=False)


def _cases(learner: ShortRulesLearner, data: Table) -> Any:
    own = learner.get_learner(data)
    estimator = own.__returns__.estimator_type()(**own.estimator_parameters(data))
    return core.folds_for(estimator, *fit_arguments(data), labels_of(data))


def _folds(learner: ShortRulesLearner, data: Table) -> tuple[list[tuple[Table, Table]], str]:
    rows, folds, counts, dependence = _cases(learner, data)

    def part(chosen: np.ndarray) -> Table:
        if counts is None:
            return data[rows[chosen]]
        kept, places = np.unique(rows[chosen], return_inverse=True)
        table = data[kept].copy()
        with table.unlocked():
            table.W = np.rint(np.bincount(places, counts[chosen]))
        return table

    sizes = np.bincount(folds)
    if sizes.sum() < LEAST_ROWS or len(sizes) < 2:
        raise ValueError("There are too few separate rows to hold some out.")
    count = min(len(sizes), int(np.searchsorted(sizes.cumsum(), ENOUGH_ROWS)) + 1)
    splits = [(part(folds != fold), part(folds == fold)) for fold in range(count)]
    which = count if count == len(sizes) else f"{count} of {len(sizes)}"
    method = (
        f"Tested on {sizes[:count].sum():,} held-out rows in {which} folds. For each fold, "
        "both models were fitted anew without it."
    )
    if counts is not None:
        method += " The weights were taken as counts, and written out as rows."
    if dependence is not None:
        whole = "Stretches of time" if dependence.kind == "series" else "Units"
        method += f" {whole} were held out whole ({describe(dependence)})."
    return splits, method


def _for_classes(
    codes: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> dict[str, float]:
    """With many classes, the AUC is the mean of each against the rest, by their sizes."""
    present, places = np.unique(codes.astype(int), return_inverse=True)
    auc = np.nan
    if len(present) > 1:
        each = [
            roc_auc_score(codes == code, probabilities[:, code], sample_weight=weights)
            for code in present
        ]
        auc = np.average(each, weights=np.bincount(places, weights))
    accuracy = np.average(probabilities.argmax(axis=1) == codes, weights=weights)
    return {"AUC": auc, "Accuracy": accuracy}


def _for_numbers(numbers: np.ndarray, guesses: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    varies = numbers.min() < numbers.max()
    return {
        "R²": r2_score(numbers, guesses, sample_weight=weights) if varies else np.nan,
        MEAN_ERROR: mean_absolute_error(numbers, guesses, sample_weight=weights),
    }
