"""A folder or a zip of tables: which files count, and the event and split that their names give."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePath

from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.tables.advice import option
from reliefbench.tables.cells import as_text
from reliefbench.tables.compression import PACKED, is_litter, members
from reliefbench.tables.formats import SUFFIXES, NoTable, files_in
from reliefbench.tables.sources import Source
from reliefbench.tables.table import MissingColumn, Table

PARTS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "eval"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_NOTES = re.compile(r"readme|licen[cs]e|terms", re.IGNORECASE)
_GAP = r"[-_. /]"
_SPLIT_WORD = re.compile(rf"(?:^|{_GAP})({'|'.join(PARTS)})(?={_GAP}|$)", re.IGNORECASE)
_WORD = re.compile(rf"{_GAP}*(?:(?!{_GAP}).)+")


def files_under(folder: Path, suffixes: Collection[str] = SUFFIXES, *, deep: bool = True) -> list[Path]:
    """List a folder's files that have one of the suffixes, without the hidden ones."""
    return sorted(
        file
        for file in (folder.rglob("*") if deep else folder.iterdir())
        if file.suffix.lower() in suffixes and not is_litter(file.relative_to(folder)) and file.is_file()
    )


def readable_files(folder: Path, suffixes: Collection[str] = SUFFIXES, *, deep: bool = True) -> list[Path]:
    """List the files as `files_under` does, and count all the others in a warning."""
    files = files_under(folder, suffixes, deep=deep)
    everything = {file for file in folder.rglob("*") if file.is_symlink() or not file.is_dir()}
    _warn_of_others(folder, [file.relative_to(folder) for file in everything.difference(files)])
    return files


def _warn_of_others(place: object, others: Collection[PurePath]) -> None:
    if others:
        names = first_few(sorted(others, key=lambda file: (is_litter(file), file)))
        count = f"{len(others):,}"
        log.warning("%s: left out %s file(s) that are hidden or of another kind: %s", place, count, names)


def unpacked(source: Source) -> list[Source]:
    """Return each table in a zip of several, or else the source itself. `sheet` may name one of them."""
    files = files_in(source)
    if len(files) < 2 or source.sheet:
        return [source]
    others = set(members(source.path)).difference(file.member for file in files)
    _warn_of_others(source, list(map(PurePath, others)))
    return files


def tables_with(
    wanted: Sequence[str], sources: Iterable[Source], named: Collection[Path] = ()
) -> list[Table]:
    """Open the files that have the wanted columns. A zip counts as a folder.

    A file that lacks most of the columns is about something else, and is left out with a note. It is an
    error if the user `named` that file.
    """
    tables = []
    left_out: list[tuple[Source, ReliefbenchError]] = []
    for source in sources:
        files = unpacked(source)
        errors = {}
        for file in files:
            try:
                tables.append(Table(file, wanted))
            except ReliefbenchError as error:
                if not _is_unrelated(file, error):
                    raise
                errors[file] = error
        if source.path in named and len(errors) == len(files):
            raise errors[files[0]]
        left_out += errors.items()
    if not tables:
        raise left_out[0][1]
    if left_out:
        log.warning("Left out, as they lack the columns: %s", first_few(file for file, _ in left_out))
    return tables


def redundant_tables(tables: Sequence[Table], *, keep_finest: bool = True) -> dict[Table, int]:
    """Find the files that repeat others' rows, such as all_train.tsv beside the events' own files.

    A file that joins others and also has rows of its own is redundant with `keep_finest`. Otherwise the
    files that it joins are. The result gives, for each redundant file, how many rows are in no other.
    """
    if len(tables) < 2:
        return {}
    splits = {table: _split_word(_stem(_path_of(table))) for table in tables}
    rows = {}
    for table in tables:
        hashes = [hash(tuple(map(as_text, cells))) for _, cells in table.rows()]
        # Where rows often repeat within a file, they can also repeat across files by chance.
        if len(set(hashes)) > 0.9 * len(hashes):
            rows[table] = set(hashes)

    redundant: dict[Table, int] = {}
    for table in sorted(rows, key=lambda table: (-len(rows[table]), _looks_like_an_event(_path_of(table)))):
        contained = [
            other
            for other in rows
            if other is not table
            and other not in redundant
            and splits[table] in (None, splits[other])
            and rows[other] <= rows[table]
        ]
        if not contained or table in redundant:
            continue
        own_rows = len(rows[table].difference(*(rows[other] for other in contained)))
        if own_rows == 0 or (keep_finest and own_rows < 0.9 * len(rows[table])):
            redundant[table] = own_rows
        else:
            redundant |= dict.fromkeys(contained, 0)
    return redundant


def parts_of(files: Sequence[Path]) -> list[str]:
    """Return train, validation or test for each file, from its name or else from its folders' names."""
    splits = []
    for file, name in zip(files, _relative_names(files), strict=True):
        split = _split_word(name)
        if split is None:
            raise ReliefbenchError(
                f"{file}: its name says neither train, validation (or dev) nor test. "
                f"Rename it, move it away, or leave out {option('split_by_file')}."
            )
        splits.append(split)
    return splits


def events_of(files: Sequence[Path]) -> list[str]:
    """Return each file's name without its split, and without the words that all names start and end with.

    Where names repeat, as in haiti/tweets.csv and nepal/tweets.csv, the folders' names count too.

    >>> events_of([Path("sms_haiti_train.csv"), Path("sms_nepal_test.csv")])
    ['haiti', 'nepal']
    """
    names = [_stem(file) for file in files]
    paths = _relative_names(files)
    names_repeat = len(set(zip(names, map(_split_word, paths), strict=True))) < len(files)
    if names_repeat or all(name.casefold() in PARTS for name in names):
        names = paths
    if all(map(_split_word, names)):
        names = [_without_split_word(name) or "all" for name in names]
    word_lists = [_WORD.findall(name) or [name] for name in names]
    if len(set(names)) > 1:
        _drop_shared_words(word_lists, end=-1)
        _drop_shared_words(word_lists, end=0)
    return [re.sub(rf"^{_GAP}+(?=.)", "", "".join(words)) for words in word_lists]


def _is_unrelated(file: Source, error: ReliefbenchError) -> bool:
    if isinstance(error, NoTable) or (isinstance(error, MissingColumn) and not error.found):
        return True
    return bool(_NOTES.match(PurePath(str(file)).name))


def _drop_shared_words(word_lists: list[list[str]], end: int) -> None:
    while min(map(len, word_lists)) > 1 and len({words[end].casefold() for words in word_lists}) == 1:
        for words in word_lists:
            words.pop(end)


def _path_of(table: Table) -> Path:
    """A file in a zip has the zip for its folder."""
    return table.source.path / (table.source.member or "")


def _stem(file: Path) -> str:
    name = Path(file.stem) if file.suffix.lower() in PACKED else file
    return name.stem if name.suffix.lower() in SUFFIXES else name.name


def _relative_names(files: Sequence[Path]) -> list[str]:
    """Return the paths below the folder that the files share, without suffixes."""
    top = os.path.commonpath([file.absolute().parent for file in files])
    return [(file.absolute().parent.relative_to(top) / _stem(file)).as_posix() for file in files]


def _split_word(name: str) -> str | None:
    """The last such word counts: Spain_train_crash_test is a test set."""
    words = _SPLIT_WORD.findall(name)
    return PARTS[words[-1].casefold()] if words else None


def _without_split_word(name: str) -> str:
    last = list(_SPLIT_WORD.finditer(name))[-1]
    return name[: last.start()] + name[last.end() :]


def _looks_like_an_event(file: Path) -> tuple[bool, bool, int]:
    """Of two files with the same rows, the event's is named with a year, after its folder or at length."""
    return bool(re.search(r"\d", file.name)), file.name.startswith(file.parent.name), len(file.name)
