"""The probability of a floor water inrush, learned from past cases."""
