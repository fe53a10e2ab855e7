"""The outcome of a volume shootout."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.allometry.sources import equation_table
from forest_core.allometry.tree_models import TreeModel
from forest_core.allometry.volume_equations import spreadsheet_formula, typeset
from forest_core.analysis.result import BARK, ComparedResult, Headline
from forest_core.comparison.metrics import percent_errors, scores
from forest_core.comparison.outcome import CURRENT
from forest_core.comparison.significance import LEVEL
from forest_core.field.keys import label_columns, with_carried
from forest_core.volume.models import base_equation
from forest_core.volume.prepare import bark_basis, stem_part
from forest_core.volume.settings import VolumeSettings
from forest_core.volume.shared_equation import SharedEquationTest
from forest_core.volume.volume_table import volume_table


@dataclass(frozen=True, kw_only=True, eq=False)
class VolumeResult(ComparedResult):
    ANALYSIS_KEY = "volume"
    MAIN_TABLE = "volume_table"

    settings: VolumeSettings
    current: TreeModel | None
    strata_test: SharedEquationTest | None

    @property
    def trees(self) -> pd.DataFrame:
        return self.comparison.rows

    @property
    def headlines(self) -> list[Headline]:
        score, within = self.comparison.scores.loc[self.model], self.residual_shares.set_index("model").loc[self.model]
        return [
            Headline("Typical error", f"{score['rmse_percent']:.1f}%", "Held-out RMSE, as a share of the mean volume."),
            Headline("Bias", f"{score['bias_percent']:+.2f}%", "How far a total is off. Positive is an overestimate."),
            Headline("Trees within ±10%", f"{within['within_10_percent']:.0f}%", "Of the held-out trees."),
            Headline("Trees used", f"{len(self.trees):,}", "Each is predicted by models that did not see it."),
        ]

    @property
    def papers_pair(self) -> tuple[str, str]:
        equation = base_equation(self.data).key
        by_stratum = f"{equation}_by_stratum"
        return "svr", by_stratum if by_stratum in self.comparison.fitted else equation

    def subject(self, stem: str) -> dict[str, object]:
        bark: dict[str, object] = {BARK: bark_basis(self.data, self.settings)}
        return bark if stem in ("felled_trees", "strata_test", "equation_table") else {"model": self.model, **bark}

    @cached_property
    def saved_model(self) -> TreeModel:
        if self.current and self.model == CURRENT:
            return self.current
        return TreeModel.of_fit(
            self.data,
            self.comparison,
            self.model,
            self.trees,
            self.comparison.held_out[self.model],
            bark=bark_basis(self.data, self.settings),
            part=stem_part(self.data, self.settings),
            breast_height_m=self.settings.breast_height_m,
        )

    @cached_property
    def equation_table(self) -> pd.DataFrame | None:
        return equation_table(self, self.trees, part=stem_part(self.data, self.settings))

    @property
    def strata_verdict(self) -> str | None:
        if not (test := self.strata_test):
            return None
        finding = "differ, so one equation does not suit them all" if test.p < LEVEL else "can share one equation"
        p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
        return f"The {test.strata} strata large enough for an equation of their own {finding} (F = {test.f:.2f}, {p})."

    def percent_errors(self, key: str) -> np.ndarray:
        return percent_errors(self.comparison.observed, self.comparison.held_out[key].to_numpy())

    @cached_property
    def residual_shares(self) -> pd.DataFrame:
        return pd.DataFrame({"model": key} | _shares(self.percent_errors(key)) for key in self.comparison.ranked)

    @cached_property
    def fitted_percent_errors(self) -> pd.DataFrame:
        """On the very trees that were fitted, which is how the paper judges its models."""
        fits = self.comparison.fitted
        return pd.DataFrame(
            {key: percent_errors(self.comparison.observed, fits[key].predict(self.trees)) for key in fits}
        )

    @cached_property
    def published_scores(self) -> pd.DataFrame:
        observed, rows = self.comparison.observed, []
        for key, errors in self.fitted_percent_errors.items():
            learners = self.comparison.fitted[key].learners
            vectors = learners[0].trained.facts.get("support_vectors") if learners else np.nan
            r = scores(observed, observed * (1 + errors.to_numpy() / 100))["r"]
            rows.append({"model": key, "r": r, **_shares(errors.to_numpy()), "support_vectors": vectors})
        return pd.DataFrame(rows)

    @cached_property
    def equations(self) -> pd.DataFrame:
        rows = [
            (key, stratum, fit.equation.formula, typeset(fit), spreadsheet_formula(fit))
            for key in self.comparison.ranked
            for stratum, fit in self.comparison.fitted[key].equations.items()
        ]
        return pd.DataFrame(rows, columns=["model", "stratum", "form_latex", "fitted_latex", "spreadsheet_formula"])

    @cached_property
    def volume_table(self) -> pd.DataFrame:
        fitted = self.comparison.fitted[self.model]
        return volume_table(self.trees, fitted, [name for name in fitted.needs if name != "stratum"])

    def volume_grid(self, stratum: str) -> pd.DataFrame:
        """The volume table as crews know it, DBH down and height across, without its extrapolated cells."""
        cells = self.volume_table.query("stratum == @stratum and not extrapolated")
        if "height_m" not in cells:
            return cells[["dbh_cm", "volume_m3"]]
        grid = cells.pivot(index="dbh_cm", columns="height_m", values="volume_m3")
        return grid.rename(columns="{:g} m".format).reset_index().rename_axis(columns=None)

    def own_tables(self) -> dict[str, pd.DataFrame]:
        felled = self.trees.filter(["row", *label_columns(self.trees), "dbh_cm", "height_m", "volume_m3"])
        tables = self.comparison.tables | {
            "residual_shares": self.residual_shares,
            "equations": self.equations,
            "volume_table": self.volume_table,
            "felled_trees": with_carried(felled.sort_values("row", ignore_index=True), self.data),
        }
        if self.equation_table is not None:
            tables["equation_table"] = self.equation_table
        if self.strata_test:
            tables["strata_test"] = pd.DataFrame([self.strata_test])
        if self.settings.published:
            tables["published_scores"] = self.published_scores
        return tables


def _shares(errors_percent: np.ndarray) -> dict[str, float]:
    return {
        "mean_error_percent": errors_percent.mean(),
        "within_5_percent": 100 * np.mean(np.abs(errors_percent) <= 5),
        "within_10_percent": 100 * np.mean(np.abs(errors_percent) <= 10),
    }
