"""The layers and tables of the synthetic mine, from a seed."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from shapely import affinity

from geohazard.geology.floor import MPA_PER_METRE
from geohazard.geology.synthetic import records
from geohazard.geology.synthetic.drilling import layer_logs
from geohazard.geology.synthetic.ground import FACE_WIDTH, Floats, Ground
from geohazard.geology.synthetic.structure import Fault

CRS = "EPSG:4525"
SAMPLE_SEED = 0
_SOUTH_WEST = np.array([37_432_000.0, 4_310_000.0])
_OUTLINE = np.array(
    [(0, 6), (9, 0), (31, 2), (34, 0), (52, 3), (54, 19), (47, 25), (49, 36), (27, 39), (21, 33), (4, 34)]
)
_OUTLINE_UNIT = 100.0
_USUAL_HOLES = 80
_PUMPED_SHARE = 0.45
_GAUGED_SHARE = 0.8
_STEP_TESTS = 20
_TO_MIDDLE = (250, 150)
_DEEP_SHARE = 0.6
# The south-west corner, the number of faces, their length and their mining height.
_PANELS = (((22, 4), 4, 1400, None), ((29, 20), 4, 1400, None), ((14, 6), 2, 600, 3.0))
_PILLAR = 30.0
# Name, trace, throw, rise of the water level, and whether it runs through the mine.
_FAULTS: tuple[tuple[str, list[tuple[int, int]], float, float, bool], ...] = (
    ("F1", [(23, 0), (26, 14), (25, 23), (28, 40)], 30.0, 24.0, True),
    ("F2", [(39, -1), (43, 12), (55, 16)], 18.0, -20.0, True),
    ("F3", [(6, 29), (15, 24)], 6.0, 0.0, False),
)
_OLD_WORKINGS = (((4, 8), (11, 7), (12, 11), (5, 12)), ((44, 31), (47, 30), (48, 34), (45, 35)))
_COLUMN = (17, 17)
# Standard deviations of the measurements: of ln q, and of a water level in metres.
_TEST_ERROR, _GAUGE_ERROR = 0.2, 1.0


class SyntheticMine:
    """``ground`` is the truth. More holes give a larger mine, drilled as densely.

    Unless ``rough``, the ground is smooth, the faults are only drawn on it, and the holes measure it exactly.
    In the sample, the roof aquifer is weak around the last panel, so that some faces are clear.
    """

    def __init__(self, seed: int = SAMPLE_SEED, holes: int = _USUAL_HOLES, rough: bool = True) -> None:
        self._seed, self._rough = seed, rough
        self._scale = _OUTLINE_UNIT * np.sqrt(holes / _USUAL_HOLES)
        self.faults = [
            Fault(name, self._place(np.array(trace)).round(), throw, head, through)
            for name, trace, throw, head, through in _FAULTS
        ]
        dry = self._place(np.array(_PANELS[-1][0])) + _TO_MIDDLE if rough and seed == SAMPLE_SEED else None
        self.ground = Ground(self._rng("ground"), rough, self.faults if rough else (), dry)
        self.boundary = shapely.Polygon(self._place(_OUTLINE).round())
        self.xy = self._spread(self.boundary, holes, self._rng("holes"))
        self.names = [f"ZK{number:02}" for number in range(1, holes + 1)]

    def tables(self) -> dict[str, pd.DataFrame]:
        """By file name. The column ``synthetic`` marks everything that is made from them."""
        tables = {
            "boreholes": self.boreholes(),
            "logs": layer_logs(self.ground, self.names, self.xy, self._rng("logs")),
            "inrush_cases": records.inrush_cases(self._rng("cases")),
            "inrush_points": self._inrush_points(),
            "drainage_holes": self._drainage_holes(),
            "water_samples": records.water_samples(self._rng("water")),
            "unknown_samples": records.unknown_samples(self._rng("unknown")),
            "pumping_tests": records.step_tests(self._step_tested(), self._rng("steps")),
            "water_levels": records.level_ledger(self.boreholes(), self._rng("ledger")),
            "fracture_heights": records.fracture_heights(self._rng("heights")),
            "inflow_records": records.inflow_records(self._rng("inflows")),
        }
        return {name: table.assign(synthetic=True) for name, table in tables.items()}

    def layers(self) -> dict[str, gpd.GeoDataFrame]:
        boundary = gpd.GeoDataFrame({"name": ["Synthetic mine"]}, geometry=[self.boundary], crs=CRS)
        workings = gpd.GeoDataFrame(
            {
                "name": ["Old panel 1", "Village pit"],
                "flooded": ["flooded", "unknown"],
                "water_level_m": [1090, None],
            },
            geometry=[shapely.Polygon(self._place(np.array(corners)).round()) for corners in _OLD_WORKINGS],
            crs=CRS,
        )
        column = affinity.scale(shapely.Point(self._place(np.array(_COLUMN))).buffer(45, quad_segs=4), 1.5)
        columns = gpd.GeoDataFrame({"name": ["X1"]}, geometry=[shapely.set_precision(column, 1)], crs=CRS)
        layers = {"boundary": boundary, "faults": self._faults(), "faces": self.faces()}
        return layers | {"old_workings": workings, "collapse_columns": columns}

    def boreholes(self) -> pd.DataFrame:
        rng, count = self._rng("tests"), len(self.xy)
        pumped, gauged = (rng.permutation(count) < share * count for share in (_PUMPED_SHARE, _GAUGED_SHARE))
        of_test, of_gauge = self._rough * rng.normal(0, (_TEST_ERROR, _GAUGE_ERROR), (count, 2)).T
        inflow = [float(f"{value:.3g}") for value in self.ground.unit_inflow(self.xy) * np.exp(of_test)]
        level = self.ground.water_level(self.xy) + of_gauge
        pressure = self.ground.water_pressure(self.xy) + MPA_PER_METRE * of_gauge
        deep = self._rng("deep holes").permutation(count) < _DEEP_SHARE * count
        return _positions("borehole", self.names, self.xy).assign(
            collar_elevation_m=self.ground.collar_elevation(self.xy).round(2),
            unit_inflow=np.where(pumped, inflow, np.nan),
            water_level_m=np.where(gauged, level.round(1), np.nan),
            water_pressure_mpa=np.where(gauged, pressure.round(2), np.nan),
            roof_water_level_m=np.where(pumped, self.ground.roof_water_level(self.xy).round(1), np.nan),
            cambrian_cover_m=np.where(deep, self.ground.cambrian_cover(self.xy).round(1), np.nan),
            cambrian_load_mpa=np.where(deep, self.ground.cambrian_pressure(self.xy).round(2), np.nan),
        )

    def faces(self) -> gpd.GeoDataFrame:
        """Two panels of four longwall faces and, in rough ground, two short ones of limited height."""
        names, shapes, heights = [], [], []
        for panel, (place, count, length, height) in enumerate(_PANELS[: 2 + self._rough], start=1):
            corner = self._place(np.array(place))
            for number in range(count):
                west, south = corner + np.array([0, number * (FACE_WIDTH + _PILLAR)])
                face = shapely.box(west, south, west + length, south + FACE_WIDTH)
                shapes.append(shapely.set_precision(affinity.rotate(face, 8, origin=tuple(corner)), 1))
                names.append(f"5{panel}0{number + 1}")
                heights.append(height)
        attributes = {"face": names, "face_width_m": FACE_WIDTH, "mining_height_m": heights}
        return gpd.GeoDataFrame(attributes, geometry=shapes, crs=CRS).dropna(axis=1, how="all")

    def _step_tested(self) -> pd.DataFrame:
        """The holes around the last panel, which has been explored, with their true unit inflow."""
        nearest = np.sort(
            np.argsort(np.hypot(*(self.xy - self._place(np.array(_PANELS[-1][0]))).T))[:_STEP_TESTS]
        )
        return self.boreholes().assign(unit_inflow=self.ground.unit_inflow(self.xy)).iloc[nearest]

    def _faults(self) -> gpd.GeoDataFrame:
        attributes = {
            "fault": [each.name for each in self.faults],
            "fault_throw_m": [each.throw for each in self.faults],
            "fault_dip_deg": [70, 65, 75],
            "conducts": ["yes", "unknown", "no"],
        }
        return gpd.GeoDataFrame(
            attributes, geometry=[shapely.LineString(each.trace) for each in self.faults], crs=CRS
        )

    def _inrush_points(self, count: int = 6) -> pd.DataFrame:
        rng = self._rng("inrushes")
        places = self._spread(self.boundary, 150, rng)
        chance = self.ground.inrush_probability(places) ** 4
        chosen = rng.choice(places, count, replace=False, p=chance / chance.sum())
        return _positions("name", [f"I{number + 1}" for number in range(count)], chosen).assign(
            date=[f"{2019 + number}-{3 + number:02}-12" for number in range(count)],
            inrush_flow_m3_h=rng.lognormal(np.log(150), 0.7, count).round(),
            treated=["yes" if number < count / 2 else "no" for number in range(count)],
        )

    def _drainage_holes(self, count: int = 30) -> pd.DataFrame:
        rng = self._rng("drainage")
        xy = self._spread(self.faces()[:8].union_all(), count, rng)
        flow = 30 * self.ground.unit_inflow(xy) ** 0.8 * rng.lognormal(0, 0.35, count)
        holes = _positions("borehole", [f"D{number + 1:02}" for number in range(count)], xy)
        return holes.assign(**{"drainage flow (m3/h)": flow.round(1)})

    def _rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self._seed, *purpose.encode()])

    def _place(self, outline_units: np.ndarray) -> Floats:
        return _SOUTH_WEST + self._scale * outline_units

    @staticmethod
    def _spread(area: shapely.Geometry, count: int, rng: np.random.Generator) -> Floats:
        """Irregular positions that keep some distance from each other, as drilled holes do."""
        places = rng.uniform(area.bounds[:2], area.bounds[2:], (60 * count, 2))
        places = places[shapely.contains_xy(area, *places.T)]
        chosen = places[:1]
        for options in places[1 : 3 * count - 2].reshape(-1, 3, 2):
            gaps = np.linalg.norm(options[:, None] - chosen, axis=2).min(axis=1)
            chosen = np.vstack([chosen, options[gaps.argmax()]])
        return chosen[np.argsort(chosen[:, 0])].round(1)


def _positions(header: str, names: list[str], xy: Floats) -> pd.DataFrame:
    return pd.DataFrame({header: names, "easting": xy[:, 0], "northing": xy[:, 1]})
