"""The shared vocabulary: factors, units, class schemes and translations."""
