"""From the rows of a borehole table to one checked row for each hole."""
