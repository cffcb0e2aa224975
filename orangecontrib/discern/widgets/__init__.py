"""The Discern category of the canvas."""

from pathlib import Path

import orangecontrib.discern.arff  # noqa: F401  (adds ARFF to File and Save Data)

NAME = "Discern"
DESCRIPTION = "Relief feature ranking and Stochastic Discrimination."
ICON = "icons/Category.svg"
BACKGROUND = "#BFE3D0"

# setup.py builds the help. Orange passes the path through str.format, hence the doubled braces.
_HELP_INDEX = str(Path(__file__).resolve().parents[1] / "help" / "contents.html")
WIDGET_HELP_PATH = ((_HELP_INDEX.replace("{", "{{").replace("}", "}}"), None),)
