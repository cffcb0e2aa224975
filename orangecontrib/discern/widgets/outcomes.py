"""How the widgets show what a model predicts: classes with their target's name, and numbers."""

import numpy as np
from AnyQt.QtGui import QIcon
from Orange.base import Model
from Orange.data import Table

from orangecontrib.discern.results import CLASS
from orangecontrib.discern.widgets.colours import class_icons
from orangecontrib.discern.widgets.resultmodel import Content, Results, number_text
from orangecontrib.discern.wording import outcome_text


def class_label(model: Model, class_name: str) -> str:
    """Such as `diameter narrowing = 1`."""
    class_var = model.domain.class_var
    return outcome_text(class_var, class_var.values.index(class_name))


def class_options(model: Model | None) -> tuple[dict[str, str], dict[str, QIcon]]:
    """The labels and icons of the classes that have a ruleset, for a `Choice`."""
    names = getattr(model, "ruleset_classes", ())
    if model is None or not names:
        return {}, {}
    return {name: class_label(model, name) for name in names}, class_icons(model.domain.class_var)


def class_results(table: Table, model: Model) -> Results:
    """A table's columns, with any named "Class" reading as `class_label` does."""
    results = Results.of_table(table)
    if (classes := results.contents.get(CLASS)) is None:
        return results
    named = classes._replace(
        text=lambda row: outcome_text(model.domain.class_var, classes.values[row])
    )
    return results._replace(contents={**results.contents, CLASS: named})


def size_format(largest: float) -> str:
    """A format with three digits or more for the largest of some numbers in the target's units."""
    if not 1e-6 < largest < 1e12:
        return "{:.3g}"
    return f"{{:z,.{max(2 - int(np.floor(np.log10(largest))), 0)}f}}"


def signed(values: np.ndarray, number_format: str) -> Content:
    """A column of numbers with their signs."""
    with_sign = number_format.replace(":", ":+")
    return Content(values, lambda row: number_text(values[row], with_sign))
