"""The prescribed roof check: whether the fractures reach the aquifer."""
