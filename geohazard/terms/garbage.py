"""How often Python looks for garbage."""

import atexit
import gc


def collect_seldom() -> None:
    """For a process of our own: Python would spend a tenth of a study in looking for garbage."""
    gc.set_threshold(100_000, 20, 50)
    atexit.register(gc.freeze)
