"""A combo box for a setting whose options come and go with the input."""

from collections.abc import Callable, Mapping
from typing import Any

from AnyQt.QtGui import QIcon
from AnyQt.QtWidgets import QComboBox, QSizePolicy
from orangewidget.utils.combobox import ComboBox, ComboBoxSearch


class Choice:
    """Stores an option's plain value, such as a class's name, in a widget's setting.

    While the stored value is not on offer the first option stands in, and the setting waits for
    an input that has it. That does the work of a context setting, which Orange would pickle, and
    then ask the user to trust whenever the workflow opens.
    """

    def __init__(
        self, widget: Any, setting: str, on_change: Callable[[], None], searchable: bool = False
    ) -> None:
        self._widget, self._setting, self._on_change = widget, setting, on_change
        self._values: list[Any] = []
        self.combo = (ComboBoxSearch if searchable else ComboBox)(
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
            minimumContentsLength=10,
        )
        # Or the control area, sized while the box is empty, would clip it later.
        self.combo.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        self.combo.setMinimumWidth(self.combo.sizeHint().width())
        self.combo.activated[int].connect(self._on_activated)
        setattr(widget.controls, setting, self.combo)

    @property
    def value(self) -> Any:
        """The option in force, or None if there are none."""
        return self._values[self.combo.currentIndex()] if self._values else None

    def offer(self, labels: Mapping[Any, str], icons: Mapping[Any, QIcon] | None = None) -> None:
        self._values = list(labels)
        self.combo.clear()
        self.combo.addItems(list(labels.values()))
        for index, value in enumerate(self._values if icons else ()):
            self.combo.setItemIcon(index, (icons or {}).get(value, QIcon()))
        stored = getattr(self._widget, self._setting)
        self.combo.setCurrentIndex(self._values.index(stored) if stored in labels else 0)

    def choose(self, value: Any) -> None:
        """Do as if the user had chosen this option."""
        self.combo.setCurrentIndex(self._values.index(value))
        self._on_activated(self.combo.currentIndex())

    def _on_activated(self, index: int) -> None:
        setattr(self._widget, self._setting, self._values[index])
        self._on_change()
