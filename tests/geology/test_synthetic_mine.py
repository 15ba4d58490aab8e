"""The synthetic ground is what its layers say it is."""

import numpy as np
import pytest

from geohazard.geology.synthetic.mine import SyntheticMine


@pytest.mark.parametrize("rough", [True, False])
def test_the_seam_and_the_level_jump_at_the_mapped_faults(rough):
    mine = SyntheticMine(3, rough=rough)
    for fault, mapped in zip(mine.faults, mine.layers()["faults"].itertuples(), strict=True):
        middle = np.array(mapped.geometry.interpolate(0.5, normalized=True).coords[0])
        east, north = (fault.trace[-1] - fault.trace[0]) * 1e-6
        sides = middle + np.array([(-north, east), (north, -east)])
        assert np.diff(mine.ground.mining_depth(sides)) == pytest.approx(
            rough * mapped.fault_throw_m, abs=0.5
        )
        assert np.diff(mine.ground.water_level(sides)) == pytest.approx(rough * fault.head, abs=0.1)


def test_holes_measure_the_rough_ground_with_error():
    mine = SyntheticMine(1)
    holes = mine.boreholes()
    assert np.log(holes["unit_inflow"] / mine.ground.unit_inflow(mine.xy)).std() == pytest.approx(
        0.2, rel=0.3
    )
    assert (holes["water_level_m"] - mine.ground.water_level(mine.xy)).std() == pytest.approx(1, rel=0.3)
