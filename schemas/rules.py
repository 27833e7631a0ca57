"""The pieces that the contracts share."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import pandera.pandas as pa

_LISTED_VALUES = 8
ID = pa.Column("str", pa.Check.str_length(min_value=1), unique=True, report_duplicates="exclude_first")


class Rule(pa.Check):
    """A check of a whole table that can name its offenders: a column's values, indexed by row.

    An offender that the table lacks has no row, and is marked by `absent`.
    """

    def __init__(
        self, problem: str, offenders: Callable[[pd.DataFrame], pd.Series], absent: bool = False
    ) -> None:
        super().__init__(lambda table: bool(offenders(table).empty), error=problem)
        self.offenders = offenders
        self.absent = absent

    @classmethod
    def get_backend(cls, check_obj: Any) -> Any:
        return pa.Check.get_backend(check_obj)  # pandera registers its backends for that class alone


def one_of(values: Iterable[object], dtype: str, *, nullable: bool = False) -> pa.Column:
    """A column that holds only these values. Its error lists the first few."""
    allowed = list(values)
    expected = " or ".join(map(str, allowed[:_LISTED_VALUES]))
    if len(allowed) > _LISTED_VALUES:
        expected += " or ..."
    return pa.Column(dtype, pa.Check.isin(allowed, error=f"expected {expected}"), nullable=nullable)
