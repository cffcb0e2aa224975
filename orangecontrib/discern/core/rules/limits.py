"""The highest value that each parameter takes. Widgets read this too, so it imports nothing."""

HIGHEST_DEVIATION = 0.5  # of any quantity between 0 and 1
HIGHEST_COUNTS = {
    "n_rules": 1_000_000,
    "rules_per_row": 10_000,
    "max_length": 64,
    "batch_size": 12,  # each subset of a batch is tried
}
HIGHEST_FOR_SHORT_RULES = {"n_rules": 50, "max_length": 8}
