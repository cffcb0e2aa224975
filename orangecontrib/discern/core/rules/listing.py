"""The rules as people read them: in the table's own columns and units, with nothing said twice."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from orangecontrib.discern.core.rules.conditions import (
    ABOVE,
    AT_MOST,
    EQUAL,
    KNOWN,
    OPERATORS,
    UNEQUAL,
)
from orangecontrib.discern.core.rules.counting import Counter, Scheme
from orangecontrib.discern.core.rules.replay import replay_order
from orangecontrib.discern.core.rules.rules import Rules


class Recurring(NamedTuple):
    """Conditions, grouped by feature, operator and category; the most frequent first."""

    feature: np.ndarray
    operator: np.ndarray
    value: np.ndarray  # the category, or the median threshold
    count: np.ndarray  # type: ignore[assignment]


class RuleTable(NamedTuple):
    """Rules by ruleset, each in replay order. Rule r has the conditions from `offsets[r]` on.

    A rule's conditions are sorted by feature and operator, so `>` before `<=` is a range. A
    missing value meets only `missing`.
    """

    ruleset: np.ndarray  # (rules,) the column of `coverage()`
    class_share: np.ndarray  # (rules,) covered in training
    rest_share: np.ndarray
    offsets: np.ndarray  # (rules + 1,)
    feature: np.ndarray  # (conditions,)
    operator: np.ndarray  # (conditions,) index into OPERATORS
    value: np.ndarray  # (conditions,) threshold or category code; NaN for `known` and `missing`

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
        own, value = row[self.feature], self.value
        known = ~np.isnan(own)
        outcomes = own > value, own <= value, own == value, (own != value) & known, known, ~known
        failed = ~np.choose(self.operator, outcomes)
        n_failed = np.bincount(self.rule_of_condition[failed], minlength=len(self.ruleset))
        return np.flatnonzero(n_failed == 0)

    def recurring(self, row: np.ndarray, ruleset: int) -> Recurring:
        """The conditions that recur among those of a ruleset's rules that cover the row."""
        rules = self.covering(row)
        chosen = np.isin(self.rule_of_condition, rules[self.ruleset[rules] == ruleset])
        feature, operator, value = self.feature[chosen], self.operator[chosen], self.value[chosen]
        category = np.where(np.isin(operator, (ABOVE, AT_MOST)) | np.isnan(value), 0, value)
        groups = pd.Series(value).groupby([feature, operator, category])
        counts = groups.size()
        order = np.argsort(-counts.to_numpy(), kind="stable")
        return Recurring(
            counts.index.get_level_values(0).to_numpy(np.int64)[order],
            counts.index.get_level_values(1).to_numpy(np.uint8)[order],
            groups.quantile(0.5, interpolation="lower").to_numpy()[order],
            counts.to_numpy()[order],
        )


class ListedRules:
    """The rule table, and the way from its rows back to the stored rules."""

    def __init__(self, rules: Rules, classes: np.ndarray) -> None:
        orders = replay_order(rules, classes)
        self._rules = rules
        self.order = np.concatenate(orders)  # for each row of the table, its rule
        rule, *conditions = self._merged_conditions()
        self.table = RuleTable(
            np.repeat(np.arange(len(classes)), list(map(len, orders))),
            rules.labels.class_share[self.order].astype(np.float64),
            rules.labels.rest_share[self.order].astype(np.float64),
            np.searchsorted(rule, np.arange(len(rules) + 1)),
            *conditions,
        )

    def count_covering(self, values: np.ndarray, listed: np.ndarray) -> np.ndarray:
        """For each row of encoded values, how many of these rows of the table cover it."""
        chosen = np.zeros(len(self._rules), bool)
        chosen[self.order[listed]] = True
        counter = Counter(self._rules, Scheme(1, np.zeros(len(chosen), np.uint8)), chosen)
        return counter.count(self._rules.conditions.encode(values))[0, 0].astype(np.int64)

    def _merged_conditions(self) -> tuple[np.ndarray, ...]:
        """The rule, feature, operator and value of each condition that no other one implies."""
        feature, operator, value = self._rules.conditions.spelled_out()
        # Within a feature and operator, the tightest condition comes first.
        order = np.lexsort((np.where(operator == ABOVE, -value, value), operator, feature))
        rank, count = np.argsort(order), max(len(order), 1)
        keys = [np.zeros(0, np.int64)]
        rows = np.empty_like(self.order)
        rows[self.order] = np.arange(len(rows))
        for path, own, terms in self._rules.by_cell():
            keys.append(np.repeat(rows[own], self._rules.labels.length[own]) * count + rank[terms])
            keys.append((rows[own, None] * count + rank[path]).ravel())
        rule, ranks = np.divmod(np.sort(np.concatenate(keys)), count)
        feature, operator, value = (part[order][ranks] for part in (feature, operator, value))

        leads = (np.diff(rule, prepend=-1) != 0) | (np.diff(feature, prepend=-1) != 0)
        leader = operator[np.maximum.accumulate(np.arange(len(rule)) * leads)]
        repeats = ~leads & (operator == np.roll(operator, 1))
        implied = repeats & ((operator != UNEQUAL) | (value == np.roll(value, 1)))
        implied |= ~leads & ((operator == KNOWN) | (leader == EQUAL))
        return tuple(part[~implied] for part in (rule, feature, operator, value))
