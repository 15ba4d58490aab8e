"""The measured water-bearing class of each hole, from its unit inflow, its given class, or both."""

from dataclasses import dataclass

import numpy as np

from geohazard.declarations.water_bearing import WaterClassOptions
from geohazard.errors import InputError
from geohazard.geology.water_classes import classes_from_labels, likeliest_scheme, with_levels
from geohazard.io.table import Table
from geohazard.terms.schemes import WATER_SCHEMES, Scheme, water_scheme
from geohazard.terms.text import _, listing


@dataclass(frozen=True, eq=False)
class WaterTests:
    """``inflow`` is NaN, and ``codes`` 0, at a hole that was not tested."""

    scheme: Scheme
    inflow: np.ndarray
    codes: np.ndarray
    column: str

    @property
    def tested(self) -> np.ndarray:
        return self.codes > 0


def read_tests(
    table: Table,
    inflow: str | None,
    classes: str | None,
    options: WaterClassOptions,
    fallback: Scheme | None = None,
) -> WaterTests:
    """Where a hole's given class and its inflow disagree, the wetter of the two counts."""
    if inflow and not options.breaks and table.heading(inflow) is None:
        table.assign("unit_inflow", inflow)
    heading = table.heading(inflow) if inflow else None
    is_unit_inflow = heading is None or heading.term.key == "unit_inflow"
    values = table.numbers(inflow) if inflow else np.full(len(table), np.nan)
    labels = table.labels(classes) if classes else None
    if inflow and (values < 0).any():
        table.refuse(values < 0, _("An inflow cannot be negative."), table.column(inflow))
    scheme = (
        chosen_scheme(options, heading.scale if heading else 1, heading.term.unit if heading else "")
        or fallback
    )
    if inflow and heading and not is_unit_inflow and (scheme is None or scheme in WATER_SCHEMES.values()):
        raise table.source.error(
            _(
                "'{column}' holds {meaning}, but the class schemes are for unit inflow in L/(s·m). Give "
                "your own 'breaks', or divide the flow by the drawdown."
            ).format(column=table.column(inflow), meaning=_(heading.term.label).lower())
        )
    if inflow and (scheme is None or not scheme.breaks):
        scheme = likeliest_scheme(values, labels)
    given = np.zeros(len(table), int)
    if classes and labels is not None:
        try:
            given, scheme = classes_from_labels(labels, scheme)
        except InputError as error:
            raise InputError(
                f"{table.where(np.ones(len(table), bool), table.column(classes))}: {error}"
            ) from None
    if scheme is None:
        raise table.source.error(
            _(
                "There is no unit inflow and no water-bearing class. Name the column, in 'inflow' or in "
                "'classes'."
            )
        )
    from_inflow = scheme.classify(values)
    if (contradicted := (given > 0) & (from_inflow > 0) & (given != from_inflow)).any():
        table.note(
            _(
                "The given class contradicts the inflow under the {scheme}, and the wetter counts: {holes}."
            ).format(scheme=_(scheme.title), holes=listing(table.names()[contradicted])),
            table.where(contradicted),
        )
    standard = WATER_SCHEMES["regulation"]
    scheme = with_levels(scheme, standard if scheme.unit == standard.unit else None)
    return WaterTests(
        scheme,
        values,
        np.maximum(given, from_inflow),
        table.column(named) if (named := inflow or classes) else "",
    )


def chosen_scheme(options: WaterClassOptions, scale: float = 1, unit: str = "") -> Scheme | None:
    """The scheme that the user asked for, if any. ``scale`` turns their breaks into the standard unit."""
    if options.breaks and options.scheme != "auto":
        raise InputError(_("Give either 'scheme' or 'breaks', not both."))
    if options.breaks:
        return water_scheme([scale * bound for bound in options.breaks], unit)
    return None if options.scheme == "auto" else water_scheme(options.scheme)
