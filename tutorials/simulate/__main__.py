import sys
from pathlib import Path

from orangecontrib.discern.tutorials.simulate import SIMULATIONS

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for simulation in SIMULATIONS:
        simulation().save(str(folder / f"simulated-{simulation.__name__}.tab"))
