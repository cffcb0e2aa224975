"""The table of lesson 1."""

import numpy as np
from Orange.data import ContinuousVariable, Table

from orangecontrib.discern.tutorials.simulate.tables import as_table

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


def emissions(n_rows: int = 400, seed: int = 0) -> Table:
    """Regions with 40 indicators, five of which make up the emissions. Income only drives cars."""
    random = np.random.default_rng(seed)
    columns = {name: random.uniform(*span, n_rows) for name, span in (DRIVERS | UNRELATED).items()}
    columns["income per person"] = income = random.uniform(15_000, 60_000, n_rows)
    columns["cars per 1,000"] = cars = 250 + income / 150 + random.uniform(-90, 90, n_rows)
    distance, fuel_use, electric, freight = (columns[name] for name in DRIVERS)
    litres = cars / 1000 * distance * (1 - electric / 100) * fuel_use / 100
    tonnes = (2.4 * litres + 0.1 * freight) / 1000 + random.normal(0, 0.05, n_rows)
    return as_table(
        "Simulated road emissions",
        "Invented regions; the emissions follow from a formula.",
        dict(sorted(columns.items(), key=lambda column: column[0].casefold())),
        ContinuousVariable("road CO2 (t/person)", number_of_decimals=3),
        tonnes.round(3),
    )
