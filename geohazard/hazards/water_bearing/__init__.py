"""The water-bearing class of an aquifer, and its zoning."""
