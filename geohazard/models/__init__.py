"""The three estimators and their file format."""
