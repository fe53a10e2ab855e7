"""One job in a process of its own. Like peers.R, it prints its seconds, without start-up, and its error."""

import json
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd


def model(analysis: str, key: str, file: str) -> dict[str, Any]:
    """Every fold and the final fit, one after another, as `run.json` counts them."""
    from forest_core.analysis.catalog import CATALOG

    inputs = {"input": [name for name in pd.read_csv(file, nrows=0) if name in ("soil", "dataset", "temp_sum")]}
    result = CATALOG[analysis].analyze(file, inputs, models=key)
    return {"seconds": result.seconds[key], "error": result.comparison.scores.loc[key, "rmse"]}


def som(file: str) -> dict[str, Any]:
    from forest_core.models.som.lattice import Lattice
    from forest_core.models.som.training import train_map

    training, validation = _four_fifths(_standardised(file))
    seconds, trained = _timed(lambda: train_map(training, validation, Lattice.for_rows(750), epochs=1000))
    return {"seconds": seconds, "error": float(trained.distances(validation).mean())}


def reml(file: str) -> dict[str, Any]:
    from forest_core.models.mixed.reml import fit_reml

    trial = pd.read_csv(file)
    terms = {name: trial[name].to_numpy() for name in ("family", "site", "plot") if name in trial}
    seconds, _ = _timed(lambda: fit_reml(trial["trait"].to_numpy(), {"block": trial["block"].to_numpy()}, **terms))
    return {"seconds": seconds, "error": None}


def anfis(maker: str, file: str) -> dict[str, Any]:
    """The first column is the plot, the last the response, and the first 2,215 rows train."""
    plots, values = pd.read_csv(file).iloc[:, 0].to_numpy(), _standardised(file)[:, 1:]
    inputs, response = values[:2215, :-1], values[:2215, -1]
    if maker == "ours":
        from forest_core.models.anfis.training import Anfis

        seconds, trained = _timed(lambda: Anfis(epochs=100).train(inputs, response, plots[:2215], 0))
    else:
        from anfis_toolbox import ANFISRegressor

        peer = ANFISRegressor(n_mfs=2, mf_type="triangular", optimizer="hybrid", epochs=100, random_state=0)
        seconds, trained = _timed(lambda: peer.fit(inputs, response))
    errors = np.ravel(trained.predict(values[2215:, :-1])) - values[2215:, -1]
    return {"seconds": seconds, "error": float(np.sqrt(np.mean(errors**2)))}


def stages(analysis: str, file: str) -> dict[str, Any]:
    """From Python: the analysis with its tables, then each download."""
    from forest_core.analysis.catalog import CATALOG
    from forest_core.export.bundle import zip_bytes
    from forest_core.export.report import report_charts, report_html
    from forest_core.export.workbook import workbook_bytes

    entry = CATALOG[analysis]
    entry.load()
    seconds, result = _timed(lambda: entry.analyze(file))
    return {
        "analysis": seconds + _timed(lambda: result.tables)[0],
        "zip": _timed(lambda: zip_bytes(analysis, result))[0],
        "workbook": _timed(lambda: workbook_bytes(result.tables))[0],
        "report": _timed(lambda: report_html(analysis, result))[0],
        "chart_mb": max(len(chart.figure.to_json()) for chart in report_charts(analysis, result)) / 2**20,
    }


def copy_with_pandas(file: str) -> dict[str, Any]:
    return {"seconds": _timed(lambda: pd.read_csv(file).to_csv(f"{file}.copy", index=False))[0]}


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    from forest_core.threads import limit_blas

    limit_blas()
    started = perf_counter()
    answer = work()
    return perf_counter() - started, answer


def _standardised(file: str) -> np.ndarray:
    table = pd.read_csv(file)
    return ((table - table.mean()) / table.std()).to_numpy()


def _four_fifths(values: np.ndarray) -> list[np.ndarray]:
    return np.split(values, [int(0.8 * len(values))])


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
