"""Our own objects as JSON and arrays, and back. Decoding sets attributes, and never calls a constructor."""

import enum
import hashlib
import json
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

import numpy as np
import pandas as pd
import shapely

_PACKAGES = tuple(
    f"geohazard.{name}." for name in ("terms", "spatial", "learning", "geology", "models", "hazards")
)
_PLAIN = frozenset({type(None), bool, int, float, str})
_COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """A tree that JSON holds. Numeric arrays are appended to ``arrays``. Raises TypeError for other kinds."""

    def each(items: Any) -> list[Any]:
        return [item if type(item) in _PLAIN else encode(item, arrays) for item in items]

    match value:
        case enum.Enum():
            return ["enum", _name_of(type(value)), value.name]
        case np.generic():
            return ["scalar", encode(np.asarray(value), arrays)]
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray() if value.dtype.hasobject:
            return ["objects", value.shape, each(value.ravel())]
        case np.ndarray():
            arrays.append(value)
            return ["array", len(arrays) - 1]
        case dict():
            return ["dict", each(value), each(value.values())]
        case set() | frozenset():
            return [type(value).__name__, each(sorted(value, key=repr))]
        case list() | tuple() if type(value).__name__ in _COLLECTIONS:
            return [type(value).__name__, each(value)]
        case shapely.Geometry():
            return ["shape", value.wkb_hex]
        case pd.Series():
            cells = value.to_numpy() if isinstance(value.dtype, np.dtype) else value.to_numpy(object, None)
            return ["series", *each([cells, value.index.to_numpy(), value.name]), str(value.dtype)]
        case pd.DataFrame():
            return ["frame", *each([dict(value.items()), value.index.to_numpy(), value.attrs])]
        case _ if value is pd.NA or value is pd.NaT:
            return None
        case Path():
            return ["file", str(value), _file_digest(value)]
        case bytes():
            return ["bytes", encode(np.frombuffer(value, np.uint8), arrays)]
        case partial() | MethodType() | FunctionType():
            return ["function", each(_parts_of(value))]
        case type():
            return ["class", _name_of(value)]
        case _ if hasattr(value, "to_wkt"):
            return ["system", value.to_wkt()]
        case _ if hasattr(value, "isoformat"):
            return ["date", value.isoformat()]
    kind, state = type(value), value.__getstate__() or {}
    stated = {k: v for k, v in dict.items(state) if not isinstance(getattr(kind, k, 0), cached_property)}
    return ["object", _name_of(kind), encode(dict(sorted(stated.items())), arrays)]


def decode(tree: Any, arrays: list[np.ndarray]) -> Any:
    """What was encoded. Files, functions, classes and dates serve only in a digest, and are refused."""

    def each(items: Any) -> list[Any]:
        return [decode(item, arrays) for item in items]

    match tree:
        case None | bool() | int() | float() | str():
            return tree
        case ["array", number]:
            return arrays[number]
        case ["bytes", array]:
            return decode(array, arrays).tobytes()
        case ["scalar", array]:
            return decode(array, arrays)[()]
        case ["objects", shape, items]:
            return np.fromiter(each(items), object).reshape(shape)
        case ["dict", keys, values]:
            return dict(zip(each(keys), each(values), strict=True))
        case ["shape", text]:
            return shapely.from_wkb(text)
        case ["system", text]:
            return import_module("pyproj").CRS.from_wkt(text)
        case ["series", *parts, dtype]:
            cells, index, name = each(parts)
            return pd.Series(cells, index, dtype, name)
        case ["frame", *parts]:
            columns, index, attributes = each(parts)
            frame = pd.DataFrame(columns, index)
            frame.attrs = attributes
            return frame
        case ["enum", name, member]:
            return _class_named(name).__members__[member]
        case ["object", name, attributes]:
            made = object.__new__(_class_named(name))
            vars(made).update(decode(attributes, arrays))
            return made
        case [kind, items] if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](each(items))
    raise ValueError(tree[0])


def digest(value: Any) -> str:
    """A text that changes with anything in the value, or in a file that it names."""
    arrays: list[np.ndarray] = []
    found = hashlib.sha256(json.dumps(encode(value, arrays)).encode())
    for array in arrays:
        found.update(f"{array.dtype}{array.shape}".encode())
        found.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return found.hexdigest()[:32]


def _parts_of(function: Any) -> list[Any]:
    """All that decides what one of our functions does, besides the source."""
    if isinstance(function, partial):
        return [function.func, function.args, function.keywords]
    if isinstance(function, MethodType):
        return [function.__func__, function.__self__]
    held = [cell.cell_contents for cell in function.__closure__ or ()]
    return [_name_of(function), function.__code__.co_firstlineno, function.__defaults__, held]


def _name_of(kind: Any) -> str:
    if not kind.__module__.startswith("geohazard."):
        raise TypeError(kind)
    return f"{kind.__module__}:{kind.__name__}"


def _class_named(name: str) -> Any:
    module, own = name.split(":")
    kind = getattr(import_module(module), own) if module.startswith(_PACKAGES) else None
    if not isinstance(kind, type) or kind.__module__ != module:
        raise ValueError(name)
    return kind


def _file_digest(source: Path) -> list[str]:
    """Of all that a folder holds, or of a file and its side files, such as a Shapefile's."""
    path = Path(str(source).partition("|")[0])
    files = path.rglob("*") if path.is_dir() else (f for f in path.parent.iterdir() if f.stem == path.stem)
    found = []
    for file in sorted(filter(Path.is_file, files)):
        with file.open("rb") as content:
            found.append(file.name + hashlib.file_digest(content, "sha256").hexdigest())
    return found
