"""Beijing 54 and Xian 80 against CGCS2000."""

import numpy as np
import pytest
import shapely
from pyproj import CRS, Transformer

from geohazard.errors import InputError, OpenQuestions
from geohazard.io.crs import transform
from geohazard.io.points import read_points
from geohazard.terms.questions import asking

XY = np.array([[37_432_000.0, 4_310_000], [37_435_000, 4_312_000]])
BEIJING, XIAN, CGCS = CRS(2413), CRS(2361), CRS(4525)


def moved(answer, xy=XY, source=BEIJING, target=CGCS):
    with asking({"datum": answer}):
        return transform(xy, source, target)


@pytest.mark.parametrize(("old", "name"), [(BEIJING, "Beijing_1954"), (XIAN, "Xian_1980")])
def test_a_boundary_on_another_datum_is_asked_about(save, old, name):
    holes = save("easting,northing\n" + "".join(f"{x},{y}\n" for x, y in XY))
    outline = save(f'wkt\n"{shapely.box(*XY.ravel())}"', "mine.csv")
    with pytest.raises(OpenQuestions) as raised:
        read_points(holes, crs=CGCS, boundary=f"{outline}|crs={old.to_string()}")
    assert [question.id for question in raised.value.questions] == [f"datum:{name}:CGCS2000"]
    with asking({f"datum:{name}:CGCS2000": "-50 70"}):
        found = read_points(holes, crs=CGCS, boundary=f"{outline}|crs={old.to_string()}")
    np.testing.assert_allclose(found.boundary.bounds, (XY + np.array([70, -50])).ravel(), atol=1e-3, rtol=0)


def test_four_parameters_by_hand():
    angle, scale = np.radians(0.5 / 3600), 1.000002
    north = 40 + scale * (XY[:, 1] * np.cos(angle) - XY[:, 0] * np.sin(angle))
    east = -30 + scale * (XY[:, 1] * np.sin(angle) + XY[:, 0] * np.cos(angle))
    np.testing.assert_allclose(moved("40 -30 0.5 1.000002"), np.c_[east, north], atol=1e-3, rtol=0)


def test_seven_parameters_as_proj_applies_them():
    # PROJ's own notation turns the other way round.
    grid = "+proj=tmerc +lon_0=111 +x_0=37500000"
    bound = CRS(f"{grid} +ellps=krass +towgs84=15.8,-154.4,-82.3,-0.3,0.2,-1.1,1.5")
    expected = np.column_stack(Transformer.from_crs(bound, f"{grid} +datum=WGS84").transform(*XY.T))
    np.testing.assert_allclose(moved([15.8, -154.4, -82.3, 0.3, -0.2, 1.1, 1.5]), expected, atol=1e-3, rtol=0)
    np.testing.assert_allclose(transform(XY, bound, CGCS), expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("answer", ["40 -30 0.5 1.000002", "15.8 -154.4 -82.3 0.3 -0.2 1.1 1.5", "none"])
@pytest.mark.parametrize("target", [CGCS, CRS(4490), CRS(4546)], ids=str)
def test_one_answer_serves_both_ways(answer, target):
    np.testing.assert_allclose(
        moved(answer, moved(answer, target=target), target, BEIJING), XY, atol=0.01, rtol=0
    )


@pytest.mark.parametrize("answer", ["40 -30 0.5 2.0", "1 2 3 4 5", "40 -30 1800 1", "yes"])
def test_impossible_parameters_are_refused(answer):
    with pytest.raises(InputError, match=r"not four parameters|no change of datum"):
        moved(answer)


def test_datums_that_agree_or_are_well_joined_need_no_answer():
    assert transform(XY, CGCS, CRS(4326))[0] == pytest.approx([110.216, 38.921], abs=1e-3)
    # The Greenwich meridian of 1936 lies about 110 m west of today's.
    assert transform(np.array([[0, 51.48]]), CRS(4277), CRS(4326))[0, 0] == pytest.approx(-0.0016, abs=1e-4)
