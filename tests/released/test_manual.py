"""The Python examples in the manual of each release still run."""

import pytest

from tests.released.frozen import ROOT, each_frozen
from tools.manual import examples, pages, run_examples


def code(page):
    return [example.strip() for example in examples(page)]


@each_frozen("manual/*.md")
def test_examples_run(path, tmp_path, monkeypatch):
    if code(path) in map(code, pages(ROOT)):
        pytest.skip("today's manual has the same examples, and tests/test_docs.py runs them")
    monkeypatch.chdir(tmp_path)
    run_examples(path)
