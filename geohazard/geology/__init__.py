"""Formulas of mine hydrogeology, on arrays and frames."""
