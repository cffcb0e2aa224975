"""Choosing the rules: one at a time, and then each again in the light of all the others."""

from collections.abc import Callable
from functools import cache

import numpy as np

from orangecontrib.discern.core.discrimination.short import recipe
from orangecontrib.discern.core.discrimination.short.gains import (
    addends,
    fill_histogram,
    new_histogram,
    score_conditions,
)
from orangecontrib.discern.core.discrimination.short.regression import Solution
from orangecontrib.discern.core.discrimination.short.teacher import Lesson
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.conditions import Conditions
from orangecontrib.discern.core.simd.bitsets import pack

Rule = frozenset[int]  # its conditions
_EMPTY: Rule = frozenset()


class Search:
    """Looks for rules of the `conditions`, whose levels have so many `digits`, in a lesson."""

    def __init__(
        self,
        lesson: Lesson,
        conditions: Conditions,
        digits: np.ndarray,
        max_length: int,
        rng: np.random.Generator,
    ) -> None:
        self._regression, self._n_real = lesson.regression, len(lesson.real)
        self._conditions, self._max_length, self._rng = conditions, max_length, rng
        codes = np.vstack([conditions.encode(part) for part in (lesson.real, lesson.made_up)])
        self._met = conditions.bitsets(codes, np.arange(len(codes)))
        self._everything = pack(np.ones(len(codes), bool))
        first_bins = conditions.starts[:-1] + np.arange(len(conditions.columns))
        self._bins = (codes + first_bins).astype(np.uint32, order="C")
        self._appeal = np.repeat(recipe.DIGIT_COST**-digits / recipe.CONDITION_COST, 2)
        self._least_rows = min(recipe.LEAST_ROWS, 1 + self._n_real // 20)
        self._odds = lesson.importances[conditions.columns] + 1e-9

    def run(self, n_rules: int, callback: Callback) -> list[Rule]:
        """At most so many rules."""
        rules: list[Rule] = []
        best = self._solve(rules, np.zeros((1, len(self._regression.goals))))
        least = recipe.LEAST_SHARE * best.loss
        n_turns, idle_turns = n_rules * (1 + recipe.PASSES), 0
        for turn in range(n_turns):
            callback(turn / n_turns)
            old, others, without = _EMPTY, rules, best
            # If the list is full, or nothing was worth adding, its first rule has to compete.
            if len(rules) == n_rules or idle_turns:
                old, others = rules[0], rules[1:]
                without = self._solve(others, np.delete(best.points, 1, axis=0))
                rules = [*others, old]
                best = best._replace(points=best.points[[0, *range(2, len(rules) + 1), 1]])
            idle_turns += 1
            price = recipe.CONDITION_PRICE * self._regression.noise(best)
            if (new := self._best_rule(without, old, price)) != old:
                trial = self._solve([*others, new], np.vstack([without.points, 0 * best.points[0]]))
                gain, rival = without.loss - trial.loss, without.loss - best.loss
                is_better = self._worth(new, gain, price) > max(self._worth(old, rival, price), 0)
                if is_better and gain > least and trial.is_plausible:
                    rules, best, idle_turns = [*others, new], trial, 0
            if idle_turns > len(rules):
                break
        return list(dict.fromkeys(map(self._plainest, rules)))

    def cover(self, rule: Rule) -> np.ndarray:
        """The mask of the rows that a rule covers."""
        flags = np.unpackbits(self._rows(rule).view(np.uint8), bitorder="little")
        return flags[: len(self._bins)].view(bool)

    def _plainest(self, rule: Rule) -> Rule:
        """Without conditions that exclude only made-up rows; a lone one takes the smaller side."""

        def count(rule: Rule) -> int:
            return np.count_nonzero(self.cover(rule)[: self._n_real])

        for condition in sorted(rule):
            if len(rule) > 1 and count(rule - {condition}) == count(rule):
                rule -= {condition}
        opposite = frozenset(condition ^ 1 for condition in rule)
        is_rest = len(rule) == 1 and count(opposite) == self._n_real - count(rule)
        return opposite if is_rest and self._least_rows <= count(opposite) < count(rule) else rule

    def _solve(self, rules: list[Rule], start: np.ndarray) -> Solution:
        return self._regression.solve([self.cover(rule) for rule in rules], start)

    def _rows(self, rule: Rule) -> np.ndarray:
        rows = self._everything
        for condition in rule:
            rows = rows & self._met[condition]
        return rows

    def _worth(self, rule: Rule, gain: float, price: float) -> float:
        """A rule's gain, less a share for its length and digits and a price for each condition."""
        return gain * self._appeal[sorted(rule)].prod() - price * len(rule)

    def scorer(self, solution: Solution) -> Callable[[Rule], np.ndarray]:
        """A function from a rule to its gain with each further condition."""
        _, categorical, starts, _ = self._conditions
        rows = addends(self._regression, solution, self._n_real)
        histogram = new_histogram(starts, rows)
        limits = len(self._regression.goals), recipe.RIDGE, self._least_rows

        def gains_with(rule: Rule) -> np.ndarray:
            gains = np.empty(len(self._appeal))
            fill_histogram(self._rows(rule), self._bins, rows, histogram)
            score_conditions(histogram, starts, categorical, *limits, gains)
            return gains

        return gains_with

    def _best_rule(self, solution: Solution, old: Rule, price: float) -> Rule:
        """Grow rules from several starts; then vary the best, and the old one, while that helps."""
        gains_with = self.scorer(solution)
        singles = gains_with(_EMPTY) * self._appeal

        @cache
        def extended(rule: Rule) -> tuple[float, Rule]:
            scores = gains_with(rule) * self._appeal if rule else singles
            condition = int(scores.argmax())
            return self._worth(rule, scores[condition], price) - price, rule | {condition}

        def grown(rule: Rule) -> tuple[float, Rule]:
            best = (-np.inf, rule)
            while len(rule) < self._max_length:
                score, rule = extended(rule)
                if score <= best[0]:
                    break
                best = score, rule
            return best

        def polished(found: tuple[float, Rule]) -> tuple[float, Rule]:
            rivals = [grown(found[1] - {condition}) for condition in sorted(found[1])]
            best = max([found, *rivals], key=_score)
            return polished(best) if best[0] > found[0] else found

        begun = [grown(frozenset([condition])) for condition in self._starts(singles)]
        finalists = [max([extended(_EMPTY), *begun], key=_score), (-np.inf, old)]
        score, rule = max(map(polished, finalists), key=_score)
        return rule if score > 0 else old

    def _starts(self, singles: np.ndarray) -> list[int]:
        """Both sides of the best cuts, and of one in a feature that the full model relies on.

        The latter finds features that matter only together.
        """
        starts = self._conditions.starts
        tops = np.maximum.reduceat(singles, 2 * starts[:-1])
        levels = [
            starts[feature] + singles[2 * starts[feature] : 2 * starts[feature + 1]].argmax() // 2
            for feature in np.argsort(-tops, kind="stable")[: recipe.STARTS]
        ]
        drawn = self._rng.choice(len(tops), p=self._odds / self._odds.sum())
        levels.append((starts[drawn] + starts[drawn + 1] - 1) // 2)
        return [int(2 * level + side) for level in levels for side in (0, 1)]


def _score(found: tuple[float, Rule]) -> float:
    return found[0]
