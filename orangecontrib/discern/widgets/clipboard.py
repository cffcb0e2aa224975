"""Puts rows of text on the clipboard, for a spreadsheet or a word processor."""

import csv
import io
import re
from collections.abc import Sequence

from AnyQt.QtCore import QMimeData
from AnyQt.QtWidgets import QApplication

from orangecontrib.discern.widgets.common import as_html

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?[\d.]+(e[+-]?\d+)?%?")


def copy_rows(rows: Sequence[Sequence[str]]) -> None:
    """As text with tabs, and as a table. What a spreadsheet would compute gets an apostrophe."""
    rows = [[f"'{cell}" if _is_formula(cell) else cell for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(rows)
    table = "".join(f"<tr><td>{'</td><td>'.join(map(as_html, row))}</td></tr>" for row in rows)
    content = QMimeData()
    content.setText(text.getvalue())
    content.setHtml(f'<meta charset="utf-8"><table>{table}</table>')
    QApplication.clipboard().setMimeData(content)


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)
