"""The Python examples in the manual."""

import re
from pathlib import Path
from textwrap import dedent


def pages(checkout: Path) -> list[Path]:
    return [
        checkout / "README.md",
        *sorted(checkout.glob("doc/**/*.md")),
        *sorted(checkout.glob("tutorials/*.md")),
    ]


def examples(page: Path) -> list[str]:
    """The page's Python blocks, each padded so that a traceback gives the page's line numbers."""
    text = page.read_text("utf-8")
    return [
        "\n" * text.count("\n", 0, block.start(2)) + dedent(block[2])
        for block in re.finditer(r"^( *)```python\n(.*?)^\1```", text, re.MULTILINE | re.DOTALL)
    ]


def run_examples(page: Path) -> None:
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page, "exec"), namespace)
