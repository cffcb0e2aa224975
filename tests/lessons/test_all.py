"""What holds for every lesson."""

import re
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from AnyQt.QtCore import QRectF
from orangecanvas.canvas.scene import CanvasScene
from orangecanvas.scheme import Scheme

from orangecontrib.discern.tutorials import simulate
from tools.example import HEIGHT, WIDTH
from tools.workflows import SAFELY, application, examples, registry

ROOT = Path(__file__).resolve().parents[2]


def test_the_menu_lists_the_quick_start_and_six_lessons_with_their_sheets():
    _, *lessons = examples()
    assert len(lessons) == 6
    for path in lessons:
        title = ElementTree.parse(path).getroot().get("title").removeprefix("Discern l")
        assert path.with_suffix(".md").read_text("utf-8").startswith(f"# L{title}\n")


def test_only_the_file_widgets_path_is_pickled():
    for path in examples():
        root = ElementTree.parse(path).getroot()
        names = {node.get("id"): node.get("name") for node in root.iter("node")}
        pickled = [entry for entry in root.iter("properties") if entry.get("format") != "literal"]
        assert {names[entry.get("node_id")] for entry in pickled} == {"File"}


@pytest.mark.parametrize("simulation", simulate.SIMULATIONS)
def test_the_shipped_tables_are_the_simulated_ones_and_say_so(simulation):
    shipped, simulated = simulate.load(simulation.__name__), simulation()
    assert shipped.domain == simulated.domain
    np.testing.assert_allclose(shipped.X, simulated.X)
    np.testing.assert_allclose(shipped.Y, simulated.Y)
    assert shipped.attributes["Name"].startswith("Simulated")


def test_each_question_has_its_answer_on_the_teachers_page_and_none_on_the_sheet():
    _, *lessons = examples()
    _, *sections = (ROOT / "doc" / "teaching.md").read_text("utf-8").split("\n## Lesson ")
    for path, answers in zip(lessons, sections, strict=True):
        sheet = path.with_suffix(".md").read_text("utf-8")
        assert "Answer" not in sheet
        assert sheet.partition("\n")[0] == "# Lesson " + answers.partition("\n")[0]
        assert numbers(sheet.partition("## Questions")[2]) == numbers(answers) != []


def numbers(text):
    return re.findall(r"^\d+\.", text, re.MULTILINE)


@pytest.mark.parametrize("path", examples(), ids=lambda path: path.stem)
def test_a_workflow_fits_the_new_window_and_nothing_covers_its_notes(path):
    application()
    scheme, scene = Scheme(), CanvasScene()
    scheme.load_from(str(path), registry=registry(), **SAFELY)
    scene.set_registry(registry())
    scene.set_scheme(scheme)
    scene.anchor_layout().activate()
    notes = {note.toPlainText(): note.sceneBoundingRect() for note in scene.annotation_items()}
    nodes = {
        node.title(): node.shapeItem.sceneBoundingRect() | node.captionTextItem.sceneBoundingRect()
        for node in scene.node_items()
    }
    links = [link.curveItem.mapToScene(link.curveItem.shape()) for link in scene.link_items()]
    boxes, window = notes | nodes, QRectF(0, 0, WIDTH, HEIGHT)
    assert len(notes) > 1
    assert {name: box for name, box in boxes.items() if not window.contains(box)} == {}
    assert [
        (note, other)
        for note, other in product(notes, boxes)
        if note != other and notes[note].intersects(boxes[other])
    ] == []
    assert [
        note for note, box in notes.items() if any(link.intersects(box) for link in links)
    ] == []
