"""What the canvas finds through the entry points: widgets, icons, help and example workflows."""

import re
import shutil
from html import escape
from pathlib import Path

from AnyQt.QtTest import QTest
from Orange.data import Table
from orangecanvas.resources import icon_loader

from orangecontrib.discern.classification import StochasticDiscriminationLearner
from orangecontrib.discern.score import ReliefScorer
from orangecontrib.discern.tutorials import quickstart
from orangecontrib.discern.widgets.tasks import Cancelled
from tests.scoring_cases import same, xor
from tools.workflows import Workflow, example, help_page, our_widgets, registry


def test_the_category_holds_the_widgets_with_icons():
    assert [widget.name for widget in registry().widgets("Discern")] == [
        "Relief",
        "Interactions",
        "Stochastic Discrimination",
        "Short Rules",
        "Coverage",
        "Rules",
    ]
    for description in registry().category("Discern"), *our_widgets():
        assert icon_loader.from_description(description).find(description.icon), description.name


def test_f1_finds_each_widgets_page_with_its_pictures_and_links():
    """The help is built when the add-on is installed: after adding a page, install it again."""
    for widget in our_widgets():
        page = help_page(widget)
        html = page.read_text("utf-8")
        assert f">{escape(widget.name)}</h1>" in html
        assert "<img" in html
        for target in re.findall(r'(?:src|href)="([^"#:]+)["#]', html):
            assert (page.parent / target).is_file(), f"{page.name}: {target}"


def test_the_lesson_sheets_are_two_clicks_from_f1():
    for widget in our_widgets():
        page = help_page(widget)
        assert 'href="../lessons.html"' in page.read_text("utf-8")
    lessons = page.parent.parent / "lessons.html"
    sheets = re.findall(r'href="(\.\./tutorials/[^"]+)"', lessons.read_text("utf-8"))
    assert len(sheets) == 6
    assert all("Questions" in (lessons.parent / sheet).read_text("utf-8") for sheet in sheets)


def test_the_help_neither_holds_the_teachers_page_nor_names_it():
    pages = list(help_page(our_widgets()[0]).parents[2].rglob("*.html"))
    assert len(pages) > 10
    assert [page.name for page in pages if "teaching." in page.name + page.read_text("utf-8")] == []


def test_the_quick_start_script_ranks_and_classifies(capsys):
    quickstart.main()
    printed = capsys.readouterr().out
    assert re.search(r"^RM +0\.\d+ +0\.005 +Yes$", printed, re.MULTILINE)
    accuracy = re.search(r"^Stochastic Discrimination +(\S+)", printed, re.MULTILINE)[1]
    assert float(accuracy) > 0.75


def test_the_quick_start_workflow_ranks_and_classifies():
    with Workflow.open(example("00-quickstart")) as flow:
        assert flow.messages() == {}
        features = [feature.name for feature in flow.output("Relief", "Features")]
        assert features[:2] == ["RM", "LSTAT"]
        assert len(features) == 13
        results = flow.output("Test and Score", "Evaluation Results")
        assert results.learner_names[0] == "Stochastic Discrimination"
        assert (results.predicted[0] == results.actual).mean() > 0.75


def test_oranges_own_widgets_work_with_what_was_installed():
    """Each of these has failed with a scikit-learn that Orange's own requirements allow."""
    with Workflow() as flow:
        flow.add_file("File", (0, 0), "zoo.tab")
        for name in "Logistic Regression", "Stacking", "MDS":
            flow.add(name)
            flow.link("File", "Data", name, "Data")
        flow.link("Logistic Regression", "Learner", "Stacking", "Learners")
        flow.wait()
        assert flow.messages("Error") == {}
        zoo = flow.output("File", "Data")
        for name in "Logistic Regression", "Stacking":
            assert (flow.output(name, "Model")(zoo) == zoo.Y).mean() > 0.7
        assert flow.widget("MDS").embedding.shape == (len(zoo), 2)


def test_closing_a_workflow_ends_the_runs_of_its_busy_widgets():
    data = xor(100_000, columns=20)
    with Workflow() as flow:
        widgets = [flow.add("Relief", title=title) for title in ("One", "Two")]
        for widget in widgets:
            widget.set_data(data)
        runs = [widget.task.future for widget in widgets]
        while not all(run.running() or run.done() for run in runs):
            QTest.qWait(10)
    assert [type(run.exception(timeout=120)) for run in runs] == [Cancelled, Cancelled]


def test_a_saved_workflow_opens_elsewhere_with_its_data_and_hand_made_selection(tmp_path):
    here, elsewhere = tmp_path / "here", tmp_path / "elsewhere"
    here.mkdir()
    Table("iris").save(str(here / "flowers.tab"))
    with Workflow("Flowers", folder=here) as flow:
        flow.add_file("File", (0, 0), "flowers.tab")
        relief = flow.add("Relief", (150, 0), n_neighbors=3)
        flow.link("File", "Data", "Relief", "Data")
        flow.wait()
        relief.view.selectRow(3)
        picked, scores = flow.output("Relief", "Features"), flow.output("Relief", "Scores")
        flow.save(here / "flowers.ows")
    shutil.move(here, elsewhere)
    with Workflow.open(elsewhere / "flowers.ows") as flow:
        assert len(picked) == 1
        assert flow.output("Relief", "Features") == picked
        assert (flow.output("Relief", "Scores").X == scores.X).all()


def test_a_workflow_saved_with_the_first_settings_keeps_its_meaning():
    """Every release must open this file as it is: migrate the settings, never write it anew."""
    with Workflow.open(Path(__file__).parent / "data" / "four-widgets-v1.ows") as flow:
        assert flow.messages() == {}
        reduced = flow.output("Relief", "Reduced Data")
        scores = flow.output("Relief", "Scores").get_column("Score")
        model = flow.output("Stochastic Discrimination", "Model")
        assert flow.widget("Coverage").shown_rules == 51
        rules = flow.output("Rules", "Rules").get_column("Rule")
    assert {feature.name for feature in reduced.domain.attributes} == {"age", "chest pain", "thal"}
    same(
        sorted(scores), sorted(ReliefScorer(n_neighbors=4, scaling="rank")(Table("heart_disease")))
    )
    learner = StochasticDiscriminationLearner(
        "classic", target_class="1", random_state=5, n_rules=80
    )
    same(model.coverage(reduced), learner(reduced).coverage(reduced))
    assert 0 < len(rules) < 80
    assert all("age" in rule for rule in rules)
