"""Rows that passed the checks, and an account of those that did not."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.options import FileOptions
from forest_core.tables.raw import name_rows
from forest_core.tables.roles import ROLES
from forest_core.tables.schema import Columns


@dataclass(frozen=True)
class Finding:
    text: str
    level: Literal["note", "excluded", "warning"] = "note"


@dataclass(frozen=True, eq=False)
class CheckedTable:
    """Rows in = rows used + rows excluded, always.

    `rows` has `row`, and a column per mapped role under the role's `column` name. A missing label is "", and a
    missing number NaN. Several columns for one label are joined; each stratum, trait or input column also stands
    alone as `role:header`.
    """

    rows: pd.DataFrame
    excluded: pd.DataFrame  # `row` and `reason`, and what was read of each
    findings: tuple[Finding, ...]
    columns: Columns
    digest: str
    options: FileOptions

    def has(self, *role_names: str) -> bool:
        return all(name in self.columns for name in role_names)

    def parts(self, role_name: str) -> list[str]:
        """The names in `rows` of each stratum, trait or input column."""
        return [f"{role_name}:{column.header}" for column in self.columns.get(role_name, ())]

    def describe(self, role_name: str) -> str:
        """The role with the user's own name for it, for messages."""
        headers = " + ".join(f"“{column.header}”" for column in self.columns.get(role_name, ()))
        return f"{ROLES[role_name].label} ({headers})" if headers else ROLES[role_name].label

    def with_rows(self, rows: pd.DataFrame) -> "CheckedTable":
        """The same rows with other columns or in another order."""
        return replace(self, rows=rows.reset_index(drop=True))

    def note(self, text: str) -> "CheckedTable":
        return replace(self, findings=(*self.findings, Finding(text)))

    def warn(self, text: str) -> "CheckedTable":
        return replace(self, findings=(*self.findings, Finding(text, "warning")))

    def exclude(self, mask: "pd.Series | np.ndarray", reason: str, remedy: str = "") -> "CheckedTable":
        mask = np.asarray(mask, dtype=bool)
        if not mask.any():
            return self
        left_out = self.rows["row"][mask]
        count = f"{len(left_out):,} row{'s' * (len(left_out) > 1)}"
        finding = Finding(f"{count} left out: {reason} ({name_rows(left_out)}). {remedy}".strip(), "excluded")
        excluded = pd.concat([self.excluded, self.rows[mask].assign(reason=reason)])
        return replace(
            self,
            rows=self.rows[~mask].reset_index(drop=True),
            excluded=excluded.sort_values("row", ignore_index=True),
            findings=(*self.findings, finding),
        )

    def require(self, count: int, at_least: int, things: str) -> None:
        """Refuses a table with too few usable `things`, and says where the rest went."""
        if count < at_least:
            losses = [finding.text for finding in self.findings if finding.level == "excluded"]
            remedy = " ".join(losses[:4]) or f"Add more {things}, or check the columns chosen."
            raise InputError(f"This needs at least {at_least} {things}, and the file has {count} usable. {remedy}")
