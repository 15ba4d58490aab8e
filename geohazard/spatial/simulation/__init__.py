"""Conditional simulation: possible grounds that all honour the boreholes."""
