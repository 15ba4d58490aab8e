"""Variogram models, and how they are fitted."""
