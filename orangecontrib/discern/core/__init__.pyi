from .compilation import on_compilation as on_compilation
from .discrimination.classifier import (
    StochasticDiscriminationClassifier as StochasticDiscriminationClassifier,
)
from .discrimination.regressor import (
    StochasticDiscriminationRegressor as StochasticDiscriminationRegressor,
)
from .discrimination.short.estimators import ShortRulesClassifier as ShortRulesClassifier
from .discrimination.short.estimators import ShortRulesRegressor as ShortRulesRegressor
from .discrimination.short.model import POINTS_TO_DOUBLE as POINTS_TO_DOUBLE
from .discrimination.short.testing import folds_for as folds_for
from .interactions.search import find_interactions as find_interactions
from .relief.compact import CompactSet as CompactSet
from .relief.estimators import ReliefF as ReliefF
from .relief.estimators import RReliefF as RReliefF
from .relief.noise.verdict import Verdict as Verdict
from .relief.rounds import Scores as Scores
from .relief.selection import NONE_SELECTED as NONE_SELECTED
from .relief.selection import SIGNIFICANCE as SIGNIFICANCE
from .relief.selection import Standing as Standing
from .relief.selection import needs_test as needs_test
from .relief.selection import rank_features as rank_features
from .relief.selection import select_features as select_features
from .relief.selector import ReliefSelector as ReliefSelector
from .relief.selector import noise_test as noise_test
from .relief.stability import cross_validated_ranking as cross_validated_ranking
from .relief.study import CrossValidatedRanking as CrossValidatedRanking
from .relief.study import Study as Study
from .relief.turf import TuRF as TuRF
from .rows.labels import Labels as Labels
from .rows.labels import noun_in as noun_in
from .rows.structure import Dependence as Dependence
from .rules.limits import HIGHEST_COUNTS as HIGHEST_COUNTS
from .rules.limits import HIGHEST_DEVIATION as HIGHEST_DEVIATION
from .rules.limits import HIGHEST_FOR_SHORT_RULES as HIGHEST_FOR_SHORT_RULES
