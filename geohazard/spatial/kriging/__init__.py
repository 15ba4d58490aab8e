"""Kriging: the estimators, and the solvers behind them."""
