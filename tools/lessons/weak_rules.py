from tools.example import SD, Example


def build():
    with Example(
        "04-weak-rules",
        "Discern lesson 4: From weak rules to a strong classifier",
        "Each random rule is barely better than a guess. Watch 500 of them pull the patients "
        "with heart disease apart from the rest.",
    ) as flow:
        flow.add_file("Heart Disease", (60, 310), "heart_disease.tab")
        flow.add_learner(SD, (230, 260), method="classic", target_class="1")
        flow.add("Rules", (420, 170))
        flow.add("Coverage", (420, 420))
        flow.feed("Heart Disease", SD, "Coverage")
        flow.feed(SD, "Rules", "Coverage", channel="Model")
        flow.note(
            "**1.** Open **Rules**. Each rule is *enriched*: it covers a larger share of the ill "
            "than of the rest, often only just.",
            480,
            145,
            235,
        )
        flow.note(
            "**2.** Open **Coverage** and press **Replay**. As rules are added, two humps form, "
            "one on each side of the midpoint.",
            480,
            395,
            235,
        )
