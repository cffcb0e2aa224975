"""How the guided method turns coverage into probabilities."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.rules.counting import Scheme
from orangecontrib.discern.core.rules.rules import N_GRADES, N_KINDS, SIZE_RATIO, Rules

# Saved models depend on this.
SIZE_POWERS = (0.0, 0.5, -0.5)
_LEAST_MEAN = 1e-6  # below it, rules cover only rows of no weight to speak of


def evidence_scheme(rules: Rules, n_classes: int) -> Scheme:
    """Per class and kind: covering rules, the same favouring large and small ones, near misses."""
    labels, n_slots = rules.labels, n_classes * N_KINDS
    slots = labels.target_class.astype(np.min_scalar_type(n_slots)) * N_KINDS + labels.kind
    sizes = float(SIZE_RATIO) ** np.arange(N_GRADES)
    factors = (sizes[:, None] ** SIZE_POWERS).astype(np.float32)
    return Scheme(n_slots, slots, labels.grade, factors, near_misses=True)


def evidence_means(rules: Rules, scheme: Scheme, n_members: int) -> np.ndarray:
    """The mean of each sum in the rows of its own class: (members, classes, inputs).

    For near misses, that of the plain count stands in.
    """
    labels = rules.labels
    groups = (labels.member.astype(np.intp) * scheme.n_slots + scheme.slots) * N_GRADES
    by_grade = np.bincount(
        groups + labels.grade, labels.class_share, n_members * scheme.n_slots * N_GRADES
    )
    means = by_grade.reshape(-1, N_GRADES) @ scheme.factors
    means = np.column_stack([means, means[:, 0]])
    return means.reshape(n_members, -1, N_KINDS * scheme.n_sums)


def as_inputs(sums: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Turn the sums, in place, into the softmax's inputs: (classes, inputs, rows)."""
    inputs = sums.reshape(*means.shape, sums.shape[-1])
    scales = np.divide(1, means, out=np.zeros_like(means), where=means > _LEAST_MEAN)
    inputs *= scales[:, :, None].astype(np.float32)
    return np.sqrt(inputs, out=inputs)


class Calibrator(NamedTuple):
    """A softmax whose slopes all classes share, so that a rare class needs no fit of its own."""

    slopes: np.ndarray  # (inputs,)
    intercepts: np.ndarray  # (classes,)

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        """(classes, rows), from (classes, inputs, rows)."""
        return np.einsum("cir,i->cr", inputs, self.slopes) + self.intercepts[:, None]
