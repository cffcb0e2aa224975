"""The simulated tables of the lessons. Nothing in them was observed or measured.

`python -m orangecontrib.discern.tutorials.simulate FOLDER` writes them to a folder.
"""

from pathlib import Path

from Orange.data import Table

from orangecontrib.discern.tutorials.simulate.dials import xor
from orangecontrib.discern.tutorials.simulate.groups import noise
from orangecontrib.discern.tutorials.simulate.points import islands
from orangecontrib.discern.tutorials.simulate.regions import emissions

FOLDER = Path(__file__).parents[1] / "data"
SIMULATIONS = emissions, xor, noise, islands


def load(name: str) -> Table:
    """One of the tables that ship with the lessons, such as "emissions"."""
    return Table(str(FOLDER / f"simulated-{name}.tab"))
