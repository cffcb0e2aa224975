from tools.example import SD, TEN_FOLDS, Example


def build():
    with Example(
        "06-forest",
        "Discern lesson 6: Against the forest",
        "Compare Stochastic Discrimination with a random forest in accuracy and calibration, "
        "then ask it why it gave one patient their diagnosis.",
    ) as flow:
        flow.add_file("Heart Disease", (60, 330), "heart_disease.tab")
        flow.add_forest((220, 200))
        flow.add("Data Sampler", (160, 540), "Hold One Out", sampling_type=1, sampleSizeNumber=1)
        flow.add_learner(SD, (310, 430))
        flow.add_test(
            "Test and Score", (430, 290), "Heart Disease", [SD, "Random Forest"], n_folds=TEN_FOLDS
        )
        flow.add("Calibration Plot", (605, 290))
        flow.add("Rules", (470, 540))
        flow.feed("Heart Disease", "Hold One Out")
        flow.link("Hold One Out", "Remaining Data", SD, "Data")
        flow.link("Hold One Out", "Data Sample", "Rules", "Data")
        flow.feed(SD, "Rules", channel="Model")
        flow.feed("Test and Score", "Calibration Plot", channel="Evaluation Results")
        flow.note("**1.** Compare AUC and CA. Is the gap more than chance?", 370, 170, 170)
        flow.note("**2.** An honest probability lies on the diagonal.", 560, 170, 155)
        flow.note(
            "**3.** Open **Rules**. It explains the prediction for a patient whom the model has "
            "not seen.",
            530,
            515,
            185,
        )
