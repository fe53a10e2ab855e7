"""The command at the stated limits, and past them."""

import zipfile
from pathlib import Path

import openpyxl
import pandas as pd

from benchmarks.measure import Measured, Rows, job, measure, workbench
from benchmarks.sizes import PAPER_SIZES, simulated_file
from forest_core.inventory.example import TREES_PER_PLOT
from forest_core.taper.example import simulate_sections
from forest_core.taper.inventory import example_tree_list as pines
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list as eucalypts

CAPPED_AT_2_GB = ["prlimit", f"--data={2 * 2**30}"]


def at_the_limits(folder: Path) -> Rows:
    out = ("--out", folder / "out")
    simulate_felled_trees().to_csv(folder / "felled.csv", index=False)
    simulate_sections().to_csv(folder / "sections.csv", index=False)
    by_equation = ("volume", folder / "felled.csv", "--set", "models=schumacher_hall")
    by_taper = ("taper", folder / "sections.csv", "--set", "models=kozak_1988", "--set", "breast_height_m=1.2")
    for title, fit, example, trees in [
        ("Saved equation to totals", by_equation, eucalypts, 1_000_000),
        ("Saved equation to totals", by_equation, eucalypts, 2_000_000),
        ("Cutting by priority", by_taper, pines, 100_000),
        ("Cutting by priority", by_taper, pines, 2_000_000),
    ]:
        file = _tree_list(example(trees // TREES_PER_PLOT), folder)
        measure(workbench(*fit, "--out", folder / "fit"))
        command = workbench("inventory", file, "--using", folder / "fit/model.json", *out)
        run = measure(command, repeats=3 if trees <= 1e6 else 1)
        pandas = measure(job("copy_with_pandas", file)).report["seconds"]
        against = f"{run.seconds / pandas:.1f}× its {pandas:.2f} s"
        yield _row(f"{title}, {trees:,} trees", run, against)

    for key in PAPER_SIZES:
        _, rows = simulated_file(folder, key, 1)
        file, rows = simulated_file(folder, key, 205_000 / rows)
        yield _row(f"Fitting {key}, {rows:,} rows", measure(workbench(key, file, *out)))

    for title, file in _past_the_limits(folder).items():
        yield _row(f"Refusing {title}", measure([*CAPPED_AT_2_GB, *workbench("volume", file, *out)], status=2))


def _tree_list(trees: pd.DataFrame, folder: Path) -> Path:
    trees.assign(area_ha=1000 * trees["area_ha"]).to_csv(folder / "list.csv", index=False)
    return folder / "list.csv"


def _past_the_limits(folder: Path) -> dict[str, Path]:
    (folder / "long.csv").write_text("dbh,height,volume\n" + "20,25,0.4\n" * 15_000_000)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "dbh", 1
    book.save(folder / "sparse.xlsx")
    with zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**30))
    return {
        "15 million rows": folder / "long.csv",
        "a workbook with a stray last cell": folder / "sparse.xlsx",
        "a 1 MB workbook that unpacks to 1 GB": folder / "packed.xlsx",
    }


def _row(title: str, run: Measured, against_pandas: str = "") -> dict[str, str]:
    figures = {"Seconds": f"{run.seconds:.1f}", "Peak MB": f"{run.peak_mb:.0f}"}
    return {"Job": title, **figures, "Against pandas reading and writing the file": against_pandas}
