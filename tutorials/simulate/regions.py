"""The table of lesson 1: invented countries over twenty years."""

import numpy as np
from Orange.data import ContinuousVariable, StringVariable, Table

from orangecontrib.discern.tutorials.simulate.tables import as_table

YEARS = np.arange(2001, 2021)

# Each has its usual level, the deviation between countries, and the change over all the years.
UNRELATED = {
    "life expectancy": (74, 4, 5),
    "internet users (%)": (45, 8, 50),
    "median age": (36, 4, 5),
    "graduates (%)": (32, 6, 12),
    "farming (% GDP)": (14, 3, -4),
    "exports (% GDP)": (48, 11, 6),
    "unemployment (%)": (10, 2, 0),
    "forest (%)": (38, 10, 0),
    "Gini index": (35, 5, 0),
    "military spending (% GDP)": (2.5, 0.5, 0),
    "urban population (%)": (62, 9, 6),
}


def emissions(n_rows: int = 800, seed: int = 0) -> Table:
    """Twenty rows a country. Its emissions follow from population, income and the fuel price."""
    random = np.random.default_rng(seed)
    shape = -(-n_rows // len(YEARS)), len(YEARS)
    elapsed = np.linspace(-0.5, 0.5, len(YEARS))

    def wandering(between: float, trend: float, step: float) -> np.ndarray:
        """A level for each country, a trend that all share, and a random walk."""
        walk = random.normal(0, step, shape).cumsum(axis=1)
        return random.normal(0, between, (shape[0], 1)) + trend * elapsed + walk

    population = 12_000 * np.exp(wandering(0.8, 0.15, 0.012))
    income = 20_000 * np.exp(wandering(0.4, 0.35, 0.03))
    price = 1.4 * np.exp(wandering(0.05, 0.2, 0.05))
    habits = np.exp(wandering(0.25, 0, 0.012))  # of each country, and in no column
    kilotonnes = 1.5 * population * (income / 20_000) ** 0.8 * price**-0.6 * habits

    columns = {
        "population (thousands)": population,
        "labour force (thousands)": 0.48 * population * np.exp(wandering(0.05, 0, 0.005)),
        "households (thousands)": 0.4 * population * np.exp(wandering(0.08, 0.05, 0.005)),
        "income per person": income,
        "GDP (billions)": population * income / 1e6,
        "fuel price": price,
    }
    for name, (level, between, trend) in UNRELATED.items():
        columns[name] = np.abs(level + wandering(between, trend, between / 12))
    columns["rural population (%)"] = 100 - columns["urban population (%)"]

    # Some series start late, and the largest countries keep one to themselves.
    for name in "graduates (%)", "internet users (%)", "Gini index", "fuel price":
        latest = 3 if name == "fuel price" else 12
        columns[name][np.arange(len(YEARS)) < random.integers(latest, size=(shape[0], 1))] = np.nan
    is_large = population > np.quantile(population, 0.8)
    columns["military spending (% GDP)"][is_large & (random.random(shape) < 0.6)] = np.nan

    columns = {"year": np.broadcast_to(YEARS, shape).astype(float)} | {
        name: columns[name] for name in sorted(columns, key=str.casefold)
    }
    table = as_table(
        "Simulated road emissions",
        "Invented countries; the emissions follow from a formula.",
        {name: column.ravel()[:n_rows] for name, column in columns.items()},
        ContinuousVariable("road CO2 (kt)", number_of_decimals=0),
        kilotonnes.ravel()[:n_rows].round(),
    )
    names = np.array([f"Country {row // len(YEARS) + 1}" for row in range(n_rows)], object)
    return table.add_column(StringVariable("country"), names, to_metas=True)
