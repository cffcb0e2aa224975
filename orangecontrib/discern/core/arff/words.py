"""ARFF's lexical rules: separators, comments, quotes and escapes.

`blocks` rewrites a file so that cutting it at spaces cuts it where WEKA does. What is
left are lines of words between spaces, and a word is one of:

- a brace;
- `'` and the hexadecimal UTF-8 of a quoted text, which so holds no separator and is never `?`;
- `"` and the same for a quote that its line does not close;
- a bare word, with non-ASCII bytes as surrogates, which Python takes for neither spaces nor digits.
"""

import re
from binascii import hexlify
from collections.abc import Iterator

from .errors import shown

MISSING = "?"
BLOCK_SIZE = 2**20

_LINE_END = re.compile(r"\r\n?|\n")
_CLOSED_QUOTE = re.compile(rb"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\"""")
_QUOTE_OR_COMMENT = re.compile(b"(" + _CLOSED_QUOTE.pattern + b"|%.*|'.*|\".*)")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_SEPARATORS = bytes([*range(10), *range(11, 32), ord(",")])
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))

_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z0-9_.:+-]+")
_TO_ESCAPES = {code: f"\\{code:03o}" for code in range(32)} | str.maketrans(
    {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
)


def blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """Runs of rewritten lines, each with the number of its first line."""
    start, number = 0, 1
    while start < len(text):
        line_end = _LINE_END.search(text, start + BLOCK_SIZE)
        end = line_end.end() if line_end else len(text)
        lines = _rewritten(text[start:end].encode()).removesuffix("\n").split("\n")
        yield number, lines
        start, number = end, number + len(lines)


def text_of(word: str) -> str:
    """What a word stands for in the file."""
    if word[0] == "'":
        return bytes.fromhex(word[1:]).decode()
    if word[0] == '"':
        rest = shown(bytes.fromhex(word[1:]).decode())
        raise ValueError(f"the quote in {rest} is not closed on its line")
    if word in ("{", "}"):
        raise ValueError(f"a {word!r} is out of place; text with braces needs quotes")
    return word if word.isascii() else word.encode("ascii", "surrogateescape").decode()


def quoted(text: str) -> str:
    """`text` as it must be written to be read back."""
    return text if _NEEDS_NO_QUOTES.fullmatch(text) else f"'{text.translate(_TO_ESCAPES)}'"


def _rewritten(block: bytes) -> str:
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if marks := [mark for mark in (b"'", b'"', b"%", b"\\") if mark in block]:
        block = _without_quotes_and_comments(block, marks)
    block = block.translate(_TO_SPACES).replace(b"{", b" { ").replace(b"}", b" } ")
    return block.decode("ascii", "surrogateescape")


def _without_quotes_and_comments(block: bytes, marks: list[bytes]) -> bytes:
    # With one kind of quote and nothing else, the quoted texts are every second piece.
    quote = marks[0] if marks in ([b"'"], [b'"']) else b""
    pieces = block.split(quote) if quote else []
    distinct = set(pieces[1::2])
    if len(pieces) % 2 == 0 or any(b"\n" in text for text in distinct):
        quote, pieces = b"", _QUOTE_OR_COMMENT.split(block)
        distinct = set(pieces[1::2])
    words = {piece: _as_word(quote + piece + quote) for piece in distinct}
    pieces[1::2] = map(words.__getitem__, pieces[1::2])
    return b"".join(pieces)


def _as_word(piece: bytes) -> bytes:
    if piece.startswith(b"%"):
        return b" "
    if not _CLOSED_QUOTE.fullmatch(piece):
        return b' "%s ' % hexlify(piece)
    text = piece[1:-1]
    if b"\\" in text:
        text = _ESCAPE.sub(_unescaped, text.decode()).encode()
    return b" '%s " % hexlify(text)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)
