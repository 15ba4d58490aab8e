"""The look that all figures share, and how they are saved."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import IO, Any, Literal

import matplotlib
from cycler import cycler
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
"""Okabe and Ito's colours, which stay apart under colour blindness."""
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")


def series_classes(names: Iterable[str]) -> tuple[tuple[str, str, str], ...]:
    """(value, label, colour) for a layer that is coloured by these names."""
    return tuple((name, name, colour) for name, colour in zip(names, cycle(SERIES)))


@contextmanager
def new_figure(
    width: float, height: float, *, layout: Literal["constrained"] | None = "constrained"
) -> Iterator[Figure]:
    """A figure, sized in inches. Draw and save it within the block, where ``$`` stays a dollar sign."""
    style: Any = {
        "font.family": font_families(),
        "font.size": 9,
        "text.parse_math": False,
        "text.usetex": False,
        "text.hinting": "no_hinting",
        "axes.prop_cycle": cycler(color=SERIES),
        "axes.formatter.useoffset": False,
        "axes.titlesize": 10,
        "legend.frameon": False,
        "svg.hashsalt": "geohazard",
    }
    with matplotlib.rc_context():
        matplotlib.rcdefaults()  # A script's own style would reach only the figures drawn in its process.
        matplotlib.rcParams.update(style)
        yield Figure(figsize=(width, height), layout=layout)


def save_figure(
    figure: Figure, target: Path | IO[bytes], *, format: str | None = None, dpi: int = 150
) -> None:
    """Write PNG, PDF or SVG, with no date inside, so that the same figure gives the same file."""
    format = format or Path(str(target)).suffix.lower().lstrip(".")
    settings: Any = {
        "png": {"pil_kwargs": {"compress_level": 3}},
        "pdf": {"metadata": {"CreationDate": None}},
        "svg": {"metadata": {"Date": None}},
    }[format]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        if format == "png" and (engine := figure.get_layout_engine()):
            # Left to itself, savefig goes through the whole drawing twice.
            figure.set_dpi(dpi)
            FigureCanvasAgg(figure)
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(target, format=format, dpi=dpi, **settings)


@cache
def font_families() -> list[str]:
    """The second font comes with the package, so that Chinese never shows as boxes."""
    font_manager.fontManager.addfont(str(files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc"))
    return ["DejaVu Sans", "Noto Sans CJK SC"]
