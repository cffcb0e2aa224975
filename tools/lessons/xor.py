from tools.example import Example


def build():
    with Example(
        "02-xor",
        "Discern lesson 2: Features that matter only together",
        "Two of ten dials switch a lamp, yet neither says anything alone. Compare Relief with "
        "information gain. The data is simulated.",
    ) as flow:
        flow.add_file("Simulated Dials", (60, 310), "data/simulated-xor.tab")
        flow.add("Relief", (230, 310), selection=1, n_best=2)
        flow.add("Rank", (440, 170), selected_methods={"Information Gain"})
        flow.add("Scatter Plot", (440, 450))
        flow.feed("Simulated Dials", "Relief", "Rank", "Scatter Plot")
        flow.feed("Relief", "Rank", channel="Scorer")
        flow.feed("Relief", "Scatter Plot", channel="Features")
        flow.note(
            "**1.** Open **Rank**. Sort by information gain, then by Relief. Do they agree?",
            500,
            145,
            215,
        )
        flow.note(
            "**2.** Open **Scatter Plot**. It shows the two dials that Relief ranks best.",
            500,
            425,
            215,
        )
