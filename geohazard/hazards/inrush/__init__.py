"""The learned probability of a floor inrush, and its zoning."""
