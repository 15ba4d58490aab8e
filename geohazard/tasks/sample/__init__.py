"""Writes the sample mine."""
