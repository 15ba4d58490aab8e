"""What a task made: scores and files for any program, and objects for a script."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from geohazard.declarations.kinds import Kind, Option
from geohazard.errors import InputError
from geohazard.terms.plain import plain
from geohazard.terms.questions import asking
from geohazard.terms.text import _, current_language, listing, use_language

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from matplotlib.axes import Axes
    from numpy import ndarray
    from pandas import DataFrame

    from geohazard.models.base import FactorModel
    from geohazard.report.chapter import Plot
    from geohazard.report.maps.overlays import Overlays
    from geohazard.spatial.surface import Surface
    from geohazard.spatial.zoning.rule import Zoning

T = TypeVar("T")
_PARTS_FOR = {
    Kind.TABLE: ("table", "holes"),
    Kind.POINTS: ("holes", "table"),
    Kind.POLYGONS: ("polygons",),
    Kind.RASTER: ("zoning", "surface"),
}


@dataclass(frozen=True, kw_only=True)
class Layer:
    """An output that a GIS should load, and how to draw it."""

    path: Path
    title: str
    name: str | None = None
    """The layer within a GeoPackage."""
    field: str | None = None
    """The field that a vector layer is coloured by; a raster is coloured by its first band."""
    classes: tuple[tuple[int | str, str, str], ...] = ()
    """(value, label, colour) for each class. Without them the colours are a ramp."""
    label_field: str | None = None
    hollow_field: str | None = None
    """Points where this field is not ``measured`` are drawn hollow."""
    outline: bool = False
    hatched: bool = False
    visible: bool = True
    log_scale: bool = False
    """A ramp is spread over the logarithm."""
    describes: Path | None = None
    """The zoning raster whose classes or verdicts this layer shows: it is left off the sheet of any other."""
    notes: tuple[str, ...] = ()
    """Sentences that any map of this layer must carry."""


class Part(Generic[T]):
    """An object that some results hold. Set it to a function, and it is made when first asked for."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, result: Any, part: T | Callable[[], T]) -> None:
        result.kept[self.name] = part

    def __get__(self, result: Any, owner: type) -> T:
        return result.part(self.name)


class _Parts:
    zoning: "Part[Zoning]" = Part()
    surface: "Part[Surface]" = Part()
    bands: "Part[dict[str, ndarray]]" = Part()
    model: "Part[FactorModel]" = Part()
    holes: "Part[GeoDataFrame]" = Part()
    polygons: "Part[GeoDataFrame]" = Part()
    faces: "Part[GeoDataFrame]" = Part()
    table: "Part[DataFrame]" = Part()
    overlays: "Part[Overlays]" = Part()


@dataclass(repr=False, eq=False)
class Result(_Parts):
    """What a task made. Give it to another task in place of a file.

    ``result["rmse"]`` looks up a value or a file by name, and ``print(result)`` gives the summary.
    A result has those of the objects below that apply to its task.

    Attributes
    ----------
    zoning : Zoning
        ``zones`` is a 2-D array of classes, from 1 for the safest; 254 is not assessed and 255 is outside.
        It also has ``probabilities``, ``areas``, ``scheme`` and ``grid``.
    surface : Surface
        ``estimate`` and ``std`` are 2-D arrays, north first. It also has ``exceedance(threshold)``,
        ``quantile(probability)``, ``grid`` and ``crs``.
    bands : dict of arrays
        The bands of the raster that ``krige`` would write, by name.
    model : InrushModel, WaterClassModel or SourceModel
        The fitted model.
    holes, polygons, faces : GeoDataFrame
        The boreholes with what was found at them, the zones, and the faces with their verdicts.
    table : DataFrame or GeoDataFrame
        The task's main table, with geometry where its rows have positions.
    values : dict
        Scores and small tables, in types that JSON can hold.
    files : dict of paths
        What was written.

    Examples
    --------
    >>> import geohazard
    >>> kriged = geohazard.krige("boreholes.csv", field="water_level", cell_size=100)
    >>> kriged.surface.estimate.ndim, kriged.files
    (2, {})
    >>> geohazard.zone(kriged, breaks=[1000]).polygons.geom_type.unique().tolist()
    ['Polygon']
    """

    values: dict[str, Any] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    layers: list[Layer] = field(default_factory=list)
    """The topmost first."""
    figures: list[Path] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    """Lines for a person to read."""
    plots: dict[str, "Plot"] = field(default_factory=dict)
    """What a notebook shows."""
    kept: dict[str, Any] = field(default_factory=dict)
    language: str = field(default_factory=current_language)
    answers: dict[str, str] | None = None
    """These and the language also hold for the objects that are made later."""

    def __getitem__(self, name: str) -> Any:
        return self.values[name] if name in self.values else self.files[name]

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def part(self, name: str) -> Any:
        if name not in self.kept:
            raise AttributeError(self._lacks(name))
        if callable(self.kept[name]):
            with use_language(self.language), asking(self.answers):
                self.kept[name] = self.kept[name]()
        return self.kept[name]

    def input_for(self, option: Option) -> Any:
        """What another task takes from this result: what has the option's name, or else suits its kind."""
        names = _PARTS_FOR.get(option.kind, ())
        if option.name in self.files and option.name not in self.kept:
            return self.files[option.name]
        for name in (option.name, *names):
            if name in self.kept:
                return self.part(name)
        raise InputError(self._lacks(listing(names) or option.name))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the zoning, the surface or the rows in ground coordinates, on ``ax`` or on new axes."""
        from geohazard.results.views import plot

        with use_language(self.language):
            return plot(self, ax)

    def to_dict(self) -> dict[str, Any]:
        """All but the objects, in types that JSON can hold."""
        return {
            name: plain(getattr(self, name)) for name in ("values", "files", "layers", "figures", "summary")
        }

    def _repr_html_(self) -> str:
        from geohazard.results.views import html

        with use_language(self.language):
            return html(self)

    def _lacks(self, name: str) -> str:
        lacks = _("This result has no {name}. It has: {parts}.")
        return lacks.format(name=name, parts=listing([*self.kept, "values", "files"], most=20))
