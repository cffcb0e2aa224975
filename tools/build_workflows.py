"""Writes the example workflows in tutorials/: `python -m tools.build_workflows`.

Saved from the canvas, they would hold pickled contexts and this computer's paths.
"""

from pathlib import Path

from orangecanvas.scheme import SchemeTextAnnotation, readwrite

from tests.workflows import Workflow

FOLDER = Path(__file__).resolve().parents[1] / "tutorials"
SD = "Stochastic Discrimination"
SHEET = " For the sheet, press F1 in a green widget and follow *lessons* at the end of the page."
TEN_FOLDS = 3  # its place in the list of Test and Score


class Example(Workflow):
    def __init__(self, name, title, description):
        super().__init__(title, description, FOLDER)
        self.path = FOLDER / f"{name}.ows"
        text = f"**{title}**\n\n{description}{SHEET if 'lesson' in title else ''}"
        self.note(text, -50, -150, 860, 90, size=15)

    def __exit__(self, error, *_):
        if error is None:
            self.save(self.path)
        self.close()

    def note(self, text, x, y, width=190, height=110, size=13):
        font = {"family": "Helvetica", "size": size}
        rectangle = x, y, width, height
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


def quickstart():
    with Example(
        "00-quickstart",
        "Discern: quick start",
        "Rank the columns of one table with Relief, and compare Stochastic Discrimination with "
        "Orange's learners on another. Double-click a widget to open it; F1 opens its help.",
    ) as flow:
        flow.add_file("Housing", (0, 10), "housing.tab")
        flow.add("Relief", (200, 10))
        flow.add("Data Table", (400, 10), "Selected Columns")
        flow.feed("Housing", "Relief")
        flow.link("Relief", "Reduced Data", "Selected Columns", "Data")
        flow.note(
            "**Relief** shows which columns tell most about the price of a house, and sends on "
            "those that beat noise: here, all of them.",
            520,
            -30,
            280,
        )

        flow.add_file("Heart Disease", (0, 140), "heart_disease.tab")
        flow.add_learner(SD, (130, 240))
        flow.add_forest((130, 350))
        flow.add_learner("Naive Bayes", (130, 450))
        learners = SD, "Random Forest", "Naive Bayes"
        flow.add_test("Test and Score", (400, 140), "Heart Disease", learners, n_folds=TEN_FOLDS)
        flow.note(
            "**Test and Score** cross-validates the three learners. The first run compiles the "
            "add-on for this computer, which takes some seconds.",
            520,
            110,
            280,
        )


def emissions():
    with Example(
        "01-emissions",
        "Discern lesson 1: Which indicators drive road-transport emissions?",
        "Find the few of 40 indicators that matter, and see what dropping the rest does to a "
        "regression. The regions are simulated from a formula; none is real.",
    ) as flow:
        flow.add_file("Simulated Regions", (0, 170), "data/simulated-emissions.tab")
        flow.add("Relief", (190, 380))
        flow.feed("Simulated Regions", "Relief")
        flow.add_learner("Linear Regression", (380, 120))
        flow.add_learner("SVM", (380, 210), limit_iter=False)
        learners, plain = ("Linear Regression", "SVM"), {"cv_stratified": False}
        flow.add_test("All Indicators", (580, 10), "Simulated Regions", learners, **plain)
        flow.add_test("After the Cut", (580, 370), "Simulated Regions", learners, **plain)
        flow.feed("Relief", "After the Cut", channel="Preprocessor")
        flow.note("**1.** Open **Relief**. Which indicators beat noise?", -50, 360, 180)
        flow.note("**2.** Note each learner's R2 with all 40 indicators.", 650, -10)
        flow.note("**3.** Compare. Here Relief scores and cuts anew inside each fold.", 650, 350)


def xor():
    with Example(
        "02-xor",
        "Discern lesson 2: Features that matter only together",
        "Two of ten dials switch a lamp, yet neither says anything alone. Compare Relief with "
        "information gain. The data is simulated.",
    ) as flow:
        flow.add_file("Simulated Dials", (0, 150), "data/simulated-xor.tab")
        flow.add("Relief", (210, 150), selection=1, n_best=2)
        flow.add("Rank", (440, 20), selected_methods={"Information Gain"})
        flow.add("Scatter Plot", (440, 280))
        flow.feed("Simulated Dials", "Relief", "Rank", "Scatter Plot")
        flow.feed("Relief", "Rank", channel="Scorer")
        flow.feed("Relief", "Scatter Plot", channel="Features")
        flow.note(
            "**1.** Open **Rank**. Sort by information gain, then by Relief. Do they agree?",
            510,
            -10,
            260,
        )
        flow.note(
            "**2.** Open **Scatter Plot**. It shows the two dials that Relief ranks best.",
            510,
            250,
            260,
        )


def leakage():
    with Example(
        "03-leakage",
        "Discern lesson 3: Selecting without cheating",
        "The same selection, made outside and inside cross-validation. The table is simulated "
        "noise, so any accuracy well above one half is an illusion.",
    ) as flow:
        flow.add_file("Simulated Noise", (0, 200), "data/simulated-noise.tab")
        flow.add("Relief", (170, 110), selection=1, n_best=20)
        flow.feed("Simulated Noise", "Relief")
        flow.add_learner("Naive Bayes", (430, 130))
        flow.add_test("Selected Before", (570, 10), "Relief", ["Naive Bayes"], "Reduced Data")
        flow.add_test("Selected Inside", (570, 330), "Simulated Noise", ["Naive Bayes"])
        flow.feed("Relief", "Selected Inside", channel="Preprocessor")
        flow.note(
            "**Relief** keeps the best 20 of 1,000 columns, and rightly warns that none beats "
            "noise.",
            -50,
            -20,
            220,
        )
        flow.note(
            "**1. Wrong.** The columns were chosen with every row in view. Note CA.", 640, -20
        )
        flow.note(
            "**2. Right.** Each fold chooses from its training rows alone. Compare.", 640, 300
        )


def weak_rules():
    with Example(
        "04-weak-rules",
        "Discern lesson 4: From weak rules to a strong classifier",
        "Each random rule is barely better than a guess. Watch 500 of them pull the patients "
        "with heart disease apart from the rest.",
    ) as flow:
        flow.add_file("Heart Disease", (0, 150), "heart_disease.tab")
        flow.add_learner(SD, (210, 110), method="classic", target_class="1")
        flow.add("Rules", (440, 10))
        flow.add("Coverage", (440, 240))
        flow.feed("Heart Disease", SD, "Coverage")
        flow.feed(SD, "Rules", "Coverage", channel="Model")
        flow.note(
            "**1.** Open **Rules**. Each rule is *enriched*: it covers a larger share of the ill "
            "than of the rest, often only just.",
            510,
            -20,
            280,
        )
        flow.note(
            "**2.** Open **Coverage** and press **Replay**. As rules are added, two humps form, "
            "one on each side of the midpoint.",
            510,
            210,
            280,
        )


def uniformity():
    with Example(
        "05-uniformity",
        "Discern lesson 5: Why uniformity matters",
        "Random rules favour the large part of a class and forget the small one. Six strategies "
        "try to cover both islands of a simulated map.",
    ) as flow:
        flow.add_file("Simulated Islands", (0, 250), "data/simulated-islands.tab")
        strategies = {
            "none": 0,
            "batch": 90,
            "fixed": 180,
            "annealing": 320,
            "decreasing": 410,
            "increasing": 500,
        }
        for strategy, y in strategies.items():
            settings = {"method": "classic", "uniformity": strategy, "target_class": "land"}
            flow.add_learner(SD, (220, y), strategy.title(), **settings)
        learners = [strategy.title() for strategy in strategies]
        flow.feed("Simulated Islands", *learners)
        flow.add_test("Test and Score", (440, 250), "Simulated Islands", learners)
        for learner in learners[:2]:
            flow.add("Coverage", (440, strategies[learner.lower()]), f"Coverage: {learner}")
            flow.feed(learner, f"Coverage: {learner}", channel="Model")
        flow.add("Scatter Plot", (640, 250), "Map")
        flow.link("Test and Score", "Predictions", "Map", "Data")
        flow.note(
            "**1.** Compare the two **Coverage** viewers. Without uniformity, part of the land "
            "lies far below the midpoint.",
            530,
            0,
            280,
        )
        flow.note(
            "**2.** In **Map**, set Color to each strategy in turn. Which ones find the small "
            "island?",
            530,
            320,
            280,
        )


def forest():
    with Example(
        "06-forest",
        "Discern lesson 6: Against the forest",
        "Compare Stochastic Discrimination with a random forest in accuracy and calibration, "
        "then ask it why it gave one patient their diagnosis.",
    ) as flow:
        flow.add_file("Heart Disease", (0, 130), "heart_disease.tab")
        flow.add_forest((180, 0))
        flow.add("Data Sampler", (110, 350), "Hold One Out", sampling_type=1, sampleSizeNumber=1)
        flow.add_learner(SD, (320, 240))
        flow.add_test(
            "Test and Score", (470, 90), "Heart Disease", [SD, "Random Forest"], n_folds=TEN_FOLDS
        )
        flow.add("Calibration Plot", (680, 90))
        flow.add("Rules", (510, 350))
        flow.feed("Heart Disease", "Hold One Out")
        flow.link("Hold One Out", "Remaining Data", SD, "Data")
        flow.link("Hold One Out", "Data Sample", "Rules", "Data")
        flow.feed(SD, "Rules", channel="Model")
        flow.feed("Test and Score", "Calibration Plot", channel="Evaluation Results")
        flow.note("**1.** Compare AUC and CA. Is the gap more than chance?", 390, -20, 180, 60)
        flow.note("**2.** An honest probability lies on the diagonal.", 610, -20, 180, 60)
        flow.note(
            "**3.** Open **Rules**. It explains the prediction for a patient whom the model has "
            "not seen.",
            580,
            320,
            230,
        )


if __name__ == "__main__":
    for build in quickstart, emissions, xor, leakage, weak_rules, uniformity, forest:
        build()
