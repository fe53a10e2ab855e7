import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forest_core.allometry.stems import Stems
from forest_core.inventory.products.cutting import Saw
from forest_core.inventory.products.log_rules import board_feet
from forest_core.inventory.settings import InventorySettings


def cut_stems(stems, settings):
    logs, parts = Saw(settings).cut(stems)
    logs = Saw(settings).described(logs)
    return logs.assign(product=logs["product"].cat.codes), parts


def stems_of(sizes, power=1.0):
    trees = pd.DataFrame(sizes, columns=["dbh_cm", "height_m"], dtype=float)

    def diameter(trees, heights_m):
        total_m = trees[["height_m"]].to_numpy()
        return trees[["dbh_cm"]].to_numpy() * (1 - heights_m / total_m).clip(0) ** power

    return Stems.of(diameter, trees, 1.3)


@st.composite
def cutting_cases(draw):
    sizes = draw(st.lists(st.tuples(st.integers(5, 60), st.integers(2, 13)), min_size=1, max_size=4))
    specs = draw(
        st.lists(st.tuples(st.integers(3, 35), st.integers(18, 60), st.integers(0, 99)), min_size=1, max_size=3)
    )
    products = [
        {"product": f"P{number}", "min_small_end_cm": small_end, "length_m": length_dm / 10, "price_per_m3": price}
        for number, (small_end, length_dm, price) in enumerate(specs)
    ]
    settings = {
        "products": products,
        "kerf_cm": draw(st.integers(0, 9)),
        "stump_height_m": draw(st.integers(0, 5)) / 10,
    }
    if draw(st.booleans()):  # ranges, and every kind of price
        products[0] |= {"max_length_m": products[0]["length_m"] + 0.5, "max_small_end_cm": specs[0][0] + 12}
        products[-1]["price_per_m3"] = f"{specs[-1][2]}/{draw(st.sampled_from(['t', 'mbf']))}"
        settings["green_density_t_m3"] = 0.9
    return stems_of(sizes, draw(st.sampled_from([0.5, 0.8, 1.3]))), settings


def lengths_m(product):
    return [product.length_m + step for step in ((0, 0.3, 0.5) if product.max_length_m else (0,))]


def best_by_brute_force(stem, settings, start_m):
    values = [0.0]
    for product in settings.products:
        for length_m in lengths_m(product):
            end_m = start_m + length_m
            small_end_cm, volume_m3 = stem.diameter_at(end_m), stem.volume_below(end_m) - stem.volume_below(start_m)
            if product.min_small_end_cm - 1e-9 <= small_end_cm[0] <= (product.max_small_end_cm or 999) + 1e-9:
                worth = ((product.price_per_m3 or 0) + 0.9 * (product.price_per_tonne or 0)) * volume_m3[0]
                worth += (product.price_per_mbf or 0) * board_feet("international", small_end_cm, length_m)[0] / 1000
                values.append(worth + best_by_brute_force(stem, settings, end_m + settings.kerf_cm / 100))
    return max(values)


def values(stems, settings):
    logs, _ = cut_stems(stems, settings)
    return np.bincount(logs["stem"], logs["value"], len(stems))


def test_a_cone_cut_by_hand():
    """40 cm at the ground and 20 m tall, so it loses 2 cm a metre: two sawlogs reach 22 cm, and pulp goes on to 10."""
    settings = InventorySettings(products="Saw:20:4:50;Pulp:9:3:10", stump_height_m=1, kerf_cm=0)
    logs, parts = cut_stems(stems_of([(40, 20)]), settings)

    def cone_above_m3(height_m):
        return np.pi / 12 * (0.02 * (20 - height_m)) ** 2 * (20 - height_m)

    assert list(logs["product"]) == [0, 0, 1, 1]
    assert list(logs["small_end_cm"]) == pytest.approx([30, 22, 16, 10])
    assert logs["value"][0] == pytest.approx(50 * (cone_above_m3(1) - cone_above_m3(5)))
    assert parts["top_m3"][0] == pytest.approx(cone_above_m3(15))


@given(cutting_cases(), st.sampled_from(["priority", "highest_value"]))
def test_parts_add_up_and_logs_keep_their_limits(case, way):
    stems, settings = case[0], InventorySettings(**case[1], cutting=way)
    logs, parts = cut_stems(stems, settings)

    assert parts.sum(axis=1).to_numpy() == pytest.approx(stems.volume_m3)
    assert (parts.to_numpy() >= -1e-12).all()
    assert np.bincount(logs["stem"], logs["volume_m3"], len(stems)) == pytest.approx(parts["logs_m3"].to_numpy())
    for log in logs.itertuples():
        product, stem = settings.products[log.product], stems.take([log.stem])
        assert log.length_m in map(pytest.approx, lengths_m(product))
        assert stem.diameter_at(log.start_m + log.length_m)[0] >= product.min_small_end_cm - 1e-6
    gaps_m = logs["start_m"] - (logs["start_m"] + logs["length_m"]).groupby(logs["stem"]).shift()
    assert gaps_m.dropna().to_numpy() == pytest.approx(settings.kerf_cm / 100, abs=1e-9)


@given(cutting_cases())
def test_highest_value_equals_brute_force_and_never_loses_to_priority(case):
    stems, settings = case[0], InventorySettings(**case[1], cutting="highest_value")
    best = values(stems, settings)

    expected = [best_by_brute_force(stems.take([one]), settings, settings.stump_height_m) for one in range(len(stems))]
    assert best == pytest.approx(expected, abs=1e-9)
    assert (best >= values(stems, InventorySettings(**case[1])) - 1e-9).all()
