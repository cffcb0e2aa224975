"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from tools.manual import examples, pages, run_examples

ROOT = Path(__file__).resolve().parents[1]
PAGES = pages(ROOT)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """Those of its headings, as both GitHub and the F1 help spell them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor, which may be empty, of each link or picture within the project."""
    found = re.findall(r"\]\(([^):#]*)#?([^):]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [((page.parent / (file or page.name)).resolve(), anchor) for file, anchor in found]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name)
def test_links_and_pictures_exist(page):
    assert [
        (file, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ] == []


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("doc/**/*.md")) - linked == set()
