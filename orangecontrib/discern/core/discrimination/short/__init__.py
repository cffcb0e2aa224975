"""Short Rules: a base score and a few rules with points, which a person can add up."""
