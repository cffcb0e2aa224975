import numpy as np
import pytest
from Orange.data import Domain, StringVariable, Table

from orangecontrib.discern.misread import Misread, misread_columns, misread_message

VALUES = np.random.default_rng(0).lognormal(6, 2, 60)
DECIMALS = [f"{value:.2f}" for value in VALUES]


@pytest.fixture
def read(tmp_path):
    """A column as Orange's own reader takes it from a file."""

    def read(cells):
        lines = ["row;x", *(f'{row};"{cell}"' for row, cell in enumerate(cells))]
        (tmp_path / "table.csv").write_text("\n".join(lines), "utf-8-sig")
        return Table(str(tmp_path / "table.csv"))

    return read


@pytest.mark.parametrize("mark", ["n/a", "N/A", "..", ":", ": c", "-", "#N/A", "#DIV/0!", "NULL"])
@pytest.mark.parametrize("cells", [DECIMALS, list("12345") * 12], ids=["meta", "category"])
def test_one_mark_for_a_gap_is_named(read, cells, mark):
    [found] = misread_columns(read([mark, *cells]))
    assert found[:2] == ("x", mark)
    assert "empty" in found.cure
    assert misread_columns(read(["", *cells])) == []


@pytest.mark.parametrize(
    ("cells", "cure"),
    [
        ([cell.replace(".", ",") for cell in DECIMALS], "separators"),
        (["0,5", "1", "1,5", "2"] * 15, "separators"),
        ([f"{value:,.1f}" for value in VALUES], "separators"),
        ([f"{value:,.0f}".replace(",", " ") for value in VALUES], "separators"),
        ([f"{cell}%" for cell in DECIMALS], "only the number"),
        ([f"${value:,.2f}" for value in VALUES], "only the number"),
        ([*DECIMALS, "12.5 e"], "only the number"),
        ([*DECIMALS, "<0.01"], "only the number"),
        ([*DECIMALS, "−3.5"], "only the number"),
        ([*DECIMALS, "see note"], "correct"),
        (["tonnes", *DECIMALS], "one line above"),
    ],
)
def test_numbers_written_another_way_get_their_cure(read, cells, cure):
    [found] = misread_columns(read(cells))
    assert found.cell in cells
    assert cure in found.cure


@pytest.mark.parametrize(
    "cells",
    [
        [*map(str, range(1, 23)), "X", "Y"] * 4,
        ["1", "2", "3", "more"] * 15,
        ["none", "1", "2", "3"] * 15,
        ["<20", "20-29", "30-39", "40+"] * 15,
        ["10%", "20%", "50%"] * 20,
        ["yes", "no", "n/a"] * 20,
        ["1", "2", "1,2", "1,3", "2,3", "1,2,3"] * 10,
        [f"{row}{'ABC'[row % 3]}" for row in range(60)],
        [f"{row * 37:05}" for row in range(60)] + ["n/a"],
        [str(536_365 + row) for row in range(60)] + ["C536379"],
        [f"555 {row + 100} 123" for row in range(60)],
        [f"192.168.1.{row}" for row in range(60)],
        [f"{row % 28 + 1}.{row % 12 + 1}.2020" for row in range(60)],
        [*DECIMALS, "V57", "V58", "E885", "E888"],
    ],
)
def test_categories_codes_and_identifiers_are_left_alone(read, cells):
    assert misread_columns(read(cells)) == []


def test_oranges_own_tables_are_left_alone():
    for name in "iris", "zoo", "heart_disease", "titanic", "housing", "brown-selected":
        assert misread_columns(Table(name)) == []


def test_one_odd_cell_is_found_in_a_long_column_and_none_in_plain_numbers():
    cells = (np.arange(50_000) / 8).astype(str).astype(object)[:, None]
    domain, features = Domain([], metas=[StringVariable("x")]), np.empty((len(cells), 0))
    assert misread_columns(Table.from_numpy(domain, features, metas=cells.copy())) == []
    cells[31_234] = ".."
    [found] = misread_columns(Table.from_numpy(domain, features, metas=cells))
    assert found.cell == ".."


def test_the_message_stays_short_and_has_every_cure():
    columns = [Misread(f"x{j}", "..", "Empty it.") for j in range(100)]
    message = misread_message([*columns, Misread("price", "1,5", "Import it.")])
    assert message.startswith("Orange read the numbers in “x0” and 100 more as text")
    assert "95 more. Empty it." in message
    assert message.endswith("“price” has “1,5”. Import it.")
