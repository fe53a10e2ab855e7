"""The files on which the product and its peers race: public data where it is at hand, else simulated."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import PUBLIC_DATA
from forest_core import increment, taper
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.models.splits import split_units
from forest_core.site.example import simulate_stands
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees

HAS_PUBLIC_DATA = PUBLIC_DATA.is_dir()


def sections() -> pd.DataFrame:
    source = PUBLIC_DATA / "taper/forestmangr_exfm7.csv" if HAS_PUBLIC_DATA else simulate_sections()
    comparison = taper.analyze(source, {"stratum": ""}, models="kozak_1988").comparison
    measures = comparison.rows[["dbh_cm", "height_m", "section_height_m", "section_diameter_cm"]]
    named = measures.rename(columns=lambda name: name.rpartition("_")[0])
    return named.assign(tree=comparison.folds.unit, fold=comparison.folds.fold)


def felled_trees() -> pd.DataFrame:
    if not HAS_PUBLIC_DATA:
        trees = simulate_felled_trees(8508).rename(columns=lambda name: name.rpartition("_")[0] or name)
        return trees[["dbh", "height", "volume", "clone"]].assign(fold=split_units(trees["tree"].to_numpy(), 5, 0))
    trees = pd.read_csv(PUBLIC_DATA / "volume/lmfor_treevol.csv").eval("volume = v / 1000").eval("height = h")
    columns = ["dbh", "height", "volume", "species", "soil", "dataset", "temp_sum"]
    return trees[columns].assign(fold=split_units(trees["stand"].to_numpy(), 5, 0))


def stands() -> pd.DataFrame:
    if HAS_PUBLIC_DATA:
        plots = pd.read_csv(PUBLIC_DATA / "site/manejo_ifc.csv", sep=";", decimal=",")
        return plots[["vtcc", "ab", "hdom", "htmed", "dg", "nfustes"]].sample(750, random_state=0)
    return simulate_stands().select_dtypes("number").iloc[:, -6:].sample(750, random_state=0)


def increments() -> pd.DataFrame:
    scbi: dict[str, Any] = {"plot_area_m2": 400, "min_dbh_cm": 10, "dead_codes": "D,G"}
    source = PUBLIC_DATA / "increment/scbi_wide.csv" if HAS_PUBLIC_DATA else simulate_remeasured_plots(256)
    trees = increment.analyze(source, models="mean", **(scbi if HAS_PUBLIC_DATA else {})).comparison.rows
    plot = np.random.default_rng(0).permutation(trees["unit"].max() + 1)[trees["unit"]]
    inputs = {"ln_dbh": np.log(trees["dbh_cm"]), "dbh_squared": trees["dbh_cm"] ** 2}
    others = trees[["bal_m2_ha", "mean_basal_area_m2", "size_diversity", "increment_cm_year"]]
    return pd.DataFrame({"plot": plot, **inputs}).join(others).sort_values("plot")


def trial_with_plots() -> pd.DataFrame:
    trees = simulate_progeny_trial().query("age_years == 3 and dbh_cm > 0")
    plot = trees.groupby(["family", "block"]).ngroup()
    return trees[["family", "block"]].assign(plot=plot, trait=trees["dbh_cm"])


def trial_without_plots() -> pd.DataFrame:
    if not HAS_PUBLIC_DATA:
        return trial_with_plots().drop(columns="plot")
    trees = pd.read_csv(PUBLIC_DATA / "breeding/breedR_douglas.csv").query("dad.isna()")
    return trees[["mum", "block", "site", "C13"]].dropna().rename(columns={"mum": "family", "C13": "trait"})
