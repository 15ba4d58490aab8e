"""Defaults that both the task declarations and the numerical code need."""

RISK = 0.2
GUARD_RADIUS = 50.0
LEAST_CASES = 15
LEAST_TESTED_HOLES = 4
"""The fewest rows that an inrush model, and a water-bearing class model, are trained on."""

MPA_PER_METRE = 0.00981
DAMAGE_COEFFICIENTS = (0.0085, 0.1665, 0.1079, -4.3579)
"""Floor damage depth per metre of depth, per degree of dip and per metre of face width, and a constant."""
HEIGHT_ERROR = 0.25
"""The standard deviation of a true fracture height, as a share of the formula's."""
PROTECTIVE_RATIO = 4.0
