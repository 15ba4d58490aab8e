"""Drawings to scale: one model, shown as a picture or written as DXF."""
