"""Every constant that shapes a short list. They are one configuration for all data."""

# Rows
MOST_ROWS = 20_000
MOST_SUMS = 400_000  # rows × classes in the search
TEACHER_ROWS = 4000  # the full model is fitted to this many, and fills smaller tables up to it
MADE_UP_PER_ROW = 10
MADE_UP_CELLS = 5_000_000
MADE_UP_ANSWERS = 10_000  # rows × classes
MADE_UP_WEIGHT_FOR_CLASSES = 1.0  # of them all, against that of the real rows
MADE_UP_WEIGHT_FOR_NUMBERS = 3.0
LONGEST_WAY = 0.5  # from one row to the other
LEAST_VALUES = 20  # of a feature whose made-up values lie between real ones
TEACHER_SAY = 0.4  # in a real row's goal
LEAST_ROWS = 5  # real ones, in a rule

# Conditions
MOST_CUTS = 40
MOST_FEATURES = 100
CONDITION_COST = 1.03  # the factor by which another condition must raise a rule's gain
CONDITION_PRICE = 0.6  # and the χ² that it must add beyond that
DIGIT_COST = 1.05  # the factor for another digit in a threshold

# The search
STARTS = 4  # features, on both sides of whose best cut a rule is begun
PASSES = 2  # in which each rule may give way to a better one
LEAST_SHARE = 1e-3  # of the loss without rules

# Points
RIDGE = 0.25
LEAST_FOR_A_CLASS = 2.0  # as χ²; with many classes, a rule gives no points for less
STEPS_IN_DEVIATION = 20  # at least, of a numeric target
