"""Holding a table to its contract, and saying where it fails."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pandera.pandas as pa
from pandera.errors import SchemaError, SchemaErrorReason, SchemaErrors

from reliefbench.frame.errors import SHOWN_CASES, ReliefbenchError, quoted
from reliefbench.frame.storage import write_parquet

ID = pa.Column("str", pa.Check.str_length(min_value=1), unique=True, report_duplicates="exclude_first")


class Rule(pa.Check):
    """A check of a whole table that can name its offenders: a column's values, indexed by row.

    An offender that the table lacks has no row, and is marked by `absent`.
    """

    def __init__(
        self, problem: str, offenders: Callable[[pd.DataFrame], pd.Series], absent: bool = False
    ) -> None:
        super().__init__(lambda table: bool(offenders(table).empty), error=problem)
        self.offenders, self.absent = offenders, absent

    @classmethod
    def get_backend(cls, check_obj: Any) -> Any:
        return pa.Check.get_backend(check_obj)  # pandera registers its backends for that class alone


def one_of(values: Any, dtype: str, *, nullable: bool = False) -> pa.Column:
    allowed = list(values)
    expected = " or ".join(map(str, allowed[:8])) + (" or ..." if len(allowed) > 8 else "")
    return pa.Column(dtype, pa.Check.isin(allowed, error=f"expected {expected}"), nullable=nullable)


def validate(table: pd.DataFrame, schema: pa.DataFrameSchema, path: Path) -> pd.DataFrame:
    try:
        return schema.validate(table, lazy=True, inplace=True)
    except SchemaErrors as failure:
        errors = failure.schema_errors
    # A rule cannot even run on a table that lacks its columns, and then those are the cause.
    errors = [error for error in errors if error.reason_code != SchemaErrorReason.CHECK_ERROR] or errors
    cases = [case for error in errors for case in _cases(error, table)]
    more = f"\n  and {len(cases) - SHOWN_CASES:,} more" if len(cases) > SHOWN_CASES else ""
    listing = "".join(f"\n  {path}, {case}" for case in cases[:SHOWN_CASES])
    raise ReliefbenchError(f"{path} breaks its contract:{listing}{more}")


def write_table(table: pd.DataFrame, path: Path, schema: pa.DataFrameSchema, about: dict[str, Any]) -> None:
    write_parquet(path, validate(table, schema, path), about)


def _cases(error: SchemaError, table: pd.DataFrame) -> Iterator[str]:
    check, found = error.check, error.failure_cases
    if isinstance(check, Rule) and error.reason_code != SchemaErrorReason.CHECK_ERROR:
        offenders = check.offenders(table)
        for row, value in offenders.items():
            place = "no row" if check.absent else f"row {row + 1}"
            yield f"{place}, column {quoted(offenders.name)}: {quoted(value)} {check.error}"
    elif isinstance(found, pd.DataFrame) and {"index", "failure_case"} <= set(found):
        problems = {"field_uniqueness": "expected no repeat", "not_nullable": "expected a value"}
        problem = problems.get(check, check) if isinstance(check, str) else check.error
        for row, value in zip(found["index"], found["failure_case"], strict=True):
            yield f"row {int(row) + 1}, column {quoted(error.schema.name)}: found {quoted(value)}, {problem}"
    else:
        yield str(error).splitlines()[0].partition(". Columns in")[0]
