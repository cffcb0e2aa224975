import json
import os
import stat
import subprocess
import sys
import tempfile
from datetime import timedelta, timezone
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)
from scipy import sparse

from orangecontrib.discern.arff import ArffError, ArffFormat

CASES = Path(__file__).parent / "data" / "arff"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
AWKWARD = [*"'\"\\%{},? \t\n\r\0\x1a\x85\xa0\u2028\ufeffé東🙂n1", "nan", "NA", "@data", "\\n"]


def described(table):
    """A table in the form of expected.json, by column name."""

    def column(variable):
        cells = table.get_column(variable).tolist()
        if variable.is_string:
            return {"name": variable.name, "type": "string", "cells": cells}
        cells = [None if cell != cell else cell for cell in cells]
        if not variable.is_discrete:
            kind = "date" if variable.is_time else "numeric"
            return {"name": variable.name, "type": kind, "cells": cells}
        labels = list(variable.values)
        cells = [None if cell is None else labels[int(cell)] for cell in cells]
        return {"name": variable.name, "type": "nominal", "labels": labels, "cells": cells}

    return {each.name: column(each) for each in table.domain.variables + table.domain.metas}


def assert_same(table, original):
    assert described(table) == described(original)
    assert table.domain.class_var == original.domain.class_var
    np.testing.assert_array_equal(table.W, original.W)


def random_table(seed, n_rows=30, is_sparse=False):
    rng = np.random.default_rng(seed)

    def texts(count):
        made = ("".join(AWKWARD[i] for i in rng.integers(len(AWKWARD), size=n % 5)) for n in count)
        return list(dict.fromkeys(made))

    def column(variable):
        if variable.is_discrete:
            cells = rng.integers(len(variable.values), size=n_rows).astype(float)
        elif variable.is_time:
            step = rng.choice([1, 1000, 86_400_000])
            cells = rng.integers(-(10**13), 10**13, n_rows) // step * step / 1000
        else:
            cells = rng.normal(size=n_rows) * 10.0 ** rng.integers(-320, 300, n_rows)
        return np.where(rng.random(n_rows) < 0.1, np.nan, cells)

    names = [name for name in texts(range(60)) if name]
    variables = [
        *(ContinuousVariable(name) for name in names[:2]),
        *(DiscreteVariable(name, texts(range(8))) for name in names[2:4]),
        *(TimeVariable(name, have_date=1, have_time=i) for i, name in enumerate(names[4:6])),
    ]
    *features, meta, target = (variables[i] for i in rng.permutation(6))
    X = np.column_stack([column(variable) for variable in features])
    if is_sparse:
        X = sparse.csr_matrix(np.where(rng.random(X.shape) < 0.9, 0, X))
    strings = texts(range(20))
    metas = np.empty((n_rows, 2), object)
    metas[:, 0] = [strings[i] for i in rng.integers(len(strings), size=n_rows)]
    metas[:, 1] = column(meta)
    domain = Domain(features, target, [StringVariable(names[6]), meta])
    weights = rng.random(n_rows) if seed % 2 else None
    return Table.from_numpy(domain, X, column(target), metas, weights)


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "table.arff")


def loaded(path, text):
    Path(path).write_text("@relation r\n" + text, encoding="utf-8")
    return Table(path)


@pytest.mark.parametrize("name", EXPECTED)
def test_files_read_as_in_weka(name):
    table, expected = Table(str(CASES / name)), EXPECTED[name]
    assert described(table) == {column["name"]: column for column in expected["columns"]}
    assert (table.W.tolist() if table.has_weights() else [1] * len(table)) == expected["weights"]
    assert table.domain.class_var.name == expected["columns"][-1]["name"]
    assert table.name == Path(name).stem


def test_a_relational_attribute_is_refused_by_name():
    with pytest.raises(ArffError, match=r"Line 2, column 1 \('bag'\): relational"):
        Table(str(CASES / "relational.arff"))


def test_an_extension_in_capitals(tmp_path):
    assert len(loaded(str(tmp_path / "OLD.ARFF"), "@attribute a real\n@data\n1")) == 1


def test_the_target_is_the_last_that_is_not_a_string(path):
    table = loaded(path, "@attribute a real\n@attribute b real\n@attribute s string\n@data\n1,2,?")
    assert (table.X.tolist(), table.Y.tolist(), table.metas.tolist()) == ([[1]], [2], [[""]])
    assert loaded(path, "@attribute s string\n@data\nx").domain.class_var is None


def test_labels_that_orange_takes_for_missing(path):
    table = loaded(path, "@attribute c {'?',NA,nan,''}\n@data\n'?'\nNA\nnan\n''\n?")
    np.testing.assert_array_equal(table.Y, [0, 1, 2, 3, np.nan])


@pytest.mark.parametrize("rows", ["Infinity,1\n", "{0 Infinity}\n" + "{}\n" * 6000])
def test_infinite_values_are_reported(path, rows):
    with pytest.warns(UserWarning, match="infinite values; 1 read as missing"):
        table = loaded(path, "@attribute a real\n@attribute b real\n@data\n" + rows)
    assert np.isnan(table.X[0, 0])


@pytest.mark.parametrize("more", ["", "{}\n" * 6000])
def test_values_show_as_they_were_typed(path, more):
    header = "".join(f"@attribute {name} real\n" for name in "abcd")
    table = loaded(path, f"{header}@data\n12345678,1234567.25,1e-9,1e300\n?,0.5,0,0\n{more}")
    first = [variable.str_val(table.get_column(variable)[0]) for variable in table.domain]
    assert first == ["12345678", "1234567.25", "1e-09", "1e+300"]


@pytest.mark.parametrize("seed", range(40))
def test_round_trip(path, seed):
    table = random_table(seed, is_sparse=seed % 4 > 1)
    table.save(path)
    assert_same(Table(path), table)


def test_a_large_sparse_table_stays_sparse(path):
    X = sparse.random(300, 500, 0.01, "csr", random_state=0)
    features = [ContinuousVariable(f"word{i}") for i in range(500)]
    domain = Domain(features, DiscreteVariable("c", "xy"), [StringVariable("s")])
    table = Table.from_numpy(domain, X, np.arange(300.0) % 2, [[""], ["a b"]] * 150)
    table.save(path)
    again = Table(path)
    assert sparse.issparse(again.X) and (again.X != X).nnz == 0
    assert (again.Y.tolist(), again.metas.tolist()) == (table.Y.tolist(), table.metas.tolist())


@pytest.mark.parametrize("name", ["iris", "zoo", "heart_disease", "housing"])
def test_oranges_tables(path, name):
    for table in (Table(name), Table(name)[:0]):
        table.save(path)
        assert_same(Table(path), table)
    assert Table(path).attributes == {"relation": name}


def times(seconds, hours=0, **parts):
    variable = TimeVariable("t", **parts)
    variable.timezone = timezone(timedelta(hours=hours))
    return Table.from_numpy(Domain([variable]), np.array([[seconds]], dtype=float))


@pytest.mark.parametrize(
    ("table", "pattern", "cell"),
    [
        (times(86_400, have_date=1), "yyyy-MM-dd", "1970-01-02"),
        (times(61.5, have_time=1), "HH:mm:ss.SSS", "00:01:01.500"),
        (
            times(0, -3.5, have_date=1, have_time=1),
            "yyyy-MM-dd'T'HH:mm:ssZ",
            "1969-12-31T20:30:00-0330",
        ),
    ],
)
def test_times_keep_their_look(path, table, pattern, cell):
    table.save(path)
    assert Path(path).read_text().endswith(f'date "{pattern}"\n\n@data\n{cell}\n')
    assert str(Table(path)[0, "t"]) == str(table[0, "t"])


@pytest.mark.parametrize(
    ("seconds", "saved", "warning"),
    [(1.0004, 1, "rounded to milliseconds"), (1e15, 1e15, "saved as numbers")],
)
def test_times_that_arff_cannot_hold(path, seconds, saved, warning):
    with pytest.warns(UserWarning, match=warning):
        times(seconds, have_date=1, have_time=1).save(path)
    assert Table(path).Y[0] == saved


def one_cell(variable, cell, weights=None):
    return Table.from_numpy(
        Domain([], None, [variable]), np.empty((1, 0)), metas=[[cell]], W=weights
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (one_cell(DiscreteVariable("c", "xy"), 2), r"Column 1 \('c'\): the value 2 is not"),
        (one_cell(StringVariable("s"), "\ud800"), "can't encode"),
        (one_cell(StringVariable("s"), "x", np.array([np.nan])), "Row weights must be"),
        (Table.from_domain(Domain([])), "at least one column"),
    ],
)
def test_a_failed_save_leaves_the_file_intact(path, table, message):
    Path(path).write_text("precious")
    with pytest.raises(OSError, match=message):
        table.save(path)
    assert Path(path).read_text() == "precious"
    assert os.listdir(Path(path).parent) == ["table.arff"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_saving_keeps_links_and_permissions(path, tmp_path):
    Path(path).touch(0o600)
    link = tmp_path / "link.arff"
    link.symlink_to(path)
    Table("iris").save(str(link))
    assert link.is_symlink() and len(Table(path)) == 150
    assert stat.S_IMODE(os.stat(path).st_mode) == 0o600


def test_a_forbidden_folder_is_refused_at_the_first_try(path, monkeypatch):
    """On Windows, `tempfile` would take the refusal for a clash of names, and try on for hours."""
    tries = []

    def refuse(folder, *_):
        tries.append(folder)
        raise PermissionError(13, "Permission denied", folder)

    table = Table("iris")
    monkeypatch.setattr(os, "mkdir", refuse)
    monkeypatch.setattr(tempfile, "TMP_MAX", 50)
    monkeypatch.setattr(tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    with pytest.raises(PermissionError, match=r"table\.arff"):
        table.save(path)
    assert len(tries) == 1


def test_the_draft_is_not_made_in_a_private_folder(path, monkeypatch):
    """On Windows, a file from a folder made with mode 0o700 stays closed to all but its owner."""
    modes, mkdir, table = [], os.mkdir, Table("iris")
    monkeypatch.setattr(os, "mkdir", lambda name, mode: modes.append(mode) or mkdir(name, mode))
    table.save(path)
    assert modes == [0o777]


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_compressed_files(path, suffix):
    table, file = random_table(1), Path(path + suffix)
    ArffFormat.write(str(file), table)
    assert_same(Table(str(file)), table)
    assert Table(str(file)).name == "table"
    for damaged in (file.read_bytes()[:-20], b"@relation r"):
        file.write_bytes(damaged)
        with pytest.raises(ArffError, match="damaged or cut short"):
            Table(str(file))


def test_the_widgets_package_registers_the_format_late_and_without_numba():
    script = f"""
import sys
from Orange.data import Table
Table("iris")
import orangecontrib.discern.widgets
assert len(Table({str(CASES / "weights.arff")!r})) == 2
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
