from tools.example import Example


def build():
    with Example(
        "02-xor",
        "Discern lesson 2: Features that matter only together",
        "Two of ten dials switch a lamp, yet neither says anything alone. Compare Relief with "
        "information gain, and name the pair. The data is simulated.",
    ) as flow:
        flow.add_file("Simulated Dials", (60, 370), "data/simulated-xor.tab")
        flow.add("Relief", (310, 305))
        flow.add("Rank", (440, 150), selected_methods={"Information Gain"})
        flow.add("Interactions", (310, 410))
        flow.add("Scatter Plot", (440, 610))
        flow.feed("Simulated Dials", "Relief", "Rank", "Interactions", "Scatter Plot")
        flow.feed("Relief", "Rank", channel="Scorer")
        flow.feed("Interactions", "Scatter Plot", channel="Features")
        flow.note(
            "**1.** Open **Rank**. Sort by information gain, then by Relief. Do they agree?",
            500,
            125,
            215,
        )
        flow.note("**2.** Open **Relief**. Which dials beat noise?", 450, 290, 265)
        flow.note(
            "**3.** Open **Interactions**. Which two act together, and when is the lamp on?",
            450,
            385,
            265,
        )
        flow.note(
            "**4.** Open **Scatter Plot**. It shows the pair that you click in Interactions.",
            500,
            585,
            215,
        )
