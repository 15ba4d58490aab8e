"""Defaults that both the task declarations and the numerical code need."""

RISK = 0.2
GUARD_RADIUS = 50.0

MPA_PER_METRE = 0.00981
DAMAGE_COEFFICIENTS = (0.0085, 0.1665, 0.1079, -4.3579)
"""Floor damage depth per metre of depth, per degree of dip and per metre of face width, and a constant."""
