"""The product beside R's packages and anfis-toolbox, on the same files and folds."""

from pathlib import Path

import pandas as pd

from benchmarks import peer_files
from benchmarks.measure import ROOT, Measured, Rows, job, measure, workbench

RACES = [
    ("One SOM, 600 × 6", "stands", ["som"], "som", 4),
    ("Taper network", "sections", ["model", "taper", "network"], "nnet", 10),
    ("Taper forest", "sections", ["model", "taper", "random_forest"], "ranger", 2),
    ("Kozak 1988", "sections", ["model", "taper", "kozak_1988"], "kozak", 3),
    ("Volume nu-SVR", "felled_trees", ["model", "volume", "svr"], "svr", 10),
    ("ANFIS, 2,215 × 5", "increments", ["anfis", "ours"], "anfis", 20),
    ("REML with plots", "trial_with_plots", ["reml"], "reml", 2),
    ("REML without plots", "trial_without_plots", ["reml"], "reml", 2),
]
PEER_NAMES = {"som": "kohonen", "kozak": "nlsLM", "svr": "e1071", "reml": "lme4", "anfis": "anfis-toolbox"}


def against_peers(folder: Path) -> Rows:
    for name in {race[1] for race in RACES}:
        getattr(peer_files, name)().to_csv(folder / f"{name}.csv", index=False)
    for title, name, ours, peer, target in RACES:
        file = folder / f"{name}.csv"
        mine = sorted((measure(job(*ours, file)) for _ in range(3)), key=lambda run: run.report["seconds"])[1]
        theirs = measure(job("anfis", "peer", file)) if peer == "anfis" else _in_r(peer, file)
        sides = [(run.report["seconds"], run.report["error"], run.peak_mb) for run in (mine, theirs)]
        yield _row(title, PEER_NAMES.get(peer, peer), target, *sides)

    file = folder / "sections.csv"
    mine = measure(workbench("taper", file, "--out", folder / "out"), repeats=3)
    paper = [_in_r(peer, file) for peer in ("kozak", "nnet", "randomforest")]
    yield _row(
        "Whole taper run, by command",
        "nlsLM + nnet + randomForest",
        3,
        (mine.seconds, pd.read_csv(folder / "out/leaderboard.csv")["rmse"].min(), mine.peak_mb),
        (sum(r.seconds for r in paper), min(r.report["error"] for r in paper), max(r.peak_mb for r in paper)),
    )


def _in_r(peer: str, file: Path) -> Measured:
    return measure(["Rscript", ROOT / "benchmarks/peers.R", peer, file])


def _row(title: str, peer: str, target: int, ours: tuple, theirs: tuple) -> dict[str, str]:
    (seconds, error, peak_mb), (their_seconds, their_error, their_peak_mb) = ours, theirs
    return {
        "Job": title,
        "Peer": peer,
        "Seconds (ours / peer)": f"{seconds:.3g} / {their_seconds:.3g}",
        "Faster by": f"{their_seconds / seconds:.1f}×",
        "Target": f"{target}×",
        "Error": f"{error:.4g} / {their_error:.4g}" if error else "same estimates",
        "Peak MB": f"{peak_mb:.0f} / {their_peak_mb:.0f}",
    }
