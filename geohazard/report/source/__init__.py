"""Tables and plots of water source models."""
