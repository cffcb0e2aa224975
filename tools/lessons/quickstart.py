from tools.example import SD, TEN_FOLDS, Example


def build():
    with Example(
        "00-quickstart",
        "Discern: quick start",
        "Rank the columns of one table with Relief, and compare Stochastic Discrimination with "
        "Orange's learners on another. Double-click a widget to open it; F1 opens its help.",
    ) as flow:
        flow.add_file("Housing", (60, 150), "housing.tab")
        flow.add("Relief", (220, 150))
        flow.add("Data Table", (400, 150), "Selected Columns")
        flow.feed("Housing", "Relief")
        flow.link("Relief", "Reduced Data", "Selected Columns", "Data")
        flow.note(
            "**Relief** shows which columns tell most about the price of a house, and sends on "
            "those that beat noise: here, all of them.",
            480,
            120,
            235,
        )

        flow.add_file("Heart Disease", (60, 300), "heart_disease.tab")
        flow.add_learner(SD, (170, 400))
        flow.add_forest((170, 500))
        flow.add_learner("Naive Bayes", (170, 600))
        learners = SD, "Random Forest", "Naive Bayes"
        flow.add_test("Test and Score", (400, 300), "Heart Disease", learners, n_folds=TEN_FOLDS)
        flow.note(
            "**Test and Score** cross-validates the three learners. The first run compiles the "
            "add-on for this computer, which takes some seconds.",
            480,
            270,
            235,
        )
