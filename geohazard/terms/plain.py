"""Values in the types that strict JSON holds."""

import dataclasses
import math
from pathlib import Path
from typing import Any


def plain(value: Any) -> Any:
    """Dataclasses become dicts of their public attributes, arrays lists, paths text, and NaN None."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {name: item for name, item in vars(value).items() if not name.startswith("_")}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value
