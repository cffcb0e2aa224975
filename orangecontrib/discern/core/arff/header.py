"""The declarations above the rows."""

from collections import Counter

from .dates import DEFAULT_PATTERN, date_pattern
from .errors import ArffError, shown
from .limits import MAX_ATTRIBUTES
from .relation import Attribute, Kind
from .roles import targets
from .words import text_of


class Header:
    """Takes a file's lines up to and including `@data`."""

    def __init__(self) -> None:
        self.name: str | None = None
        self.attributes: list[Attribute] = []
        self.is_complete = False
        self._lines: dict[str, int] = {}
        self.keel_lists: dict[str, set[str]] = {}  # the names after @inputs and @outputs

    def add(self, number: int, words: list[str]) -> None:
        keyword = words[0].lower()
        if self.name is not None and keyword == "@attribute":
            self._add_attribute(number, words[1:])
            return
        try:
            if self.name is None and keyword == "@relation":
                self.name = " ".join(map(text_of, words[1:]))
            elif self.attributes and keyword in ("@input", "@inputs", "@output", "@outputs"):
                self._add_keel_list(keyword, [*map(text_of, words[1:])])
            elif self.attributes and keyword == "@data":
                self.is_complete = True
            else:
                found = words[0] if words[0] in ("{", "}") else text_of(words[0])
                raise ValueError(f"expected {self.expected}, found {shown(found)}")
        except ValueError as error:
            raise ArffError(str(error), number) from None

    @property
    def expected(self) -> str:
        if self.name is None:
            return "@relation"
        return "@attribute or @data" if self.attributes else "@attribute"

    def roles(self) -> tuple[list[int], list[int]]:
        """The columns that are targets, and those that are not to be used."""
        inputs, outputs = (self.keel_lists.get(key, set()) for key in ("@input", "@output"))
        names = [attribute.name for attribute in self.attributes]
        unlisted = [j for j, name in enumerate(names) if name not in inputs and name not in outputs]
        if outputs:
            return [
                j for j, name in enumerate(names) if name in outputs
            ], unlisted if inputs else []
        return unlisted if inputs else targets(self.name or "", self.attributes), []

    def _add_keel_list(self, keyword: str, names: list[str]) -> None:
        for name in names:
            if name not in self._lines:
                raise ValueError(
                    f"{keyword} names {shown(name)}, which no @attribute above declares"
                )
        self.keel_lists.setdefault(keyword.removesuffix("s"), set()).update(names)

    def _add_attribute(self, number: int, words: list[str]) -> None:
        column, name = len(self.attributes) + 1, None
        try:
            if column > MAX_ATTRIBUTES:
                raise ValueError(f"the limit is {MAX_ATTRIBUTES:,} attributes")
            name = text_of(words[0]) if words else None
            if name is None or len(words) < 2:
                raise ValueError("@attribute needs a name and a type")
            if name in self._lines:
                raise ValueError(f"duplicate name; line {self._lines[name]} already declares it")
            self.attributes.append(_attribute(name, words[1], words[2:]))
        except ValueError as error:
            raise ArffError(str(error), number, column, name) from None
        self._lines[name] = number


def _attribute(name: str, type_word: str, rest: list[str]) -> Attribute:
    if type_word == "{":
        return Attribute(name, Kind.NOMINAL, _labels(rest))
    match text_of(type_word).lower().partition("[")[0]:  # KEEL writes integer[0,2]
        case "numeric" | "real" | "integer":
            _check_end(rest)
            return Attribute(name, Kind.NUMERIC)
        case "string":
            _check_end(rest)
            return Attribute(name, Kind.STRING)
        case "date":
            has_pattern = bool(rest) and rest[0] != "{"
            if len(rest) > 1 and has_pattern and rest[1] != "{":
                raise ValueError("this date pattern needs double quotes around it")
            pattern = date_pattern(text_of(rest[0]) if has_pattern else DEFAULT_PATTERN)
            return Attribute(name, Kind.DATE, (), pattern.text, pattern.has_date, pattern.has_time)
        case "relational":
            raise ValueError("relational attributes are not supported, as a cell cannot hold rows")
    raise ValueError(
        f"unknown type {shown(text_of(type_word))}; expected numeric, integer, real, string, date "
        "or {labels}, and quotes around a name with spaces"
    )


def _labels(words: list[str]) -> tuple[str, ...]:
    end = words.index("}") if "}" in words else len(words)
    labels = tuple(map(text_of, words[:end]))
    if end == len(words):
        raise ValueError("the list of labels is not closed with '}' on its line")
    if len(set(labels)) < len(labels):
        repeated = Counter(labels).most_common(1)[0][0]
        raise ValueError(
            f"the label {shown(repeated)} is declared twice; labels with spaces need quotes"
        )
    if (rest := words[end + 1 :]) and (rest[0], *rest[2:]) != ("{", "}"):
        raise ValueError("only a weight in braces may follow the labels")
    return labels


def _check_end(rest: list[str]) -> None:
    """WEKA ignores what follows a type, such as a range. It must not be another declaration."""
    if any(word.lower() in ("@attribute", "@data") for word in rest):
        raise ValueError("each declaration needs a line of its own")
