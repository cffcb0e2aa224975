"""The parameters that govern the scoring, checked."""

from dataclasses import dataclass
from typing import Any

from orangecontrib.discern.core.parameters import require_count, require_number


@dataclass(frozen=True)
class Settings:
    """The parameters of these names of `ReliefF`, and TuRF's last size and step."""

    n_neighbors: Any
    sigma: float | None
    n_samples: int | None
    scaling: str
    as_weka: bool
    random_state: Any
    n_jobs: int | None
    turf_keep: int | None = None
    turf_step: float = 0.5

    def __post_init__(self) -> None:
        require_count("n_neighbors", self.n_neighbors, "adaptive")
        require_count("n_samples", self.n_samples, None)
        require_number("sigma", self.sigma, above=0)
        if self.scaling not in ("range", "rank"):
            raise ValueError(f"scaling must be 'range' or 'rank', not {self.scaling!r}.")
        if self.as_weka not in (False, True):
            raise ValueError(f"as_weka must be True or False, not {self.as_weka!r}.")
