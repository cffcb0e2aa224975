"""The classic method: rules drawn blindly."""

import numpy as np

from orangecontrib.discern.core.discrimination.settings import Settings
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.cells import whole_table
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.jobs import Job, run_jobs
from orangecontrib.discern.core.rules.growing.training import Training
from orangecontrib.discern.core.rules.growing.workspace import ORDER
from orangecontrib.discern.core.rules.rules import Effort, Rules


def grow_classic(
    training: Training,
    classes: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
    callback: Callback,
) -> tuple[Rules, Effort]:
    """One ruleset for each of the classes."""
    training.prepare_whole()
    classes = classes[np.bincount(training.target)[classes] > 1]
    orders = np.zeros((len(classes), 1), ORDER)
    orders["target_class"] = classes[:, None]
    orders["max_rules"] = settings.n_rules
    budget = recipe.CLASSIC_ATTEMPTS_PER_RULE * max(settings.n_rules, 100)
    orders["max_attempts"] = orders["max_failures"] = budget
    all_rows = np.ones(len(training.target), bool)
    jobs = [Job(order, rng.integers(2**62), all_rows, np.zeros(1)) for order in orders]
    return run_jobs(jobs, training, whole_table(), settings.plan, callback)
