"""Surfaces and zonings as GeoTIFFs."""
