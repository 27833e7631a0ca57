"""Holding a table to its contract, and saying where it fails."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from reliefbench.errors import SHOWN_CASES, ReliefbenchError, quoted


def validate(table: pd.DataFrame, schema: Any, path: Path) -> pd.DataFrame:
    """Give back a table if it keeps its contract, and otherwise raise an error that names rows and values.

    `schema` is its pandera contract, or None where a command reads a table that a stage has checked.
    `path` is the table's file, for the message.
    """
    if schema is None:
        return table
    from pandera.errors import SchemaErrorReason, SchemaErrors

    try:
        return schema.validate(table, lazy=True, inplace=True)
    except SchemaErrors as failure:
        errors = failure.schema_errors
    # A rule cannot even run on a table that lacks its columns, and then those are the cause.
    errors = [error for error in errors if error.reason_code != SchemaErrorReason.CHECK_ERROR] or errors
    cases = [case for error in errors for case in _cases(error, table)]
    listing = "".join(f"\n  {path}, {case}" for case in cases[:SHOWN_CASES])
    if len(cases) > SHOWN_CASES:
        listing += f"\n  and {len(cases) - SHOWN_CASES:,} more"
    raise ReliefbenchError(f"{path} breaks its contract:{listing}")


def _cases(error: Any, table: pd.DataFrame) -> Iterator[str]:
    check = error.check
    found = error.failure_cases
    if hasattr(check, "offenders") and error.reason_code.name != "CHECK_ERROR":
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
