"""What one part of a study has to say, in a form that files, the report and the workbook all draw on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from io import BytesIO
from typing import Any

import pandas as pd

from geohazard.terms.cache import ahead, remembered


@dataclass(frozen=True)
class Plot:
    """``draw`` fills an empty figure of ``size`` inches."""

    title: str
    draw: Callable[[Any], object]
    size: tuple[float, float] = (7.0, 3.4)
    sheet: bool = False
    """A map sheet places its own parts, and has its title on it."""

    def render(self, format: str) -> bytes:
        if format == "png":
            return self._png
        return _rendered(self, format, date.today())

    def begin(self, format: str = "png") -> None:
        """Within a study, have the second process draw it meanwhile."""
        if format != "png" or "_png" not in vars(self):
            ahead(_rendered, self, format, date.today())

    @cached_property
    def _png(self) -> bytes:
        return _rendered(self, "png", date.today())

    def _render(self, format: str) -> bytes:
        from geohazard.report.figures import new_figure, save_figure

        with (
            new_figure(*self.size, layout=None if self.sheet else "constrained") as figure,
            BytesIO() as file,
        ):
            self.draw(figure)
            save_figure(figure, file, format=format, dpi=150 if self.sheet else 120)
            return file.getvalue()


@remembered
def _rendered(plot: Plot, format: str, day: date) -> bytes:
    """A sheet may bear the day's date."""
    return plot._render(format)


@dataclass(frozen=True, eq=False)
class Listing:
    """A table. Its columns have names fit for a program; ``labels`` gives their headers for a reader."""

    title: str
    frame: pd.DataFrame
    labels: dict[str, str] = field(default_factory=dict)
    """In the report, only these columns are shown, if any are given."""
    whole: bool = False
    """Whether the report shows every row, however many."""

    def shown(self) -> pd.DataFrame:
        return self.frame[[name for name in self.labels if name in self.frame] or list(self.frame)]


@dataclass(kw_only=True, eq=False)
class Chapter:
    """All text is in the user's language already. Keys become parts of file names."""

    key: str
    title: str
    trust: list[str] = field(default_factory=list)
    """Validation scores, as sentences."""
    caveats: list[str] = field(default_factory=list)
    """Whatever else bears on the trust that the result deserves. These are in the report's summary too."""
    findings: list[str] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    """How it was made, with every coefficient used."""
    listings: dict[str, Listing] = field(default_factory=dict)
    plots: dict[str, Plot] = field(default_factory=dict)
