"""What the full model has to teach a short list.

In a small table many rules fit about equally well, and chance picks among them. Made-up rows show
which of them agree with the full model. Its held-out opinion of the real rows damps their noise,
so that a table without a pattern gets few rules or none.
"""

from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.columns import read_only
from orangecontrib.discern.core.discrimination.classifier import StochasticDiscriminationClassifier
from orangecontrib.discern.core.discrimination.regressor import StochasticDiscriminationRegressor
from orangecontrib.discern.core.discrimination.short import recipe
from orangecontrib.discern.core.discrimination.short.regression import Regression
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.growing.training import Training


class Lesson(NamedTuple):
    """Encoded rows, and the goals of the real ones followed by those of the made-up ones."""

    real: np.ndarray
    made_up: np.ndarray
    regression: Regression  # its weights add up to the number of real rows
    importances: np.ndarray  # (columns,) in the full model


def teach(
    data: TrainingData,
    training: Training,
    plain: Regression,
    rng: np.random.Generator,
    callback: Callback,
) -> Lesson:
    """`plain` has the true targets of the rows of `training`."""
    real, width = read_only(data.values[training.origin]), len(plain.goals)
    rows, weights = training.sample(recipe.TEACHER_ROWS)
    teacher, values = _full_model(data, rng), real[rows]
    target, folds = data.target[training.origin[rows]], training.folds[rows]
    held_out = teacher.fit_held_out(values, target, weights, callback, groups=folds)
    count = min(
        recipe.MADE_UP_PER_ROW * len(rows),
        max(recipe.TEACHER_ROWS - len(rows), 0),
        recipe.MADE_UP_CELLS // values.shape[1],
        recipe.MADE_UP_ANSWERS // width,
    )
    made_up = _made_up(count, values, weights, data.n_values > 0, rng)
    opinions, answers = (
        np.atleast_2d(part.T)[-width:] for part in (held_out, teacher.predict_encoded(made_up))
    )

    goals = np.hstack([plain.goals, answers.clip(plain.goals.min(), plain.goals.max())])
    goals[:, rows] += recipe.TEACHER_SAY * np.nan_to_num(opinions - goals[:, rows])
    say = recipe.MADE_UP_WEIGHT_FOR_NUMBERS if plain.numeric else recipe.MADE_UP_WEIGHT_FOR_CLASSES
    each = say * len(real) / max(len(made_up), len(real))
    weights = np.append(plain.weights, np.full(len(made_up), each))
    regression = Regression(goals, weights * len(real) / weights.sum(), plain.numeric)
    return Lesson(real, made_up, regression, teacher.feature_importances_)


def _full_model(data: TrainingData, rng: np.random.Generator) -> Any:
    numeric = data.classes is None
    kind = StochasticDiscriminationRegressor if numeric else StochasticDiscriminationClassifier
    declared = {column: len(values) for column, values in data.categories.items()}
    return kind(categorical_features=declared, random_state=int(rng.integers(2**31 - 1)))


def _made_up(
    count: int,
    values: np.ndarray,
    weights: np.ndarray,
    categorical: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Real rows, each moved a part of the way to another; categories and gaps jump or stay.

    All measurements move alike. Mixed cell by cell, features that rise together would part,
    and the full model's answer for such a row can be wild.
    """
    own, other = values[rng.choice(len(values), (2, count), p=weights / weights.sum())]
    way = rng.uniform(0, recipe.LONGEST_WAY, (count, 1))
    n_gaps = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0)
    moved = own * (1 - way) + other * way
    jumps = categorical | (n_gaps < recipe.LEAST_VALUES) | np.isnan(moved)
    jumped = np.where(rng.random(own.shape, np.float32) < way, other, own)
    return read_only(np.where(jumps, jumped, moved))
