"""What a program that keeps a study open, such as the QGIS panel, can ask about it."""
