"""What the Coverage and Rules widgets share: their inputs, and what can be wrong with them."""

from typing import Any

from Orange.base import Model
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.utils import getmembers
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from orangecontrib.discern.classification import StochasticDiscriminationModel
from orangecontrib.discern.learning import RuleModel
from orangecontrib.discern.regression import StochasticDiscriminationRegressionModel
from orangecontrib.discern.widgets.common import DiscernMixin
from orangecontrib.discern.widgets.tasks import TaskMixin

NAMES_IN_A_MESSAGE = 5


class ModelViewer(DiscernMixin, TaskMixin, OWWidget, openclass=True):  # type: ignore[call-arg]
    """A subclass implements `show_inputs`, for a `model` and `data` that are usable or None."""

    class Inputs:
        model = Input("Model", Model)
        data = Input("Data", Table, default=True)

    class Error(OWWidget.Error):
        other_model = Msg("This widget shows only models from Stochastic Discrimination.")
        unrelated_data = Msg("The {} has none of the model's features, such as '{}'.")

    class Warning(OWWidget.Warning):
        no_rules = Msg("The model has no rules; it predicts the same for every row.")
        no_rows = Msg("The {} has no rows.")
        absent_features = Msg(
            "The {} lacks some of the model's features; they count as missing: {}."
        )

    auto_send = Setting(True)

    def __init__(self) -> None:
        OWWidget.__init__(self)
        TaskMixin.__init__(self)
        self._given_model: Model | None = None
        self._given_data: Table | None = None
        self.model: Any = None
        self.data: Table | None = None

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self._given_model = model

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self._given_data = data

    def handleNewSignals(self) -> None:
        self.cancel()
        self.clear_messages()
        self.model = self.usable_model(self._given_model)
        self.data = self.usable_data(self._given_data)
        self.show_inputs()

    def show_inputs(self) -> None:
        raise NotImplementedError

    def usable_model(self, model: Model | None) -> RuleModel | None:
        if not isinstance(
            model, StochasticDiscriminationModel | StochasticDiscriminationRegressionModel
        ):
            self.Error.other_model(shown=model is not None)
            return None
        try:
            is_constant = model.is_constant
        except ValueError as error:
            self.Error.failed(error)
            return None
        self.Warning.no_rules(shown=is_constant)
        return None if is_constant else model

    def usable_data(self, data: Table | None, role: str = "data") -> Table | None:
        if data is None or self.model is None:
            return None
        if not self.model.can_read(data.domain):
            self.Error.unrelated_data(role, self.model.original_domain.attributes[0].name)
            return None
        absent = [f"'{variable.name}'" for variable in self.model.absent_features(data.domain)]
        if absent:
            more = len(absent) - NAMES_IN_A_MESSAGE
            names = ", ".join(absent[:NAMES_IN_A_MESSAGE])
            self.Warning.absent_features(role, f"{names} and {more} more" if more > 0 else names)
        if not len(data):
            self.Warning.no_rows(role)
            return None
        return data

    def on_failed(self) -> None:
        for _, output in getmembers(self.Outputs, Output):
            output.send(None)
