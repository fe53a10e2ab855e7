"""The explorer: one stem, drawn and questioned. It serves fitted models and typed-in coefficients alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from forest_core import InputError
from forest_core.figures import taper_stems as figures
from forest_core.figures.palette import series_colour
from forest_core.figures.taper import colours
from forest_core.tables.names import readable
from forest_core.taper.departures import BAND_LEVEL
from forest_core.taper.explorer import TreeView
from forest_core.taper.models import LABELS, current_equation, equation_under
from forest_core.taper.published import PUBLISHED_EQUATIONS, explore_without_data
from forest_core.taper.result import TaperResult
from forest_core.taper.settings import TaperSettings
from forest_core.views.blocks import Table, download
from forest_core.views.taper import formula
from pages.components import view
from pages.components.record import PageRecord
from pages.components.results import show_chart
from pages.components.state import fingerprint, table_fingerprint
from pages.components.tabs import Canvas
from pages.components.text import in_words, plain
from pages.components.widgets import in_rows, setting_widget, titles_of

OWN = LABELS["current"]
OWN_SETTINGS = ("current_equation", "current_coefficients", "breast_height_m", "inflection_point")
MAX_LISTED = 3000
ANY_SIZE = -1


@contextmanager
def _answer_or_message() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.info(in_words(error, titles_of(TaperSettings)), icon=":material/block:")


def explore_fitted(record: PageRecord, result: TaperResult) -> None:
    controls, charts = st.columns([2, 5], gap="medium")
    below = st.container()
    with charts, _answer_or_message():
        with controls, st.container():
            tree = _chosen_tree(record, result)
            lacks_bark = None if result.bark else "This needs a column of bark thickness."
            under_bark = view.toggle(record, "under_bark", "Under bark", help=lacks_bark, disabled=not result.bark)
            upper = _upper_diameter(record, fingerprint(result.data.digest, tree.to_dict()))
        stem = result.explore(tree, under_bark, upper)
        _show_stem(Canvas(record, result, "explorer"), stem, result.labels, colours(result), below)


def _chosen_tree(record: PageRecord, result: TaperResult) -> pd.DataFrame:
    trees = result.trees.sort_values("dbh_cm", kind="stable").iloc[:: 1 + len(result.trees) // MAX_LISTED]
    sizes = " · " + trees["dbh_cm"].map("{:.1f} cm".format) + " · " + trees["height_m"].map("{:.1f} m".format)
    names = {ANY_SIZE: "Any size", **(trees["name"] + sizes).to_dict()}
    hint = f"Any size, or one of {len(trees):,} felled trees, from thin to thick. Type to search."
    name = f"tree.{table_fingerprint(result.data)}"
    number = view.pick(record, name, "Tree", names, trees.index[len(trees) // 2], help=hint)
    return _any_tree(record, result) if number == ANY_SIZE else result.felled_tree(number)


def _any_tree(record: PageRecord, result: TaperResult) -> pd.DataFrame:
    typical = result.three_trees()["medium"].iloc[0]
    typed = _size_boxes(record, "any", round(typical["dbh_cm"]), round(typical["height_m"]))
    labels = {}
    for name in result.tree_columns[2:]:
        values, label = result.trees[name], plain(readable(name))
        if pd.api.types.is_numeric_dtype(values):
            typed[name] = view.number_box(record, f"any.{name}", label, float(typical[name]))
        else:
            commonest = values.value_counts().index[:MAX_LISTED]
            labels[name] = view.pick(record, f"any.{name}", label, {value: value for value in commonest})
    return pd.DataFrame([{name: box.number for name, box in typed.items()} | labels])


def _size_boxes(record: PageRecord, name: str, dbh_cm: float, height_m: float) -> dict[str, view.Typed]:
    with st.container(horizontal=True, wrap=False):
        return {
            "dbh_cm": view.number_box(record, f"{name}.dbh", "DBH (cm)", dbh_cm),
            "height_m": view.number_box(record, f"{name}.height", "Total height (m)", height_m),
        }


def _upper_diameter(record: PageRecord, tree: str) -> tuple[float, float] | None:
    """It was measured on one tree, so each tree keeps its own."""
    hint = "One diameter near half the height says how full this stem is, and every profile follows it."
    if not view.toggle(record, "has_upper", "Adjust to an upper diameter", help=hint):
        return None
    with st.container(horizontal=True, wrap=False):
        height_m = view.number_box(record, f"upper_m.{tree}", "Measured at (m)", None)
        diameter_cm = view.number_box(record, f"upper_cm.{tree}", "Over bark (cm)", None)
    return (height_m.number, diameter_cm.number) if height_m and diameter_cm else None


def no_data_switch(record: PageRecord) -> None:
    view.toggle(record, "no_data", "No data", help="Explore published coefficients, or your own. Your files are kept.")


def explore_coefficients(record: PageRecord) -> None:
    names = {name: name for name in (*PUBLISHED_EQUATIONS, OWN)}
    canvas = Canvas(record, None, "no_data")
    equation_cell, size_cell = st.columns(2, gap="medium")
    with equation_cell:
        name = view.pick(record, "no_data.equation", "Equation", names)
    with size_cell:
        typed = _size_boxes(record, "no_data", 25, 17)
    with _answer_or_message():
        settings = _own_settings(canvas) if name == OWN else PUBLISHED_EQUATIONS[name]
        stem = explore_without_data(name, settings, pd.DataFrame([{name: box.number for name, box in typed.items()}]))
        charts, below = st.container(), st.container()
        with charts:
            _show_stem(canvas, stem, names, {one: series_colour(place) for place, one in enumerate(names)}, below)
        equation = current_equation(settings)
        coefficients = equation.coefficients()[["parameter", "estimate"]]
        saved = coefficients.assign(model=equation.equation.key)
        canvas.draw([*formula(equation.equation), Table(coefficients, "given_coefficients", saved=lambda: saved)])


def _own_settings(canvas: Canvas) -> TaperSettings:
    record = canvas.record
    values = record.view.setdefault(
        "no_data.own", {name: TaperSettings.model_fields[name].default for name in OWN_SETTINGS}
    )
    for name in in_rows(OWN_SETTINGS, per_row=4):
        setting_widget(TaperSettings, name, f"{record.key}.no_data", values[name], partial(values.__setitem__, name))
    settings = TaperSettings.parse(values)
    if not settings.current_coefficients:
        form = equation_under(settings, settings.current_equation)
        canvas.draw(formula(form))
        raise InputError(f"Type {', '.join(form.parameters)}, with semicolons between them.")
    return settings


def _show_stem(
    canvas: Canvas, stem: TreeView, labels: Mapping[str, str], colours: Mapping[str, str], below: DeltaGenerator
) -> None:
    with below:
        for caution in stem.cautions:
            st.warning(plain(caution), icon=":material/warning:")
        piece_m = _ask(canvas.record, stem)
        canvas.draw([download("These profiles, every 10 cm", "stem_profile", lambda: stem.table)])
    flat, round_ = st.columns([2, 1], gap="medium")
    with flat:
        show_chart(figures.profiles(stem, labels, colours), "chart.profiles")
    with round_:
        show_chart(figures.solid(stem, piece_m), "chart.solid")


def _ask(record: PageRecord, stem: TreeView) -> tuple[float, float]:
    """The three questions. Returns the piece of stem that the last one is about."""
    diameter, height, volume = st.columns(3, border=True)
    with diameter, _answer_or_message():
        at_m = view.number_box(record, "at_m", "Diameter at a height of (m)", 5).number
        st.metric("Diameter there", f"{stem.diameter_cm(at_m):.1f} cm")
        if limits := stem.diameter_limits_cm(at_m):
            st.caption(f"{BAND_LEVEL:.0%} of such trees have {limits[0]:.1f} to {limits[1]:.1f} cm.")
    with height, _answer_or_message():
        at_cm = view.number_box(record, "at_cm", "Height at a diameter of (cm)", 10).number
        st.metric("Height there", f"{stem.height_m(at_cm):.2f} m")
    with volume, _answer_or_message():
        with st.container(horizontal=True, wrap=False):
            from_m = view.number_box(record, "from_m", "Volume from (m)", 0)
            to_m = view.number_box(record, "to_m", "Up to (m)", None, placeholder="The tip")
        piece_m = from_m.number, to_m.number if to_m else stem.total_height_m
        volume_m3 = stem.volume_m3(*piece_m)
        st.metric("Volume of the piece", f"{volume_m3:.4f} m³")
        st.caption(f"{stem.share_of_stem(volume_m3):.0%} of the whole stem.")
        return piece_m
    return 0, 0
