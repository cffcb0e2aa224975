from .compilation import on_compilation as on_compilation
from .discrimination.classifier import (
    StochasticDiscriminationClassifier as StochasticDiscriminationClassifier,
)
from .relief.estimators import ReliefF as ReliefF
from .relief.estimators import RReliefF as RReliefF
from .relief.selection import SIGNIFICANCE as SIGNIFICANCE
from .relief.selection import select_features as select_features
from .relief.selector import noise_test as noise_test
from .relief.stability import cross_validated_ranking as cross_validated_ranking
from .relief.turf import TuRF as TuRF
from .rules.limits import HIGHEST_COUNTS as HIGHEST_COUNTS
from .rules.limits import HIGHEST_DEVIATION as HIGHEST_DEVIATION
