"""The body of each task: read, call, write."""
