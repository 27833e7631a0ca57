"""Adding a file of messages: what would become of its rows, and storing them whole or not at all."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import ClassVar, NamedTuple

from reliefbench.desk import holdings
from reliefbench.desk.columns import column_key, unless_it_names
from reliefbench.desk.database import Database
from reliefbench.desk.holdings import Record
from reliefbench.desk.matching import as_known, matches_of
from reliefbench.desk.sameness import value_of
from reliefbench.desk.sources import Sources, StoredSheet, runs_of
from reliefbench.desk.uploaded_files import Choices, Sheet, model_columns, read_sheets
from reliefbench.duplicates import text_digest
from reliefbench.errors import first_few, quoted
from reliefbench.tables.advice import NeedsSetting
from reliefbench.tables.sources import Source

_ROWS_SHOWN = 3


@dataclass(frozen=True)
class Request:
    """A file, and what a person said about it: for any of its sheets, and for single ones by position.

    Rows that may be stored messages are added, unless `unsure_are_known`.
    """

    source: Source
    for_all: Choices = field(default_factory=Choices)
    by_sheet: Mapping[int, Choices] = field(default_factory=dict)
    unsure_are_known: bool = False


class Doubt(NamedTuple):
    """A row that may be a stored message: their text, and the cells that only each of them has."""

    text: str
    ours: dict[str, str]
    theirs: dict[str, str]


@dataclass(frozen=True)
class Report:
    """What became of a file's rows, or would.

    Attributes
    ----------
    file : Its name.
    sheets : Its sheets, each with its first few texts as its records.
    counts : How many rows are of each kind of `Match`, and how many have "no text" or are "outgoing".
    unsure : How many rows may be stored messages, whatever a person said about them.
    doubts : A few of those.
    upload : The id of the upload that holds its rows, once they are stored.
    """

    DETAILS: ClassVar = {
        "changed": "Known messages that gained details",
        "back": "Messages that had been taken back, and return with the team's work",
        "unsure": "Rows that were added although they may be stored messages",
        "erased": "Rows that were erased earlier, and are left out",
        "outgoing": "Rows that your own service sent, which are left out",
        "no text": "New rows with no text, which someone should open",
    }

    file: str
    sheets: list[Sheet]
    counts: Counter[str]
    unsure: int
    doubts: list[Doubt]
    upload: int | None = None

    @property
    def added(self) -> int:
        return self.counts["new"] + self.counts["back"] + self.counts["unsure"]

    @property
    def known(self) -> int:
        return self.counts["known"] + self.counts["changed"]

    @property
    def new_messages(self) -> str:
        return counted(self.added, "new message")

    def sentences(self) -> list[str]:
        summary = f"{self.file}: added {self.new_messages}."
        if self.known:
            summary += f" {self.known:,} {'was' if self.known == 1 else 'were'} here already."
        lines = [
            f"{words}: {self.counts[kind]:,}." for kind, words in self.DETAILS.items() if self.counts[kind]
        ]
        for sheet in self.sheets:
            where = f" of the sheet {quoted(sheet.name)}" if sheet.name else ""
            if sheet.text:
                lines.append(f"The messages are from the column {first_few(map(quoted, sheet.text))}{where}.")
            else:
                lines.append(
                    f"The sheet {quoted(sheet.name)} was left out, as no column of messages was chosen."
                )
            if sheet.needs_order and not sheet.roles.order:
                lines.append(
                    f"The dates{where} could have the day or the month first. Say which on the page Add."
                )
            lines += sheet.notes
        return list(dict.fromkeys([summary, *lines]))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def preview(database: Database, request: Request) -> Report:
    """What `add` would do. A sheet whose column of messages is unclear has no rows yet."""
    return _Plan(database, request).report()


def add(database: Database, request: Request, who: str) -> Report:
    """Store a file's rows. The same file again is no further upload, so one taking back undoes both."""
    plan = _Plan(database, request)
    if not any(sheet.text for sheet in plan.sheets):
        columns = list(plan.sheets[0].examples)
        raise NeedsSetting(
            f"{request.source}: it is not clear which column holds the messages.",
            f"Name it with --text. The columns with the longest texts are {first_few(map(quoted, columns))}.",
            "text",
            columns,
        )
    with database.writing():
        plan.catch_up()
        report = plan.report()
        pairs = zip(plan.records, plan.matches, strict=True)
        erased = {record.origin.sender for record, match in pairs if match.kind == "erased"} - {""}
        file = unless_it_names(erased, report.file)
        rows = plan.store(file)
        sheets = []
        for sheet in filter(lambda sheet: sheet.text, plan.sheets):
            runs = runs_of(filter(None, islice(rows, len(sheet.records))))
            columns = [name for name in sheet.examples if name not in sheet.text]
            settings = (sheet.has_header, sheet.text, sheet.roles, sheet.needs_order)
            name = unless_it_names(erased, sheet.name)
            sheets.append(StoredSheet(name, sheet.header, sorted(columns), *settings, runs))
        earlier = [upload.change.id for upload in Sources(database).held if upload.sheets == sheets]
        if earlier or not any(sheet.runs for sheet in sheets):
            return replace(report, upload=max(earlier, default=None))
        changed = [match.message for match in plan.matches if match.kind == "changed"]
        counts = {"file": file, "added": report.added, "known": report.known}
        value = counts | {"sheets": list(map(asdict, sheets))}
        return replace(report, upload=database.add_change(who, "upload", changed, value))


class _Plan:
    """A file's records, and what each is. That is worked out before the write, which must be short."""

    def __init__(self, database: Database, request: Request) -> None:
        self.database = database
        self.request = request
        layouts = Sources(database).layouts
        self.sheets = read_sheets(
            request.source, request.for_all, request.by_sheet, layouts, model_columns(database)
        )
        self.records = [record for sheet in self.sheets for record in sheet.records]
        self.row_numbers = {name for sheet in self.sheets for name in sheet.row_numbers}
        self.extent = database.extent()
        self.matches = matches_of(database, self.records, self.row_numbers)

    def catch_up(self) -> None:
        """Match again the texts of the messages that have come or changed meanwhile."""
        query = "SELECT id, digest FROM messages WHERE id > ? OR revision > ?"
        moved = dict(self.database.query(query, *self.extent))
        if moved:
            digests = [text_digest(record.text) for record in self.records]
            texts = {
                digest for digest, match in zip(digests, self.matches, strict=True) if match.message in moved
            }
            texts.update(moved.values())
            positions = [position for position, digest in enumerate(digests) if digest in texts]
            matches = matches_of(self.database, [self.records[each] for each in positions], self.row_numbers)
            for position, match in zip(positions, matches, strict=True):
                self.matches[position] = match

    def report(self) -> Report:
        unsure = [position for position, match in enumerate(self.matches) if match.kind == "unsure"]
        needed = unsure if self.request.unsure_are_known else unsure[:_ROWS_SHOWN]
        stored = self.database.messages(self.matches[position].message for position in needed)
        doubts = [
            _doubt(self.records[position], stored[self.matches[position].message].fields)
            for position in unsure[:_ROWS_SHOWN]
        ]
        for position in unsure if self.request.unsure_are_known else ():
            self.matches[position] = as_known(
                self.matches[position], self.records[position], stored, self.row_numbers
            )

        counts: Counter[str] = Counter(match.kind for match in self.matches)
        counts["outgoing"] = sum(sheet.outgoing for sheet in self.sheets)
        pairs = zip(self.records, self.matches, strict=True)
        counts["no text"] = sum(not record.text and match.kind == "new" for record, match in pairs)
        sheets = [
            replace(sheet, records=list(islice((row for row in sheet.records if row.text), _ROWS_SHOWN)))
            for sheet in self.sheets
        ]
        return Report(str(self.request.source), sheets, counts, len(unsure), doubts)

    def store(self, file: str) -> Iterator[int]:
        """Store the records, and give each one's row. That of an erased one is 0."""
        rows = [match.row for match in self.matches]
        new = [position for position, match in enumerate(self.matches) if match.kind in ("new", "unsure")]
        varied = [
            position
            for position, match in enumerate(self.matches)
            if match.kind in ("known", "changed", "back") and not match.row
        ]
        # The same rows may come with other roles, or among dates that now show their order.
        origins = {row: record.origin for row, record in zip(rows, self.records, strict=True) if row}
        holdings.set_origins(self.database, {row: each for row, each in origins.items() if each.time != ""})
        holdings.hold(self.database, origins)

        _, new_rows = holdings.add_messages(self.database, [self.records[each] for each in new], file)
        others = {self.matches[each].message: self.records[each].without(self.row_numbers) for each in varied}
        unchanged = {match.message for match in self.matches if match.kind == "known"}
        other_rows = holdings.add_rows(self.database, others, unchanged=unchanged)
        for position, row in zip(new + varied, new_rows + other_rows, strict=True):
            rows[position] = row
        return iter(rows)


def _doubt(record: Record, stored: dict[str, str]) -> Doubt:
    def lacking(ours: dict[str, str], theirs: dict[str, str]) -> dict[str, str]:
        cells = {column_key(name): value_of(cell) for name, cell in theirs.items()}
        return {
            name: cell
            for name, cell in ours.items()
            if cell.strip() and not value_of(cell).agrees_with(cells.get(column_key(name), value_of("")))
        }

    return Doubt(record.text, lacking(record.fields, stored), lacking(stored, record.fields))
