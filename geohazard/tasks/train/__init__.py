"""Trains and compares the three kinds of model."""
