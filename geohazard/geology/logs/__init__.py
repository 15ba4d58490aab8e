"""Borehole logs, and the factors that follow from them."""
