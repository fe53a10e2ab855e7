"""The answers to questions that a file cannot always settle by itself."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class FileOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = Field(
        default=None, title="Sheet", description="Needed when several sheets could hold the data."
    )
    encoding: str | None = Field(
        default=None,
        title="Text encoding",
        description="Such as cp949 or cp1256. UTF-8, UTF-16 and cp1252 need no entry.",
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, title="Decimal mark", description="Needed when the file does not show what 1.234 means."
    )
    date_order: Literal["day_first", "month_first"] | None = Field(
        default=None, title="Date order", description="Needed when the file does not show what 01/02/2024 means."
    )
