"""Map sheets."""
