"""Statistical learning that knows nothing of mines."""
