"""Tables and plots of inrush models."""
