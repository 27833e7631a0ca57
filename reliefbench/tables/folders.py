"""A folder of tables: which files count, and the event and part that their names give."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.tables.advice import option
from reliefbench.tables.cells import as_text
from reliefbench.tables.compression import PACKED, is_litter
from reliefbench.tables.formats import SUFFIXES, NoTable
from reliefbench.tables.sources import Source
from reliefbench.tables.table import MissingColumn, Table

PARTS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "eval"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_NOTES = re.compile(r"readme|licen[cs]e|terms", re.IGNORECASE)
_GAP = r"[-_. /]"
_PART = re.compile(rf"(?:^|{_GAP})({'|'.join(PARTS)})(?={_GAP}|$)", re.IGNORECASE)


def files_under(folder: Path, suffixes: Collection[str] = SUFFIXES, *, deep: bool = True) -> list[Path]:
    return sorted(
        file
        for file in (folder.rglob("*") if deep else folder.iterdir())
        if file.suffix.lower() in suffixes and not is_litter(file.relative_to(folder)) and file.is_file()
    )


def tables_with(
    wanted: Sequence[str], sources: Iterable[Source], named: Collection[Path] = ()
) -> list[Table]:
    """A file that lacks most of the wanted columns is about something else, unless it was `named`."""
    tables, others = [], []
    for source in sources:
        try:
            tables.append(Table(source, wanted))
        except ReliefbenchError as error:
            unrelated = isinstance(error, NoTable) or (isinstance(error, MissingColumn) and not error.found)
            if source.path in named or not (unrelated or _NOTES.match(source.path.name)):
                raise
            others.append((source, error))
    if not tables:
        raise others[0][1]
    if others:
        log.warning("Left out, for lack of these columns: %s", first_few(file for file, _ in others))
    return tables


def without_joined(tables: Sequence[Table], *, keep_finest: bool = True) -> list[Table]:
    """Leave out each file that joins others, such as all_train.tsv beside the events' own files.

    One that has rows of its own too goes with `keep_finest`. Otherwise it stays, and those in it go.
    """
    if len(tables) < 2:
        return list(tables)
    parts = {table: _part(_stem(table.source.path)) for table in tables}
    rows = {table: [hash(tuple(map(as_text, cells))) for _, cells in table.rows()] for table in tables}
    # Where rows often repeat within a file, they can also repeat across files by chance.
    kept = {table: set(some) for table, some in rows.items() if len(set(some)) > 0.9 * len(some)}
    gone: list[Table] = []
    for table in sorted(kept, key=lambda table: (-len(kept[table]), _is_an_event(table.source.path))):
        inner = [
            other
            for other in kept
            if other not in (table, *gone)
            and parts[table] in (None, parts[other])
            and kept[other] <= kept[table]
        ]
        if not inner or table in gone:
            continue
        own = kept[table].difference(*(kept[other] for other in inner))
        if own and not (keep_finest and len(own) < 0.9 * len(kept[table])):
            gone += inner
            continue
        gone.append(table)
        if own:
            log.warning(
                "warning: %s joins other files and is left out, though %s of its rows are in none of them.",
                table.source,
                f"{len(own):,}",
            )
    if gone:
        log.warning("Left out, as repeating other files' rows: %s", first_few(table.source for table in gone))
    return [table for table in tables if table not in gone]


def parts_of(files: Sequence[Path]) -> list[str]:
    """Train, validation or test, from each file's name or else from its folders'."""
    parts = [_part(name) for name in _paths(files)]
    if None in parts:
        raise ReliefbenchError(
            f"{files[parts.index(None)]}: its name says neither train, validation (or dev) nor test. "
            f"Rename it, move it away, or leave out {option('split_by_file')}."
        )
    return [part for part in parts if part]


def events_of(files: Sequence[Path]) -> list[str]:
    """Each file's name, less its part and less the words that all the names start and end with.

    Where names repeat, as in haiti/tweets.csv and nepal/tweets.csv, the folders' names count too.
    """
    names, paths = [_stem(file) for file in files], _paths(files)
    repeated = len(set(zip(names, map(_part, paths), strict=True))) < len(files)
    if repeated or all(name.casefold() in PARTS for name in names):
        names = paths
    if all(map(_part, names)):
        names = [_without_part(name) or "all" for name in names]
    words = [re.findall(rf"{_GAP}*(?:(?!{_GAP}).)+", name) or [name] for name in names]
    for end in (-1, 0) if len(set(names)) > 1 else ():
        while min(map(len, words)) > 1 and len({one[end].casefold() for one in words}) == 1:
            for one in words:
                one.pop(end)
    return [re.sub(rf"^{_GAP}+(?=.)", "", "".join(one)) for one in words]


def _stem(file: Path) -> str:
    name = Path(file.stem) if file.suffix.lower() in PACKED else file
    return name.stem if name.suffix.lower() in SUFFIXES else name.name


def _paths(files: Sequence[Path]) -> list[str]:
    """The paths below the folder that the files share, without suffixes."""
    top = os.path.commonpath([file.absolute().parent for file in files])
    return [(file.absolute().parent.relative_to(top) / _stem(file)).as_posix() for file in files]


def _part(name: str) -> str | None:
    """The last such word counts: Spain_train_crash_test is a test part."""
    words = _PART.findall(name)
    return PARTS[words[-1].casefold()] if words else None


def _without_part(name: str) -> str:
    *_, last = _PART.finditer(name)
    return name[: last.start()] + name[last.end() :]


def _is_an_event(file: Path) -> tuple[bool, bool, int]:
    """Of two files with the same rows, the event's is named with a year, after its folder or at length."""
    return bool(re.search(r"\d", file.name)), file.name.startswith(file.parent.name), len(file.name)
