"""Every analysis from Python and by command, from its example to ten times its paper's size, and on real files."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.measure import PUBLIC_DATA, Rows, job, measure, workbench
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.site.example import simulate_stands
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees

PAPER_SIZES: dict[str, tuple[Callable[..., pd.DataFrame], int]] = {
    "site": (simulate_stands, 750),
    "volume": (simulate_felled_trees, 2307),
    "taper": (simulate_sections, 2197),
    "increment": (simulate_remeasured_plots, 256),
    "breeding": (simulate_progeny_trial, 140),
}
REAL_FILES = {
    "site/manejo_ifc.csv": "",
    "site/forestmangr_exfm14.csv": "--column age=age:months",
    "volume/forestmangr_exfm19.csv": "",
    "volume/lmfor_treevol.csv": "",
    "taper/forestmangr_exfm7.csv": "",
    "increment/fia_ri_tree.csv": "",
    "increment/hauersteig_long_mm.csv": (
        "--column dbh=dbh:mm --column dbh=dbh2:mm --set dbh_columns=readings --set ignore=obs "
        "--set plot_area_m2=2500 --set missing_trees=removed --set partial_censuses=skip"
    ),
    "breeding/breedR_douglas.csv": "--column trait=C13",
}


def simulated_file(folder: Path, key: str, times_the_paper: float) -> tuple[Path, int]:
    """With another seed than the example's, so that nothing was tuned to it."""
    simulate, size = PAPER_SIZES[key]
    table, file = simulate(round(size * times_the_paper), seed=20), folder / f"{key}.csv"
    table.to_csv(file, index=False)
    return file, len(table)


def across_sizes(folder: Path) -> Rows:
    for key in PAPER_SIZES:
        for size, times in {"paper": 1, "paper × 10": 10}.items():
            file, rows = simulated_file(folder, key, times)
            stages = measure(job("stages", key, file)).report
            command = measure(workbench(key, file, "--out", folder / "out"))
            yield {
                "Analysis": key,
                "Size": size,
                "Rows": f"{rows:,}",
                "Python, s": f"{stages['analysis']:.1f}",
                "Command, s": f"{command.seconds:.1f}",
                "Peak MB": f"{command.peak_mb:.0f}",
                "ZIP / workbook / report, s": " / ".join(
                    f"{stages[name]:.1f}" for name in ("zip", "workbook", "report")
                ),
                "Largest chart, MB": f"{stages['chart_mb']:.2f}",
            }


def on_real_files(folder: Path) -> Rows:
    for name, flags in REAL_FILES.items() if PUBLIC_DATA.is_dir() else ():
        run = measure(workbench(Path(name).parent, PUBLIC_DATA / name, *flags.split(), "--out", folder / "out"))
        yield {"File": name, "Command, s": f"{run.seconds:.1f}", "Peak MB": f"{run.peak_mb:.0f}"}
