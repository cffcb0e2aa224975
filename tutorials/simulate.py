"""The simulated tables of the lessons. Nothing in them was observed or measured.

`python -m orangecontrib.discern.tutorials.simulate FOLDER` writes them to a folder.
"""

import sys
from pathlib import Path

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

FOLDER = Path(__file__).parent / "data"

# Each indicator has the range in which it is drawn, uniformly and apart from all others.
DRIVERS = {
    "km per car": (9_000, 17_000),
    "fuel use (l/100 km)": (5, 9),
    "electric cars (%)": (0, 45),
    "road freight (tkm/person)": (1_000, 7_000),
}
UNRELATED = {
    "median age": (32, 50),
    "life expectancy": (72, 85),
    "births per 1,000": (7, 15),
    "net migration per 1,000": (-8, 12),
    "household size": (1.9, 3.3),
    "unemployment (%)": (2, 16),
    "part-time work (%)": (5, 40),
    "self-employed (%)": (6, 28),
    "weekly working hours": (30, 42),
    "union members (%)": (8, 65),
    "gender pay gap (%)": (2, 22),
    "Gini index": (23, 42),
    "poverty rate (%)": (6, 26),
    "inflation (%)": (0, 8),
    "public debt (% GDP)": (20, 130),
    "exports (% GDP)": (20, 90),
    "research (% GDP)": (0.4, 3.6),
    "patents per million": (5, 400),
    "new firms per 1,000": (2, 14),
    "graduates (%)": (18, 55),
    "school leavers (%)": (3, 18),
    "pupils per teacher": (9, 20),
    "doctors per 1,000": (2, 6),
    "hospital beds per 1,000": (2, 8),
    "smokers (%)": (8, 32),
    "home owners (%)": (42, 92),
    "rent (% income)": (15, 40),
    "broadband (%)": (65, 99),
    "voter turnout (%)": (40, 88),
    "crimes per 1,000": (15, 90),
    "library visits per person": (1, 10),
    "hotel nights per person": (1, 20),
    "recycling (%)": (12, 68),
    "forest (%)": (5, 70),
}


def load(name: str) -> Table:
    """One of the tables that ship with the lessons, such as "emissions"."""
    return Table(str(FOLDER / f"simulated-{name}.tab"))


def emissions(n_rows: int = 400, seed: int = 0) -> Table:
    """Regions with 40 indicators, five of which make up the emissions. Income only drives cars."""
    random = np.random.default_rng(seed)
    columns = {name: random.uniform(*span, n_rows) for name, span in (DRIVERS | UNRELATED).items()}
    columns["income per person"] = income = random.uniform(15_000, 60_000, n_rows)
    columns["cars per 1,000"] = cars = 250 + income / 150 + random.uniform(-90, 90, n_rows)
    distance, fuel_use, electric, freight = (columns[name] for name in DRIVERS)
    litres = cars / 1000 * distance * (1 - electric / 100) * fuel_use / 100
    tonnes = (2.4 * litres + 0.1 * freight) / 1000 + random.normal(0, 0.05, n_rows)
    return _table(
        "Simulated road emissions",
        "Invented regions; the emissions follow from a formula, which lesson 1 gives.",
        dict(sorted(columns.items(), key=lambda column: column[0].casefold())),
        ContinuousVariable("road CO2 (t/person)", number_of_decimals=3),
        tonnes.round(3),
    )


def xor(n_rows: int = 400, seed: int = 0) -> Table:
    """A lamp is on when just one of the dials C and H is above 50. Dial E leans with the lamp."""
    random = np.random.default_rng(seed)
    dials = {f"dial {letter}": random.uniform(0, 100, n_rows) for letter in "ABCDEFGHIJ"}
    on = (dials["dial C"] > 50) ^ (dials["dial H"] > 50)
    dials["dial E"] = 0.85 * dials["dial E"] + 15 * on
    return _table(
        "Simulated dials and a lamp",
        "Random dials; the lamp follows from a rule, which lesson 2 gives.",
        dials,
        DiscreteVariable("lamp", ("off", "on")),
        on,
    )


def noise(n_rows: int = 60, n_columns: int = 1000, seed: int = 0) -> Table:
    """Random whole numbers from 0 to 99, and two groups that have nothing to do with them."""
    random = np.random.default_rng(seed)
    return _table(
        "Simulated noise",
        "Random numbers that have nothing to do with the group.",
        {f"x{column + 1}": random.integers(100, size=n_rows) for column in range(n_columns)},
        DiscreteVariable("group", ("A", "B")),
        np.arange(n_rows) % 2,
    )


def islands(n_rows: int = 600, seed: int = 0) -> Table:
    """Points of a square map, on a large island, on a small one or at sea."""
    random = np.random.default_rng(seed)
    east, north = random.uniform(0, 100, (2, n_rows))
    large = np.hypot(east - 66, north - 66) < 31
    small = np.hypot(east - 19, north - 19) < 17
    return _table(
        "Simulated islands",
        "Random points of a map with two round islands, which lesson 5 gives.",
        {"east": east, "north": north},
        DiscreteVariable("place", ("sea", "land")),
        large | small,
    )


def _table(
    name: str, description: str, columns: dict[str, np.ndarray], target: Variable, y: np.ndarray
) -> Table:
    X = np.column_stack(list(columns.values()))
    table = Table.from_numpy(
        Domain([ContinuousVariable(column) for column in columns], target),
        np.where(X > 200, X.round(), X.round(2)),
        y,
    )
    table.attributes = {"Name": name, "Description": description}
    return table


def write_all(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for simulation in emissions, xor, noise, islands:
        simulation().save(str(folder / f"simulated-{simulation.__name__}.tab"))


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
