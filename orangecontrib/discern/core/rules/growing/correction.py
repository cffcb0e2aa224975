"""Members grow correcting rules side by side, until their held-out rows gain no more."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from orangecontrib.discern.core.parallel import Shared, run_tasks
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.conditions import Conditions
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.chance import new_chance
from orangecontrib.discern.core.rules.growing.recipe import Tactics
from orangecontrib.discern.core.rules.growing.rounds import (
    N_SETS,
    NOISE_SLACK,
    Member,
    Problem,
    Scratch,
    Yield,
    run_sweeps,
)
from orangecontrib.discern.core.rules.growing.training import Table, Training
from orangecontrib.discern.core.rules.points import PointRules, joined
from orangecontrib.discern.core.simd.bitsets import new_bitsets, padded
from orangecontrib.discern.core.simd.lanes import aligned

_ROW_TESTS_PER_TURN = 500_000_000  # rows × rules; a turn then takes a fraction of a second
_MOST_SCORES, _MOST_BITS = 2**21, 2**32
_LEAST_PARALLEL_TESTS = 20_000_000  # joblib takes some milliseconds to start


class Correction(NamedTuple):
    """The rules of all members, with points that add up to the members' mean."""

    rules: PointRules
    held_out: np.ndarray  # (outputs, rows) the points that each row gets from its own member


@dataclass
class _Task(Shared):
    """What all members share."""

    conditions: Conditions
    table: Table
    problem: Problem
    tactics: Tactics
    side_weights: np.ndarray

    def take_turn(
        self, member: Member, n_sweeps: int
    ) -> tuple[Member, PointRules, np.ndarray, np.ndarray]:
        """Work on a copy of the member, so that a cluster may repeat a turn.

        Returns it with its new rules, the sweep of each, and the held-out loss in each sweep.
        """
        tactics, n_sides = self.tactics, len(self.side_weights)
        member = Member(
            member.chance.copy(), member.learnt, _padded(member.fitted), member.merit.copy()
        )
        n_places = n_sweeps * n_sides * tactics.round_size
        found = Yield(
            np.empty((n_places, tactics.max_length), np.uint32),
            np.zeros(n_places, np.uint8),
            np.empty(n_places),
            np.empty((n_places, 2)),
            np.zeros(n_sweeps),
        )
        run_sweeps(self.table, self.problem, tactics, member, self._scratch(member), found)

        places = np.flatnonzero(found.lengths)
        sweeps, sides = np.divmod(places // tactics.round_size, n_sides)
        in_class, in_all = found.covered[places].T
        own = self.side_weights[sides]
        rules = PointRules(
            self.conditions,
            found.terms[np.arange(tactics.max_length) < found.lengths[:, None]],
            found.lengths[places],
            sides.astype(np.uint16),
            found.points[places],
            _share(in_class, own),
            _share(in_all - in_class, self.side_weights.sum() - own),
        )
        return member, rules, sweeps, found.losses

    def _scratch(self, member: Member) -> Scratch:
        n_rows, n_features = len(member.learnt), len(member.merit)
        errors, curvatures, shifts, totals = aligned((4, n_rows), np.float32)
        totals[:] = member.fitted.sum(axis=0)
        breadth = math.sqrt(min(n_features, recipe.MAX_FEATURES_FOR_CANDIDATES))
        return Scratch(
            errors,
            curvatures,
            shifts,
            totals,
            new_bitsets(N_SETS, n_rows),
            np.empty(n_rows // 64, np.int32),
            np.empty(min(8 * n_features, 2048), np.int32),
            np.empty((round(self.tactics.candidates * breadth), 2), np.int64),
        )


def correctable(training: Training, n_outputs: int) -> Training:
    """The table or, if its scores or its conditions' bits would take too much memory, a sample."""
    by_bits = _MOST_BITS // max(training.conditions.n_conditions, 1)
    return training.at_most(min(_MOST_SCORES // n_outputs, by_bits))


class Corrector:
    """Grows correcting rules for a table: for its classes or, if given, for `numbers`.

    The numbers have a mean of 0 and a deviation of 1, and the table's class is 1 above the mean.
    """

    def __init__(
        self,
        training: Training,
        numbers: np.ndarray | None,
        tactics: Tactics,
        rng: np.random.Generator,
        n_jobs: int | None,
    ) -> None:
        n_rows = len(training.target)
        self._training, self._rng, self._n_jobs = training, rng, n_jobs
        # A round searches a stretch of a large table, which must then be a random sample.
        is_large = n_rows > tactics.search_rows
        self._order = order = rng.permutation(n_rows) if is_large else np.arange(n_rows)
        table = training.table(order) if is_large or training.whole is None else training.whole
        problem = Problem(
            _padded((training.target if numbers is None else numbers)[order]),
            len(training.class_weights) if numbers is None else 0,
            rng.random(padded(n_rows) + NOISE_SLACK, np.float32),
        )
        self._task = _Task(training.conditions, table, problem, tactics, training.class_weights)

    def correct(self, starts: Any, callback: Callback) -> Correction:
        """Each member starts from its scores in `starts`: (classes, rows), or (1, rows)."""
        task, training = self._task, self._training
        members = [
            Member(
                new_chance(self._rng.integers(2**62)),
                _padded((training.weights * (training.folds != fold))[self._order]),
                _padded(
                    (softmax(start, axis=0) if task.problem.n_classes else start)[:, self._order],
                    fill=1,
                ),
                np.ones(training.codes.shape[1]),
            )
            for fold, start in enumerate(starts)
        ]
        grown, extra = self._grow(members, callback)
        held_out = np.zeros((len(task.side_weights), len(training.target)))
        for fold, own in enumerate(grown):
            rows = np.flatnonzero(training.folds == fold)
            held_out[:, rows] = own.sums(training.codes[rows], len(held_out))
        rules = joined(task.conditions, grown + extra)
        if not task.problem.n_classes:
            rules = rules._replace(points=np.where(rules.ruleset, rules.points, -rules.points))
            held_out = held_out[1:] - held_out[:1]
        return Correction(rules.times(1 / len(members)), held_out)

    def _grow(
        self, members: list[Member], callback: Callback
    ) -> tuple[list[PointRules], list[PointRules]]:
        """Each member's rules."""
        task, tactics = self._task, self._task.tactics
        rules_per_sweep = len(task.side_weights) * tactics.round_size
        tests_per_sweep = rules_per_sweep * len(self._order)
        most = max(tactics.most_rules // rules_per_sweep, tactics.least_sweeps)
        parts: list[list[PointRules]] = [[] for _ in members]
        sweeps: list[list[np.ndarray]] = [[] for _ in members]
        losses, done, wanted = np.zeros(most), 0, min(tactics.first_sweeps, most)

        def collect(index: int, result: tuple[Member, PointRules, np.ndarray, np.ndarray]) -> None:
            members[index], rules, in_sweep, own_losses = result
            parts[index].append(rules)
            sweeps[index].append(done + in_sweep)
            losses[done : done + len(own_losses)] += own_losses
            callback(math.sqrt((done + len(own_losses) * (index + 1) / len(members)) / most))

        while done < wanted:
            count = min(wanted - done, _ROW_TESTS_PER_TURN // tests_per_sweep + 1)
            n_jobs = self._n_jobs if count * tests_per_sweep > _LEAST_PARALLEL_TESTS else 1
            run_tasks(
                _Task.take_turn, [(task, member, count) for member in members], collect, n_jobs
            )
            done += count
            best = int(
                np.argmax(losses[:done] <= losses[:done].min() * (1 + tactics.tolerance) + 1e-9)
            )
            kept = round(best * tactics.overrun)
            wanted = min(max(kept, round(best * tactics.lookout)) + tactics.first_sweeps, most)
            wanted = wanted if wanted > done * 1.1 or kept > done else done
        extra = []
        if tactics.finish and kept > 0.6 * done:
            kept = done
            n_sweeps = max(round(best * tactics.finish), 1)
            extra = [
                task.take_turn(member._replace(learnt=_padded(task.table.weights)), n_sweeps)[1]
                for member in members
            ]
        return [
            joined(task.conditions, own).take(np.flatnonzero(np.concatenate(when) < kept))
            for own, when in zip(parts, sweeps, strict=True)
        ], extra


def _padded(values: np.ndarray, fill: float = 0) -> np.ndarray:
    """A float32 copy, with its rows padded for kernels."""
    result = aligned((*values.shape[:-1], padded(values.shape[-1])), np.float32)
    result[..., : values.shape[-1]] = values
    result[..., values.shape[-1] :] = fill
    return result


def _share(covered: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return (covered / np.maximum(whole, 1e-300)).clip(0, 1).astype(np.float32)
