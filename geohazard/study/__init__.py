"""A study: its file, the graph of its assessments, and what it writes."""
