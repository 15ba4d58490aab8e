"""How a field may jump across mapped faults."""
