"""The tabs of the volume shootout."""

from functools import partial

from forest_core.figures import comparison as comparison_figures
from forest_core.figures import volume as figures
from forest_core.views import comparison
from forest_core.views.blocks import (
    Blocks,
    Charts,
    Download,
    Downloads,
    Formula,
    Pick,
    SpreadsheetFormula,
    Table,
    Tabs,
    Text,
    as_options,
    aside,
    download,
    starting_with,
)
from forest_core.views.inventory import applied_tabs as applied_tabs
from forest_core.volume.result import VolumeResult


def tabs(result: VolumeResult) -> Tabs:
    return {
        "Leaderboard": comparison.leaderboard(result.comparison),
        "Errors": _errors(result),
        "Spread": _spread(result),
        "Equations": _equations(result),
        "Volume table": _volume_tables(result),
        "As published": _published(result) if result.settings.published else None,
        "Diagnostics": comparison.diagnostics(result.comparison),
    }


def _errors(result: VolumeResult) -> Blocks:
    measured = comparison_figures.observed_against_predicted(result.comparison, result.model)
    yield Charts([measured, comparison_figures.errors_along(result.comparison, result.model, "dbh_cm", percent=True)])


def _spread(result: VolumeResult) -> Blocks:
    by_stratum = [figures.errors_by_stratum(result)] if result.data.has("stratum") else []
    yield Charts([figures.error_histogram(result), *by_stratum])
    yield Table(result.residual_shares, "residual_shares", "Percent errors of every model")


def _equations(result: VolumeResult) -> Blocks:
    if result.equations.empty:
        yield aside("No equation took part in this run.")
        return
    if result.strata_verdict:
        yield Text(result.strata_verdict)
    labels = {key: result.labels[key] for key in result.equations["model"].unique()}
    yield Pick("equation", "Equation", starting_with(result.model, labels), partial(_strata_of, result))
    yield Downloads(
        [
            Download("Every equation's coefficients", "coefficients", lambda: result.comparison.coefficients),
            Download("Every equation's formula", "equations", lambda: result.equations),
            Download("As a table of equations", "equation_table", lambda: result.tables["equation_table"]),
        ]
    )


def _strata_of(result: VolumeResult, key: str) -> Blocks:
    own = [stratum for stratum in result.equations.query("model == @key")["stratum"] if stratum]
    strata = as_options(own) | {"": "Any other stratum (pooled)"}
    yield Pick("stratum", "Stratum", strata, partial(_equation, result, key))


def _equation(result: VolumeResult, key: str, stratum: str) -> Blocks:
    fit = result.equations.query("model == @key and stratum == @stratum").iloc[0]
    yield Formula(fit["form_latex"])
    yield Formula(fit["fitted_latex"])
    yield SpreadsheetFormula(fit["spreadsheet_formula"])
    yield aside("Paste it into a spreadsheet with DBH in cm in A2 and height in m in B2. It gives the volume in m³.")
    yield Table(
        result.comparison.coefficients.query("model == @key and stratum == @stratum"),
        f"coefficients_of_{key}",
        reading="A logarithmic fit is multiplied by its bias correction; the formula above includes it.",
        columns=["parameter", "estimate", "std_error", "bias_correction"],
    )


def _volume_tables(result: VolumeResult) -> Blocks:
    yield Pick("stratum", "Stratum", as_options(result.volume_table["stratum"].unique()), partial(_grid, result))
    yield download("Every stratum's table", "volume_table", lambda: result.volume_table)


def _grid(result: VolumeResult, stratum: str) -> Blocks:
    grid = result.volume_grid(stratum)
    yield Table(
        grid,
        "volume_grid",
        f"Volume of one tree in m³, by {result.labels[result.model]}",
        "DBH runs down and total height across. Sizes unlike any felled tree are left empty. "
        "Age and other inputs are held at their typical values.",
        saved=lambda: grid.assign(stratum=stratum),
    )


def _published(result: VolumeResult) -> Blocks:
    yield Table(
        result.published_scores,
        "published_scores",
        "The paper's own scores",
        "These are taken on the very trees that were fitted, so they flatter every model. The verdict ignores them.",
    )
    yield figures.error_histogram(result, as_fitted=True)
