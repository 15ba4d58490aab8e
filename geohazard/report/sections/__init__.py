"""The ground seen from the side: sections and borehole columns."""
