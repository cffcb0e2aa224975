"""Growing rulesets in short turns, in parallel, so that progress shows and a fit can stop."""

import time
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.parallel import run_tasks
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.cells import Cells
from orangecontrib.discern.core.rules.growing.draws import Draws, new_draws
from orangecontrib.discern.core.rules.growing.growth import Selection, extend
from orangecontrib.discern.core.rules.growing.training import Table, Training
from orangecontrib.discern.core.rules.growing.workspace import (
    EXHAUSTED,
    GROWING,
    Batch,
    Harvest,
    Workspace,
    new_batch,
    new_harvest,
    new_workspace,
)
from orangecontrib.discern.core.rules.rules import (
    N_PHASES,
    SIZE_RATIO,
    Effort,
    Labels,
    Rules,
    no_labels,
)

SECONDS_PER_TURN = 0.2
MAX_ATTEMPTS_PER_CALL = 4096
_ROW_TESTS_PER_CALL = 2_000_000_000
_LEAST_PARALLEL_ROWS = 50_000  # summed over the rulesets; joblib takes some milliseconds to start


class Plan(NamedTuple):
    """What all jobs of a fit have in common."""

    selection: Selection
    max_length: int
    batch_size: int
    n_jobs: int | None


@dataclass
class Job:
    """Rulesets that grow one after another in a cell, sharing what they learn about features."""

    orders: np.ndarray  # of ORDER
    seed: int
    learnt: np.ndarray  # for each row of the cell, whether to learn from it
    favour: np.ndarray  # as in Draws
    member: int = 0
    cell: int = 0
    depth: int = 0  # the conditions on the way to the cell
    rows: np.ndarray | None = None  # None: the whole table
    paused: tuple[Workspace, Draws, Batch] | None = None

    @property
    def finished(self) -> bool:
        return bool(self.orders["status"][-1] > GROWING)

    @property
    def done(self) -> float:
        """The number of finished orders, with a fraction for the one under way."""
        orders = self.orders
        if self.finished or not orders["attempts"][0]:
            return len(orders) * self.finished
        share = np.maximum(
            orders["rules"] / orders["max_rules"], orders["attempts"] / orders["max_attempts"]
        )
        return float(np.where(orders["status"] > GROWING, 1, share).sum())

    def take_turn(self, training: Training, plan: Plan) -> tuple["Job", list[Harvest]]:
        """Work for a moment on a copy of the job, so that a cluster may repeat a turn."""
        job = replace(self, orders=self.orders.copy(), paused=None)
        table = training.whole if self.rows is None else training.table(self.rows)
        assert table is not None
        state = deepcopy(self.paused) or job._begin(training, plan)
        deadline = time.perf_counter() + SECONDS_PER_TURN
        harvests = [job._extend(table, state, plan)]
        while not job.finished and time.perf_counter() < deadline:
            harvests.append(job._extend(table, state, plan))
        job.paused = None if job.finished else state
        return job, harvests

    def _begin(self, training: Training, plan: Plan) -> tuple[Workspace, Draws, Batch]:
        target = training.target if self.rows is None else training.target[self.rows]
        orders, classes = self.orders, self.orders["target_class"]
        orders["start"], orders["stop"] = target.searchsorted([classes, classes + 1])
        orders["class_weight"] = training.class_weights[classes]
        orders["rest_weight"] = training.rest_weights[classes]
        n_candidates = orders["n_candidates"].max()
        return (
            new_workspace(self.learnt, plan.batch_size, n_candidates, self.seed),
            new_draws(self.favour),
            new_batch(plan.batch_size, plan.max_length - self.depth),
        )

    def _extend(self, table: Table, state: tuple[Workspace, Draws, Batch], plan: Plan) -> Harvest:
        tests = len(self.learnt) * (len(state[0].candidates) + 8) * 8
        n_attempts = min(_ROW_TESTS_PER_CALL // tests + 1, MAX_ATTEMPTS_PER_CALL)
        room = new_harvest(n_attempts + plan.batch_size, plan.max_length)
        n_rules, n_terms = extend(table, *state, plan.selection, self.orders, room, n_attempts)
        return Harvest(room.terms[:n_terms].copy(), *(part[:n_rules].copy() for part in room[1:]))


def run_jobs(
    jobs: list[Job], training: Training, cells: Cells, plan: Plan, callback: Callback
) -> tuple[Rules, Effort]:
    """Give each job turns until all are done, and return what they grew."""
    jobs = sorted(jobs, key=lambda job: job.cell)
    amount = sum(len(job.orders) * len(job.learnt) for job in jobs)
    n_jobs = plan.n_jobs if amount > _LEAST_PARALLEL_ROWS else 1
    harvests: list[list[Harvest]] = [[] for _ in jobs]
    waiting, done = list(range(len(jobs))), 0.0

    def collect(position: int, result: tuple[Job, list[Harvest]]) -> None:
        nonlocal done
        index, job = waiting[position], result[0]
        done += (job.done - jobs[index].done) * len(job.learnt)
        jobs[index] = job
        harvests[index] += result[1]
        callback(min(done / amount, 1.0))

    while waiting := [index for index in waiting if not jobs[index].finished]:
        tasks = [(jobs[index], training, plan) for index in waiting]
        run_tasks(Job.take_turn, tasks, collect, n_jobs)

    n_classes = len(training.class_weights)
    effort = Effort(np.zeros(n_classes, np.int64), np.zeros(n_classes, bool))
    labels, terms = [no_labels()], [np.zeros(0, np.uint32)]
    for job, own in zip(jobs, harvests, strict=True):
        classes = job.orders["target_class"]
        np.add.at(effort.n_generated, classes, job.orders["attempts"])
        effort.exhausted[classes[job.orders["status"] == EXHAUSTED]] = True
        harvest = Harvest(*map(np.concatenate, zip(*own, strict=True)))
        own.clear()
        callback(1.0)
        labels.append(_labels(job, harvest))
        terms.append(harvest.terms)
    joined = Labels(*map(np.concatenate, zip(*labels, strict=True)))
    return Rules(training.conditions, cells, joined, np.concatenate(terms)), effort


def _labels(job: Job, harvest: Harvest) -> Labels:
    counts = job.orders["rules"]

    def each(per_order: np.ndarray) -> np.ndarray:
        return np.repeat(per_order.astype(np.min_scalar_type(per_order.max())), counts)

    places = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return Labels(
        np.full(len(places), job.cell, np.min_scalar_type(job.cell)),
        each(job.orders["target_class"]),
        np.full(len(places), job.member, np.uint8),
        each(job.orders["kind"]),
        (places * N_PHASES / each(counts)).astype(np.uint8),
        (np.log2(harvest.sizes) / np.float32(np.log2(SIZE_RATIO))).astype(np.uint8),
        harvest.lengths,
        *harvest.shares.T,
    )
