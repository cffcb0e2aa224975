from tools.example import Example

BY_FEATURE = 1  # its place among the ways of testing in Test and Score


def build():
    with Example(
        "01-emissions",
        "Discern lesson 1: Which indicators drive road-transport emissions?",
        "Find the indicators that matter in a table of countries over years, reduce them to a "
        "compact set, and test it honestly. The countries are simulated; none is real.",
    ) as flow:
        flow.add_file("Simulated Countries", (70, 370), "data/simulated-emissions.tab")
        flow.add("Relief", (220, 370))
        flow.feed("Simulated Countries", "Relief")
        flow.add_learner(
            "Random Forest",
            (400, 370),
            n_estimators=20,
            use_min_samples_split=False,
            use_random_state=True,
        )
        forest = ["Random Forest"]
        flow.add_test("Random Rows", (490, 190), "Simulated Countries", forest, cv_stratified=False)
        flow.add_test(
            "Unseen Countries",
            (490, 550),
            "Relief",
            forest,
            "Data with Folds",
            resampling=BY_FEATURE,
        )
        flow.feed("Relief", "Random Rows", "Unseen Countries", channel="Preprocessor")
        flow.note(
            "**1.** Open **Relief**. Which indicators beat noise, and which of them does a compact "
            "set keep?",
            20,
            450,
            210,
        )
        flow.note("**2.** Note R2. Here each country is both trained on and tested.", 550, 165, 165)
        flow.note("**3.** Compare. Here each fold holds out whole countries.", 550, 520, 165)
