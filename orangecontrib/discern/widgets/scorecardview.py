"""A scorecard on screen and on paper."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QGraphicsTextItem, QGraphicsWidget, QLabel, QVBoxLayout, QWidget
from Orange.data import Table

from orangecontrib.discern.comparison import MEAN_ERROR, Comparison
from orangecontrib.discern.results import CLASS
from orangecontrib.discern.scorecard import HELD_OUT, TRAINING, Scorecard
from orangecontrib.discern.widgets.common import as_html
from orangecontrib.discern.widgets.outcomes import size_format
from orangecontrib.discern.widgets.resultmodel import (
    COUNT,
    PERCENT,
    Bar,
    Column,
    Content,
    Results,
    number_text,
)
from orangecontrib.discern.widgets.resultview import ResultView

BY_CLASS = "Points by class"
_PAGE_WIDTH = 760  # pixels
_TABLE_STYLE = "border-collapse: collapse; margin-top: 6px"

_WHICH_ROWS = {TRAINING: "rows that the list was fitted to", HELD_OUT: "test rows"}
COLUMNS = (
    Column("Rule"),
    Column("Points", "What the line adds to a row's score", "{:+}", Bar.FROM_ZERO),
    Column(BY_CLASS, "What the line adds to the score of each class"),
    Column(CLASS, "The commonest class among the line's training rows"),
    *(
        column
        for title, rows in _WHICH_ROWS.items()
        for column in (
            Column(f"{title} rows", f"Of the {rows}, how many it covers", COUNT),
            Column(f"{title} weight", f"Of the {rows}, the summed weight of those it covers", "{}"),
            Column(f"{title} share", f"Among the {rows} that it covers", PERCENT, Bar.SHARE),
            Column(f"{title} mean", f"Among the {rows} that it covers", "{}"),
        )
    ),
)
COST_COLUMNS = (
    Column("Measure"),
    Column("Short list", "", "{}"),
    Column("Full model", "Stochastic Discrimination with its defaults", "{}"),
    Column("Difference", "The short list's figure less the full model's", "{}"),
)


def _label() -> QLabel:
    return QLabel(wordWrap=True, textFormat=Qt.RichText)


class ScorecardView(QWidget):
    """The lines, with a heading above them and how to read them below."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = ResultView(COLUMNS, "Rule", BY_CLASS)
        self._heading, self._notes = _label(), _label()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._heading)
        layout.addWidget(self.lines, stretch=1)
        layout.addWidget(self._notes)

    def show_card(
        self, card: Scorecard | None, table: Table | None = None, selected: Sequence[int] = ()
    ) -> None:
        """`table` is the card's."""
        if card is None or table is None:
            self.lines.show_results(None)
            self._heading.clear()
            self._notes.clear()
            return
        results, texts = Results.of_table(table), card.point_texts
        contents = dict(results.contents)
        if card.has_many_classes:
            contents[BY_CLASS] = Content(np.array(texts, object))
        else:
            contents["Points"] = Content(card.points, texts.__getitem__)
        for name in contents.keys() & {f"{title} mean" for title in _WHICH_ROWS}:
            means = contents[name].values
            contents[name] = Content(means, [*map(card.mean_text, means)].__getitem__)
        for name in contents.keys() & {f"{title} weight" for title in _WHICH_ROWS}:
            sums = contents[name].values
            kind = size_format(sums.max()) if (sums % 1).any() else COUNT
            contents[name] = Content(sums, [*map(kind.format, sums)].__getitem__)
        self.lines.show_results(results._replace(contents=contents), None, selected)
        self._heading.setText(f"<b>{as_html(card.heading)}</b>")
        self._notes.setText(
            f"<p>{as_html(card.outcome)}</p><p>{as_html(card.instructions)}</p>"
            + _probabilities_html(card)
        )

    def html(self) -> str:
        return f"<p>{self._heading.text()}</p>{_table_html(self.lines)}{self._notes.text()}"


class CostView(QWidget):
    """A comparison with the full model, or the reason why there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.measures, self.note = ResultView(COST_COLUMNS, "Measure"), _label()
        self.measures.setSortingEnabled(False)
        rows = 2 * self.measures.verticalHeader().defaultSectionSize()
        self.measures.setFixedHeight(
            rows + self.measures.horizontalHeader().sizeHint().height() + 4
        )
        self.measures.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 38)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.measures)
        layout.addWidget(self.note)

    def show_cost(self, comparison: Comparison | None, note: str = "") -> None:
        self.note.setText(as_html(comparison.method if comparison else note))
        if comparison is None:
            self.measures.show_results(None)
            return
        table = comparison.table
        # AUC, accuracy and R² get three decimals; an error is in the target's units.
        formats = [
            size_format(figures.max()) if measure == MEAN_ERROR else "{:z.3f}"
            for measure, figures in zip(table.get_column("Measure"), table.X, strict=True)
        ]
        contents = {"Measure": Content(table.get_column("Measure"))}
        for name, values in zip(table.domain.attributes, table.X.T, strict=True):
            start = "{:+" if name.name == "Difference" else "{:"
            texts = [
                number_text(value, kind.replace("{:", start)).replace("-", "−")
                for value, kind in zip(values, formats, strict=True)
            ]
            contents[name.name] = Content(values, texts.__getitem__)
        self.measures.show_results(Results(contents))

    def html(self) -> str:
        if not len(self.measures.shown):
            return ""
        heading = "<p><b>What the short list costs against the full model</b></p>"
        return f"{heading}{_table_html(self.measures)}<p>{self.note.text()}</p>"


class Page(QGraphicsWidget):
    """Rich text, in black, in the place of a plot for paper."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self._text = QGraphicsTextItem(self)
        self._text.document().setDocumentMargin(16)
        self._text.setDefaultTextColor(Qt.black)
        self._text.setHtml(html)
        self._text.setTextWidth(_PAGE_WIDTH)

    def size_on_paper(self) -> QSize:
        return self._text.boundingRect().size().toSize()


def _table_html(view: ResultView) -> str:
    titles, *rows = view.as_texts(view.shown)
    numeric = {column.name for column in view.model().columns if column.number_format}
    return _grid([titles, *rows], [title in numeric for title in titles])


def _probabilities_html(card: Scorecard) -> str:
    if not (shares := card.probabilities):
        return ""
    scores = [f"{score:+}".replace("-", "−") if score else "0" for score in shares]
    rows = [["Score", *scores], ["Probability", *(f"{share:.0%}" for share in shares.values())]]
    return _grid(rows, [False] + [True] * len(shares))


def _grid(rows: list[list[str]], is_number: list[bool]) -> str:
    """Under a row of titles, in what both Qt's rich text and a browser can show."""

    def cell(text: str, on_right: bool, is_title: bool) -> str:
        style = (
            f"text-align: {'right' if on_right else 'left'}; padding: 3px 6px; "
            f"white-space: {'nowrap' if on_right and not is_title else 'normal'}; "
            f"border-bottom: 1px solid {'gray' if is_title else 'silver'}"
        )
        tag, side = "th" if is_title else "td", "right" if on_right else "left"
        return f"<{tag} align='{side}' style='{style}'>{as_html(text)}</{tag}>"

    lines = (
        "".join(cell(*each, place == 0) for each in zip(row, is_number, strict=True))
        for place, row in enumerate(rows)
    )
    return f"<table style='{_TABLE_STYLE}'><tr>{'</tr><tr>'.join(lines)}</tr></table>"
