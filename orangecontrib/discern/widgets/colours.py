"""The colours of signs, and of classes as the rest of Orange shows them."""

from AnyQt.QtGui import QColor, QIcon
from Orange.data import DiscreteVariable
from Orange.widgets.utils.colorpalettes import ColorIcon

REST_COLOUR = QColor(150, 150, 150)
POSITIVE, NEGATIVE = QColor("#2f8fdd"), QColor("#ec7f45")


def translucent(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)


def class_colours(class_var: DiscreteVariable) -> dict[str, QColor]:
    return dict(zip(class_var.values, class_var.palette.qcolors, strict=False))


def class_icons(class_var: DiscreteVariable) -> dict[str, QIcon]:
    return {name: QIcon(ColorIcon(colour)) for name, colour in class_colours(class_var).items()}
