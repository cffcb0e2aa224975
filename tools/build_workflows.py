"""Writes example workflows to tutorials/: `python -m tools.build_workflows [emissions xor ...]`.

Saved from the canvas, they would hold pickled contexts and this computer's paths.
"""

import sys
from importlib import import_module
from pkgutil import iter_modules

from tools import lessons

if __name__ == "__main__":
    for name in sys.argv[1:] or [module.name for module in iter_modules(lessons.__path__)]:
        import_module(f"tools.lessons.{name}").build()
