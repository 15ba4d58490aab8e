"""``krige`` and ``krige-points``, from files to files."""

import json
import subprocess
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from pyproj import Transformer
from scipy.stats import norm
from scipy.stats import t as student

from geohazard import Cancelled, InputError, Kriging, Variogram, krige, krige_points
from geohazard.errors import NoSkillWarning
from geohazard.io.raster.surface import read_surface
from geohazard.spatial.idw import idw
from tests.spatial.fields import SIDE, scattered

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.DataWarning")

ORIGIN = np.array([37_432_000.0, 4_310_000.0])
XY, VALUES = scattered(60)[0] + ORIGIN, scattered(60)[1]
FIXED = {"model": "spherical", "range": 3000, "psill": 1, "nugget": 0.05}


def table(path, xy=XY, **columns):
    names = [f"ZK{number}" for number in range(len(xy))]
    pd.DataFrame({"borehole": names, "easting": xy[:, 0], "northing": xy[:, 1], **columns}).to_csv(
        path, index=False
    )
    return path


def bands_and_centres(path):
    with rasterio.open(path) as file:
        centres = np.column_stack(file.xy(*np.indices(file.shape).reshape(2, -1)))
        return dict(zip(file.descriptions, file.read().reshape(file.count, -1), strict=True)), centres


@pytest.fixture
def holes(tmp_path):
    return table(tmp_path / "holes.csv", value=VALUES, q=np.exp(VALUES), sd=0.3)


@pytest.fixture
def tif(tmp_path):
    return tmp_path / "out" / "surface.tif"


@pytest.mark.parametrize(
    "settings", [{}, {"neighbors": 12}, FIXED | {"engine": "pykrige", "trend": "linear"}], ids=str
)
def test_a_north_south_ramp_is_read_back_at_cell_centres(tmp_path, tif, settings):
    source = table(tmp_path / "ramp.csv", value=XY[:, 1] - ORIGIN[1])
    krige(source, field="value", crs="EPSG:4525", cell_size=130, output=tif, **settings)
    bands, centres = bands_and_centres(tif)
    # A shift of half a cell would show as 65.
    assert np.percentile(np.abs(bands["estimate"] - (centres[:, 1] - ORIGIN[1])), 90) < 5


def test_the_command_writes_what_the_class_computes_and_imports_little(holes, tif):
    heavy = "{'sklearn', 'matplotlib', 'pykrige', 'scipy.stats'}"
    script = f"import sys, geohazard.cli.main as cli; sys.exit(cli.main() or {heavy} & {{*sys.modules}} or 0)"
    options = ["--field", "value", "--error", "sd", "--cell-size", "200", "--thresholds", "0.5", "--json"]
    done = subprocess.run(
        [sys.executable, "-c", script, "krige", holes, *options, "-o", tif], capture_output=True
    )
    assert done.returncode == 0, done.stderr
    kriging = Kriging().fit(XY, VALUES, error=0.3)
    bands, centres = bands_and_centres(tif)
    estimate, std = kriging.predict(centres)
    assert list(bands) == ["estimate", "std", "probability_above_0.5"]
    freedom = kriging.tails_.freedom
    above = student.sf(0.5, freedom, estimate, std * norm.ppf(0.95) / student.ppf(0.95, freedom))
    np.testing.assert_allclose(list(bands.values()), [estimate, std, above], atol=1e-4)
    printed = json.loads(done.stdout)
    assert printed.get("values", printed)["rmse"] == pytest.approx(kriging.validate().rmse)


def test_unit_inflow_is_kriged_as_its_logarithm_unless_a_variance_is_given(holes, tif):
    assert krige(holes, field="q", cell_size=200, output=tif)["transform"] == "log"
    back = read_surface(tif)
    assert (back.record.unit, back.record.term, back.surface.transform) == ("L/(s·m)", "unit_inflow", "log")
    assert back.surface.estimate.min() > 0
    np.testing.assert_allclose(back.record.points.values, np.exp(VALUES))
    assert krige(holes, field="q", cell_size=200, output=tif, **FIXED)["transform"] is None


def test_values_stay_in_the_unit_of_their_header(tmp_path, tif):
    source = table(tmp_path / "kpa.csv", **{"water pressure (kPa)": 2000 + 100 * VALUES})
    krige(source, field="water pressure", cell_size=500, output=tif)
    back = read_surface(tif)
    assert (back.record.unit, back.record.term) == ("kPa", None)
    assert back.surface.estimate.mean() == pytest.approx(2000, abs=100)


@pytest.mark.parametrize("system", ["EPSG:4326", "EPSG:2263"], ids=["degrees", "feet"])
def test_degrees_and_feet_become_metres(tmp_path, tif, system):
    xy = XY - ORIGIN + np.array([580_000, 4_500_000])
    layer = gpd.GeoDataFrame({"value": VALUES}, geometry=shapely.points(xy), crs="EPSG:32618")
    layer.to_crs(system).to_file(tmp_path / "holes.gpkg")
    krige(tmp_path / "holes.gpkg", field="value", cell_size=100, output=tif, **FIXED)
    bands, centres = bands_and_centres(tif)
    assert 95**2 < len(centres) < 110**2
    to_utm = Transformer.from_crs(read_surface(tif).crs, "EPSG:32618", always_xy=True)
    expected = (
        Kriging(Variogram(**FIXED)).fit(xy, VALUES).predict(np.column_stack(to_utm.transform(*centres.T)))
    )
    np.testing.assert_allclose(bands["estimate"], expected[0], atol=0.01)


def test_the_boundary_sets_the_grid_and_clips_it(tmp_path, holes, tif):
    area = (
        shapely.Point(ORIGIN + SIDE / 2).buffer(3000).difference(shapely.Point(ORIGIN + SIDE / 2).buffer(900))
    )
    gpd.GeoSeries([area], crs="EPSG:4525").to_file(tmp_path / "mine.gpkg")
    result = krige(holes, field="value", boundary=tmp_path / "mine.gpkg", cell_size=50, output=tif)
    assert tuple(result["shape"]) == (120, 120)
    bands, centres = bands_and_centres(tif)
    distance = shapely.distance(area, shapely.points(centres))
    assert np.isfinite(bands["std"][distance == 0]).all() and np.isnan(bands["estimate"][distance > 36]).all()


def test_residuals_keep_every_row_and_plots_are_drawn(tmp_path, tif):
    source = table(tmp_path / "holes.csv", value=np.r_[np.nan, VALUES[1:]], synthetic=True)
    residuals = tmp_path / "residuals.gpkg"
    result = krige(source, field="value", cell_size=500, residuals=residuals, plots=tmp_path, output=tif)
    layer = gpd.read_file(residuals)
    assert result["skipped"] == ["ZK0"] and layer["residual"].isna().tolist() == [True] + [False] * 59
    np.testing.assert_allclose((layer["held_out_estimate"] + layer["residual"])[1:], VALUES[1:])
    assert np.sqrt((layer["residual"] ** 2).mean()) == pytest.approx(result["rmse"])
    assert [path.read_bytes()[1:4] for path in result.figures] == [b"PNG"] * 3
    assert "SYNTHETIC" in result.summary[0] and read_surface(tif).record.synthetic


@pytest.mark.parametrize(
    "method", [{}, {"method": "idw"}, {"method": "indicator", "thresholds": "0"}], ids=str
)
def test_noise_is_said_to_have_no_structure(tmp_path, tif, method):
    source = table(tmp_path / "noise.csv", value=np.random.default_rng(1).normal(size=60))
    with pytest.warns(NoSkillWarning):
        result = krige(source, field="value", cell_size=500, output=tif, **method)
    assert "No spatial structure" in str(result) and "NO DEMONSTRATED SKILL" in result.layers[0].notes[0]
    assert read_surface(tif).record.validation["skilful"] is False


@pytest.mark.filterwarnings("ignore::geohazard.errors.NoSkillWarning")
@pytest.mark.parametrize("skill", [True, False])
def test_predictions_pass_for_no_measurement_and_have_no_more_skill_than_their_model(tmp_path, tif, skill):
    source = table(
        tmp_path / "holes.csv", predicted_inrush_probability=norm.cdf(VALUES), model_has_skill=skill
    )
    krige(source, field="predicted_inrush_probability", cell_size=500, output=tif)
    back = read_surface(tif)
    assert (back.surface.transform, back.record.validation["skilful"]) == ("logit", skill)
    assert not back.record.points.measured.any()


def test_idw_gives_one_band_and_no_uncertainty(holes, tif):
    result = krige(holes, field="value", method="idw", cell_size=200, output=tif)
    bands, centres = bands_and_centres(tif)
    np.testing.assert_allclose(bands["estimate"], idw(XY, VALUES, centres), atol=1e-6)
    assert result["rmse"] == result["idw_rmse"] and not read_surface(tif).has_std


def test_indicator_bands_are_in_order_and_follow_the_holes(holes, tif):
    krige(holes, field="value", method="indicator", thresholds="0.5,-0.5", cell_size=100, output=tif)
    with rasterio.open(tif) as file:
        assert file.descriptions == ("probability_above_-0.5", "probability_above_0.5")
        assert (file.read(1) > file.read(2)).all()
        at_holes = np.array(list(file.sample(XY)))
    assert np.mean((at_holes > 0.5) == (VALUES[:, None] > [-0.5, 0.5])) > 0.9


def test_estimates_at_points_in_another_system(tmp_path, holes):
    planned = gpd.GeoDataFrame({"name": ["007", "b"]}, geometry=shapely.points(XY[:2] + 150), crs="EPSG:4525")
    planned.to_crs("EPSG:4490").to_file(tmp_path / "planned.gpkg")
    krige_points(holes, field="q", crs="EPSG:4525", at=tmp_path / "planned.gpkg", output=tmp_path / "at.gpkg")
    written = gpd.read_file(tmp_path / "at.gpkg")
    kriging = Kriging(transform="log").fit(XY, np.exp(VALUES))
    assert written["name"].tolist() == ["007", "b"]
    np.testing.assert_allclose(written[["estimate", "std"]].T, kriging.predict(XY[:2] + 150), rtol=1e-5)
    np.testing.assert_allclose([kriging.exceedance(XY[0] + 150, written["upper_90"][0])], 0.05, rtol=1e-4)


def test_positions_are_read_like_the_holes_in_feet_under_odd_headers(tmp_path):
    feet = pd.DataFrame(XY - ORIGIN + np.array([980_000, 200_000]), columns=["a", "b"]).assign(value=VALUES)
    feet.to_csv(tmp_path / "feet.csv", index=False)
    settings = {"field": "value", "x": "a", "y": "b", "crs": "EPSG:2263", "output": tmp_path / "at.csv"}
    krige_points(tmp_path / "feet.csv", at=tmp_path / "feet.csv", **settings)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "at.csv")["estimate"], VALUES, atol=1e-9)


def test_positions_far_from_the_holes_are_refused(tmp_path, holes):
    with pytest.raises(InputError, match="nowhere near"):
        krige_points(
            holes, field="q", at=table(tmp_path / "local.csv", XY - ORIGIN), output=tmp_path / "at.csv"
        )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"field": "valeu"}, "Did you mean 'value'"),
        ({"field": "borehole"}, "column 'borehole'"),
        ({"transform": "log"}, r"holes\.csv, column 'value'.*ZK"),
        ({"cell_size": 0}, "above zero"),
        ({"cell_size": 0.0001}, "past the limit"),
        ({"bounds": "1,2,3"}, "four numbers"),
        ({"bounds": "0,0,100,100"}, "nowhere near"),
        ({"method": "indicator"}, "thresholds"),
        ({"method": "idw", "nugget": 0}, "does not use.*nugget"),
    ],
    ids=str,
)
def test_a_mistake_is_named_and_nothing_is_written(holes, tif, settings, message):
    with pytest.raises(InputError, match=message):
        krige(holes, **{"field": "value", "output": tif} | settings)
    assert not tif.parent.exists()


def test_cancelling_leaves_the_earlier_surface(holes, tif):
    krige(holes, field="value", cell_size=500, output=tif, **FIXED)
    before = tif.read_bytes()

    def cancel(stage, done, _total):
        if stage == "Kriging" and done > 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        krige(holes, field="value", cell_size=2, output=tif, progress=cancel, **FIXED)
    assert [path.read_bytes() for path in tif.parent.iterdir()] == [before]


def test_tiles_run_on_a_dask_cluster(holes, tif):
    distributed = pytest.importorskip("distributed")
    settings = {"field": "q", "cell_size": 50, "output": tif}
    krige(holes, **settings)
    on_threads = read_surface(tif).surface
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 1, "threads_per_worker": 2}
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:
        with distributed.get_task_stream(client) as stream:
            krige(holes, scheduler=cluster.scheduler_address, **settings)
        kriging = Kriging(neighbors=10).fit(XY, VALUES)
        remote = kriging.grid(on_threads.grid, executor=client.get_executor())
    assert stream.data
    np.testing.assert_allclose(read_surface(tif).surface.estimate, on_threads.estimate, rtol=1e-6)
    np.testing.assert_allclose(remote.std, kriging.grid(on_threads.grid).std)
