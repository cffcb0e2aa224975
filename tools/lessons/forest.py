from tools.example import SD, TEN_FOLDS, Example

SHORT = "Short Rules"


def build():
    with Example(
        "06-forest",
        "Discern lesson 6: Against the forest",
        "Compare thousands of rules, and ten, with a random forest. Then diagnose one patient by "
        "hand, and ask the full model for its reasons.",
    ) as flow:
        flow.add_file("Heart Disease", (55, 290), "heart_disease.tab")
        flow.add_forest((230, 170))
        flow.add("Data Sampler", (90, 470), "Hold One Out", sampling_type=1, sampleSizeNumber=1)
        flow.add_learner(SHORT, (260, 350))
        flow.add_learner(SD, (260, 600))
        learners = [SD, "Random Forest", SHORT]
        flow.add_test("Test and Score", (425, 270), "Heart Disease", learners, n_folds=TEN_FOLDS)
        flow.add("Calibration Plot", (605, 270))
        flow.add("Predictions", (470, 420))
        flow.add("Rules", (470, 540))
        flow.feed("Heart Disease", "Hold One Out")
        for learner in SHORT, SD:
            flow.link("Hold One Out", "Remaining Data", learner, "Data")
        for viewer in "Predictions", "Rules":
            flow.link("Hold One Out", "Data Sample", viewer, "Data")
        flow.link(SHORT, "Model", "Predictions", "Predictors")
        flow.feed(SD, "Rules", channel="Model")
        flow.feed("Test and Score", "Calibration Plot", channel="Evaluation Results")
        flow.note("**1.** Compare AUC and CA. Is the gap more than chance?", 370, 150, 165)
        flow.note("**2.** An honest probability lies on the diagonal.", 555, 150, 150)
        flow.note(
            "**3.** Add up the points in **Short Rules** for this patient, whom no model has seen.",
            530,
            385,
            185,
        )
        flow.note("**4.** The full model's reasons for the same patient.", 530, 520, 185)
