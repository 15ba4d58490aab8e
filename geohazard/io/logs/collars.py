"""What a table of boreholes tells their logs: the elevation of each collar, and the dip of each hole."""

import numpy as np
import pandas as pd

from geohazard.geology.logs.strata import Log, name_key
from geohazard.io.table import Table
from geohazard.terms.text import _, listing


def attach_collars(logs: dict[str, Log], collars: Table, names: list[str]) -> None:
    """Give the logs their collars and dips. `names` are the boreholes, row for row with `collars`."""
    keys = np.array([name_key(name) for name in names])
    known = set(keys)
    no_collar = [log.hole for key, log in logs.items() if key not in known]
    if len(no_collar) == len(logs):
        raise collars.source.error(
            _("No name here ({names}) is that of a log ({logs}). Spell them alike.").format(
                names=listing(names, most=4), logs=listing(no_collar, most=4)
            )
        )
    if no_collar:
        message = _("These logs are left out, as there is no such borehole here: {holes}.")
        collars.note(message.format(holes=listing(no_collar, 20)))
    if no_log := dict.fromkeys(name for name, key in zip(names, keys, strict=True) if key not in logs):
        collars.note(_("These boreholes have no log: {holes}.").format(holes=listing(no_log, 20)))
    for attribute, values in (("collar", collars.values("collar_elevation")), ("dip", hole_dips(collars))):
        by_hole = pd.Series(values).groupby(keys)
        if (differ := (by_hole.transform("max") - by_hole.transform("min") > 0.5).to_numpy()).any():
            cause = _(
                "One borehole name has several elevations or dips. Give each hole one, and its own name."
            )
            raise collars.source.error(f"{listing(dict.fromkeys(np.array(names)[differ]))}: {cause}")
        for key, value in by_hole.first().dropna().items():
            if key in logs:
                setattr(logs[key], attribute, value)
    # A log may stop short of the hole's end, and cannot pass it.
    logged = np.array([logs[key].strata[-1].bottom if key in logs else 0 for key in keys])
    if (beyond := logged > 1.01 * collars.values("hole_depth") + 1).any():
        cause = _("The logs of {holes} go deeper than these holes. Look for a mistyped thickness, or feet.")
        choices = {"right": _("The log is right")}
        cause = cause.format(holes=listing(np.array(names)[beyond]))
        collars.ask(("log_length",), cause, choices, beyond, collars.find("hole_depth"))


def collar_names(collars: Table) -> list[str]:
    if collars.find("borehole") is None:
        raise collars.source.error(
            _("No column names the boreholes. Say which with the setting 'columns', as in borehole=ID.")
        )
    return list(collars.names())


def hole_dips(table: Table, *, in_log: bool = False) -> np.ndarray:
    """Degrees below the horizontal, negative for a hole drilled upward. NaN where none is given."""
    if table.find("hole_zenith"):
        return 90 - table.numbers("hole_zenith")
    none = np.full(len(table), np.nan)
    if (header := table.find("hole_dip")) is None or (heading := table.heading("hole_dip")) is None:
        return none
    # In a log, a plain dip is that of the beds in the core.
    if heading.loose and in_log and not table.find("azimuth"):
        return none
    dips = table.numbers("hole_dip")
    # A plain dip with no azimuth beside it is the seam's, unless some are vertical or have a sign.
    is_holes = not heading.loose or bool(table.find("azimuth")) or (np.abs(dips) == 90).any()
    if not np.nan_to_num(dips).any() or not (is_holes or (dips < 0).any()):
        return none
    if is_holes and (dips < 0).any():
        return np.where(dips == 90, 90, -dips)
    if is_holes and (dips >= 80).any():
        return dips
    dips = np.abs(dips)
    choices = {
        "down": _("Down from the horizontal"),
        "vertical": _("From the vertical"),
        "up": _("Up from the horizontal"),
        "seam": _("It is not the hole's angle"),
    }
    answer = table.ask(("hole_dip",), _("How is this angle of the holes measured?"), choices, column=header)
    return {"down": dips, "vertical": 90 - dips, "up": -dips}.get(answer, none)
