"""A ranking as the columns of a table."""

import numpy as np
from Orange.widgets import gui

from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.widgets.resultmodel import Bar, Column, Content, Results

UNDERRATED = (
    "* Beats noise despite its place. The noise test also sees what can hold a score down: "
    "a plain effect that near rows rarely differ in, or a column flattened by an outlier."
)
UNUSABLE = "Has fewer than two distinct known values, so it takes no part."

COLUMNS = (
    Column("#", "The place in the ranking", "{:.0f}"),
    Column("Feature"),
    Column(
        "Score",
        "Above 0: the feature differs between near rows when the target does",
        "{:z.4f}",
        Bar.FROM_ZERO,
    ),
    Column("Beats noise", "Whether the p-value is at most 0.05"),
    Column(
        "p-value",
        "How often the best of all features looks this good with a shuffled target",
        "{:.3f}",
    ),
    Column("Mean score", "Mean ± standard deviation of the score over the folds", "{:z.4f}"),
    Column("Mean rank", "Mean ± standard deviation of the rank over the folds", "{:.1f}"),
)


def ranking_results(ranking: Ranking) -> Results:
    """One row per feature, in the order of the data."""
    features = ranking.domain.attributes
    contents = {
        "#": Content(ranking.ranks),
        "Feature": Content(ranking.names, icon=lambda j: gui.attributeIconDict[features[j]]),
        "Score": Content(ranking.scores),
    }
    if ranking.p_values is not None:
        verdicts = 2 * ranking.beats_noise - ranking.underrated
        contents["Beats noise"] = Content(verdicts, lambda j: ("no", "yes *", "yes")[verdicts[j]])
        contents["p-value"] = Content(ranking.p_values)
    if (folds := ranking.stability) is not None:
        contents["Mean score"] = _spread(folds.mean_score, folds.score_deviation, 4)
        contents["Mean rank"] = _spread(folds.mean_rank, folds.rank_deviation, 1)
    return Results(
        contents,
        tooltip=lambda feature: _tooltip(ranking, feature),
        greyed=None if ranking.is_provisional else ~ranking.usable,
        provisional=ranking.is_provisional,
    )


def _spread(means: np.ndarray, deviations: np.ndarray, decimals: int) -> Content:
    return Content(means, lambda j: f"{means[j]:z.{decimals}f} ± {deviations[j]:.{decimals}f}")


def _tooltip(ranking: Ranking, feature: int) -> list[str]:
    lines = [ranking.names[feature]]
    if not ranking.is_provisional and not ranking.usable[feature]:
        lines.append(UNUSABLE)
    elif ranking.p_values is not None and ranking.underrated[feature]:
        lines += UNDERRATED.replace(": ", ":\n").splitlines()
    return lines
