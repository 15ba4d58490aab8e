"""What a task hands back, and how it is written where an output is asked for."""
