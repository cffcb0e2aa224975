"""What a student reads off a workflow."""

from tests.scoring_cases import by_feature


def results_of(flow, title="Test and Score"):
    return flow.output(title, "Evaluation Results")


def beating_noise(flow):
    verdicts = by_feature(flow.output("Relief", "Scores"), "Beats noise")
    return {name for name, beats in verdicts.items() if beats}
