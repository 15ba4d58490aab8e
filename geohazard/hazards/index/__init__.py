"""The vulnerability and water-abundance indices."""
