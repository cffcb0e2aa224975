"""The mathematics, as scikit-learn estimators on arrays.

Names load at first use, so that the canvas can list the widgets without importing numba. They are
listed once, in `__init__.pyi`, which type checkers read too.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
