"""Every constant that shapes a model. They are one configuration for all data."""

from typing import NamedTuple

# Conditions
CUTS_FOR_ONE_FEATURE = 256  # divided by √features
LEAST_CUTS = 15
MOST_CUTS = 127
MOST_CUTS_IN_CELLS = 63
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

# Cells
CELL_ROWS = 5120  # of which a member trains on 4,096
N_PARTITIONS = 4
GOAL_SHARE_IN_CELLS = 1 / 3  # for each partition
SPLIT_ROWS = 512
LEAST_SPLIT_SIDE = 0.05

# Calibration
ROWS_FOR_CALIBRATION = 30_000
SLOPE_RIDGE = 0.05
INTERCEPT_RIDGE = 1.0
PRIOR_SLOPE = 2.0


# Held-out rows
ROWS_FOR_COUNTS = 20_000  # to which a table of counts is written out
TRUST_IN_MIX = 0.75  # of the held-out rows' choice between the regressor's two starts
START = 0.4
MIX = (0.7, 0.5, 10)

# Trends
MOST_INPUTS = 512  # unless there are fewer rows than this
TREND_CATEGORIES = 160
CATEGORY_SCALE = 2.0
TREND_REACH = 0.1  # how far past the range of a feature its slope goes on, in such ranges
TREND_RIDGES = (1e-3, 0.1, 3.0, 30.0, 300.0, 3000.0)
DISCRIMINANT_RIDGE = 1.0


class Tactics(NamedTuple):
    """How correcting rules grow."""

    rate: float = 0.25
    ridge: float = 5.0
    search_ridge: float = 5.0
    longest_step: float = 1e9
    max_length: int = 8
    candidates: float = 4.0
    nudges: int = 0
    patience: int = 2
    least_rise: float = 1.0
    anchor_draws: int = 3
    unit: float = 0.6
    sample: float = 1.0
    even_draws: float = 0.2
    round_size: int = 8
    search_rows: int = 16384
    most_rules: int = 3000
    least_sweeps: int = 40
    first_sweeps: int = 8
    tolerance: float = 0.0
    overrun: float = 1.3
    lookout: float = 1.3
    finish: float = 0.0


FOR_NUMBERS = Tactics(most_rules=5000)
FOR_CLASSES = Tactics(ridge=1.0, search_ridge=1.0, longest_step=3.0, first_sweeps=4)
