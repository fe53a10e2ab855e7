"""One battery for every model of every analysis."""

import numpy as np
import pandas as pd
import pytest

from forest_core import threads
from forest_core.analysis.catalog import CATALOG
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.site.example import simulate_stands
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees

FILES = {
    "site": lambda: simulate_stands(60),
    "volume": lambda: simulate_felled_trees(200).drop(columns="project"),
    "taper": lambda: simulate_sections(26),
    "increment": lambda: simulate_remeasured_plots(8),
    "breeding": lambda: simulate_progeny_trial(12, 3, 3).query("age_years == 3"),
}
RESPONSES = ["dominant_height_m", "volume_m3", "section_diameter_cm", "dbh_end_cm", "height_m"]
CASES = [
    pytest.param((key, method), id=f"{key}-{method}", marks=pytest.mark.xdist_group(f"{key}-{method}"))
    for key in FILES
    for method in ("recommended", "published")
]


@pytest.fixture(scope="module", params=CASES)
def case(request):
    key, method = request.param
    file = FILES[key]().reset_index(drop=True)

    def analyze(source):
        return CATALOG[key].analyze(source, method=method)

    return file, analyze, analyze(file)


def test_the_same_seed_gives_the_same_result_in_any_row_order_and_on_any_number_of_threads(case, monkeypatch):
    file, analyze, result = case
    with threads.ThreadPoolExecutor(1) as one_thread:
        monkeypatch.setattr(threads, "_pool", lambda: one_thread)
        order = np.random.default_rng(0).permutation(len(file))
        shuffled = analyze(file.iloc[order])

    assert shuffled.answer == result.answer
    for stem, table in result.tables.items():
        other = shuffled.tables[stem]
        if rows := [name for name in table if "row" in name.split("_")]:  # back to the numbers of the first file
            other = other.assign(**{name: other[name].map(pd.Series(order + 2, file.index + 2)) for name in rows})
            table, other = (one.sort_values(rows, kind="stable", ignore_index=True) for one in (table, other))
        pd.testing.assert_frame_equal(table, other, check_exact=True, check_dtype=False, obj=stem)


def test_held_out_responses_do_not_reach_their_own_predictions(case):
    file, analyze, result = case
    before = result.tables["predictions"]
    held = before["fold"] == 1
    if "from_row" in before:  # a height that another is projected from is an input too, so change only the last ones
        held &= ~before["row"].isin(before.query("direction == 'forward'")["from_row"]) & (
            before["direction"] == "forward"
        )
    response = next(name for name in RESPONSES if name in file)
    changed = file[response].mask((file.index + 2).isin(before["row"][held]), 1.02 * file[response])
    after = analyze(file.assign(**{response: changed})).tables["predictions"]

    assert not result.comparison.failures
    assert (after["observed"] != before["observed"])[held].all()
    assert list(after["predicted"][held]) == list(before["predicted"][held])
    assert (after["predicted"] != before["predicted"])[before["fold"] != 1].groupby(before["model"]).any().all()
