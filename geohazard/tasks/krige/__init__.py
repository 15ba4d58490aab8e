"""Interpolates a column of the boreholes."""
