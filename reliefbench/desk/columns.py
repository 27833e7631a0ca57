"""What a column of an inbox holds, going by its name. A column whose name says nothing is just kept."""

import re
from collections.abc import Iterable
from functools import lru_cache

from reliefbench.tables.cells import name_key

# As `column_key` spells them, so they cover KoboToolbox's _uuid and _id. The most trusted comes first.
ID_COLUMNS = ("uuid", "messageid", "id")
_ROLES = {
    "id": "|".join(ID_COLUMNS),
    # These may differ between two exports of one message.
    "changing": r"index|row|(validation)?status|notes?|comments?|tags?|labels?|read|assigned.*"
    r"|(last|date)?(updated|modified|exported).*|(predicted|score).*",
    "sender": r"from|sender|phone(number)?|number|contact|urn|author|user(name)?",
    "date": r"(submission|incident|sent|received|creat(ed|ion))(at|on)?(date|time)*"
    r"|(date|time)+(stamp|sent|received)?|today|day|fecha|horodateur",
    "place": r".*(place|location|address|adresse|district|commune|village|town|city|camp|lieu|lugar).*",
}

column_key = lru_cache(maxsize=4096)(name_key)


@lru_cache(maxsize=4096)
def role_of(name: str) -> str:
    """One of "id", "changing", "sender", "date" and "place", or "" for any other column.

    >>> role_of("_submission_time"), role_of("Phone number"), role_of("Age")
    ('date', 'sender', '')
    """
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, column_key(name))), "")


def first_with_role(role: str, names: Iterable[str]) -> str:
    return next((name for name in names if role_of(name) == role), "")
