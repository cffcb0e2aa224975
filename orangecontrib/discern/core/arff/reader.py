"""A file's bytes as a relation."""

import locale
import warnings
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from .cells import Converters
from .errors import ArffError
from .header import Header
from .limits import MAX_BYTES
from .relation import Relation
from .rows import Rows
from .words import MISSING, blocks

_READ_UNMEASURED = 2**27


def read(file: BinaryIO) -> Relation:
    """Read an ARFF file, or raise an `ArffError` about its first fault."""
    remaining = blocks(_text(file))
    header, first_rows = _read_header(remaining)
    cells = Converters(header.attributes)
    rows = Rows(cells)
    for first_line, lines in chain([first_rows], remaining):
        if header.keel_lists:
            lines = [line.replace("<null>", MISSING) for line in lines]
        rows.add(first_line, lines)
    for column, offsets in cells.utc_offsets.items():
        if len(offsets) == 1:
            header.attributes[column].utc_offset = offsets.pop()
    return Relation(
        header.name or "",
        header.attributes,
        rows.values(),
        cells.strings,
        rows.weights(),
        *header.roles(),
    )


def _text(file: BinaryIO) -> str:
    from bs4 import UnicodeDammit  # slow to import, and the canvas loads this module as it starts

    content = file.read(_READ_UNMEASURED)
    if len(content) == _READ_UNMEASURED:
        # Seeking measures even a compressed file without keeping it in memory.
        file.seek(MAX_BYTES)
        if file.read(1):
            raise ArffError(f"the limit is {MAX_BYTES / 2**30:g} GiB of text")
        file.seek(0)
        content = file.read()
    # Orange's detect_encoding sees only a file's start, and on Windows misses windows-1252.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", locale.getencoding(), "windows-1252"])
    text = decoded.unicode_markup or ""
    if text and decoded.contains_replacement_characters:
        line = text.count("\n", 0, text.find("\N{REPLACEMENT CHARACTER}")) + 1
        raise ArffError("the encoding is unknown; save the file as UTF-8", line)
    if text and not str(decoded.original_encoding).startswith("utf"):
        warnings.warn(
            f"The file is not UTF-8 and was read as {decoded.original_encoding}. "
            "If letters look wrong, save it as UTF-8.",
            stacklevel=3,
        )
    return text


def _read_header(
    remaining: Iterator[tuple[int, list[str]]],
) -> tuple[Header, tuple[int, list[str]]]:
    """The header, and what is left of the block in which it ends."""
    header, number = Header(), 1
    for first_line, lines in remaining:
        for number, line in enumerate(lines, first_line):
            if words := line.split():
                header.add(number, words)
                if header.is_complete:
                    # WEKA lets the first row share a line with @data.
                    rest = lines[number - first_line + 1 :]
                    return header, (number, [" ".join(words[1:]), *rest])
    raise ArffError(f"expected {header.expected}, but the file ends", number)
