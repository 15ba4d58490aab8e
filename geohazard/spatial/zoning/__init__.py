"""From class probabilities to zones, their polygons, and the verdict on each face."""
