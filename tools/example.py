"""An example workflow in the making."""

from pathlib import Path

from orangecanvas.scheme import SchemeTextAnnotation, readwrite

from tools.workflows import Workflow

FOLDER = Path(__file__).resolve().parents[1] / "tutorials"
SD = "Stochastic Discrimination"
SHEET = " For the sheet, press F1 in a green widget and follow *lessons* at the end of the page."
TEN_FOLDS = 3  # its place in the list of Test and Score

# Orange's window opens at 1024 × 720, which leaves this much beside the toolbox.
WIDTH, HEIGHT = 720, 680


class Example(Workflow):
    """Saved at the end of `with`. Its heading takes the top 110 pixels."""

    def __init__(self, name, title, description):
        super().__init__(title, description, FOLDER)
        self.path = FOLDER / f"{name}.ows"
        text = f"**{title}**\n\n{description}{SHEET if 'lesson' in title else ''}"
        self.note(text, 5, 5, WIDTH - 10, size=14)

    def __exit__(self, error, *_):
        if error is None:
            self.save(self.path)
        self.close()

    def note(self, text, x, y, width=190, size=13):
        font = {"family": "Helvetica", "size": size}
        rectangle = x, y, width, 20  # the canvas makes it as tall as its text
        self.scheme.add_annotation(SchemeTextAnnotation(rectangle, text, "text/markdown", font))

    def add_learner(self, name, position, title=None, **settings):
        self.add(name, position, title, learner_name=title or name, **settings)

    def add_forest(self, position):
        self.add_learner(
            "Random Forest",
            position,
            n_estimators=100,
            use_min_samples_split=False,
            use_random_state=True,
        )

    def add_test(self, title, position, data, learners, data_output="Data", **settings):
        self.add("Test and Score", position, title, **settings)
        self.link(data, data_output, title, "Data")
        for learner in learners:
            self.link(learner, "Learner", title, "Learner")

    def feed(self, source, *sinks, channel="Data"):
        for sink in sinks:
            self.link(source, channel, sink, channel)

    def write(self, stream):
        readwrite.scheme_to_ows_stream(self.scheme, stream, pretty=True, data_serializer=serialize)


def serialize(node):
    """Settings as text, sets included. Only File's path has no such form."""
    if "recent_paths" in node.properties:
        return readwrite.default_serializer_with_pickle_fallback(node)
    # The lessons are about the default model, whatever size a release gives it.
    settings = {name: value for name, value in node.properties.items() if name != "rules_per_row"}
    return repr(settings), "literal"
