"""The prescribed floor check: the inrush coefficient against its limits."""
