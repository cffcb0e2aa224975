"""The message that a bad file gets."""


class ArffError(ValueError):
    """A cause and, as far as it has one, its place. Lines and columns (attributes) count from 1."""

    def __init__(
        self,
        cause: str,
        line: int | None = None,
        column: int | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(cause, line, column, name)
        self.cause, self.line, self.column, self.name = cause, line, column, name

    def __str__(self) -> str:
        place = [f"line {self.line}"] if self.line else []
        if self.column:
            name = "" if self.name is None else f" ({shown(self.name)})"
            place.append(f"column {self.column}{name}")
        message = f"{', '.join(place)}: {self.cause}." if place else f"{self.cause}."
        return message[0].upper() + message[1:]


def shown(text: str) -> str:
    """A piece of the file for a message: short, on one line, invisible characters spelled out."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
