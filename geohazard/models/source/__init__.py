"""The source of a water sample, learned from its chemistry."""
