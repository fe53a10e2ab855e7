"""Rows that passed the checks, an account of those that did not, and the questions that are still open."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.findings import Choice, Finding, Level, OpenQuestionsError, Question, RefusalError, Wording
from forest_core.tables.answers import Answers
from forest_core.tables.roles import INPUT, LABELS, ROLES, TRAIT, Role
from forest_core.tables.schema import Columns, Schema
from forest_core.tables.wording import Text

Mask: TypeAlias = "pd.Series | np.ndarray"
MAX_CAUSES = 4
SIMULATED = "simulated"  # the column that marks an example, and every table that is made from one
MAX_NAMED_TREES = 3


class ColumnName(NamedTuple):
    """A role with the user's own headers for it."""

    role: Role
    headers: tuple[str, ...]

    def __str__(self) -> str:
        headers = " + ".join(f"“{header}”" for header in self.headers)
        if not headers:
            return self.role.label
        return headers if self.role in (TRAIT, INPUT) else f"{self.role.label} ({headers})"


@dataclass(frozen=True, eq=False)
class CheckedTable:
    """One row per measurement. Every row of the file is among `rows` or `excluded`, or in part in both.

    `rows` has `row`, the place in the file, and a column per mapped role under the role's `column` name. A missing
    label is "", and a missing number NaN. Several columns for one label are joined; each stratum, trait, input or
    carried column also stands alone as `role:header`.

    While a question is open, the checks go on under one of its readings, so that all questions come at once.
    """

    schema: Schema
    digest: str
    headers: tuple[str, ...]
    columns: Columns
    answers: Answers
    rows: pd.DataFrame
    excluded: pd.DataFrame  # `row`, `code` and `reason`, and what was read of each
    findings: tuple[Finding, ...] = ()
    questions: tuple[Question, ...] = ()
    derived: frozenset[str] = frozenset()  # roles that the rows have without a column of their own
    also_read: tuple[str, ...] = ()  # headers with no role, which a standard says how to read, or `SIMULATED`
    codes: tuple[str, ...] = ()  # the file's status codes
    known_codes: frozenset[str] | None = None  # those for which the answers were given, if that was on another file
    is_simulated: bool = False

    def has(self, *role_names: str) -> bool:
        return all(name in self.columns or name in self.derived for name in role_names)

    def parts(self, role_name: str) -> list[str]:
        """The names in `rows` of each stratum, trait, input or carried column."""
        return [f"{role_name}:{header}" for header in self.headers_of(role_name)]

    def headers_of(self, role_name: str) -> tuple[str, ...]:
        return tuple(column.header for column in self.columns.get(role_name, ()))

    @property
    def unused(self) -> tuple[str, ...]:
        used = {header for name in self.columns for header in self.headers_of(name)}
        return tuple(header for header in self.headers if header not in used and header not in self.also_read)

    def describe(self, role_name: str) -> ColumnName:
        return ColumnName(ROLES[role_name], self.headers_of(role_name))

    def with_rows(self, rows: pd.DataFrame) -> Self:
        """The same rows with other columns or in another order."""
        return replace(self, rows=rows.reset_index(drop=True))

    def assign(self, **columns: Any) -> Self:
        return replace(self, rows=self.rows.assign(**columns))

    def derive(self, role_name: str, values: Any) -> Self:
        """Gives the rows a role that has no column in the file."""
        return replace(self.assign(**{ROLES[role_name].column: values}), derived=self.derived | {role_name})

    def note(self, wording: Wording, where: "Mask | None" = None, **values: Any) -> Self:
        """Adds a finding, unless `where` holds for no row."""
        return self._report("note", wording, where, values)

    def warn(self, wording: Wording, where: "Mask | None" = None, **values: Any) -> Self:
        return self._report("warning", wording, where, values)

    def exclude(self, where: Mask, wording: Wording, **values: Any) -> Self:
        where = np.asarray(where, dtype=bool)
        if not where.any():
            return self
        filled, rows = self._filled(wording, values), self._row_numbers(where)
        left_out = self.rows[where]
        finding = Finding(wording, filled, rows, "excluded", _tree_names(left_out))
        left_out = left_out.assign(code=wording.name, reason=finding.sentences)
        excluded = pd.concat([self.excluded, left_out]).sort_values("row", kind="stable", ignore_index=True)
        kept = self.rows[~where].reset_index(drop=True)
        return replace(self, rows=kept, excluded=excluded, findings=(*self.findings, finding))

    def reject(self, role_name: str, where: Mask, wording: Wording, **values: Any) -> Self:
        """Takes a bad value away: with its row, unless the analysis can do without the value."""
        if not self.schema.field(role_name).forgiving:
            return self.exclude(where, wording, **values)
        if not where.any():
            return self
        blanked = self.rows.filter([ROLES[role_name].column]).apply(lambda column: column.mask(where))
        return self._report("blanked", wording, where, values).assign(**blanked, faulty=self.rows["faulty"] | where)

    def ask(
        self,
        wording: Wording,
        name: str,
        choices: Iterable[Choice] = (),
        where: "Mask | None" = None,
        suggested: Choice | None = None,
        **values: Any,
    ) -> Self:
        """Opens a question, unless `where` holds for no row. `name` is the setting or role that answers it."""
        if where is not None and not where.any():
            return self
        filled, rows = self._filled(wording, values), self._row_numbers(where)
        question = Question(wording, filled, rows, name=name, choices=tuple(choices), suggested=suggested)
        return replace(self, questions=(*self.questions, question))

    def is_asking(self, name: str) -> bool:
        return any(question.name == name for question in self.questions)

    def refusal(
        self, wording: Wording, where: "Mask | None" = None, causes: Iterable[Finding] = (), **values: Any
    ) -> InputError:
        """The error to raise. Open questions come first, because the fault may lie in the reading taken meanwhile."""
        if self.questions:
            return OpenQuestionsError(self.questions)
        finding = Finding(wording, self._filled(wording, values), self._row_numbers(where))
        return RefusalError(finding, list(causes)[:MAX_CAUSES])

    def settled(self) -> Self:
        """Itself, once no question is open."""
        if self.questions:
            raise OpenQuestionsError(self.questions)
        return self

    @property
    def exclusions(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == "excluded"]

    @property
    def excluded_rows(self) -> pd.DataFrame:
        """Each row of the file that was left out, whole or in part, once for each reason, with its labels."""
        rows = self.excluded.filter(["row", "reason", "code", *LABELS])
        return rows.drop_duplicates(["row", "reason", "code"], ignore_index=True)

    def require(self, found: int, needed: int, things: str) -> None:
        """Refuses a table with too few usable `things`, and says where the rest went."""
        if found < needed:
            raise self.refusal(Text.too_few, causes=self.exclusions, found=found, needed=needed, things=things)

    def require_values(self, role_name: str) -> Self:
        """Excludes the rows that have no value for this role."""
        values = self.rows[ROLES[role_name].column]
        return self.exclude(values.isna() | (values == ""), Text.missing_value, column=self.describe(role_name))

    def _report(self, level: Level, wording: Wording, where: "Mask | None", values: dict[str, Any]) -> Self:
        if where is not None and not where.any():
            return self
        finding = Finding(wording, self._filled(wording, values), self._row_numbers(where), level)
        return replace(self, findings=(*self.findings, finding))

    def _filled(self, wording: Wording, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.describe(name) for name in wording.placeholders if name in ROLES} | values

    def _row_numbers(self, where: "Mask | None") -> tuple[int, ...]:
        if where is None:
            return ()
        return tuple(np.unique(self.rows["row"].to_numpy()[np.asarray(where, dtype=bool)]).tolist())


def _tree_names(rows: pd.DataFrame) -> tuple[str, ...]:
    """Such as “plot 3, tree 17”, for the first few trees or plots of these rows."""
    labels = rows.filter(["row", *LABELS]).sort_values("row").drop(columns="row").drop_duplicates()
    labels, has_more = labels.head(MAX_NAMED_TREES), len(labels) > MAX_NAMED_TREES
    names = (", ".join(f"{name} {label}" for name, label in one.items() if label) for one in labels.to_dict("records"))
    named = tuple(filter(None, names))
    return (*named, "…") if named and has_more else named
