from math import exp, log, log10, pi

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forest_core import InputError
from forest_core.allometry.formulas import Formula

TREE = pd.DataFrame({"dbh_cm": [20.0], "height_m": [25.0], "age_months": [60.0], "wood_density_g_cm3": [0.5]})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.00004*D^2*H", 0.4),
        ("V = 0,00004 × dap² × HT", 0.4),
        ("=EXP(b0+B1*LN(d))", exp(-9 + 2.5 * log(20))),
        ("ln(V) = b0 + b1*ln(DBH)", exp(-9 + 2.5 * log(20))),
        ("Ln V = −9 + 2.5·ln[D]", exp(-9 + 2.5 * log(20))),
        ("10^(-4.4+2*log10(D))*H^-0.5", 10 ** (-4.4 + 2 * log10(20)) / 5),
        ("pi/4*(D/100)**2*h*rho*age_years", pi / 100 * 25 * 2.5),
        ("-D^2+4e2+2^3^2", 512),
        ("7", 7),
    ],
)
def test_a_formula_as_people_type_it(text, value):
    assert Formula(text, {"b0": -9, "b1": 2.5}).predict(TREE) == pytest.approx([value])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("log(D)", "ambiguous_logarithm"),
        ("log(V) = 2*ln(D)", "unreadable_formula"),
        ("0.5 D H", "unreadable_formula"),
        ("b7*D", "unknown_name"),
        ("hi*D", "unknown_name"),
        ("D+" * 300 + "D", "formula_too_long"),
        *(
            (text, "unreadable_formula")
            for text in ["D.real", "open('x')", "'a'*9", "D if H else 1", "D < H", "exp(D, H)"]
        ),
        *((text, "unreadable_formula") for text in ["lambda: 1", "D // 2", "1j", "True", "1" + "0" * 400, "D\x00", ""]),
    ],
)
def test_anything_but_arithmetic_is_refused(text, code):
    with pytest.raises(InputError) as raised:
        Formula(text, {})
    assert raised.value.code == code


def test_a_tower_of_powers_ends_at_once():
    assert Formula("9^9^9^9", {}).predict(TREE) == [float("inf")]


@given(st.lists(st.sampled_from([*"DH()+-*/^.,= 12", "exp(", "ln(", "e", "__x", "[", "]", ":"]), max_size=12))
def test_any_text_is_refused_or_gives_one_number(pieces):
    try:
        formula = Formula("".join(pieces), {})
    except InputError as error:
        assert error.code in ("unreadable_formula", "unknown_name")
    else:
        assert formula.predict(TREE).shape == (1,)
