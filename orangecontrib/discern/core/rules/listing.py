"""The rules as people read them: in the table's own columns and units, with nothing said twice."""

from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.rules.conditions import (
    ABOVE,
    EQUAL,
    KNOWN,
    OPERATORS,
    UNEQUAL,
    Conditions,
)
from orangecontrib.discern.core.rules.counting import Counter, Scheme
from orangecontrib.discern.core.rules.points import PointRules
from orangecontrib.discern.core.rules.replay import replay_order
from orangecontrib.discern.core.rules.rules import Rules


class RuleTable(NamedTuple):
    """The enriched rules, by ruleset and in replay order, and then the rules with points.

    Rule r has the conditions from `offsets[r]` on. A rule's conditions are sorted by feature and
    operator, so `>` before `<=` is a range. A missing value meets only `missing`.
    """

    ruleset: np.ndarray  # (rules,) the column of `coverage()`
    class_share: np.ndarray  # (rules,) covered in training
    rest_share: np.ndarray
    offsets: np.ndarray  # (rules + 1,)
    feature: np.ndarray  # (conditions,)
    operator: np.ndarray  # (conditions,) index into OPERATORS
    value: np.ndarray  # (conditions,) threshold or category code; NaN for `known` and `missing`
    points: np.ndarray  # (rules,) NaN for an enriched rule, which counts towards coverage instead

    OPERATORS = OPERATORS  # type: ignore[misc]

    @property
    def enrichment(self) -> np.ndarray:
        return self.class_share - self.rest_share

    @property
    def rule_of_condition(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.ruleset)), np.diff(self.offsets))

    @property
    def lengths(self) -> np.ndarray:
        """The number of features in each rule."""
        rule = self.rule_of_condition
        is_new = (np.diff(rule, prepend=-1) != 0) | (np.diff(self.feature, prepend=-1) != 0)
        return np.bincount(rule[is_new], minlength=len(self.ruleset))

    def using(self, feature: int) -> np.ndarray:
        """Which rules have a condition on the feature."""
        rules = self.rule_of_condition[self.feature == feature]
        return np.bincount(rules, minlength=len(self.ruleset)) > 0

    def covering(self, row: np.ndarray) -> np.ndarray:
        """The rules whose conditions one row of encoded values meets."""
        lengths = np.diff(self.offsets)
        covers, tried = np.ones(len(lengths), bool), np.arange(len(lengths))
        # Most rules fail early, so each further condition is tried only on those still left.
        for place in range(lengths.max(initial=0)):
            tried = tried[covers[tried] & (lengths[tried] > place)]
            at = self.offsets[tried] + place
            own, value = row[self.feature[at]], self.value[at]
            known = ~np.isnan(own)
            met = own > value, own <= value, own == value, (own != value) & known, known, ~known
            covers[tried] = np.choose(self.operator[at], met)
        return np.flatnonzero(covers)

    def take(self, rules: np.ndarray) -> "RuleTable":
        """Some rules, by their positions."""
        lengths = np.diff(self.offsets)[rules]
        offsets = np.append(0, lengths.cumsum())
        at = np.repeat(self.offsets[rules] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return self._replace(
            ruleset=self.ruleset[rules],
            class_share=self.class_share[rules],
            rest_share=self.rest_share[rules],
            offsets=offsets,
            feature=self.feature[at],
            operator=self.operator[at],
            value=self.value[at],
            points=self.points[rules],
        )


class ListedRules:
    """The rule table, and the way from its rows back to the stored rules."""

    def __init__(
        self, with_points: PointRules | None, enriched: Rules | None = None, classes: Any = ()
    ) -> None:
        """`classes` are those that have a ruleset of `enriched` rules."""
        self._with_points, self._enriched = with_points, enriched
        self._order = np.zeros(0, np.int64)  # the enriched rule in each of the first rows
        tables = [] if enriched is None else [self._list_enriched(enriched, classes)]
        tables += [] if with_points is None else [_list_with_points(with_points)]
        columns = dict(zip(RuleTable._fields, zip(*tables, strict=True), strict=True))
        columns["offsets"] = ([0], np.concatenate(list(map(np.diff, columns["offsets"]))).cumsum())
        self.table = RuleTable(*map(np.concatenate, columns.values()))

    def count_covering(self, values: np.ndarray, listed: np.ndarray) -> np.ndarray:
        """For each row of encoded values, how many of these rows of the table cover it."""
        is_listed, counts = np.zeros(len(self.table.ruleset), bool), np.zeros(len(values))
        is_listed[listed] = True
        if rules := self._enriched:
            chosen = np.zeros(len(rules), bool)
            chosen[self._order] = is_listed[: len(rules)]
            counter = Counter(rules, Scheme(1, np.zeros(len(rules), np.uint8)), chosen)
            counts += counter.count(rules.conditions.encode(values))[0, 0]
        if self._with_points:
            own = self._with_points.take(np.flatnonzero(is_listed[len(self._order) :]))
            own = own._replace(points=np.ones(own.n_rules), ruleset=np.zeros_like(own.ruleset))
            counts += own.sums(own.conditions.encode(values), 1)[0]
        return counts.astype(np.int64)

    def _list_enriched(self, rules: Rules, classes: np.ndarray) -> RuleTable:
        labels = rules.labels
        self._order = order = np.concatenate(replay_order(rules, classes))
        rows = np.empty_like(order)
        rows[order] = np.arange(len(order))
        parts = []
        for path, own, terms in rules.by_cell():
            parts.append((np.repeat(rows[own], labels.length[own]), terms))
            parts.append((rows[own, None], np.array(path, np.int64)))
        return RuleTable._make(
            [
                np.searchsorted(classes, labels.target_class[order]),
                labels.class_share[order].astype(np.float64),
                labels.rest_share[order].astype(np.float64),
                *_merged(rules.conditions, parts, len(rules)),
                np.full(len(rules), np.nan),
            ]
        )


def _list_with_points(rules: PointRules) -> RuleTable:
    owners = np.repeat(np.arange(rules.n_rules), rules.lengths)
    return RuleTable._make(
        [
            rules.ruleset.astype(np.int64),
            rules.class_share.astype(np.float64),
            rules.rest_share.astype(np.float64),
            *_merged(rules.conditions, [(owners, rules.terms)], rules.n_rules),
            rules.points,
        ]
    )


def _merged(
    conditions: Conditions, parts: list[tuple[np.ndarray, np.ndarray]], n_rules: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The offsets, features, operators and values of the conditions that no other one implies.

    Each part has rows of the table, and the conditions that belong to them.
    """
    feature, operator, value = conditions.spelled_out()
    # Within a feature and operator, the tightest condition comes first.
    order = np.lexsort((np.where(operator == ABOVE, -value, value), operator, feature))
    rank, count = np.argsort(order), max(len(order), 1)
    keys = [(rows * count + rank[terms]).ravel() for rows, terms in parts]
    rule, ranks = np.divmod(np.sort(np.concatenate([np.zeros(0, np.int64), *keys])), count)
    feature, operator, value = (part[order][ranks] for part in (feature, operator, value))

    leads = (np.diff(rule, prepend=-1) != 0) | (np.diff(feature, prepend=-1) != 0)
    leader = operator[np.maximum.accumulate(np.arange(len(rule)) * leads)]
    repeats = ~leads & (operator == np.roll(operator, 1))
    implied = repeats & ((operator != UNEQUAL) | (value == np.roll(value, 1)))
    implied |= ~leads & ((operator == KNOWN) | (leader == EQUAL))
    offsets = np.searchsorted(rule[~implied], np.arange(n_rules + 1))
    return offsets, feature[~implied], operator[~implied], value[~implied]
