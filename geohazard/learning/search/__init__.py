"""Seeded, bounded, cancellable population searches."""

from geohazard.learning.search.minimise import METHODS, SearchResult, each, minimise

__all__ = ["METHODS", "SearchResult", "each", "minimise"]
