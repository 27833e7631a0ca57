"""Where a desk's messages came from: the uploads, which can be taken back, and the programs that post."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reliefbench.desk import holdings
from reliefbench.desk.columns import Roles, guess_roles, origins_of
from reliefbench.desk.database import PRESENT, Change, Database
from reliefbench.desk.uploaded_files import Layouts, layout_of
from reliefbench.errors import ReliefbenchError


@dataclass
class StoredSheet:
    """A sheet of an upload. The attributes are `Sheet`'s.

    `columns` are the others, with their nested fields, and `runs` are the ranges of its rows' ids.
    """

    name: str
    header: list[str]
    columns: list[str]
    has_header: bool
    text: list[str]
    roles: Roles
    needs_order: bool
    runs: list[list[int]]

    @property
    def rows(self) -> list[int]:
        return [row for first, last in self.runs for row in range(first, last + 1)]

    def is_like(self, other: "StoredSheet") -> bool:
        """Whether the two come from one source."""
        return other is self or (self.has_header and layout_of(self.header) == layout_of(other.header))


@dataclass
class Upload:
    """A file that was added. `change` says when and by whom, and its value counts the rows."""

    change: Change
    sheets: list[StoredSheet]
    is_taken_back: bool = False

    @property
    def rows(self) -> set[int]:
        return {row for sheet in self.sheets for row in sheet.rows}


class Sources:
    """The uploads, by the id of their change."""

    def __init__(self, database: Database) -> None:
        self.uploads: dict[int, Upload] = {}
        for change in database.changes_of_kind("upload", "withdraw", "restore", "columns"):
            if change.kind == "upload":
                sheets = [sheet | {"roles": Roles(*sheet["roles"])} for sheet in change.value["sheets"]]
                self.uploads[change.id] = Upload(change, [StoredSheet(**sheet) for sheet in sheets])
            elif change.kind == "columns":
                self.choose(**change.value)
            else:
                self.uploads[change.value].is_taken_back = change.kind == "withdraw"

    @property
    def held(self) -> list[Upload]:
        return [upload for upload in self.uploads.values() if not upload.is_taken_back]

    @property
    def layouts(self) -> Layouts:
        sheets = [sheet for upload in self.held for sheet in upload.sheets if sheet.has_header]
        return {layout_of(sheet.header): (sheet.text, sheet.roles._replace(order="")) for sheet in sheets}

    def upload(self, number: int) -> Upload:
        if number not in self.uploads:
            raise ReliefbenchError("This desk has no such upload. Load the page again.")
        return self.uploads[number]

    def choose(self, roles: list[str], upload: int, sheet: int, poster: str) -> list[StoredSheet]:
        """Give roles to a sheet and those like it, and return those sheets. A poster has none.

        The order of days and months is each file's own.
        """
        if poster:
            return []
        if sheet >= len(self.upload(upload).sheets):
            raise ReliefbenchError("That upload has no such sheet. Load the page again.")
        chosen = self.upload(upload).sheets[sheet]
        chosen.roles = Roles(*roles)
        alike = [other for each in self.uploads.values() for other in each.sheets if chosen.is_like(other)]
        for other in alike:
            other.roles = chosen.roles._replace(order=other.roles.order)
        return alike


def runs_of(numbers: Iterable[int]) -> list[list[int]]:
    """Numbers as ranges.

    >>> runs_of([7, 1, 2, 3])
    [[1, 3], [7, 7]]
    """
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return runs


def set_taken_back(database: Database, number: int, who: str, *, is_taken_back: bool) -> int:
    """Take an upload back, or put it back. Return how many messages left or returned.

    A message stays if another upload has it, or if it was posted. People's work on it is kept either way.
    """
    with database.writing():
        sources = Sources(database)
        upload = sources.upload(number)
        if upload.is_taken_back == is_taken_back:
            return 0
        before = _present_count(database)
        others = [other.rows for other in sources.held if other is not upload]
        holdings.hold(database, sorted(upload.rows.difference(*others)), is_held=not is_taken_back)
        database.add_change(who, "withdraw" if is_taken_back else "restore", [], number)
        return abs(_present_count(database) - before)


def choose_roles(
    database: Database, roles: Roles, who: str, *, upload: int = 0, sheet: int = 0, poster: str = ""
) -> None:
    """Say which columns name the sender, the time and the place, in a poster's records or in a sheet."""
    choice: dict[str, Any] = {"roles": list(roles), "upload": upload, "sheet": sheet, "poster": poster}
    with database.writing():
        rows_and_roles = [(each.rows, each.roles) for each in Sources(database).choose(**choice)]
        if poster:
            posted = database.query("SELECT id FROM rows WHERE poster = ?", poster)
            rows_and_roles.append(([row for (row,) in posted], roles))
        for rows, their_roles in rows_and_roles:
            fields = holdings.fields_of(database, rows)
            origins, _ = origins_of(list(fields.values()), their_roles)
            holdings.set_origins(database, dict(zip(fields, origins, strict=True)))
        database.add_change(who, "columns", [], choice)


def roles_of_posts(database: Database) -> dict[str, Roles]:
    """The roles that the team chose, by poster."""
    choices = [change.value for change in database.changes_of_kind("columns")]
    return {choice["poster"]: Roles(*choice["roles"]) for choice in choices if choice["poster"]}


def posters(database: Database) -> dict[str, tuple[list[str], Roles]]:
    """The fields that each program has posted lately, and their roles."""
    chosen = roles_of_posts(database)
    found = {}
    for (poster,) in database.query("SELECT DISTINCT poster FROM rows WHERE poster IS NOT NULL"):
        latest = database.query("SELECT id FROM rows WHERE poster = ? ORDER BY id DESC LIMIT 100", poster)
        rows = list(holdings.fields_of(database, (row for (row,) in latest)).values())
        names = list(dict.fromkeys(name for fields in rows for name in fields))
        found[poster] = (names, chosen.get(poster) or guess_roles(rows))
    return found


def _present_count(database: Database) -> int:
    return database.query(f"SELECT count(*) FROM messages WHERE state = {PRESENT}")[0][0]
