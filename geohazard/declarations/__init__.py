"""What each task takes and gives. Nothing here imports a numerical library."""
