"""The box in which a user corrects the unit and the time that were found."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtWidgets import QFormLayout
from Orange.data import Table
from Orange.widgets import gui

from orangecontrib.discern.widgets.choice import Choice
from orangecontrib.discern.widgets.common import as_html

AUTOMATIC = "auto"
_UNNAMED = {AUTOMATIC: "Automatic", None: "None"}
_ROLES = {
    "unit": "What several rows belong to, such as a country or a patient",
    "time": "What puts rows in order, such as a year or a date",
}


class RowControls:
    """For the settings `unit` and `time` of `widget`: `AUTOMATIC`, None or a column's name."""

    def __init__(self, widget: Any, on_change: Callable[[], None]) -> None:
        self._widget = widget
        self._choices = {role: Choice(widget, role, on_change, searchable=True) for role in _ROLES}
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(widget.controlArea, "Units and Time", orientation=form)
        for role, choice in self._choices.items():
            choice.combo.setToolTip(_ROLES[role])
            form.addRow(f"{role.title()}:", choice.combo)
        self.offer(None)

    def offer(self, data: Table | None) -> None:
        """Offer the metas and the features."""
        columns = () if data is None else (*data.domain.metas, *data.domain.attributes)
        known = [column.name for column in columns]
        for role, choice in self._choices.items():
            # Without data, a preprocessor may be on its way to a table with the stored column.
            names = known or [getattr(self._widget, role)]
            choice.offer(_UNNAMED | {name: name for name in names if name not in _UNNAMED})

    def options(self) -> dict[str, str | None]:
        """The parameters `unit` and `time` in force."""
        return {role: choice.value for role, choice in self._choices.items()}

    def show_found(self, result: Any) -> None:
        """Name what Automatic stands for in a result's `dependence`; None while there is none."""
        for role, choice in self._choices.items():
            label = _UNNAMED[AUTOMATIC]
            if result is not None and choice.value == AUTOMATIC:
                label += f" ({_found(result.dependence, role)})"
            choice.combo.setItemText(0, label)

    def report_items(self) -> dict[str, str]:
        return {
            role.title(): as_html(each.combo.currentText()) for role, each in self._choices.items()
        }


def _found(dependence: Any, role: str) -> str:
    if dependence is None:
        return "none"
    in_order = role == "time" and dependence.n_periods > 0
    return getattr(dependence, role) or ("row order" if in_order else "none")
