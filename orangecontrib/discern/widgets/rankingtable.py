"""A ranking as the columns of a table, and what it says of one feature in words."""

import numpy as np
from Orange.data import Variable
from Orange.widgets import gui

from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.widgets.resultmodel import Bar, Column, Content, Results

COLUMNS = (
    Column("#", "The place in the ranking", "{:.0f}"),
    Column("Feature"),
    Column(
        "Score",
        "Above 0: the feature differs between near rows when the target does",
        "{:z.4f}",
        Bar.FROM_ZERO,
    ),
    Column(
        "Direction",
        "Whether the target rises or falls as the feature rises\n"
        "Of two classes or categories, the second counts as the higher",
        centred=True,
    ),
    Column("Gaps", "The share of rows without a value", "{:.0%}"),
    Column("Beats noise", "Whether the p-value is at most 0.05", centred=True),
    Column(
        "Matters",
        "Between: units with more of the feature differ in the target\n"
        "Within: when the feature moves in a unit, so does the target",
        centred=True,
    ),
    Column("p-value", "How often chance makes the best of all features look this good", "{:.3f}"),
    Column(
        "Stand-in",
        "The feature of the compact set that says most of what this one does",
        centred=True,
    ),
    Column("Mean score", "Mean ± standard deviation of the score over the folds", "{:z.4f}"),
    Column("Mean rank", "Mean ± standard deviation of the rank over the folds", "{:.1f}"),
)
NAMES = "Feature", "Stand-in"

_DIRECTIONS = {1: "↗ rises", -1: "↘ falls", 0: "neither"}
_MATTERS = {
    "between": "It beats noise between units only.",
    "within": "It beats noise within units only.",
    "both": "It beats noise between units and within them.",
}


def ranking_results(ranking: Ranking) -> Results:
    """One row per feature, in the order of the data. Columns that say nothing are left out."""
    features = ranking.domain.attributes
    contents = {
        "#": Content(ranking.ranks),
        "Feature": Content(ranking.names, icon=lambda j: gui.attributeIconDict[features[j]]),
        "Score": Content(ranking.scores),
    }
    if ranking.is_provisional:
        return Results(contents, provisional=True)
    directions, gaps = ranking.directions, ranking.gap_shares
    if directions.any():
        contents["Direction"] = Content(
            directions, lambda j: _DIRECTIONS[directions[j]] if _is_ordered(features[j]) else ""
        )
    if gaps[ranking.ranked].any():
        contents["Gaps"] = Content(gaps, lambda j: _share(gaps[j]))
    if ranking.p_values is not None:
        real = ranking.beats_noise
        contents["Beats noise"] = Content(real, lambda j: "yes" if real[j] else "no")
        contents["p-value"] = Content(ranking.p_values)
        if _has_units(ranking):
            contents["Matters"] = Content(np.asarray(ranking.matters, object))
    if (stand_ins := ranking.stand_ins) is not None:
        others = np.where(ranking.beats_noise & ~ranking.select("compact"), "(adds little)", "")
        contents["Stand-in"] = Content(np.where(stand_ins < 0, others, ranking.names[stand_ins]))
    if (folds := ranking.stability) is not None:
        contents["Mean score"] = _spread(folds.mean_score, folds.score_deviation, 4)
        contents["Mean rank"] = _spread(folds.mean_rank, folds.rank_deviation, 1)
    return Results(
        contents,
        tooltip=lambda j: [ranking.names[j], *findings(ranking, j)],
        greyed=~ranking.usable,
    )


def findings(ranking: Ranking, feature: int) -> list[str]:
    """What is known of a feature, in sentences."""
    if not ranking.usable[feature]:
        return ["It has fewer than two distinct known values, so it takes no part."]
    sentences = []
    if ranking.directions[feature]:
        sentences.append(_direction(ranking, feature))
    if ranking.p_values is None:
        return sentences
    if not ranking.beats_noise[feature]:
        sentences.append("It does not beat noise.")
    elif _has_units(ranking):
        sentences.append(_MATTERS[ranking.matters[feature]])
    else:
        sentences.append("It beats noise.")
    if ranking.underrated[feature]:
        sentences.append("The noise test sees more in it than the score does.")
    if ranking.stand_ins is not None and ranking.stand_ins[feature] >= 0:
        stand_in = ranking.names[ranking.stand_ins[feature]]
        sentences.append(f"In the compact set, “{stand_in}” stands in for it.")
    return sentences


def _direction(ranking: Ranking, feature: int) -> str:
    variable = ranking.domain.attributes[feature]
    cause = "As it rises"
    if variable.is_discrete:
        cause = "From “{}” to “{}”".format(*variable.values)
    return (
        f"{cause}, {_outcome(ranking)} {'rises' if ranking.directions[feature] > 0 else 'falls'}."
    )


def _outcome(ranking: Ranking) -> str:
    """What it is that rises or falls."""
    classes = ranking.study.data.classes
    if classes is None:
        return "the target"
    return f"the share of “{ranking.domain.class_var.values[int(classes[-1])]}”"


def _is_ordered(feature: Variable) -> bool:
    return not feature.is_discrete or len(feature.values) <= 2


def _has_units(ranking: Ranking) -> bool:
    return ranking.dependence is not None and ranking.dependence.kind != "series"


def _share(share: float) -> str:
    """Only none reads as nothing, and only all as 100%."""
    if share in (0, 1):
        return "100%" if share else ""
    return "<1%" if share < 0.01 else f"{min(share, 0.99):.0%}"


def _spread(means: np.ndarray, deviations: np.ndarray, decimals: int) -> Content:
    return Content(means, lambda j: f"{means[j]:z.{decimals}f} ± {deviations[j]:.{decimals}f}")
