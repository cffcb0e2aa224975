"""Builds the manual in doc/ into the help that F1 opens; the metadata is in pyproject.toml."""

import re
import shutil
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from setuptools import setup
from setuptools.command.build_py import build_py

MANUAL, LESSONS = Path("doc"), Path("tutorials")
ANSWERS = MANUAL / "teaching.md"  # kept out of the help, which students read
HELP = Path("orangecontrib/discern/help")

# Orange parses the index as XML, so every tag is closed.
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<title>{title}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 15px/1.5 sans-serif; max-width: 56em; margin: 1em auto; padding: 0 1em }}
img {{ max-width: 100% }}
table {{ border-collapse: collapse }}
th, td {{ border: 1px solid #8886; padding: 0.25em 0.6em; text-align: left; vertical-align: top }}
pre {{ background: #8882; padding: 0.6em; overflow-x: auto }}
</style>
</head>
<body>
{body}
</body>
</html>
"""


def write_page(path: Path, title: str, body: str) -> None:
    path.write_text(PAGE.format(title=escape(title), body=body), encoding="utf-8")


def build_help(folder: Path) -> None:
    """Write each page as HTML, laid out as in the checkout, and an index that names the widgets."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(MANUAL, folder / MANUAL, ignore=shutil.ignore_patterns("*.md"))
    (folder / LESSONS).mkdir()
    markdown = MarkdownIt().enable("table").use(anchors_plugin, max_level=4)
    widgets, others = [], []
    for source in sorted({*MANUAL.rglob("*.md"), *LESSONS.glob("*.md")} - {ANSWERS}):
        text = source.read_text(encoding="utf-8")
        title = text.partition("\n")[0].lstrip("# ")
        page = source.with_suffix(".html")
        body = re.sub(r'(<a href="[^":]+)\.md(?=["#])', r"\1.html", markdown.render(text))
        write_page(folder / page, title, body)
        entry = f'<li><a href="{page.as_posix()}">{escape(title)}</a></li>'
        (widgets if page.parent.name == "widgets" else others).append(entry)
    write_page(
        folder / "contents.html",
        "Discern",
        f'<h1>Discern</h1><h2>Widgets</h2><ul id="widgets">{"".join(widgets)}</ul>'
        f"<h2>Manual</h2><ul>{''.join(others)}</ul>",
    )


class BuildWithHelp(build_py):
    def run(self) -> None:
        super().run()
        # An editable install runs from the checkout, so its help goes there.
        build_help(HELP if self.editable_mode else self.build_lib / HELP)


setup(cmdclass={"build_py": BuildWithHelp})
