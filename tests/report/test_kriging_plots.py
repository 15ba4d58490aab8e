"""The plots show the numbers that they stand for."""

import numpy as np

from geohazard import Kriging, Variogram
from geohazard.report.figures import new_figure
from geohazard.report.kriging_plots import draw_directions, draw_validation, draw_variogram
from tests.spatial.fields import scattered

VARIOGRAM = Variogram("spherical", 4000, 1, 0.1, azimuth=150, ratio=0.5)


def test_both_axes_of_an_anisotropic_model_are_drawn():
    with new_figure(6, 4) as figure:
        draw_variogram(axes := figure.subplots(), Kriging(VARIOGRAM).fit(*scattered(40)))
    reached = [x[np.argmax(y >= 1.1)] for x, y in (line.get_data() for line in axes.lines[:2])]
    np.testing.assert_allclose(reached, [4000, 2000], atol=40)


def test_directions_start_along_the_major_axis_even_where_some_have_no_pairs():
    xy = np.outer(np.arange(10), [0, 300.0])
    with new_figure(6, 4) as figure:
        draw_directions(figure, Kriging(VARIOGRAM).fit(xy, np.arange(10)))
    assert [axes.get_title().split("°")[0] for axes in figure.axes] == ["150", "15", "60", "105"]


def test_the_bars_are_the_scores():
    validation = Kriging(VARIOGRAM).fit(*scattered(40)).validate()
    with new_figure(9, 4) as figure:
        draw_validation(figure, validation)
    heights = [bar.get_height() for bar in figure.axes[1].patches]
    assert heights == [validation.rmse, validation.idw_rmse, validation.mean_rmse]


def test_too_few_points_give_a_sentence():
    with new_figure(9, 4) as figure:
        draw_validation(figure, Kriging(VARIOGRAM).fit(*scattered(2)).validate())
    assert "Too few" in figure.texts[0].get_text()
