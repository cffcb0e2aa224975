"""Freezes what a release promises to keep working, for tests/released/ to hold later ones to.

Run it in the release's checkout: `python -m tools.freeze tests/data/releases/VERSION`.
"""

import json
import lzma
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
from Orange.base import Model
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, table_to_frame
from Orange.evaluation import CA, R2

from orangecontrib.discern.classification import StochasticDiscriminationLearner as Learner
from orangecontrib.discern.core import ReliefF, RReliefF, TuRF
from orangecontrib.discern.core import StochasticDiscriminationClassifier as Classifier
from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.score import ReliefScorer
from tools import manual
from tools.workflows import PROJECT, Workflow

N_ASKED = 8  # rows whose answers are kept


def simulated_rows():
    random = np.random.default_rng(0)
    X = np.column_stack([random.random((120, 4)).round(3), random.integers(3, size=120)])
    y = (X[:, 0] > 0.4) * (1 + (X[:, 4] == 1))
    features = [*map(ContinuousVariable, "abcd"), DiscreteVariable("kind", ("x", "y", "z"))]
    return Table.from_numpy(Domain(features, DiscreteVariable("y", ("p", "q", "r"))), X, y)


def unfitted():
    """One of each thing that users pickle, with parameters that are not the defaults."""
    return {
        "guided": Classifier(rules_per_row=4, random_state=3),
        "classic": Classifier("classic", "none", n_rules=20, max_length=2),
        "relieff": ReliefF(n_neighbors=4, sigma=2, n_features_to_select="auto"),
        "rrelieff": RReliefF(scaling="rank", n_samples=50, threshold=0.01),
        "turf": TuRF(ReliefF("adaptive"), step=0.3, n_features_to_select=2),
        "scorer": ReliefScorer(n_neighbors=3, turf_keep=3),
        "preprocessor": SelectByRelief(n_features_to_select="auto", sigma=3),
        "learner": Learner("classic", n_rules=20, random_state=2),
        "selecting-learner": Learner(
            rules_per_row=4, preprocessors=[SelectByRelief(n_features_to_select=2)]
        ),
        "selecting-bayes": NaiveBayesLearner([SelectByRelief(n_features_to_select=1)]),
    }


def features(rows):
    return table_to_frame(rows).drop(columns="y")


def use(thing, rows):
    """A fitted estimator, a model, the scores or the reduced table."""
    return thing(rows) if callable(thing) else thing.fit(features(rows), rows.Y)


def parameters(thing):
    """The plain parameters, and under dotted names those of the things within."""
    found = {}
    for name, value in vars(thing).items():
        if name.startswith("_") or name.endswith("_"):
            continue
        if isinstance(value, str | int | float | None):
            found[name] = value
        for part in value if isinstance(value, list | tuple) else [value]:
            if isinstance(part, ReliefF | SelectByRelief):
                found |= {f"{name}.{key}": inner for key, inner in parameters(part).items()}
    return found


def answers(result, rows):
    """What users ask of anything that `use` gives."""
    asked = rows[:N_ASKED]
    if isinstance(result, np.ndarray):
        return {"scores": result}
    if isinstance(result, Table):
        return {"selected": [feature.name for feature in result.domain.attributes]}
    if isinstance(result, Model):
        return {
            "features": [feature.name for feature in result.domain.attributes],
            "probabilities": result(asked, result.Probs),
        }
    if isinstance(result, Classifier):
        return {
            "probabilities": result.predict_proba(features(asked)),
            "coverage": result.coverage(features(asked)),
            "importances": result.feature_importances_,
            "enrichment": result.rules_.enrichment[:N_ASKED],
            "midpoint": result.midpoint_,
            "rules": result.n_kept_,
        }
    return {
        "scores": result.feature_importances_,
        "ranking": result.ranking_,
        "selected": result.get_feature_names_out(),
        "columns": result.transform(features(asked)).shape[1],
    }


def workflow_answers(flow):
    """By node: what Relief sends, the learners' parameters, and Test and Score's figures."""
    found = {}
    for node in flow.scheme.nodes:
        outputs = {channel.name for channel in node.output_channels()}
        if node.description.name == "Relief":
            scores = flow.output(node.title, "Scores")[:N_ASKED]
            found[node.title] = {
                "best": scores.get_column("Feature"),
                "scores": scores.get_column("Score"),
                "selected": [feature.name for feature in flow.output(node.title, "Features")],
            }
        elif node.description.name == "Test and Score":
            results = flow.output(node.title, "Evaluation Results")
            measure = CA if results.domain.has_discrete_class else R2
            found[node.title] = {"accuracy": measure(results)}
        elif node.description.project_name == PROJECT and "Learner" in outputs:
            learner = flow.output(node.title, "Learner")
            names = "method", "uniformity", "target_class", "random_state", "n_rules"
            found[node.title] = {
                name: learner.params[name] for name in names if name in learner.params
            }
    return found


def freeze_pickles(folder):
    simulated_rows().save(str(folder / "simulated.tab"))
    rows, then = Table(str(folder / "simulated.tab")), {}
    for name, thing in unfitted().items():
        (folder / f"{name}.unfitted").write_bytes(pickle.dumps(thing))
        then[name] = {"parameters": parameters(thing)}
        result = use(thing, rows)
        then[name]["answers"] = answers(result, rows)
        if not isinstance(result, np.ndarray | Table):
            (folder / f"{name}.fitted").write_bytes(pickle.dumps(result))
    return then


def freeze_workflows(folder):
    for table in Path("tutorials/data").glob("*.tab"):
        (folder / f"{table.name}.xz").write_bytes(lzma.compress(table.read_bytes()))
    then = {}
    for path in sorted(Path("tutorials").glob("*.ows")):
        shutil.copy(path, folder)
        with Workflow.open(path) as flow:
            then[path.stem] = workflow_answers(flow)
    return then


def freeze_manual(folder):
    for page in manual.pages(Path()):
        if blocks := [f"```python\n{code.lstrip()}```\n" for code in manual.examples(page)]:
            (folder / page.name).write_text("\n".join(blocks), "utf-8")


if __name__ == "__main__":
    for part, freeze in (
        ("pickles", freeze_pickles),
        ("workflows", freeze_workflows),
        ("manual", freeze_manual),
    ):
        folder = Path(sys.argv[1], part)
        folder.mkdir(parents=True)
        if then := freeze(folder):
            text = json.dumps(then, indent=1, default=np.ndarray.tolist)
            (folder / "answers.json").write_text(text + "\n", "utf-8")
