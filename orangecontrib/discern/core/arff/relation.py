"""What an ARFF file holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np
from scipy import sparse


class Kind(Enum):
    NUMERIC = "numeric"
    NOMINAL = "nominal"
    STRING = "string"
    DATE = "date"


@dataclass(slots=True)
class Attribute:
    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    # The rest describes dates. The pattern is the one that was read; the writer picks its own.
    pattern: str = ""
    has_date: bool = False
    has_time: bool = False
    utc_offset: int = 0  # in seconds, if all cells share one


@dataclass
class Relation:
    """A table in which, as in WEKA, every cell is a float and a missing one is NaN.

    A nominal cell is an index into its attribute's labels, a string cell an index into `strings`
    and a date the seconds since 1970 UTC. `strings[0]` is empty: sparse rows leave it out.
    """

    name: str
    attributes: list[Attribute]
    values: np.ndarray | sparse.csr_matrix
    strings: Sequence[str] = ("",)
    weights: np.ndarray | None = None
    targets: Sequence[int] = ()
    unused: Sequence[int] = ()  # neither inputs nor outputs, in a file from KEEL
