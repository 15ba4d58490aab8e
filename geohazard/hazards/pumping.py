"""Each hole's unit inflow at the standard diameter and drawdown, from a table of pumping tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geohazard.geology import pumping
from geohazard.geology.logs.strata import name_key
from geohazard.hazards.assessment import Assessment
from geohazard.hazards.mine import first_known
from geohazard.io.table import Table, read_table
from geohazard.terms.questions import stop_if_asked
from geohazard.terms.text import _, listing

CONVERTED, DRAWDOWN_ONLY, UNCONVERTED = "converted", "drawdown only", "unconverted"
_LITRE_A_SECOND = 3.6
"""In m³/h."""
_LEAST_REACH = 5.0
_NARROWEST_MM = 20


@dataclass(frozen=True, eq=False)
class PumpingTest:
    """One hole in one aquifer. Rates are in L/s. Without steps there is no curve, and q is as given."""

    row: int
    """The first of its rows in the table."""
    borehole: str
    aquifer: str
    rates: np.ndarray
    drawdowns: np.ndarray
    curve: pumping.Curve | None
    diameter: float
    unit_inflow: float

    @property
    def basis(self) -> str:
        return UNCONVERTED if self.curve is None else DRAWDOWN_ONLY if np.isnan(self.diameter) else CONVERTED

    @property
    def extrapolated(self) -> bool:
        """Whether the standard drawdown lies outside the steps."""
        ratios = self.drawdowns / pumping.STANDARD_DRAWDOWN
        return bool(len(ratios) and (ratios.min() > 1.05 or ratios.max() < 0.95))


class Pumping(Assessment):
    """Its converted q takes the place of the borehole file's in the sections that need it."""

    def fit(self) -> None:
        table = read_table(self.section.tests, vocabulary=self.mine.vocabulary)
        tests, name = convert_tests(table, self.section.diameter), self.key.removeprefix(f"{self.kind}_")
        if len(aquifers := sorted({each.aquifer for each in tests})) > 1:
            cause = _("The tests are of several aquifers. Which is meant?")
            choices = dict(zip(aquifers, aquifers, strict=True))
            name = name if name in aquifers else table.ask(("tested_aquifer", self.key), cause, choices)
            tests = [each for each in tests if each.aquifer == name]
        inflows = {name_key(t.borehole): t.unit_inflow for t in tests}
        holes = list(map(name_key, self.mine.names))
        if unknown := [each.borehole for each in tests if name_key(each.borehole) not in holes]:
            cause = _(
                "These holes are not among the boreholes: {holes}. Add them there, or correct their names."
            )
            table.ask(
                ("unknown_holes", table.source),
                cause.format(holes=listing(unknown)),
                {"skip": _("Leave them out")},
            )
        stop_if_asked()
        self.tests = tests
        self.corrected = {"unit_inflow": np.array([inflows.get(hole, np.nan) for hole in holes])}
        bases = {name_key(each.borehole): each.basis for each in tests}
        given = np.where(np.isnan(self.mine.numbers("unit_inflow")), "", UNCONVERTED)
        self.columns = {
            "conversion": [bases.get(hole, own) or None for hole, own in zip(holes, given, strict=True)]
        }


def convert_tests(table: Table, diameter: float | None = None) -> list[PumpingTest]:
    """Of the readings of one step, or at one rate, the deepest is the steady one."""
    steps = _steps(table, diameter)
    tests = []
    for _key, rows in steps.groupby([steps["borehole"].map(name_key), "aquifer"], sort=False):
        first, own = rows.iloc[0], rows.dropna(subset=["rate", "drawdown"])
        own = own.sort_values("drawdown").drop_duplicates("step", keep="last")
        rates, drawdowns, width = own["rate"].to_numpy(), own["drawdown"].to_numpy(), rows["diameter"].min()
        curve, inflow = pumping.fit_curve(rates, drawdowns) if len(own) else None, rows["given"].max()
        if curve:
            rate = max(curve.rate(pumping.STANDARD_DRAWDOWN), 0)
            reach = np.nan_to_num(rows["reach"].max(), nan=pumping.USUAL_INFLUENCE_RADIUS)
            in_hole = np.nan_to_num(width, nan=pumping.STANDARD_DIAMETER)
            reach = max(reach, _LEAST_REACH, in_hole / 100)
            inflow = pumping.in_standard_hole(rate, in_hole, reach) / pumping.STANDARD_DRAWDOWN
        if not np.isnan(inflow):
            about = int(rows.index[0]), first["borehole"], first["aquifer"]
            tests.append(PumpingTest(*about, rates, drawdowns, curve, width, float(inflow)))
    if not tests:
        raise table.source.error(_("A pumping test needs a pumping rate and a drawdown. No row has both."))
    return tests


def _steps(table: Table, diameter: float | None) -> pd.DataFrame:
    def labels(key: str, usual: str) -> pd.Series:
        """A label stands in the first row of its hole or step, or in all."""
        cells = table.labels(header) if (header := table.find(key)) else [None] * len(table)
        return pd.Series(cells, dtype=object).ffill().fillna(usual)

    rate, drawdown = pumping_rates(table), table.values("drawdown")
    if (flat := (drawdown == 0) & (rate > 0)).any():
        table.refuse(flat, _("A test needs a drawdown above zero."), table.column("drawdown"))
    width = first_known(_millimetres(table, "hole_diameter"), 2 * _millimetres(table, "hole_radius"))
    by_conductivity = pumping.influence_radius(
        pumping.STANDARD_DRAWDOWN, table.values("hydraulic_conductivity")
    )
    steps = pd.DataFrame(
        {
            "borehole": labels("borehole", table.path.stem),
            "aquifer": labels("aquifer", ""),
            "step": labels("pumping_step", "") if table.find("pumping_step") else rate,
            "rate": rate,
            "drawdown": np.where(drawdown > 0, drawdown, np.nan),
            "diameter": width,
            "reach": first_known(table.values("influence_radius"), by_conductivity),
            "given": table.values("unit_inflow"),
        }
    )
    own = steps.groupby("borehole")["diameter"].transform("min")
    return steps.assign(diameter=first_known(width, own.to_numpy(), diameter or np.nan))


def pumping_rates(table: Table) -> np.ndarray:
    """In L/s. That is taken for a column without a unit, as of the usual ones it gives the wettest ground."""
    rates = table.values("pumping_rate")
    if (header := table.find("pumping_rate")) and not getattr(table.heading("pumping_rate"), "unit", ""):
        units = {"L_s": _LITRE_A_SECOND, "m3_h": 1, "m3_d": 1 / 24}
        choices = dict(zip(units, ("L/s", "m³/h", "m³/d"), strict=True))
        cause = _("The pumping rate has no unit, and is taken to be in L/s.")
        rates = rates * units[table.ask(("rate_unit", header), cause, choices, column=header, optional=True)]
    return rates / _LITRE_A_SECOND


def _millimetres(table: Table, key: str) -> np.ndarray:
    """No hole is a millimetre wide, so such a number without a unit is in metres."""
    values = table.values(key)
    values = np.where(values > 0, np.where(values < 2, 1000 * values, values), np.nan)
    if (odd := values < _NARROWEST_MM).any():
        table.refuse(odd, _("No hole is this narrow. Write the unit in the header."), table.column(key))
    return values
