"""The study panel: a dock built from the study's declarations. It works nothing out: the worker does."""
