"""Pairs of features whose joint effect is more than the sum of their single effects."""
