"""Every constant that shapes a model. Only the size of a table chooses among them."""

import math
from typing import NamedTuple

# Conditions
CUTS_FOR_ONE_FEATURE = 256  # divided by √features
LEAST_CUTS = 15
MOST_CUTS = 127
MOST_CUTS_IF_LARGE = 63  # to spare memory: above CELL_ROWS, or MOST_ROWS_FOR_FINE_CUTS
FINE_CUTS_FOR_ONE_FEATURE = 1024  # for numbers, and for classes above FEW_ROWS
MOST_FINE_CUTS = 255
MOST_ROWS_FOR_FINE_CUTS = 50_000
BOUNDARY_CUTS = 4
LEAST_BOUNDARY_Z = 6.0
ROWS_FOR_CUTS = 32_768
MAX_CATEGORIES = 1024

# The classic method
CLASSIC_MAX_LENGTH = 4
CLASSIC_BATCH_SIZE = 6
CLASSIC_ATTEMPTS_PER_RULE = 100

# The strategies other than batches
THRESHOLD_RISE = 0.002  # for each rule that `increasing` turns down

# The guided method
GUIDED_MAX_LENGTH = 24
GUIDED_BATCH_SIZE = 2
BATCH_AIM = 1.5  # times the goal: the coverage from which a batch's rules should least deviate
N_MEMBERS = 5
ANCHOR_DRAWS = 30
FEATURE_DRAWS = 5
MAX_FRUITLESS_STEPS = 2
LEAST_Z_FOR_GAPS = 2.0  # for a condition that a value is missing, or known
MAX_FAILURES_IN_A_ROW = 200
WAY_TO_RIVAL = 192  # in 256ths: how far from the anchor a numeric feature is cut
LEAST_RULES_PER_GOAL = 60  # over all classes; on an easy table, more rules cost little
RULE_LIMIT = (7.0, 0.4)  # a ruleset has at most 7 × goal × (rows of the class)^0.4 rules
GUIDED_ATTEMPTS_PER_RULE = 4
LEAST_COVER_POWER = 0.6
MAX_FEATURES_FOR_CANDIDATES = 150


def breadth(n_features: int) -> float:
    """What the number of candidates for a condition grows with."""
    return math.sqrt(min(n_features, MAX_FEATURES_FOR_CANDIDATES))


class Kind(NamedTuple):
    """How one of a class's guided rulesets grows."""

    goal_share: float  # of `rules_per_row`
    candidates: float  # at each step, times √features
    penalty: float  # a candidate scores √(class rows covered) − penalty × √(other rows covered)
    least_cover: float  # times (rows of the class)^LEAST_COVER_POWER
    impurity: float  # a rule is finished at this many other rows for each row of the class
    adaptive: bool  # whether features that have done well are drawn more often


BROAD = Kind(0.5, candidates=0.6, penalty=2.25, least_cover=0.075, impurity=0.06, adaptive=False)
FOCUSED = Kind(0.5, candidates=1.4, penalty=1.8, least_cover=0.12, impurity=0.0, adaptive=True)
KINDS = (BROAD, FOCUSED)
# With many rows, a greedier search overfits less than it gains.
KINDS_IN_CELLS = (BROAD._replace(adaptive=True), FOCUSED._replace(candidates=2.5))

# Adaptive draws
LEAST_ROWS_FOR_CREDIT = 5
CREDIT_PER_Z = 1.25  # so that a useless feature earns 1 on average
PSEUDO_TRIALS = 4.0
LEAST_MERIT = 0.001
UNIFORM_DRAWS = 0.1

# The pair screen
MAX_FEATURES_FOR_PAIRS = 2000
LEAST_SIDE = 0.1
PAIR_MARGIN = 0.5
MAX_PAIRS = 3
PAIR_DRAWS = 0.7
PAIR_DRAWS_IN_CELLS = 0.2  # as there both kinds of rule follow them

# Cells
CELL_ROWS = 5120  # of which a member trains on 4,096
N_PARTITIONS = 3
GOAL_SHARE_IN_CELLS = 1 / 3  # for each partition
SPLIT_ROWS = 512
LEAST_SPLIT_SIDE = 0.05

# Calibration
ROWS_FOR_CALIBRATION = 20_000
SLOPE_RIDGE = 0.05
INTERCEPT_RIDGE = 1.0
PRIOR_SLOPE = 2.0
MOST_AGAINST = 0.75  # the weight of near misses against a class, as a share of that of coverage


# Held-out rows
ROWS_FOR_COUNTS = 20_000  # to which a table of counts is written out
TRUST_IN_MIX = 0.75  # of the held-out rows' choice between the regressor's two starts
HEAD_START = 0.25  # the part of the calibrated scores from which a classifier's correction starts
USUAL_MIX = (0.6, 0.5)  # of the calibrated scores and the points
MIX_RIDGE = 4.0

# Trends
MOST_INPUTS = 512  # numbers; a table with more rows than this too gets no slopes for them
TREND_CATEGORIES = 160
CATEGORY_SCALE = 2.0
TREND_REACH = 0.1  # how far past the range of a feature its slope goes on, in such ranges
TREND_RIDGES = (1e-3, 0.1, 3.0, 30.0, 300.0, 3000.0)
DISCRIMINANT_RIDGE = 1.0

# Correcting rules
ROUND_SIZE = 8
ERROR_UNIT = 0.6  # of a typical error
EVEN_DRAWS = 0.2  # the share of the candidates whose features are drawn without regard to merit
SEARCH_ROWS = 16_384  # that a round looks at to choose conditions; points come from all rows
LEAST_ODDS = 12.0  # the χ² from which a single level gets a rule
RATE_FOR_LEVELS = 0.9
LOOKOUT = 1.3  # members go on to this many times their best number of sweeps
FINISH = 0.4  # sweeps on all rows, for each one up to the best
FEW_ROWS = 3000
MOST_HASTE = 2.5  # as in `Tactics.suited`


class Tactics(NamedTuple):
    """How correcting rules grow."""

    rate: float  # the part of a Newton step that a rule gets as points
    longest_step: float
    ridge: float  # added to the curvature of a rule's rows, for its points
    search_ridge: float  # likewise, when conditions are compared
    max_length: int
    candidates: float  # at each step, times √features
    anchor_draws: int  # the anchor is the worst served of this many rows
    scanned: int  # levels that a round looks at alone
    most_rules: int  # for a member, before the finish; with more classes, times ∛(classes / 2)
    least_sweeps: int  # without a gain, before members stop
    least_gain: float  # as a share of the first loss

    def suited(self, n_rows: int, max_length: int) -> "Tactics":
        """Very many rows bear fewer, longer steps, which keeps the time in step with the rows."""
        haste = min(max(n_rows / SEARCH_ROWS, 1) ** 0.5, MOST_HASTE)
        return self._replace(
            rate=round(self.rate * haste, 3),
            most_rules=round(self.most_rules / haste),
            max_length=min(max_length, self.max_length),
        )


FOR_NUMBERS = Tactics(
    rate=0.25,
    longest_step=math.inf,
    ridge=1.0,
    search_ridge=1.0,
    max_length=10,
    candidates=5.0,
    anchor_draws=4,
    scanned=0,
    most_rules=5000,
    least_sweeps=8,
    least_gain=1e-5,
)
# Rules for classes are short, since the enriched rules already follow fine borders.
FOR_CLASSES = Tactics(
    rate=0.2,
    longest_step=3.0,
    ridge=0.4,
    search_ridge=1.0,
    max_length=6,
    candidates=5.0,
    anchor_draws=1,
    scanned=96,
    most_rules=3200,
    least_sweeps=6,
    least_gain=2e-4,
)
# With few rows the enriched rules do most of the work, and a greedy search would only overfit.
FOR_CLASSES_IN_FEW_ROWS = FOR_CLASSES._replace(
    rate=0.3, max_length=8, candidates=2.0, scanned=0, most_rules=700, least_sweeps=3
)
