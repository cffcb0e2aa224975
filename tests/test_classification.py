import io
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from Orange.classification import CalibratedLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.table import DomainTransformationError
from Orange.evaluation import AUC, CrossValidation
from Orange.preprocess import Continuize, Discretize, Normalize
from Orange.projection import PCA
from Orange.widgets.utils.colorpalettes import patch_variable_colors

from orangecontrib.discern.classification import StochasticDiscriminationLearner
from orangecontrib.discern.core import StochasticDiscriminationClassifier
from orangecontrib.discern.preprocess import SelectByRelief
from tests.learning_cases import (
    METHODS,
    LearningCases,
    mixed,
    mixed_model,
    separable,
    small_learner,
    with_values_reversed,
)

each_method = pytest.mark.parametrize("method", METHODS)


class TestEdgeCases(LearningCases):
    def fit(self, data, method):
        return StochasticDiscriminationLearner(method)(data)

    def refusal(self, data):
        with pytest.raises(ValueError) as error:
            StochasticDiscriminationLearner()(data)
        return str(error.value)


def test_the_parameters_are_the_estimators():
    expected = StochasticDiscriminationClassifier(n_jobs=-1).get_params()
    del expected["categorical_features"]
    assert StochasticDiscriminationLearner().params == expected


@each_method
@pytest.mark.parametrize(
    "uniformity", ["batch", "fixed", "annealing", "decreasing", "increasing", "none"]
)
def test_the_model_is_the_estimators(method, uniformity):
    data, learner = mixed(), small_learner(method, uniformity=uniformity, random_state=3)
    estimator = StochasticDiscriminationClassifier(
        categorical_features={1: 4, 2: 2}, **learner.params
    ).fit(data.X, data.Y)
    model = learner(data)
    assert np.array_equal(model(data, model.Probs), estimator.predict_proba(data.X))
    assert np.array_equal(model(data), estimator.predict(data.X))
    assert np.array_equal(model.coverage(data), estimator.coverage(data.X))


def test_repr_makes_the_same_learner():
    learner = small_learner("classic", target_class="b")
    assert eval(repr(learner)).params == learner.params


def test_cross_validation_learns():
    results = CrossValidation(k=3)(Table("heart_disease"), [StochasticDiscriminationLearner()])
    assert AUC(results)[0] > 0.85


def test_it_can_be_wrapped_by_other_learners():
    data = separable()
    assert np.mean(CalibratedLearner(small_learner())(data)(data) == data.Y) > 0.9


@pytest.mark.parametrize("target", ["b", 1])
def test_a_target_class_gives_one_ruleset_that_decides_at_the_midpoint(target):
    data = separable()
    model = small_learner("classic", target_class=target)(data)
    assert model.ruleset_classes == ("b",)
    assert np.array_equal(model(data), model.coverage(data)[:, 0] > model.estimator.midpoint_[0])


@pytest.mark.parametrize(
    ("method", "target", "cause"),
    [
        ("classic", "z", "'z' is not a value of 'y'"),
        ("classic", "c", "No row has the target class 'c'"),
        ("guided", "a", "classic"),
    ],
)
def test_a_wrong_target_class_is_named(method, target, cause):
    with pytest.raises(ValueError, match=cause):
        small_learner(method, target_class=target)(separable(classes="abc"))


def test_every_kind_of_input_is_predicted():
    data, model = mixed(), mixed_model()
    expected = model(data, model.Probs)
    assert model(data[3], model.Probs) == pytest.approx(expected[3])
    assert model(data.X, model.Probs) == pytest.approx(expected)
    assert model(data[:0], model.Probs).shape == (0, 3)
    assert model(data[:0]).shape == (0,)


@pytest.mark.parametrize("preprocessor", [None, Continuize(), Normalize(), Discretize()])
def test_values_in_another_order_are_matched_by_name(preprocessor):
    data, model = mixed(), small_learner(preprocessors=preprocessor)(mixed())
    reordered = with_values_reversed(data)
    assert model(reordered, model.Probs)[:, ::-1] == pytest.approx(model(data, model.Probs))
    assert np.array_equal(model.coverage(reordered), model.coverage(data))


@pytest.mark.parametrize("preprocessor", [None, Normalize(), lambda data: PCA()(data)(data)])
def test_unrelated_data_is_refused(preprocessor):
    model = small_learner(preprocessors=preprocessor)(separable())
    iris = Table("iris")
    with pytest.raises(DomainTransformationError, match=r"none of the model's features.*'x0'"):
        model(iris.transform(Domain(iris.domain.attributes)))


def test_progress_rises_to_one_and_cancels_by_raising():
    shares = []
    learner = small_learner(preprocessors=SelectByRelief(n_features_to_select=3))
    learner(mixed(), shares.append)
    assert shares == pytest.approx(sorted(shares))
    assert shares[-1] == 1
    assert any(0 < share < 0.1 for share in shares)
    assert any(0.2 < share < 0.9 for share in shares)

    def cancel(share):
        if share > 0.2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        learner(mixed(), cancel)


def test_one_learner_serves_two_threads():
    learner, tables = small_learner(), [mixed(), separable()]
    with ThreadPoolExecutor(2) as pool:
        models = list(pool.map(learner, tables))
    for model, data in zip(models, tables, strict=True):
        assert np.array_equal(model.coverage(data), learner(data).coverage(data))


def test_scores_go_to_the_features_before_preprocessing():
    scores = small_learner(preprocessors=Normalize()).score_data(separable())
    assert scores.shape == (1, 3)
    assert scores.argmax() == 0


def test_saved_models_predict_reordered_data_in_a_new_process(tmp_path):
    data = with_values_reversed(mixed())
    data = data.transform(Domain(data.domain.attributes[::-1]))
    models = [mixed_model(method) for method in METHODS]
    (tmp_path / "in").write_bytes(pickle.dumps((models, data)))
    script = (
        "import pickle, numpy; models, data = pickle.load(open('in', 'rb'));"
        "numpy.save('out', [model(data, model.Probs) for model in models])"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=120)
    expected = [model(mixed(), model.Probs) for model in models]
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)


@pytest.mark.parametrize("preprocessor", [None, Continuize(), SelectByRelief()])
def test_a_saved_model_holds_no_rows(preprocessor):
    people = DiscreteVariable("person", [f"person {row}" for row in range(150)])
    data = mixed().add_column(people, np.arange(150.0), to_metas=True)
    model = small_learner(preprocessors=preprocessor)(data)
    model.instances = data
    saved = pickle.dumps(model)
    assert b"note 7" not in saved
    assert b"person 7" not in saved
    assert not any(value.tobytes() in saved for value in data.X[:, 0] if not np.isnan(value))
    assert pickle.loads(saved)(data, model.Probs) == pytest.approx(model(data, model.Probs))


@each_method
def test_a_saved_model_is_arrays_and_names(method):
    used = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            used.add(module)
            return super().find_class(module, name)

    patch_variable_colors()
    model = mixed_model(method)
    assert len(model.domain.class_var.palette)  # as after any plot in the canvas
    Recorder(io.BytesIO(pickle.dumps(model))).load()
    others = {module for module in used if not module.startswith(("numpy", "Orange.data"))}
    assert others - {"builtins", "datetime"} == {"orangecontrib.discern.classification"}


@pytest.mark.parametrize("of_estimator", [False, True])
def test_a_newer_model_says_so_and_is_saved_again_unchanged(of_estimator):
    state = mixed_model().__getstate__()
    (state["estimator"] if of_estimator else state)["format_version"] += 1
    model = object.__new__(type(mixed_model()))
    with pytest.warns(UserWarning, match="newer version"):
        model.__setstate__(state)
    with pytest.raises(ValueError, match="newer version"):
        model(mixed())
    assert "needs a newer version" in model.name
    assert model.__getstate__() is state


def test_one_row_has_a_coverage_and_a_data_frame_is_told_where_to_go():
    model, data = mixed_model(), mixed()
    assert np.array_equal(model.coverage(data[3]), model.coverage(data[3:4]))
    for call in small_learner(), model.coverage:
        with pytest.raises(TypeError, match="table_from_frame"):
            call(data.to_pandas_dfs()[0])
