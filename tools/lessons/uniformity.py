from tools.example import SD, Example


def build():
    with Example(
        "05-uniformity",
        "Discern lesson 5: Why uniformity matters",
        "Random rules favour the large part of a class and forget the small one. Six strategies "
        "try to cover both islands of a simulated map.",
    ) as flow:
        flow.add_file("Simulated Islands", (65, 385), "data/simulated-islands.tab")
        strategies = {
            "none": 130,
            "batch": 215,
            "fixed": 300,
            "annealing": 445,
            "decreasing": 530,
            "increasing": 615,
        }
        for strategy, y in strategies.items():
            settings = {"method": "classic", "uniformity": strategy, "target_class": "land"}
            flow.add_learner(SD, (250, y), strategy.title(), **settings)
        learners = [strategy.title() for strategy in strategies]
        flow.feed("Simulated Islands", *learners)
        flow.add_test("Test and Score", (430, 385), "Simulated Islands", learners)
        for learner in learners[:2]:
            flow.add("Coverage", (430, strategies[learner.lower()]), f"Coverage: {learner}")
            flow.feed(learner, f"Coverage: {learner}", channel="Model")
        flow.add("Scatter Plot", (605, 385), "Map")
        flow.link("Test and Score", "Predictions", "Map", "Data")
        flow.note(
            "**1.** Compare the two **Coverage** viewers. Without uniformity, part of the land "
            "lies far below the midpoint.",
            510,
            120,
            205,
        )
        flow.note(
            "**2.** In **Map**, set Color to each strategy in turn. Which ones find the small "
            "island?",
            510,
            455,
            205,
        )
