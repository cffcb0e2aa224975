"""Growing rulesets in short turns, in parallel, so that progress shows and a fit can stop."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination import recipe
from orangecontrib.discern.core.discrimination.bitsets import Span, new_bitsets, pack, padded
from orangecontrib.discern.core.discrimination.draws import new_draws
from orangecontrib.discern.core.discrimination.growth import (
    COUNTERS,
    EXHAUSTED,
    GROWING,
    Batch,
    Plan,
    Ruleset,
    extend,
)
from orangecontrib.discern.core.discrimination.proposals import Search, Sides
from orangecontrib.discern.core.discrimination.rules import Segment
from orangecontrib.discern.core.discrimination.training import Table, Training
from orangecontrib.discern.core.discrimination.vectors import BLOCK_BITS
from orangecontrib.discern.core.parallel import run_tasks
from orangecontrib.discern.core.progress import Callback

_SECONDS_PER_TURN = 0.2
_ROW_TESTS_PER_CALL = 500_000_000
_LEAST_PARALLEL_ROWS = 5000  # summed over the rulesets; joblib takes some milliseconds to start


class Order(NamedTuple):
    """One ruleset to grow."""

    target_class: int
    kind: int
    plan: Plan
    search: Search


class _Growth(NamedTuple):
    sides: Sides
    batch: Batch
    ruleset: Ruleset


@dataclass
class Job:
    """Rulesets that grow one after another in a cell, sharing what they learn about features."""

    orders: list[Order]
    seed: int
    in_member: np.ndarray  # for each row of the cell, whether to learn from it
    favour: np.ndarray  # as in Draws
    member: int = 0
    cell: int = 0
    rows: np.ndarray | None = None  # None: the whole table
    segments: list[Segment] = field(default_factory=list)  # the orders that are done

    def __post_init__(self) -> None:
        self._draws = new_draws(self.favour[:0])
        self._growth: _Growth | None = None

    @property
    def done(self) -> float:
        """The number of finished orders, with a fraction for the one under way."""
        if self._growth is None:
            return len(self.segments)
        plan, state = self.orders[len(self.segments)].plan, self._growth.ruleset.counters[0]
        share = max(state["rules"] / plan.max_rules, state["attempts"] / plan.max_attempts)
        return len(self.segments) + min(float(share), 0.99)

    def take_turn(self, training: Training) -> "Job":
        """Work for a moment. Returns itself, as on a cluster it is a copy that has advanced."""
        if self.rows is None:
            assert training.whole is not None
            table, target = training.whole, training.target
        else:
            table, target = training.table(self.rows), training.target[self.rows]
        if not len(self._draws.slots):
            self._draws = new_draws(self.favour)
        deadline = time.perf_counter() + _SECONDS_PER_TURN
        while len(self.segments) < len(self.orders):
            order = self.orders[len(self.segments)]
            if self._growth is None:
                self._growth = self._begin(order, training, table, target)
            sides, batch, ruleset = self._growth
            tests = (len(target) + 2048) * (order.search.n_candidates + 8) * 8
            n_attempts = _ROW_TESTS_PER_CALL // tests + 1
            extend(table, sides, order.plan, order.search, self._draws, batch, ruleset, n_attempts)
            if ruleset.counters[0]["status"] != GROWING:
                self.segments.append(self._finish(order, ruleset, training))
                self._growth = None
            if time.perf_counter() > deadline:
                break
        if len(self.segments) == len(self.orders):
            self._draws = new_draws(self.favour[:0])  # thousands of jobs may wait for the last
        return self

    def _begin(self, order: Order, training: Training, table: Table, target: np.ndarray) -> _Growth:
        n_rows, plan = len(target), order.plan
        start, stop = target.searchsorted([order.target_class, order.target_class + 1]).tolist()
        flags = np.zeros((4, padded(n_rows)), bool)
        flags[2, start:stop] = flags[3, :start] = flags[3, stop:n_rows] = True
        flags[:2, :n_rows] = flags[2:, :n_rows] & self.in_member
        anchors = flags[0].nonzero()[0]
        sides = Sides(
            rows=pack(flags),
            covered=new_bitsets(2, n_rows),
            class_span=_span(start, stop),
            rest_span=_span(0 if start else stop, n_rows if stop < n_rows else start),
            n_class=len(anchors),
            n_rest=int(np.count_nonzero(flags[1])),
            class_weight=float(training.class_weights[order.target_class]),
            rest_weight=training.rest_weight(order.target_class),
            words=np.empty(table.met.shape[1], np.int64),
        )
        batch = Batch(
            conditions=np.empty((plan.batch_size, plan.max_length), np.int64),
            lengths=np.empty(plan.batch_size, np.int64),
            covered=new_bitsets(plan.batch_size, n_rows),
            overlaps=np.empty((plan.batch_size, plan.batch_size)),
            dots=np.empty(plan.batch_size),
        )
        counters = np.zeros(1, COUNTERS)
        counters["weight"] = table.weights[anchors].sum(dtype=np.float64)
        ruleset = Ruleset(
            counters,
            chance=np.array([self.seed + len(self.segments)]),
            anchors=anchors,
            served=np.zeros_like(table.weights),
            weighted_coverage=np.zeros_like(table.weights),
            conditions=np.empty(plan.max_rules * plan.max_length, np.int32),
            lengths=np.empty(plan.max_rules, np.uint8),
            sizes=np.empty(plan.max_rules, np.float32),
            shares=np.empty((plan.max_rules, 2), np.float32),
        )
        return _Growth(sides, batch, ruleset)

    def _finish(self, order: Order, ruleset: Ruleset, training: Training) -> Segment:
        state = ruleset.counters[0]
        n_rules = state["rules"]
        grades = np.log2(ruleset.sizes[:n_rules]) / np.log2(recipe.SIZE_RATIO)
        compact = np.min_scalar_type(training.conditions.n_conditions)
        return Segment(
            self.member,
            self.cell,
            order.target_class,
            order.kind,
            conditions=ruleset.conditions[: state["conditions"]].astype(compact),
            lengths=ruleset.lengths[:n_rules].copy(),
            grades=grades.astype(np.uint8),
            shares=ruleset.shares[:n_rules].copy(),
            n_generated=int(state["attempts"]),
            exhausted=bool(state["status"] == EXHAUSTED),
        )


def _span(start: int, stop: int) -> Span:
    return start // BLOCK_BITS, padded(stop) // BLOCK_BITS


def run_jobs(
    jobs: list[Job], training: Training, n_jobs: int | None, callback: Callback
) -> list[Segment]:
    """Give each job turns until all are done, and return what they grew, in order."""
    amount = sum(len(job.orders) * len(job.in_member) for job in jobs)
    done = [0.0] * len(jobs)
    waiting = list(range(len(jobs)))

    def collect(position: int, job: Job) -> None:
        jobs[waiting[position]] = job
        done[waiting[position]] = job.done * len(job.in_member)
        callback(min(sum(done) / amount, 1.0))

    while waiting := [index for index in waiting if jobs[index].done < len(jobs[index].orders)]:
        tasks = [(jobs[index], training) for index in waiting]
        run_tasks(Job.take_turn, tasks, collect, n_jobs if amount > _LEAST_PARALLEL_ROWS else 1)
    return [segment for job in jobs for segment in job.segments]
