"""Stochastic Discrimination: many weak, enriched rules that decide together by coverage."""
