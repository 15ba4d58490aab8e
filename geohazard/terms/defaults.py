"""Defaults that both the task declarations and the numerical code need."""

RISK = 0.2
GUARD_RADIUS = 50.0
