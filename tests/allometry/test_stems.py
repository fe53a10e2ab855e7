import numpy as np
import pandas as pd
import pytest

from forest_core.allometry.stems import Stems

TREES = pd.DataFrame({"dbh_cm": [30.0, 12.0, 1.0], "height_m": [25.0, 14.0, 1.1]})
BASE_CM, TOTAL_M = TREES["dbh_cm"].to_numpy(), TREES["height_m"].to_numpy()


def cone(trees, heights_m):
    return trees[["dbh_cm"]].to_numpy() * (1 - heights_m / trees[["height_m"]].to_numpy())


def test_a_cone_is_exact():
    stems, whole_m3 = Stems.of(cone, TREES, 1.3), np.pi / 40_000 * BASE_CM**2 * TOTAL_M / 3
    shares = np.array([0, 0.013, 0.37, 0.999, 1])
    assert stems.volume_m3 == pytest.approx(whole_m3, rel=1e-12)
    assert stems.volume_below(np.outer(TOTAL_M, shares)) == pytest.approx(np.outer(whole_m3, 1 - (1 - shares) ** 3))
    assert stems.diameter_at(0.37 * TOTAL_M) == pytest.approx(0.63 * BASE_CM)
    assert stems.height_at(0.63 * BASE_CM) == pytest.approx(0.37 * TOTAL_M)
    assert stems.diameter_of(np.array([1, 0, 1]), np.array([7.0, 5.0, 0.0])) == pytest.approx([6, 24, 12])


def test_questions_beyond_the_stem():
    stems = Stems.of(cone, TREES, 1.3)
    assert stems.height_at(15.0) == pytest.approx([12.5, np.nan, np.nan], nan_ok=True)
    assert np.isnan(stems.height_at(-1.0)).all()
    assert stems.height_at(0.0) == pytest.approx(TOTAL_M)
    assert stems.diameter_at(99.0) == pytest.approx(0)
    assert stems.volume_below(np.array([np.nan, 99, -1])) == pytest.approx([np.nan, stems.volume_m3[1], 0], nan_ok=True)


def test_an_equation_undefined_at_the_ground_gets_a_cylinder_there():
    stems = Stems.of(lambda trees, heights_m: np.where(heights_m > 0, cone(trees, heights_m), np.inf), TREES, 1.3)
    assert (stems.diameters_cm[:, 0] == stems.diameters_cm[:, 1]).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_ragged_profile_tapers_and_inverts(seed):
    random = np.random.default_rng(seed)
    stems = Stems.of(lambda trees, at_m: cone(trees, at_m) + random.normal(0, 1, at_m.shape), TREES[:2], 1.3)
    heights_m = np.linspace(1.3, TOTAL_M[:2], 200).T
    diameters_cm = stems.diameter_at(heights_m)
    assert (np.diff(diameters_cm) <= 1e-12).all() and (diameters_cm[:, -1] == 0).all()
    for wanted_cm in diameters_cm.T:
        assert stems.diameter_at(stems.height_at(wanted_cm)) == pytest.approx(wanted_cm, abs=1e-9)
