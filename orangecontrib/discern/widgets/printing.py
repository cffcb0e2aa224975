"""Save Image for paper: black on white, with whole names, whatever the window's size and theme."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QSize, Qt
from AnyQt.QtGui import QColor, QPalette, QPen
from AnyQt.QtWidgets import QApplication, QGraphicsWidget
from Orange.widgets.visualize.utils.plotutils import GraphicsView
from orangewidget.io import PdfFormat, PngFormat, SvgFormat

from orangecontrib.discern.widgets.plots import Plot

FINENESS = 5  # pixels of a saved PNG to each on screen, which makes 360 to the inch


class FinePngFormat(PngFormat):
    @staticmethod
    def _get_buffer(size: QSize, filename: str, ratio: float = 1) -> Any:
        return PngFormat._get_buffer(size, filename, FINENESS)

    @classmethod
    def write_image(cls, filename: str, page: GraphicsView) -> Any:
        # Qt gives these lines their width in pixels of the image, however fine those are.
        for item in page.scene().items():
            if isinstance(item, pg.PlotCurveItem):
                item.setPen(_widened(item.opts["pen"]))
            elif isinstance(item, pg.BarGraphItem):
                item.setOpts(pen=_widened(item.opts["pen"]))
            elif isinstance(item, pg.InfiniteLine):
                item.setPen(_widened(item.pen))
        return super().write_image(filename, page)


def _widened(pen: Any) -> QPen:
    wide = pg.mkPen(pen)
    wide.setWidthF(FINENESS * wide.widthF())
    return wide


class PrintingMixin:
    """Gives a widget Save Image, Copy Image and `report_plot()`. List it before `OWWidget`."""

    graph_name = "printed_page"
    graph_writers = [FinePngFormat, SvgFormat, PdfFormat]

    def plots_for_paper(self) -> Sequence[Plot]:
        """New plots made with `on_paper=True`, to go side by side; none if there is no result."""
        raise NotImplementedError

    @property
    def printed_page(self) -> GraphicsView | None:
        plots = self.plots_for_paper()
        return _page(plots) if plots else None


def _page(plots: Sequence[Plot]) -> GraphicsView:
    page, sheet = GraphicsView(background="w"), QGraphicsWidget()
    page.setPalette(QPalette(QColor("white"), QColor("white")))
    page.setCentralItem(sheet)
    sheet.setPalette(page.palette())
    size = QSize(0, 0)
    for plot in plots:
        own = plot.size_on_paper()
        plot.setParentItem(sheet)
        plot.setGeometry(size.width(), 0, own.width(), own.height())
        size = QSize(size.width() + own.width(), max(size.height(), own.height()))
    page.resize(size)
    page.setAttribute(Qt.WA_DontShowOnScreen)
    page.show()  # Qt sizes and lays out only what is shown
    QApplication.sendPostedEvents(None, QEvent.LayoutRequest)
    page.hide()
    return page
