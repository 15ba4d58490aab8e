"""Grids, variograms, kriging and zoning, on arrays."""
