"""Small simulated fits that between them hold every kind of stored part.

Run as a module, this writes a sample of each model that has none yet. A sample is never written again.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.model_file import VERSION, model_bytes
from forest_core.increment.example import simulate_remeasured_plots, simulate_tree_list
from forest_core.site.example import simulate_next_year, simulate_stands
from forest_core.taper import inventory as pines
from forest_core.taper.example import simulate_sections
from forest_core.volume import inventory as eucalypts
from forest_core.volume.example import simulate_felled_trees

SAMPLES = Path(__file__).with_name("samples")
ANSWERS = {
    "site": ("applied_classes", ["site_index_m", "guide_curve_class", "som_class", "som_confidence", "extrapolated"]),
    "volume": ("trees", ["volume_m3", "volume_low_m3", "volume_high_m3", "extrapolated"]),
    "taper": ("trees", ["volume_m3", "volume_under_bark_m3", "volume_high_m3", "logs_m3", "extrapolated"]),
    "increment": ("projection", ["projected_dbh_cm", "projected_expansion_trees_ha", "extrapolated"]),
}
EQUATIONS = b"name,clone,unit,formula\nAny,,m3,0.000037*D^2*H\nOne,C01,m3,0.000036*D^2*H\n"


@cache
def fit(key, method="recommended"):
    if key == "volume":
        trees = simulate_felled_trees(1200).query("clone <= 'C03'").iloc[::4].drop(columns=["project", "age_years"])
        return CATALOG[key].analyze(trees, method=method, current=EQUATIONS)
    if key == "taper":
        models = "" if method == "recommended" else "kozak_1988,network,xgboost"
        return CATALOG[key].analyze(simulate_sections(22), method=method, models=models, breast_height_m=1.2)
    if key == "site":
        return CATALOG[key].analyze(simulate_stands(24), method=method, maps=3, epochs=40)
    return CATALOG[key].analyze(simulate_remeasured_plots(8), method=method, hidden_units=2, input_combination=1)


@cache
def next_file(key):
    """Every tree has a height, so that only the saved model is at work."""
    if key == "site":
        return simulate_next_year(24)
    if key == "increment":
        return simulate_tree_list(1).head(20)
    trees = (eucalypts if key == "volume" else pines).example_tree_list(3).dropna().iloc[::2]
    return trees.assign(dbh_cm=trees["dbh_cm"] * np.linspace(0.7, 1.5, len(trees)).round(2))


def answers(key, result):
    stem, columns = ANSWERS[key]
    return result.tables[stem][columns].astype(float)


def used(key, model, file):
    return CATALOG["inventory" if key in ("volume", "taper") else key].analyze(file, using=model)


def write_samples(key, method):
    result = fit(key, method)
    if not (SAMPLES / f"{key}.csv").exists():
        next_file(key).to_csv(SAMPLES / f"{key}.csv", index=False)
    for model in result.comparison.fitted if method == "recommended" else {"svr", "network"} & {*result.labels}:
        path = SAMPLES / f"{VERSION}_{key}_{model}_{method}.json"
        if not path.exists() and model in result.comparison.fitted:
            path.write_bytes(model_bytes(key, result.choose(model=model).saved_model))
            expected = answers(key, used(key, path, SAMPLES / f"{key}.csv")).to_dict("list")
            path.with_suffix(".answers").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    for key in ANSWERS:
        write_samples(key, "recommended")
        write_samples(key, "published")
