from tools.example import Example


def build():
    with Example(
        "03-leakage",
        "Discern lesson 3: Selecting without cheating",
        "The same selection, made outside and inside cross-validation. The table is simulated "
        "noise, so any accuracy well above one half is an illusion.",
    ) as flow:
        flow.add_file("Simulated Noise", (60, 380), "data/simulated-noise.tab")
        flow.add("Relief", (200, 270), selection=1, n_best=20)
        flow.feed("Simulated Noise", "Relief")
        flow.add_learner("Naive Bayes", (400, 280))
        flow.add_test("Selected Before", (500, 170), "Relief", ["Naive Bayes"], "Reduced Data")
        flow.add_test("Selected Inside", (500, 520), "Simulated Noise", ["Naive Bayes"])
        flow.feed("Relief", "Selected Inside", channel="Preprocessor")
        flow.note(
            "**Relief** keeps the best 20 of 1,000 columns, and rightly warns that none beats "
            "noise.",
            5,
            130,
            220,
        )
        flow.note(
            "**1. Wrong.** The columns were chosen with every row in view. Note CA.", 565, 145, 150
        )
        flow.note(
            "**2. Right.** Each fold chooses from its training rows alone. Compare.", 565, 495, 150
        )
