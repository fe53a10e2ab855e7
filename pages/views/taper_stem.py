"""The explorer: one stem, drawn and questioned. It serves fitted models and typed-in coefficients alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from forest_core import InputError
from forest_core.figures import taper_stems as figures
from forest_core.figures.palette import series_colour
from forest_core.tables.names import readable
from forest_core.tables.roles import DBH, HEIGHT
from forest_core.taper.analysis import ANALYSIS
from forest_core.taper.departures import BAND_LEVEL
from forest_core.taper.explorer import TreeView
from forest_core.taper.fitting import TaperEquation
from forest_core.taper.models import LABELS, current_equation, equation_under
from forest_core.taper.published import PUBLISHED_EQUATIONS, explore_without_data
from forest_core.taper.result import TaperResult
from forest_core.taper.settings import TaperSettings
from pages.components.results import csv_button, show_chart, show_table
from pages.components.text import plain, show_problem, stop_on_problem
from pages.components.widgets import setting_widget, titles_of

FELLED, ANY_SIZE = "A felled tree", "Any size"
OWN = LABELS["current"]
OWN_SETTINGS = ("current_equation", "current_coefficients", "breast_height_m", "inflection_point")
MAX_LISTED = 3000


def _kept(key: str) -> dict[str, Any]:
    return {"key": key, "persist_state": "session"}


def _number(label: str, start: float | None, key: str, step: float = 1.0, **options: Any) -> Any:
    return st.number_input(label, 0.0, value=start, step=step, format="%g", **_kept(key), **options)


@contextmanager
def _answer_or_message() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.info(plain(error), icon=":material/block:")


def explore_fitted(result: TaperResult, scope: str, colours: Mapping[str, str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = st.segmented_control("Tree", [FELLED, ANY_SIZE], default=FELLED, required=True, **_kept(f"{scope}.of"))
        tree = _felled_tree(result, scope) if source == FELLED else _any_tree(result, scope)
    with st.container(horizontal=True, vertical_alignment="center"):
        lacks_bark = None if result.bark else "This needs a column of bark thickness."
        under_bark = st.toggle("Under bark", help=lacks_bark, disabled=not result.bark, **_kept(f"{scope}.under"))
        helps = "One diameter near half the height says how full this stem is, and every profile follows it."
        has_upper = st.toggle("Adjust to an upper diameter", help=helps, **_kept(f"{scope}.upper"))
    upper = _upper_diameter(scope) if has_upper else None
    try:
        view = result.explore(tree, under_bark and bool(result.bark), upper)
    except InputError as error:
        show_problem(error)
    else:
        _show_view(view, result.labels, colours, scope)


def _felled_tree(result: TaperResult, scope: str) -> pd.DataFrame:
    trees = result.trees.sort_values("dbh_cm", kind="stable").iloc[:: 1 + len(result.trees) // MAX_LISTED]
    sizes = " · " + trees["dbh_cm"].map("{:.1f} cm".format) + " · " + trees["height_m"].map("{:.1f} m".format)
    names = (trees["name"] + sizes).to_dict()
    listed = f"{len(trees):,} of {len(result.trees):,} trees, from thin to thick. Type to search."
    shown = {"help": listed, "width": 420, **_kept(f"{scope}.felled.{result.data.digest}")}
    return result.felled_tree(st.selectbox("Felled tree", names, len(names) // 2, names.__getitem__, **shown))


def _any_tree(result: TaperResult, scope: str) -> pd.DataFrame:
    typical = result.three_trees()["medium"].iloc[0]
    tree = _sized_tree(round(typical["dbh_cm"]), round(typical["height_m"]), scope)
    for name in result.tree_columns[2:]:
        values, label, kept = result.trees[name], plain(readable(name)), _kept(f"{scope}.{name}")
        if pd.api.types.is_numeric_dtype(values):
            tree[name] = st.number_input(label, value=float(typical[name]), format="%g", width=160, **kept)
        else:
            tree[name] = st.selectbox(label, values.value_counts().index[:MAX_LISTED], width=200, **kept)
    return tree


def _sized_tree(dbh_cm: float, height_m: float, scope: str) -> pd.DataFrame:
    sizes = {
        role.column: _number(
            label, float(start), f"{scope}.{role.column}", max_value=float(role.plausible[1]), width=160
        )
        for role, label, start in [(DBH, "DBH (cm)", dbh_cm), (HEIGHT, "Total height (m)", height_m)]
    }
    return pd.DataFrame([sizes])


def _upper_diameter(scope: str) -> tuple[float, float] | None:
    with st.container(horizontal=True):
        height_m = _number("Measured at (m)", None, f"{scope}.upper_m", width=200, placeholder="Height")
        diameter_cm = _number("Over bark (cm)", None, f"{scope}.upper_cm", 0.5, width=200, placeholder="Diameter")
    return None if height_m is None or diameter_cm is None else (height_m, diameter_cm)


@st.fragment
def explore_coefficients() -> None:
    scope = f"{ANALYSIS.key}.no_data"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Equation", [*PUBLISHED_EQUATIONS, OWN], width=280, **_kept(f"{scope}.equation"))
        tree = _sized_tree(25, 17, scope)
    with stop_on_problem(titles_of(TaperSettings)):
        settings = _own_settings(scope) if name == OWN else PUBLISHED_EQUATIONS[name]
        view = explore_without_data(name, settings, tree)
    names = [*PUBLISHED_EQUATIONS, OWN]
    colours = {name: series_colour(position) for position, name in enumerate(names)}
    _show_view(view, {name: name for name in names}, colours, scope)
    equation = current_equation(settings)
    show_formula(equation.equation)
    show_table(equation.coefficients()[["parameter", "estimate"]], "given_coefficients")


def _own_settings(scope: str) -> TaperSettings:
    values = {}
    for name, cell in zip(OWN_SETTINGS, st.columns([2, 4, 2, 2], vertical_alignment="bottom"), strict=True):
        with cell:
            values[name] = setting_widget(TaperSettings, name, scope, {})
    settings = ANALYSIS.settings.parse(values)
    if not settings.current_coefficients:
        form = equation_under(settings, settings.current_equation)
        st.info(f"Type {', '.join(form.parameters)}, with semicolons between them.")
        show_formula(form)
        st.stop()
    return settings


def show_formula(equation: TaperEquation) -> None:
    for formula in equation.formula:
        st.latex(formula)
    st.caption(
        "*d* is the diameter (cm) at height *h* (m), *D* the DBH, *H* the total height and *z* = *h*/*H*. "
        f"Breast height $h_b$ is {equation.breast_height_m:g} m"
        + (f" and the inflection point *p* is {equation.inflection_point:g}." if equation.key == "kozak_1988" else ".")
    )


def _show_view(view: TreeView, labels: Mapping[str, str], colours: Mapping[str, str], scope: str) -> None:
    for caution in view.cautions:
        st.warning(plain(caution), icon=":material/warning:")
    flat, round_ = st.columns([5, 2], gap="medium")
    piece_m = _ask(view, scope)
    with flat:
        show_chart(figures.profiles(view, labels, colours), key="chart.profiles")
    with round_:
        show_chart(figures.solid(view, piece_m))
    csv_button(lambda: view.table, "stem_profile", "These profiles, every 10 cm")


def _ask(view: TreeView, scope: str) -> tuple[float, float]:
    """The three questions. Returns the piece of stem that the last one is about."""
    diameter, height, volume = st.columns(3, border=True)
    with diameter, _answer_or_message():
        at_m = _number("Diameter at a height of (m)", 5.0, f"{scope}.at_m")
        st.metric("Diameter there", f"{view.diameter_cm(at_m):.1f} cm")
        if limits := view.diameter_limits_cm(at_m):
            st.caption(f"{BAND_LEVEL:.0%} of such trees have {limits[0]:.1f} to {limits[1]:.1f} cm.")
    with height, _answer_or_message():
        at_cm = _number("Height at a diameter of (cm)", 10.0, f"{scope}.at_cm")
        st.metric("Height there", f"{view.height_m(at_cm):.2f} m")
    with volume, _answer_or_message():
        with st.container(horizontal=True):
            from_m = _number("Volume from (m)", 0.0, f"{scope}.from_m")
            to_m = _number("Up to (m)", None, f"{scope}.to_m", placeholder="The tip")
        piece_m = from_m, view.total_height_m if to_m is None else to_m
        volume_m3 = view.volume_m3(*piece_m)
        st.metric("Volume of the piece", f"{volume_m3:.4f} m³")
        st.caption(f"{view.share_of_stem(volume_m3):.0%} of the whole stem.")
        return piece_m
    return 0, 0
