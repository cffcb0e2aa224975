"""Members grow correcting rules side by side, until their held-out rows gain no more."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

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
from orangecontrib.discern.core.simd.bitsets import new_bitsets, pack, padded
from orangecontrib.discern.core.simd.lanes import aligned, aligned_copy

_ROW_TESTS_PER_TURN = 500_000_000  # rows × rules; a turn then takes a fraction of a second
_LEAST_TESTS_PER_TURN = 300_000
_MOST_SCORES, _MOST_BITS = 2**21, 2**32
_LEAST_PARALLEL_TESTS = 8_000_000  # joblib takes some milliseconds to start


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

    @property
    def rules_per_sweep(self) -> int:
        return len(self.side_weights) * recipe.ROUND_SIZE

    @property
    def tests_per_sweep(self) -> int:
        return self.rules_per_sweep * len(self.table.codes)

    def take_turn(self, member: Member, n_sweeps: int) -> tuple[Member, Yield]:
        """Work on a copy of the member, so that a cluster may repeat a turn."""
        member = Member._make(
            [*map(np.copy, member[:3]), aligned_copy(member.fitted), member.learnt]
        )
        n_places, max_length = n_sweeps * self.rules_per_sweep, self.tactics.max_length
        found = Yield(
            np.empty((n_places, max_length), np.uint32),
            np.zeros(n_places, np.uint8),
            np.empty(n_places),
            np.empty((n_places, 2)),
            np.empty(n_sweeps),
        )
        run_sweeps(self.table, self.problem, self.tactics, member, self._scratch(member), found)
        return member, found

    def rules(self, turns: list[Yield], n_sweeps: int) -> PointRules:
        """Those from the first sweeps of some turns."""
        if not turns:
            return joined(self.conditions, [])
        found = Yield(*map(np.concatenate, zip(*turns, strict=True)))
        lengths = found.lengths[: n_sweeps * self.rules_per_sweep]
        places = lengths.nonzero()[0]
        sides = places // recipe.ROUND_SIZE % len(self.side_weights)
        in_class, in_all = found.covered.take(places, axis=0).T
        own = self.side_weights[sides]
        return PointRules(
            self.conditions,
            found.terms[: len(lengths)][np.arange(self.tactics.max_length) < lengths[:, None]],
            lengths[places],
            sides.astype(np.uint16),
            found.points[places],
            _share(in_class, own),
            _share(in_all - in_class, self.side_weights.sum() - own),
        )

    def _scratch(self, member: Member) -> Scratch:
        n_rows, n_features = len(member.learnt), len(member.merit)
        errors, curvatures, shifts, totals = aligned((4, n_rows), np.float32)
        totals[:] = member.fitted.sum(axis=0)
        return Scratch(
            errors,
            curvatures,
            shifts,
            totals,
            new_bitsets(N_SETS, n_rows),
            np.empty(n_rows // 64, np.int32),
            np.empty(min(8 * n_features, 2048), np.int32),
            np.empty((round(self.tactics.candidates * recipe.breadth(n_features)), 2), np.int64),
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
        is_large = n_rows > recipe.SEARCH_ROWS
        self._order = order = rng.permutation(n_rows) if is_large else np.arange(n_rows)
        table = training.table(order) if is_large or training.whole is None else training.whole
        problem = Problem(
            _padded((training.target if numbers is None else numbers)[order]),
            pack(training.target[order] == np.arange(len(training.class_weights))[:, None]),
            len(training.class_weights) if numbers is None else 0,
            rng.random(padded(n_rows) + NOISE_SLACK, np.float32),
        )
        self._task = _Task(training.conditions, table, problem, tactics, training.class_weights)

    def correct(self, starts: Iterable[np.ndarray], callback: Callback) -> Correction:
        """Each member starts from its scores in `starts`: (classes, rows), or (1, rows)."""
        task, training = self._task, self._training
        members = [self._member(fold, start) for fold, start in enumerate(starts)]
        team = _Team(task, members, self._n_jobs, callback)
        best = team.grow_while_gaining()
        # The mean of the members bears more rules than any one of them. If they are not too far
        # past their best, they go on, and now learn from their held-out rows as well.
        goes_on = best > team.done / 2
        tested = team.rules(team.done if goes_on else best)
        held_out = np.zeros((len(task.side_weights), len(training.target)))
        for fold, own in enumerate(tested):
            rows = np.flatnonzero(training.folds == fold)
            held_out[:, rows] = own.sums(training.codes[rows], len(held_out))
        if goes_on:
            team.members = [own._replace(learnt=task.table.weights) for own in team.members]
            team.grow_to(team.done + math.ceil(best * recipe.FINISH))
        rules = joined(task.conditions, team.rules(team.done) if goes_on else tested)
        if not task.problem.n_classes:
            rules = rules._replace(points=np.where(rules.ruleset, rules.points, -rules.points))
            held_out = held_out[1:] - held_out[:1]
        return Correction(rules.times(1 / len(members)), held_out)

    def _member(self, fold: int, start: np.ndarray) -> Member:
        task, training, rng = self._task, self._training, self._rng
        fitted = softmax(start, axis=0) if task.problem.n_classes else start
        return Member(
            new_chance(rng.integers(2**62)),
            rng.integers(len(task.conditions.values), size=len(task.side_weights)),
            np.ones(len(task.conditions.columns)),
            _padded(fitted[:, self._order], fill=1),
            _padded((training.weights * (training.folds != fold))[self._order]),
        )


class _Team:
    """Members that take their turns in step, since they stop by their joint loss."""

    def __init__(
        self, task: _Task, members: list[Member], n_jobs: int | None, callback: Callback
    ) -> None:
        self.members, self.done = members, 0
        self._task, self._n_jobs, self._callback = task, n_jobs, callback
        self._turns: list[list[Yield]] = [[] for _ in members]
        most_rules = task.tactics.most_rules * (len(task.side_weights) / 2) ** (1 / 3)
        self._most = math.ceil(most_rules / task.rules_per_sweep)

    def grow_while_gaining(self) -> int:
        """Returns the number of sweeps after which the held-out loss was least."""
        tactics, best = self._task.tactics, 0
        # On a small table, a few more sweeps cost less than another turn.
        ahead = int(
            np.clip(_LEAST_TESTS_PER_TURN // self._task.tests_per_sweep, tactics.least_sweeps, 16)
        )
        while (wanted := min(round(best * recipe.LOOKOUT) + ahead, self._most)) > 1.1 * self.done:
            self.grow_to(wanted)
            losses = np.sum(
                [np.concatenate([turn.losses for turn in own]) for own in self._turns], axis=0
            )
            best = int(np.argmax(losses <= losses.min() + tactics.least_gain * losses[0]))
        return best

    def grow_to(self, n_sweeps: int) -> None:
        tests_per_sweep = self._task.tests_per_sweep
        while count := min(n_sweeps - self.done, _ROW_TESTS_PER_TURN // tests_per_sweep + 1):
            n_jobs = self._n_jobs if count * tests_per_sweep > _LEAST_PARALLEL_TESTS else 1
            tasks = [(self._task, member, count) for member in self.members]
            run_tasks(_Task.take_turn, tasks, self._collect, n_jobs)
            self.done += count

    def rules(self, n_sweeps: int) -> list[PointRules]:
        """Each member's, from its first sweeps."""
        return [self._task.rules(turns, n_sweeps) for turns in self._turns]

    def _collect(self, index: int, result: tuple[Member, Yield]) -> None:
        self.members[index], grown = result
        self._turns[index].append(grown)
        done = self.done + len(grown.losses) * (index + 1) / len(self.members)
        self._callback(min(done / self._most / (1 + recipe.FINISH), 1) ** 0.7)


def _padded(values: np.ndarray, fill: float = 0) -> np.ndarray:
    """A float32 copy, with its rows padded for kernels."""
    result = aligned((*values.shape[:-1], padded(values.shape[-1])), np.float32)
    result[..., : values.shape[-1]] = values
    result[..., values.shape[-1] :] = fill
    return result


def _share(covered: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return (covered / np.maximum(whole, 1e-300)).clip(0, 1).astype(np.float32)
