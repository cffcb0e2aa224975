"""Which columns of an ARFF file become the targets, and that saving keeps them so."""

import numpy as np
import pytest
from Orange.data import Domain, Table

from orangecontrib.discern.arff import ArffError
from tests.test_arff import CASES, described

TARGETS = {
    "meka": ["owl", "wren"],
    "keel": ["Kind"],
    "string_class": ["class"],
    "class_first": ["class"],
}
ABC = "@attribute a integer[0,2]\n@attribute b real [0.0, 9.0]\n@attribute c{1,3}\n"


@pytest.fixture
def opened(tmp_path):
    def open_text(text):
        (tmp_path / "given.arff").write_text(text, "utf-8")
        return Table(str(tmp_path / "given.arff"))

    return open_text


@pytest.fixture
def saved(tmp_path):
    def save_and_open(table):
        table.save(str(tmp_path / "saved.arff"))
        return Table(str(tmp_path / "saved.arff"))

    return save_and_open


def names(variables):
    return [variable.name for variable in variables]


@pytest.mark.parametrize("name", TARGETS)
def test_the_targets_are_found_and_kept(name, saved):
    table = Table(str(CASES / f"{name}.arff"))
    assert names(table.domain.class_vars) == TARGETS[name]
    assert all(target.is_discrete for target in table.domain.class_vars)
    assert (len(table.domain.attributes), table.domain.metas) == (2, ())
    again = saved(table)
    assert (again.domain, described(again)) == (table.domain, described(table))


@pytest.mark.parametrize(
    ("relation", "lists", "targets", "metas"),
    [
        ("'r: -C 1'", "", "a", ""),
        ("r: -C -2", "", "bc", ""),
        ("'r:-split-number 9 -C 2-weka.filters.AllFilter'", "", "ab", ""),
        ("r-weka.filters.unsupervised.attribute.AddID-C1-NID", "", "c", ""),
        ("'vitamin-C 2'", "", "c", ""),
        ("r", "@output a\n", "a", ""),
        ("r", "@INPUTS b, c\n", "a", ""),
        ("r", "@input c\n@outputs a, b\n", "ab", ""),
        ("'r: -C 1'", "@inputs a\n@outputs b\n", "b", "c"),
    ],
)
def test_marks(opened, relation, lists, targets, metas):
    table = opened(f"@relation {relation}\n{ABC}{lists}@data\n1, 2, 3")
    assert (names(table.domain.class_vars), names(table.domain.metas)) == ([*targets], [*metas])
    assert [str(table[0, name]) for name in "abc"] == ["1", "2", "3"]


def test_a_mark_that_cannot_be_right(opened):
    with pytest.warns(UserWarning, match="'-C 4', which cannot mark"):
        assert opened(f"@relation 'r: -C 4'\n{ABC}@data\n").domain.class_var.name == "c"
    with pytest.raises(ArffError, match="Line 5: @outputs names 'd', which no @attribute"):
        opened(f"@relation r\n{ABC}@outputs d\n@data\n")


def test_keels_word_for_a_gap(opened):
    table = opened(f"@relation r\n{ABC}@outputs c\n@data\n<null>, 2, <null>")
    np.testing.assert_array_equal([*table.X[0], *table.Y], [np.nan, 2, np.nan])


@pytest.mark.parametrize("n_omitted", [0, 6000])
def test_a_text_class_has_sorted_categories_and_gaps(opened, n_omitted):
    header = "@relation r\n@attribute CLASS string\n@attribute note string\n@attribute a real\n"
    table = opened(f"{header}@data\nplum,x,1\n?,y,2\napple,?,3\n" + "{}\n" * n_omitted)
    assert table.domain.class_var.values == ("apple", "plum")
    np.testing.assert_array_equal(table.Y, [1, np.nan, 0] + [np.nan] * n_omitted)
    assert (names(table.domain.attributes), table.metas[:3, 0].tolist()) == (["a"], ["x", "y", ""])


@pytest.mark.parametrize(
    ("name", "targets", "relation"),
    [
        ("class_first", ["class"], "drinks"),
        ("class_first", ["acid"], "drinks: -C -1"),
        ("class_first", ["sugar", "acid"], "drinks: -C -2"),
        ("meka", ["pitch"], "birds: -C -1"),
        ("keel", ["Width"], "pots"),
    ],
)
def test_saving_keeps_targets_that_the_user_chose(saved, name, targets, relation):
    table = Table(str(CASES / f"{name}.arff"))
    features = [variable for variable in table.domain.variables if variable.name not in targets]
    chosen = table.transform(Domain(features, targets, source=table.domain))
    again = saved(chosen)
    assert (again.domain, again.attributes["relation"]) == (chosen.domain, relation)


def test_saving_without_a_target_drops_the_mark(saved):
    table = Table(str(CASES / "meka.arff"))
    assert saved(table.transform(Domain(table.domain.attributes))).attributes["relation"] == "birds"


def test_a_date_pattern_in_capitals_is_refused_with_the_cure():
    with pytest.raises(ArffError, match=r"Line 5.*day of the year.*pattern to 'yyyy-MM-dd'"):
        Table(str(CASES / "upper_date.arff"))
