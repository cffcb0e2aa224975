import io
import random
import tracemalloc
from math import inf
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from orangecontrib.discern.core import arff
from orangecontrib.discern.core.arff import ArffError, header, reader, words

from .fuzz import check
from .texts import HEADER, one_column, read, rows_of

CASES = Path(__file__).parents[2] / "data" / "arff"


@pytest.mark.parametrize(
    "rows",
    [
        "1,x\n2,y",
        "1 x\n2\ty\n",
        "\n\n  1 ,  x  \n \t \n,,\n2,y,\n\n",
        "1,x\r\n2,y\r\n\x1a",
        "1,x\r2,y\r",
        "% it's a comment\n1,x%\"\n2,y % {3}\n%",
        "'1',\"x\"\n' 2 ''y'",
        "+1.,x\n.2E1,y",
        "1d,x\n0x1p1,y",
        "{0 1}\n{0 2, 1 y}",
        "{0 1}\n2,y",
        "1,x\n{0 2,1 'y'}",
    ],
)
def test_spellings_of_the_same_rows(rows):
    relation = read(HEADER + rows)
    assert rows_of(relation) == [[1, "x"], [2, "y"]]
    assert relation.weights is None


@pytest.mark.parametrize(
    "text",
    [
        "% note\n\n@RELATION 'r' % note\n@Attribute a REAL\n% note\n@ATTRIBUTE c {x, y}\n@DaTa\n",
        "@relation r\n\t@attribute 'a'integer [0, 5]\n  @attribute \"c\"{ 'x' \"y\", }\n@data ",
        "@relation r\n@attribute a real (0,1]\n@attribute c{x,y} {2}\n@data % note\n",
    ],
)
def test_spellings_of_the_same_header(text):
    relation = read(text + "1,y")
    assert (relation.name, relation.attributes) == ("r", read(HEADER).attributes)
    assert rows_of(relation) == [[1, "y"]]


@pytest.mark.parametrize(
    ("word", "text"),
    [
        (r"'a\tb\nc\\d\'e\"f\%'", "a\tb\nc\\d'e\"f%"),
        (r"'\101\7\477\q'", "A\a'7q"),
        (r"C:\new", r"C:\new"),
        ('"it\'s {1}, 50%"', "it's {1}, 50%"),
        ("voilà\u00a0東京\u2028\x85", "voilà\u00a0東京\u2028\x85"),
        ("'?'", "?"),
        ("why?", "why?"),
        ("nan", "nan"),
        ("+nAn", "+nAn"),
        ("NA", "NA"),
        ("''", ""),
        ("@data", "@data"),
    ],
)
def test_words_as_strings_and_labels(word, text):
    for declared in ("string", f"{{other,{word}}}"):
        assert rows_of(read(one_column(declared, word, "?"))) == [[text], [None]]


def test_special_numbers():
    relation = read(one_column("real", "NaN", "?", "Infinity", "-1e999", "4.9e-324"))
    assert rows_of(relation) == [[None], [None], [inf], [-inf], [5e-324]]


def test_an_attribute_without_labels_is_missing_and_cannot_be_left_out():
    assert rows_of(read(one_column("{}", "?", "{0 ?}"))) == [[None], [None]]
    with pytest.raises(ArffError, match=r"Line 5, column 1 \('a'\): .* none is declared"):
        read(one_column("{}", "{0 ?}", "{}"))


def test_weights():
    relation = read(HEADER + "1,x,{2.5}\n1 x{ 0 } % note\n{0 1},{3}\n{} {4},\n1,y\n{}")
    assert relation.weights.tolist() == [2.5, 0, 3, 4, 1, 1]
    assert rows_of(relation) == [[1, "x"]] * 3 + [[0, "x"], [1, "y"], [0, "x"]]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252", "iso-8859-1"]
)
@pytest.mark.filterwarnings("ignore:The file is not UTF-8")
def test_encodings_with_the_first_accent_far_into_the_file(encoding):
    last = "Perú" if encoding == "iso-8859-1" else "cœur’s€"
    text = one_column("string", *["plain"] * 20_000, last)
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert rows_of(read((mark + text).encode(encoding)))[-1] == [last]


def test_bytes_that_make_no_text_are_not_replaced():
    with pytest.raises(ArffError, match="Line 50004: the encoding is unknown"):
        read(one_column("string", *["plain"] * 50_000, "").encode() + b"\x81\x8d")


@pytest.mark.parametrize("text", ["naïve", "£5", "año", "Århus", "Ærø"])
@pytest.mark.filterwarnings("ignore:The file is not UTF-8")
def test_western_text_that_statistical_detectors_misread(text):
    assert rows_of(read(one_column("string", text).encode("cp1252"))) == [[text]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1", r", column 2 \('c'\): too few cells: the header declares 2, the row has 1"),
        (",x", r", column 2 \('c'\): too few cells"),
        ("1;x", r", column 2 \('c'\): too few cells"),
        ("1,x,3", ", column 3: too many cells: the header declares 2, and '3' is one more"),
        ("1,x," * 1000, ", column 3: too many cells"),
        ("1,X", r", column 2 \('c'\): the label 'X' is not declared in {'x', 'y'}"),
        ("1,'?'", r", column 2 \('c'\): the label '\?' is not declared"),
        ("1,'x", r", column 2 \('c'\): the quote in \"'x\" is not closed"),
        ("'1,x\n1',x", r", column 1 \('a'\): the quote in .* is not closed"),
        ("1,}", r", column 2 \('c'\): a '}' is out of place"),
        *[
            (f"{number},x", r", column 1 \('a'\): .* is not a number")
            for number in [
                "one",
                "1_0",
                "1.2.3",
                "1e",
                "-",
                "1-2",
                "''",
                "'?'",
                "?1",
                "-?",
                "١",
                "0x1",
            ]
        ],
        *[
            (f"1,x,{{{weight}}}", ", column 3: the row weight .* is not a number of 0 or more")
            for weight in ["-1", "?", "heavy", "inf"]
        ],
        ("1,x,{2", ", column 3: a '{' is out of place"),
        ("{2 1}", ": the sparse index '2' is out of range; the last is 1"),
        ("{" + "9" * 5000 + " 1}", ": the sparse index '9+…' is out of range"),
        ("{-1 1}", ": '-1' is not a sparse index"),
        ("{0.0 1}", ": '0.0' is not a sparse index"),
        ("{1 y,0 1}", r", column 1 \('a'\): sparse indices must increase, but 0 follows 1"),
        ("{0 1,0 1}", r", column 1 \('a'\): sparse indices must increase"),
        ("{0}", r", column 1 \('a'\): the sparse index 0 has no value"),
        ("{1 z}", r", column 2 \('c'\): the label 'z' is not declared"),
        ("{0 1", ": the sparse row is not closed"),
        ("{0 1} x", ": only a weight in braces may follow"),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("good", ["1,x", "{0 1}"])
def test_a_bad_row_is_named(good, row, message):
    with pytest.raises(ArffError, match="^Line 7" + message):
        read(f"{HEADER}{good}\n% note\n{row}\n{good}\n")


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("a string", r" \('a'\): duplicate name; line 2 already declares it"),
        ("b relational", r" \('b'\): relational attributes are not supported"),
        ("b float", r" \('b'\): unknown type 'float'"),
        ("my name real", r" \('my'\): unknown type 'name'.* quotes around a name with spaces"),
        ("b", r" \('b'\): @attribute needs a name and a type"),
        ("'b real", ": the quote in .* is not closed"),
        ("b {x,y,x}", r" \('b'\): the label 'x' is declared twice"),
        ("b {x,\ny}", r" \('b'\): the list of labels is not closed"),
        ("b {x},y}", r" \('b'\): only a weight in braces may follow"),
        ("b real @attribute c real", r" \('b'\): each declaration needs a line of its own"),
        ("b date yyyy-MM-dd HH:mm", r" \('b'\): this date pattern needs double quotes"),
    ],
)
def test_a_bad_declaration_is_named(declaration, message):
    with pytest.raises(ArffError, match="^Line 3, column 2" + message):
        read(f"@relation r\n@attribute a real\n@attribute {declaration}\n@data\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Line 1: expected @relation, but the file ends."),
        ("age,sex\n1,f\n", "Line 1: expected @relation, found 'age'."),
        ("@relation r\n@data\n", "Line 2: expected @attribute, found '@data'."),
        (HEADER[:-6], "Line 3: expected @attribute or @data, but the file ends."),
        (HEADER[:-6] + "1,x", "Line 4: expected @attribute or @data, found '1'."),
    ],
)
def test_a_missing_section_is_named(text, message):
    with pytest.raises(ArffError) as error:
        read(text)
    assert str(error.value) == message


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [1, 2, 7, 30])
def test_block_boundaries_change_nothing(monkeypatch, line_end, size):
    text = (HEADER + "1,x\n\n\n{1 y},{2}\n% note\n3,'y'\n").replace("\n", line_end)
    monkeypatch.setattr(words, "BLOCK_SIZE", size)
    assert rows_of(read(text)) == [[1, "x"], [0, "y"], [3, "y"]]
    assert read(text).weights.tolist() == [1, 2, 1]
    with pytest.raises(ArffError, match=r"^Line 11,"):
        read(text + "4,z")


@pytest.mark.parametrize("rows", ["1.5,x,{2}\n?,'y' % note\n1e3 ?", "{0 1,1 y},{2}\n{}\n{0 ?}"])
def test_ordinary_rows_take_the_fast_path(monkeypatch, rows):
    monkeypatch.setattr("orangecontrib.discern.core.arff.rows.Rows._parse_one_by_one", None)
    assert len(rows_of(read(HEADER + rows))) == 3


def test_many_labels_that_nearly_agree():
    rng = random.Random(0)
    labels = ["x" * length + str(n) for length in range(80) for n in range(40)]
    backwards = ",".join(reversed(labels))
    rows = [rng.choices(labels, k=2) for _ in range(5000)]
    text = one_column(f"{{{','.join(labels)}}}\n@attribute b {{{backwards}}}", *map(",".join, rows))
    assert rows_of(read(text)) == rows


def wide(declared, width):
    attributes = "".join(f"@attribute a{i} {declared}\n" for i in range(width))
    return f"@relation r\n{attributes}@data\n"


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_large_sparse_file_is_never_dense():
    text = wide("real", 5000) + "".join(f"{{{i} {i + 1}}}\n" for i in range(5000))
    values = read(text).values
    assert (values != sparse.diags(np.arange(1.0, 5001))).nnz == 0
    assert peak_bytes(lambda: read(text)) < 5000 * 5000 * 8 / 20


def test_limits(monkeypatch):
    with pytest.raises(ArffError, match="limit is 20,000,000 string cells"):
        read(wide("string", 1000) + "{}\n" * 30_000)
    monkeypatch.setattr(header, "MAX_ATTRIBUTES", 3)
    with pytest.raises(ArffError, match="Line 5, column 4: the limit is 3 attributes"):
        read(wide("real", 4))


def test_a_file_past_the_limit_is_not_loaded(monkeypatch):
    monkeypatch.setattr(reader, "_READ_UNMEASURED", 10)
    monkeypatch.setattr(reader, "MAX_BYTES", 2**20)
    assert rows_of(read(HEADER + "1,x")) == [[1, "x"]]
    file = io.BytesIO(b" " * (2**20 + 1))

    def refuse():
        with pytest.raises(ArffError, match=r"limit is .* GiB of text"):
            arff.read(file)

    assert peak_bytes(refuse) < 2**18


def test_damaged_files_are_read_or_refused_alike_by_both_paths():
    rng = random.Random(0)
    samples = [path.read_bytes() for path in sorted(CASES.glob("*.arff"))]
    for _ in range(1500):
        content = bytearray(rng.choice(samples))
        for _ in range(rng.randint(1, 3)):
            at = len(content) - rng.randrange(20)
            content[at : at + rng.randrange(2)] = rng.choices(b"{}'\",%?\\ \n\r019.e-x\xe9")
        check(bytes(content))


def test_a_legacy_file_is_read_in_the_computers_code_page_which_is_named(monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1251")
    with pytest.warns(UserWarning, match="not UTF-8 and was read as cp1251"):
        assert rows_of(read(one_column("string", "Москва").encode("cp1251"))) == [["Москва"]]


@pytest.mark.parametrize("spell", ["{!r}", "{:.18e}", "{:+.15g}", "{:.4f}"])
def test_numbers_are_read_to_the_bit(spell):
    rng = np.random.default_rng(0)
    values = rng.normal(size=2000) * 10.0 ** rng.integers(-320, 300, 2000)
    cells = [spell.format(value) for value in values.tolist()]
    assert read(one_column("real", *cells)).values.tobytes() == np.array(cells, float).tobytes()
