import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError
from forest_core.analysis import model_file
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.model_file import model_bytes
from forest_core.export.recipe import recipe_bytes
from forest_core.models import equations, stored
from tests.saved.fits import ANSWERS, SAMPLES, answers, fit, next_file, used

FILES = sorted(SAMPLES.glob("*.json"))
FITS = [
    pytest.param(key, method, marks=pytest.mark.xdist_group(f"saved-{key}-{method}"))
    for key in ANSWERS
    for method in ("recommended", "published")
]


def key_of(path):
    return path.name.split("_")[1]


def opened(key, content):
    (model,) = CATALOG[key].load().model_kind.open(content)
    return model


def code_of(key, content):
    with pytest.raises(InputError) as raised:
        opened(key, content)
    return raised.value.code


@pytest.mark.parametrize(("key", "method"), FITS)
def test_saving_and_opening_changes_no_prediction(key, method):
    for model in fit(key, method).comparison.fitted:
        result = fit(key, method).choose(model=model)
        content = model_bytes(key, result.saved_model)
        before, after = answers(key, result.apply(next_file(key))), answers(key, used(key, content, next_file(key)))

        pd.testing.assert_frame_equal(before, after, rtol=0, atol=1e-9, obj=model)
        assert json.loads(model_bytes(key, opened(key, content)))["model"] == json.loads(content)["model"]
        json.loads(content, parse_constant=pytest.fail)  # strict JSON, with no bare NaN


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_stored_model_gives_the_answers_that_it_gave_when_it_was_saved(path):
    key = key_of(path)
    expected = pd.DataFrame(json.loads(path.with_suffix(".answers").read_text()))
    pd.testing.assert_frame_equal(answers(key, used(key, path, SAMPLES / f"{key}.csv")), expected, rtol=0, atol=1e-9)


def test_the_samples_hold_every_kind_of_part_and_every_equation():
    text = "".join(path.read_text() for path in FILES)
    for key in ANSWERS:
        opened(key, next(path for path in FILES if key_of(path) == key))
    assert set(re.findall(r'"kind":"(\w+)"', text)) == set(stored._KINDS)
    assert set(re.findall(r'"response":"(\w+)","key":"(\w+)"', text)) == set(equations._FORMS)


def test_the_file_says_what_it_is():
    about = json.loads((SAMPLES / "1_taper_xgboost_recommended.json").read_bytes())["about"]
    assert about["predicts"] == "the diameter in cm at any height of the stem, over and under bark"
    assert {"dbh_cm", "height_m", "stratum"} <= set(about["from"])
    assert about["range"]["dbh_cm"] == list(fit("taper").trees["dbh_cm"].agg(["min", "max"]))
    assert (about["judged_on"], about["simulated"]) == ("22 trees", False)
    assert 0.5 < about["held_out_scores"]["rmse"] < 2


@pytest.mark.parametrize("name", ["volume_xgboost", "volume_random_forest", "volume_svr", "taper_network"])
def test_a_model_predicts_in_a_fresh_process_with_no_learning_library(name):
    key = name.split("_")[0]
    files = str(SAMPLES / f"{key}.csv"), str(SAMPLES / f"1_{name}_recommended.json")
    script = (
        "import sys; sys.modules.update(sklearn=None, xgboost=None); from forest_core import inventory; "
        f"print(inventory.analyze({files[0]!r}, using={files[1]!r}).tables['trees']['volume_m3'][0])"
    )
    expected = json.loads((SAMPLES / f"1_{name}_recommended.answers").read_text())["volume_m3"][0]
    assert float(subprocess.check_output([sys.executable, "-c", script])) == pytest.approx(expected)


def test_foreign_oversized_and_damaged_files_are_refused_by_name(monkeypatch):
    content = (SAMPLES / "1_volume_spurr_recommended.json").read_bytes()
    trial = json.loads(content) | {"trial": [1.001 * np.float64(one) for one in json.loads(content)["trial"]]}
    refusals = {
        b'{"type": "FeatureCollection"}': "not_a_model",
        b"[" * 100_000: "not_a_model",
        recipe_bytes("volume", fit("volume")): "recipe_for_a_model",
        content[:-200]: "damaged_model",
        content.replace(b'"bias_correction":1.0', b'"bias_correction":1.1'): "damaged_model",
        content.replace(b'"format_version": 1', b'"format_version": 2'): "newer_model",
        json.dumps(trial).encode(): "model_predicts_otherwise",
        (SAMPLES / "1_site_schumacher_recommended.json").read_bytes(): "model_of_another_analysis",
    }
    for given_content, code in refusals.items():
        assert code_of("volume", given_content) == code
    assert code_of("site", b"plot,age\n1,2\n") == "not_a_model"
    monkeypatch.setattr(model_file, "MAX_MODEL_MB", 0.001)
    assert code_of("volume", content) == "model_too_large"


def test_a_model_that_an_editor_saved_again_still_opens():
    path = SAMPLES / "1_increment_anfis_recommended.json"
    again = b"\xef\xbb\xbf" + json.dumps(json.loads(path.read_bytes()), indent=4).replace("\n", "\r\n").encode()
    assert list(opened("increment", again).trial()) == list(opened("increment", path).trial())


JUNK = st.sampled_from([None, "", "x", "NaN", -1, 0, 3, 10**30, 1e308, True, [], {}, [[1], 2], ["a"], {"kind": "tree"}])


@settings(max_examples=400)
@given(st.sampled_from(FILES), st.data())
def test_any_changed_part_is_refused_or_opens_but_never_crashes(path, data):
    """The digest is made to fit, as a careful forger would."""
    plain = json.loads(path.read_bytes())
    holder, name = plain, "model"
    while isinstance(inner := holder[name], dict | list) and inner and data.draw(st.integers(0, 9)):
        holder, name = inner, data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
    if data.draw(st.booleans()):
        holder[name] = data.draw(JUNK | st.sampled_from(sorted(stored._KINDS)))
    else:
        del holder[name]
    plain["sha256"] = model_file._digest(plain.get("model"))
    try:
        model = opened(key_of(path), json.dumps(plain).encode())
    except InputError as error:
        assert error.code in ("damaged_model", "model_predicts_otherwise")
    else:
        assert np.allclose(model.trial(), np.array(plain["trial"], float), equal_nan=True)


@given(st.sampled_from(FILES), st.data())
def test_any_changed_byte_is_refused_or_changes_no_answer(path, data):
    content = path.read_bytes()
    at = data.draw(st.integers(0, len(content) - 1))
    try:
        model = opened(key_of(path), content[:at] + data.draw(st.binary(max_size=2)) + content[at + 1 :])
    except InputError as error:
        assert str(error).startswith("In “your model”: ")
    else:
        assert model.digest == opened(key_of(path), content).digest
