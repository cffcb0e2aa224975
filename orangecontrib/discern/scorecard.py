"""A short list in words and figures: what the Short Rules widget shows."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Table, Variable

from orangecontrib.discern import core
from orangecontrib.discern.results import CLASS, result_table
from orangecontrib.discern.short_rules import ShortRulesModel
from orangecontrib.discern.wording import outcome_text, rule_texts

BASE_SCORE = "Base score"
TRAINING, HELD_OUT = "Training", "Held-out"


class Scorecard:
    """The lines of a model: the base score, and then each rule.

    With two classes, the points count for `class_name`, by default the later one.
    """

    def __init__(self, model: ShortRulesModel, class_name: str | None = None) -> None:
        if not isinstance(model, ShortRulesModel):
            raise TypeError(f"Expected a model of Short Rules, not {type(model).__name__}.")
        self.model, estimator = model, model.estimator
        self._target = target = model.domain.class_var
        self._codes = estimator.classes_.astype(int) if target.is_discrete else np.zeros(0, int)
        self.classes = [target.values[code] for code in self._codes]
        """Those that had training rows."""
        if class_name is not None and class_name not in self.classes:
            raise ValueError(f"{class_name!r} is not among the model's classes.")
        self._order = np.arange(model.n_rules)
        self.points = np.array([estimator.base_score_, *estimator.points_])
        """For each line; with more than two classes, for each line and class."""
        self._own = self._codes[-1:]  # the code of the class that the points count for
        if len(self.classes) == 2 and class_name == self.classes[0]:
            self._order, self._own = self._order[::-1], self._codes[:1]
            self.points = 0 - self.points[np.append(0, self._order + 1)]
        texts = rule_texts(estimator.rules_, model.domain.attributes)
        self.rules = [BASE_SCORE, *texts[self._order]]

    @property
    def has_many_classes(self) -> bool:
        return len(self.classes) > 2

    @property
    def point_texts(self) -> list[str]:
        """Such as `+12`, or with many classes `setosa +30, virginica −8`."""
        if not self.has_many_classes:
            return list(map(_signed, self.points))
        ranks = np.argsort(-self.points, axis=1, kind="stable")
        return [
            ", ".join(f"{self.classes[each]} {_signed(line[each])}" for each in rank if line[each])
            or "0"
            for line, rank in zip(self.points, ranks, strict=True)
        ]

    @property
    def subject(self) -> str:
        """What the points are for, such as `diameter narrowing = 1`."""
        if self.has_many_classes or not self.classes:
            return self._target.name
        return outcome_text(self._target, self._own[0])

    @property
    def heading(self) -> str:
        return f"Points for {self.subject}" + (", in seconds" if self._target.is_time else "")

    @property
    def instructions(self) -> str:
        """How to get from the lines to a prediction."""
        doubling = core.POINTS_TO_DOUBLE
        if len(self.classes) == 1:
            return f"Every training row had {self.subject}, so that is always the prediction."
        if self.has_many_classes:
            ending = (
                f"The class with the most points is the predicted {self.subject}. A lead of "
                f"{doubling} points makes one class twice as likely as another."
            )
        elif self.classes:
            ending = (
                f"Above 0, predict {self.subject}. At 0 the odds are even, and every {doubling} "
                "points double them."
            )
        else:
            ending = f"The sum is the predicted {self.subject}"
            if self._target.is_time:
                start = "the start of 1970 (UTC)" if self._target.have_date else "midnight"
                ending += f", in seconds since {start}. A day has 86,400 seconds"
            ending += "."
        return (
            f"To the base score, add the points of every rule that applies. {ending} "
            "A missing value meets no condition but “is missing”, not even one with ≠. "
            "A category that was not seen in training counts as missing."
        )

    @property
    def probabilities(self) -> dict[int, float]:
        """With two classes, the probability at some round scores."""
        if len(self.classes) != 2:
            return {}
        scores = core.POINTS_TO_DOUBLE * np.arange(-5, 6)
        shares = self.model.estimator.probabilities_of(scores)[:, 1]
        return dict(zip(scores.tolist(), shares.tolist(), strict=True))

    @property
    def outcome(self) -> str:
        """What the shares or means in `table` are of."""
        if self.has_many_classes:
            figure = "The share is that of the commonest class"
        elif self.classes:
            figure = f"The share is that of {self.subject}"
        else:
            figure = f"The mean is that of {self.subject}"
        return f"{figure} among the rows that a rule covers. Training figures flatter a rule."

    def mean_text(self, mean: float) -> str:
        """A mean of the target, as precise as the points."""
        if np.isnan(mean):
            return "–"
        if self._target.is_time:
            return self._target.repr_val(np.rint(mean))
        step = self.model.estimator.step_
        return _number(np.rint(mean / step) * step)

    def covers(self, data: Table) -> np.ndarray:
        """(rows, lines): whether each line applies to each row."""
        covers = self.model.estimator.covers(self.model.features_of(data))
        return np.column_stack([np.ones(len(data), bool), covers[:, self._order]])

    def rows(self, data: Table, lines: Sequence[int] | np.ndarray) -> np.ndarray:
        """The positions of the rows to which any of these lines applies."""
        return np.flatnonzero(self.covers(data)[:, np.asarray(lines, int)].any(axis=1))

    def table(self, training: Table | None = None, held_out: Table | None = None) -> Table:
        """The lines, with the rows that each covers in either table and the outcome among them."""
        columns: dict[str, np.ndarray] = {"Rule": np.array(self.rules, object)}
        if self.has_many_classes:
            for name, points in zip(self.classes, self.points.T, strict=True):
                columns[f"Points for {name}"] = points.astype(int)
        else:
            columns["Points"] = self.points.astype(int) if self.classes else self.points
        own = None if self.has_many_classes else self._own
        for title, data in ((TRAINING, training), (HELD_OUT, held_out)):
            if data is None:
                continue
            covers = self.covers(data)
            outcomes, weights = known_outcomes(data, self._target)
            masses = covers.T * weights
            if own is None:
                columns[CLASS] = own = np.array(
                    [np.bincount(outcomes.astype(int), mass, 1).argmax() for mass in masses]
                )
            sums = (masses * (outcomes == own[:, None] if self.classes else outcomes)).sum(axis=1)
            if data.has_weights() and (data.W != 1).any():
                columns[f"{title} weight"] = masses.sum(axis=1)
            else:
                columns[f"{title} rows"] = covers.sum(axis=0)
            with np.errstate(invalid="ignore"):
                columns[f"{title} {'share' if self.classes else 'mean'}"] = sums / masses.sum(
                    axis=1
                )
        return result_table(self.model.name, columns, self._target)

    def __str__(self) -> str:
        texts = self.point_texts
        if self.has_many_classes:
            lines = [f"{rule}: {text}" for rule, text in zip(self.rules, texts, strict=True)]
        else:
            width = max(map(len, texts))
            lines = [
                f"{text:>{width}}  {rule}" for rule, text in zip(self.rules, texts, strict=True)
            ]
        return "\n".join([self.heading, *lines, self.instructions])


def known_outcomes(data: Table, target: Variable) -> tuple[np.ndarray, np.ndarray]:
    """Each row's value of a model's target, and its weight; both are 0 where it is unknown."""
    outcomes = data.transform(Domain([], target)).get_column(target)
    known = np.isfinite(outcomes)
    weights = data.W.ravel() if data.has_weights() else 1.0
    return np.where(known, outcomes, 0), known * weights


def _signed(points: float) -> str:
    return "+" * bool(points > 0) + _number(points)


def _number(number: float) -> str:
    return f"{number:z,.15g}".replace("-", "−")
