"""A mine assessed on one grid: its files, one module for each section, and what is written."""
