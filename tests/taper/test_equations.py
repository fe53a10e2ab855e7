import numpy as np
import pandas as pd
import pytest

from forest_core import InputError
from forest_core.allometry.taper_equations import EQUATIONS
from forest_core.errors import FitError
from forest_core.taper.published import PUBLISHED_EQUATIONS, explore_without_data

CHECKS = {  # coefficients, and the diameter at 10 m of a tree of 25 cm and 28 m
    "kozak_1988": ([0.57, 1.14, 0.995, 0.324, -0.0501, -0.251, 0.215, 0.151], 18.146756),
    "kozak_2004": ([0.971, 1.03, -0.0248, 0.503, -0.744, 0.645, 3.44, 0.0159, -0.149], 17.780063),
    "max_burkhart": ([0.75, 0.1, -3.7, 1.83, -1.81, 46.8], 17.724283),
    "schopfer": ([1.12, -3.07, 10.6, -19.7, 16.0, -4.94], 17.745107),
    "bi_2000": ([1.15, 0.0788, 0.0249, -0.619, 0.00107, 0.0181, -0.0604], 18.490061),
    "demaerschalk": ([0.885, 0.903, 0.804, -0.665], 18.036908),
}
PINE = pd.DataFrame({"dbh_cm": [25.0], "height_m": [17.0]})


def equation(key):
    return EQUATIONS[key].under(inflection_point=0.25)


@pytest.mark.parametrize("key", EQUATIONS)
def test_check_value(key):
    coefficients, diameter_cm = CHECKS[key]
    section = pd.DataFrame({"dbh_cm": [25], "height_m": [28], "section_height_m": [10]})
    assert equation(key).given(coefficients).predict(section) == pytest.approx([diameter_cm], abs=1e-6)


@pytest.mark.parametrize("key", EQUATIONS)
def test_known_coefficients_are_recovered_without_starting_values(key, sections):
    exact = sections.assign(section_diameter_cm=equation(key).given(CHECKS[key][0]).predict(sections))
    assert equation(key).fit(exact).estimates == pytest.approx(CHECKS[key][0], rel=1e-4)


def test_bi_is_fitted_although_undefined_at_the_ground(sections):
    from_the_ground = sections.replace({"section_height_m": {0.2: 0}})
    above = from_the_ground.query("section_height_m > 0")
    assert equation("bi_2000").fit(from_the_ground).estimates == pytest.approx(equation("bi_2000").fit(above).estimates)


def test_trees_of_one_size_cannot_give_size_coefficients(sections):
    with pytest.raises(FitError, match="vary too little"):
        equation("kozak_1988").fit(sections.assign(dbh_cm=25.0))


def test_copying_each_section_shrinks_only_the_ordinary_standard_errors(sections):
    once = sections.assign(tree_number=sections["tree"])
    first, second = (equation("kozak_1988").fit(rows).coefficients() for rows in (once, pd.concat([once] * 4)))
    assert list(second["std_error"] / first["std_error"]) == pytest.approx([1] * 8, rel=0.02)
    assert list(second["ordinary_std_error"] / first["ordinary_std_error"]) == pytest.approx([0.5] * 8, rel=0.02)


def test_the_papers_coefficients_need_no_data():
    name, settings = next(iter(PUBLISHED_EQUATIONS.items()))
    view = explore_without_data(name, settings, PINE)
    assert [view.diameter_cm(at_m) for at_m in (0.2, 1.2, 10)] == pytest.approx([30.134, 25.455, 13.337], abs=0.005)
    assert set(view.profiles) == set(PUBLISHED_EQUATIONS) and not view.cautions
    assert "extrapolation" in explore_without_data(name, settings, PINE * 3).cautions[0]


@pytest.mark.parametrize(("typed", "words"), [((1, 2), "holds 2 numbers"), (np.arange(1, 9), "no real stem")])
def test_mistyped_coefficients_get_a_message(typed, words):
    settings = next(iter(PUBLISHED_EQUATIONS.values())).model_copy(update={"current_coefficients": tuple(typed)})
    with pytest.raises(InputError, match=words):
        explore_without_data("Mine", settings, PINE)
