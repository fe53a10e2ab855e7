"""A finished contest. Every score, table and verdict derives from its held-out predictions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.comparison.folds import Folds
from forest_core.comparison.metrics import scores
from forest_core.comparison.significance import TOO_FEW_UNITS, gap_intervals, wilcoxon_pairs
from forest_core.errors import InputError
from forest_core.models.contract import Fitted, Model

NEARLY_AS_GOOD = 1.05  # times the best RMSE; a wide interval does not make a worse model as good
CURRENT = "current"  # the key of the model that the user has today
COEFFICIENT_COLUMNS = ["model", "stratum", "parameter", "estimate", "std_error"]


@dataclass(frozen=True)
class Candidate:
    key: str
    label: str
    model: Model
    is_equation: bool = False  # an equation wins a tie, because it travels


@dataclass(frozen=True, eq=False)
class Comparison:
    rows: pd.DataFrame
    response: str
    candidates: dict[str, Candidate]
    folds: Folds
    held_out: pd.DataFrame  # a column of predictions for each model that did not fail
    fitted: dict[str, Fitted]  # on all the rows
    failures: dict[str, str]
    negative: frozenset[str]  # models that gave a negative size
    seconds: dict[str, float]
    seed: int

    @property
    def observed(self) -> np.ndarray:
        return self.rows[self.response].to_numpy()

    @property
    def labels(self) -> dict[str, str]:
        return {key: candidate.label for key, candidate in self.candidates.items()}

    @cached_property
    def _squared_errors(self) -> pd.DataFrame:
        return self.held_out.sub(self.observed, axis=0) ** 2

    @cached_property
    def ranked(self) -> list[str]:
        """Lowest RMSE first. Differences of mere rounding leave models in the order in which they are offered."""
        mse = self._squared_errors.mean()
        return list((mse / (mse.min() or 1)).round(9).sort_values(kind="stable").index)

    @property
    def eligible(self) -> list[str]:
        return [key for key in self.ranked if key not in self.negative] or self.ranked

    @property
    def best(self) -> str:
        return self.eligible[0]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Indexed by model, best first, with each one's RMSE gap to the best and whether that is a tie."""
        table = pd.DataFrame({key: scores(self.observed, self.held_out[key].to_numpy()) for key in self.ranked}).T
        table["gap"] = table["rmse"] - table.loc[self.best, "rmse"]
        table = table.join(gap_intervals(self._squared_errors, self.folds.unit, self.best, self.seed))
        is_beaten = table["gap_low"] > 1e-9 * table["rmse"]
        is_near = table["rmse"] <= NEARLY_AS_GOOD * table.loc[self.best, "rmse"] + 1e-12
        loses_to_mean = (table["r2"] <= 0) & (table.loc[self.best, "r2"] > 0)
        return table.assign(ties_with_best=~is_beaten & is_near & ~loses_to_mean)

    @cached_property
    def recommended(self) -> str:
        if self.keeps_current:
            return CURRENT
        tied_equations = (key for key in self.eligible if self.candidates[key].is_equation and self._ties(key))
        return next(tied_equations, self.best)

    @property
    def keeps_current(self) -> bool:
        """A model that is approved and in use is not given up for one that only ties with it."""
        return CURRENT in self.eligible and self._ties(CURRENT)

    def _ties(self, key: str) -> bool:
        return bool(self.scores.loc[key, "ties_with_best"])

    def rivals(self, key: str) -> list[str]:
        """The learners if this is an equation, else the equations; best first."""
        is_equation = self.candidates[key].is_equation
        return [other for other in self.eligible if self.candidates[other].is_equation != is_equation]

    def chosen(self, key: str | None) -> str:
        """The model to put to work: the user's, or else the recommended one."""
        if key and key not in self.fitted:
            why = f"failed ({self.failures[key]})" if key in self.failures else "was not run"
            raise InputError(f"Model {key} {why}. Set `model` to one of: {', '.join(self.ranked)}.")
        return key or self.recommended

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        table = self.scores.reindex([*self.ranked, *self.failures]).rename_axis("model").reset_index()
        return table.assign(
            ties_with_best=table["ties_with_best"].eq(True),
            recommended=table["model"] == self.recommended,
            negative_sizes=table["model"].isin(self.negative),
            failure=[self.failures.get(key, "") for key in table["model"]],
        )

    @property
    def predictions(self) -> pd.DataFrame:
        order = np.argsort(self.rows["row"].to_numpy(), kind="stable")
        shared = pd.DataFrame({"row": self.rows["row"].to_numpy()[order], "fold": self.folds.fold[order]})
        return pd.concat(
            [
                shared.assign(model=key, observed=self.observed[order], predicted=predicted.to_numpy()[order])
                for key, predicted in self.held_out.items()
            ],
            ignore_index=True,
        )

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        tables = [fit.coefficients().assign(model=key) for key, fit in self.fitted.items()]
        table = pd.concat([table for table in tables if len(table)] or [pd.DataFrame()], ignore_index=True)
        return table.reindex(columns=[*COEFFICIENT_COLUMNS, *table.columns.difference(COEFFICIENT_COLUMNS)])

    @cached_property
    def wilcoxon(self) -> pd.DataFrame:
        return wilcoxon_pairs(np.sqrt(self._squared_errors[self.ranked].groupby(self.folds.unit).mean()))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "leaderboard": self.leaderboard,
            "predictions": self.predictions,
            "coefficients": self.coefficients,
            "wilcoxon": self.wilcoxon,
        }

    @property
    def verdict(self) -> str:
        """Which model to use and why. With the user's own among them, that is whether to keep it or refit."""
        if CURRENT not in self.fitted or len(self.fitted) == 1:
            return self._choice
        own, score = self.labels[CURRENT], self.scores.loc[CURRENT]
        bias = f"its bias on these data is {score['bias_percent']:+.1f}%"
        if self.best == CURRENT:
            return f"Keep it: no refit did better than {own}, and {bias}."
        if self.keeps_current:
            return (
                f"Keep it: {own} ties with the best refit, {self.labels[self.best]}, which had "
                f"{self._lead_over(CURRENT)} less error, and {bias}."
            )
        if CURRENT in self.negative:
            return f"Refit: {own} gives negative sizes for small trees. {self._choice}"
        return f"Refit: the best refit had {self._lead_over(CURRENT)} less error than {own}, and {bias}. {self._choice}"

    @property
    def _choice(self) -> str:
        label, units = self.labels, f"{self.folds.unit_count:,} held-out {self.folds.unit_name}"
        use = f"Use {label[self.recommended]}."
        if len(self.eligible) == 1:
            return f"{use} It is the only usable model in this run, so nothing was compared with it."
        if self.folds.unit_count < TOO_FEW_UNITS:
            return f"{use} With {units} there are too few to tell the models apart; {label[self.best]} scored best."
        if self.recommended != self.best:
            return (
                f"{use} {label[self.best]} had {self._lead_over(self.recommended)} less error, but on {units} "
                "that is a tie, and an equation is easier to check and to share."
            )
        best_is_equation = self.candidates[self.best].is_equation
        other_camp = self.rivals(self.best)
        (rival,) = self.finalists - {self.best}
        role = ("the best learner, " if best_is_equation else "the best equation, ") if other_camp else ""
        if self.scores.loc[rival, "r2"] <= 0 < self.scores.loc[self.best, "r2"]:
            return f"{use} It had the lowest error on {units}, and {role}{label[rival]}, did no better than the mean."
        if self._ties(rival):
            return f"{use} It had the lowest error on {units}, in a tie with {role}{label[rival]}."
        if not self.scores.loc[rival, "gap_low"] > 0:
            return (
                f"{use} It had {self._lead_over(rival)} less error than {role}{label[rival]}. On {units} that could "
                "be chance, but it is too much to give up."
            )
        tied = [label[key] for key in self.eligible[1:] if self._ties(key)]
        others = f" It ties with {', '.join(tied[:3])}{' and others' * (len(tied) > 3)}." if tied else ""
        return (
            f"{use} On {units} it had {self._lead_over(rival)} less error than {role}{label[rival]}: "
            f"more than chance explains.{others}"
        )

    @property
    def finalists(self) -> set[str]:
        """The models that the verdict sets against each other."""
        if self.recommended != self.best:
            return {self.recommended, self.best}
        return {self.best, *(self.rivals(self.best) or self.eligible[1:])[:1]}

    def duel(self, one: str, other: str) -> str:
        """Two models against each other, by the verdict's own test. Empty unless both ran."""
        if not {one, other} <= set(self.fitted) or self.folds.unit_count < TOO_FEW_UNITS:
            return ""
        ahead, behind = sorted([one, other], key=self.ranked.index)
        gaps = gap_intervals(self._squared_errors[[ahead, behind]], self.folds.unit, ahead, self.seed)
        lead = _percent(1 - self.scores.loc[ahead, "rmse"] / self.scores.loc[behind, "rmse"])
        pair = f"{self.labels[ahead]} had {lead} less error than {self.labels[behind]}"
        return (
            f"{pair}: more than chance explains."
            if gaps.loc[behind, "gap_low"] > 0
            else f"{pair}, which could be chance."
        )

    def _lead_over(self, key: str) -> str:
        return _percent(self.scores.loc[key, "gap"] / self.scores.loc[key, "rmse"])

    @property
    def notes(self) -> list[str]:
        """What a reader must know to judge the leaderboard."""
        notes = [*self.folds.notes]
        notes += [f"{self.labels[key]} could not be fitted: {reason}." for key, reason in self.failures.items()]
        if negative := [self.labels[key] for key in self.ranked if key in self.negative]:
            notes.append(f"Not to be used, because they give negative sizes for small trees: {', '.join(negative)}.")
        if CURRENT in self.fitted:
            notes.append(f"{self.labels[CURRENT]} was scored as it is. If it came from these data, that flatters it.")
        caps = {one.label: one.model.max_rows for one in self.candidates.values()}
        if sampled := [f"{label} ({cap:,})" for label, cap in caps.items() if cap < len(self.rows)]:
            notes.append(f"To stay quick, these learn from a random sample of the rows: {', '.join(sampled)}.")
        return notes


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"
