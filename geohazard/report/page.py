"""One self-contained HTML page from sections of sentences, tables and plots. All text is escaped."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from geohazard.report.chapter import Listing, Plot
from geohazard.report.headers import readable_cell, readable_name
from geohazard.terms.text import _, current_language

UNEDITED = b"Written by GeoHazard"
"""The comment that ends a Word file's archive. A word processor drops it on saving."""
_MOST_ROWS = 15
_SHARES = ("share", "weight")
_OF_FACTORS = ("factor", "first", "second")
_CHANCES = ("confidence", "chance")


@dataclass(frozen=True)
class Block:
    heading: str = ""
    lines: Sequence[str] = ()
    listings: Sequence[Listing] = ()
    plots: Sequence[Plot] = ()
    verdict: str = ""
    """The sentence that a reader must not miss."""
    links: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The files beside a web page, by what they show."""

    def __bool__(self) -> bool:
        return bool(self.verdict or self.links or self.lines or self.listings or self.plots)


@dataclass(frozen=True)
class PageSection:
    title: str
    blocks: Sequence[Block]
    new_page: bool = False
    signed: bool = False
    """Ends with lines for signatures."""


@dataclass(frozen=True)
class Page:
    title: str
    alerts: Sequence[str]
    sections: Sequence[PageSection]
    subtitle: str = ""

    @property
    def plots(self) -> list[Plot]:
        return [plot for section in self.sections for block in section.blocks for plot in block.plots]


class Cells(NamedTuple):
    headers: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    remark: str


def signatories() -> list[str]:
    return [_("Prepared by"), _("Checked by"), _("Chief engineer")]


def render_html(page: Page) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("geohazard.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.globals |= {"embedded": _embedded, "printed": printed, "signatories": signatories}
    return environment.get_template("report.html").render(vars(page), language=current_language()).lstrip()


def _embedded(plot: Plot) -> str:
    return "data:image/png;base64," + base64.b64encode(plot.render("png")).decode()


def printed(listing: Listing) -> Cells:
    """Without the columns in which nothing stands."""
    frame = listing.shown()
    if len(frame):
        frame = frame.loc[:, ~(frame.isna() | frame.isin([""])).all()]
    most = len(frame) if listing.whole else _MOST_ROWS
    columns = [
        [_cell(value, str(name)) for value in cells.iloc[:most].tolist()] for name, cells in frame.items()
    ]
    rest = _("The workbook has all {count} rows.").format(count=len(frame))
    return Cells(
        [listing.labels.get(name) or readable_name(str(name)) for name in frame],
        [pd.api.types.is_numeric_dtype(dtype) and dtype != np.dtype(bool) for dtype in frame.dtypes],
        list(zip(*columns, strict=True)),
        rest if len(frame) > most else "",
    )


def _cell(value: Any, column: str) -> str:
    if isinstance(value, bool | np.bool_):
        return _("yes") if value else _("no")
    if pd.isna(value):
        return "–"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    if not isinstance(value, float):
        return str(readable_cell(value) if column in _OF_FACTORS else value)
    words = set(column.split("_"))
    if words & {*_SHARES, *_CHANCES} and 0 <= value <= 1:
        return percent(value, chance=bool(words & set(_CHANCES)))
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percent(share: float, chance: bool = False) -> str:
    """Rounding does not turn some into none, or most into all; and no ``chance`` is a certainty."""
    if not chance and round(share, 6) in (0, 1):
        return f"{100 * share:.0f} %"
    return "< 0.1 %" if share < 0.001 else "> 99.9 %" if share > 0.999 else f"{100 * share:.1f} %"
