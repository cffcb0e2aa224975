"""Tables whose rows are not independent, and whose real features are known."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

Random = np.random.Generator


class Case(NamedTuple):
    """Unit and time, if there are any, are among the columns."""

    X: pd.DataFrame
    y: np.ndarray
    real: tuple[str, ...] = ()


def panel(
    random: Random,
    n_units: int,
    n_years: int,
    effect: str | None = None,
    ragged: bool = False,
    memory: float = 1.0,
    n_features: int = 20,
) -> Case:
    """Simulated sizes that differ between units, and wander with trends and shared shocks.

    A ragged panel starts late in some units and has a tenth of its cells missing.
    """
    shape = n_units, n_years, n_features + 1
    levels = random.normal(size=(n_units, 1, shape[2]))
    shocks = 0.04 * random.standard_t(5, shape) * random.lognormal(0, 0.5, (n_units, 1, 1))
    for year in range(1, n_years):
        shocks[:, year] += memory * shocks[:, year - 1]
    growth = random.normal(0.02, 0.02, shape[2]) + memory * random.normal(0, 0.01, levels.shape)
    moves = shocks + np.cumsum(growth + random.normal(0, 0.02, (1, *shape[1:])), axis=1)
    logs = levels + moves
    target = logs[..., -1]
    if effect == "between":
        target = target + 0.8 * levels[..., 0] + 0.6 * levels[..., 1]
    elif effect == "within":
        target = target + 0.4 * moves[..., 0] - 0.3 * moves[..., 1]
    elif effect == "both":
        target = 0.7 * target + 0.7 * logs[..., 0] + 0.5 * logs[..., 1]
    elif effect == "together":
        target = 0.7 * target + logs[..., 0] * logs[..., 1]

    cells = np.exp(logs[..., :-1]).reshape(-1, n_features)
    cells[random.random(cells.shape) < 0.1 * ragged] = np.nan
    X = pd.DataFrame(cells).add_prefix("x")
    units, years = np.divmod(np.arange(len(X)), n_years)
    X.insert(0, "year", 1990 + years)
    if n_units > 1:
        X.insert(0, "country", [f"C{unit}" for unit in units])
    kept = years >= ragged * random.integers(max(n_years * 2 // 3, 1), size=n_units)[units]
    return Case(X[kept], np.exp(target).ravel()[kept], ("x0", "x1") if effect else ())


def shuffled(random: Random, case: Case) -> Case:
    order = random.permutation(len(case.y))
    return Case(case.X.iloc[order], case.y[order], case.real)


def without(case: Case, *columns: str) -> Case:
    return case._replace(X=case.X.drop(columns=list(columns)))


def nameless(case: Case) -> Case:
    """With numbers for the countries, and nothing in names or values to tell unit and year by."""
    X = case.X.assign(country=pd.factorize(case.X["country"])[0], year=case.X["year"] - 1990)
    return case._replace(X=X.rename(columns={"country": "a", "year": "b"}))


def in_classes(case: Case, n_classes: int = 2) -> Case:
    return case._replace(y=pd.qcut(case.y, n_classes, labels=False))


def subjects(random: Random, n_subjects: int, n_rows: int, effect: float = 0.0) -> Case:
    """Repeated measures without a time: each is the subject's own level plus noise."""
    cells = np.repeat(random.normal(size=(n_subjects, 11)), n_rows, axis=0)
    cells += random.normal(0, 0.7, cells.shape)
    X = pd.DataFrame(cells[:, :-1]).add_prefix("x").assign(subject=np.arange(len(cells)) // n_rows)
    y = cells[:, -1] + effect * cells[:, 0] * cells[:, 1]
    return Case(X, y, ("x0", "x1") if effect else ())


def walks(random: Random, n_rows: int, memory: float = 1.0, n_features: int = 6) -> Case:
    cells = random.normal(size=(n_rows, n_features + 1))
    for row in range(1, n_rows):
        cells[row] += memory * cells[row - 1]
    return Case(pd.DataFrame(cells[:, :-1]).add_prefix("x"), cells[:, -1])


def survey(random: Random, least: int, most: int) -> Case:
    """Answers on a five-point scale, each row several times, as after a join."""
    rows = np.repeat(np.arange(150), random.integers(least, most + 1, 150))
    X = pd.DataFrame(random.integers(1, 6, (150, 8))[rows]).add_prefix("x")
    return shuffled(random, Case(X, random.integers(2, size=150)[rows]))


def near_copies(random: Random, share: float, rounded: bool) -> Case:
    """Some rows are entered again, with fewer digits or with a little noise."""
    cells = random.normal(size=(200, 9))
    again = cells[random.random(200) < share]
    again = again.round(1) if rounded else again + random.normal(0, 0.03, again.shape)
    cells = np.vstack([cells, again])
    return shuffled(random, Case(pd.DataFrame(cells[:, :-1]).add_prefix("x"), cells[:, -1]))


REAL = {
    "road-emissions": ("country", "year", "road_co2_kt", ["road_co2_t_per_person"]),
    "world-transport": ("Country", "Year", "transport_ghg_t_per_person", []),
    "parkinsons": ("subject", "test_time", "total_UPDRS", []),
}


@cache
def real_panel(folder: Path, name: str) -> Case:
    _, _, target, dropped = REAL[name]
    X = pd.read_csv(folder / f"{name}.csv").drop(columns=dropped)
    return Case(X.drop(columns=target), X[target].to_numpy())


def swapped(folder: Path, name: str, random: Random, n_units: int | None = None) -> Case:
    """A real panel, or some of its units, in which each unit has another's targets."""
    X, y, _ = real_panel(folder, name)
    unit, time, *_ = REAL[name]
    units = pd.factorize(X[unit])[0]
    shared_times = X[time].nunique() < len(X) / 10
    places = pd.factorize(X[time])[0] if shared_times else X[time].groupby(units).rank("first")
    places = np.asarray(places, int)
    grid = np.full((units.max() + 1, places.max() + 1), np.nan)
    grid[units, places] = y
    kept = random.permutation(len(grid))[units] < (n_units or len(grid))
    return Case(X[kept], grid[random.permutation(len(grid))[units], places][kept])


def country_with_walks(folder: Path, random: Random) -> Case:
    """One real country's emissions, against ten random walks."""
    X, y, _ = real_panel(folder, "road-emissions")
    own = (X["country"] == random.choice(X["country"])).to_numpy()
    noise = walks(random, own.sum(), n_features=10).X
    return Case(noise.assign(year=X["year"].to_numpy()[own]), y[own])


def country_run_backwards(folder: Path, random: Random) -> Case:
    """One real country's indicators, against another's emissions from last year to first."""
    X, y, _ = real_panel(folder, "road-emissions")
    own, other = ((X["country"] == name).to_numpy() for name in random.choice(X["country"], 2))
    return Case(X[own], y[other][::-1])


Maker = Callable[[Random], Case]

NOISE: dict[str, Maker] = {
    "40 × 10": partial(panel, n_units=40, n_years=10),
    "40 × 10, classes": lambda random: in_classes(panel(random, 40, 10), 3),
    "40 × 10, shuffled, nameless": lambda random: shuffled(random, nameless(panel(random, 40, 10))),
    "40 × 10, no unit column": lambda random: without(panel(random, 40, 10), "country"),
    "40 × 10, no time column": lambda random: without(panel(random, 40, 10), "year"),
    "28 × 25, ragged, with gaps": partial(panel, n_units=28, n_years=25, ragged=True),
    "300 × 3": partial(panel, n_units=300, n_years=3),
    "10 × 20": partial(panel, n_units=10, n_years=20),
    "10 × 20, passing shocks": partial(panel, n_units=10, n_years=20, memory=0.0),
    "3 × 30": partial(panel, n_units=3, n_years=30),
    "30 subjects × 8, shuffled": lambda random: shuffled(random, subjects(random, 30, 8)),
    "8 subjects × 30": partial(subjects, n_subjects=8, n_rows=30),
    "One series of 35 years": partial(panel, n_units=1, n_years=35),
    "Random walks of 60 rows, no time column": partial(walks, n_rows=60),
    "Random walks of 200 rows, classes": lambda random: in_classes(walks(random, 200)),
    "500 rows that keep 70% of the last": partial(walks, n_rows=500, memory=0.7),
    "Survey, each row four times": partial(survey, least=4, most=4),
    "Survey, each row one to seven times": partial(survey, least=1, most=7),
    "Rows entered again with fewer digits": partial(near_copies, share=1, rounded=True),
    "A tenth of the rows nearly repeated": partial(near_copies, share=0.1, rounded=False),
}
SIGNAL: dict[str, Maker] = {
    "40 × 10, between": partial(panel, n_units=40, n_years=10, effect="between"),
    "40 × 10, within": partial(panel, n_units=40, n_years=10, effect="within"),
    "40 × 10, both": partial(panel, n_units=40, n_years=10, effect="both"),
    "40 × 10, only together": partial(panel, n_units=40, n_years=10, effect="together"),
    "40 × 10, both, classes": lambda random: in_classes(panel(random, 40, 10, "both")),
    "28 × 25, ragged, within": partial(panel, n_units=28, n_years=25, effect="within", ragged=True),
    "400 × 20, both": partial(panel, n_units=400, n_years=20, effect="both", n_features=8),
    "10 × 20, both": partial(panel, n_units=10, n_years=20, effect="both"),
    "30 subjects × 8, only together": partial(subjects, n_subjects=30, n_rows=8, effect=1.0),
    "One series of 35 years": partial(panel, n_units=1, n_years=35, effect="both"),
}


def real_noise(folder: Path) -> dict[str, Maker]:
    makers: dict[str, Maker] = {f"{name}, swapped": partial(swapped, folder, name) for name in REAL}
    makers["8 of road-emissions' countries, swapped"] = partial(
        swapped, folder, "road-emissions", n_units=8
    )
    makers["One real country, ten random walks"] = partial(country_with_walks, folder)
    makers["One real country, another's years reversed"] = partial(country_run_backwards, folder)
    return makers
