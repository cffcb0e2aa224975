from tools.example import Example


def build():
    with Example(
        "01-emissions",
        "Discern lesson 1: Which indicators drive road-transport emissions?",
        "Find the few of 40 indicators that matter, and see what dropping the rest does to a "
        "regression. The regions are simulated from a formula; none is real.",
    ) as flow:
        flow.add_file("Simulated Regions", (70, 340), "data/simulated-emissions.tab")
        flow.add("Relief", (220, 530))
        flow.feed("Simulated Regions", "Relief")
        flow.add_learner("Linear Regression", (330, 290))
        flow.add_learner("SVM", (330, 380), limit_iter=False)
        learners, plain = ("Linear Regression", "SVM"), {"cv_stratified": False}
        flow.add_test("All Indicators", (480, 170), "Simulated Regions", learners, **plain)
        flow.add_test("After the Cut", (480, 530), "Simulated Regions", learners, **plain)
        flow.feed("Relief", "After the Cut", channel="Preprocessor")
        flow.note("**1.** Open **Relief**. Which indicators beat noise?", 5, 575, 170)
        flow.note("**2.** Note each learner's R2 with all 40 indicators.", 540, 145, 175)
        flow.note(
            "**3.** Compare. Here Relief scores and cuts anew inside each fold.", 540, 505, 175
        )
