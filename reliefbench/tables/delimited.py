"""CSV and its kin, with quotation marks that keep the rules or with ones that are just text."""

import csv
import re
from functools import partial
from itertools import dropwhile, islice

from reliefbench.tables.sources import MAX_CHARACTERS, BrokenRecord, Reading, Records, Source

# The first is in no text: it reads a file of one column, whose commas are not separators.
_SEPARATORS = "\x1f,;\t|"
_WELL_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_LINE_END = re.compile(r"\r\n?|\n")


def by_separator(source: Source, separators: str = _SEPARATORS) -> list[Reading]:
    return [Reading(partial(_records, source, separator)) for separator in separators]


def by_line(source: Source) -> list[Reading]:
    def records(notes: list[str]) -> Records:
        yield 0, ["text"]
        yield from ((number, [line.removesuffix("\n")]) for number, line in enumerate(source.lines(), 1))

    return [Reading(records)]


def _records(source: Source, separator: str, notes: list[str]) -> Records:
    """From a quotation mark that breaks or swallows rows on, each line is a row, if the lines bear it out."""
    csv.field_size_limit(MAX_CHARACTERS)
    spaced = _is_spaced(source, separator)
    reader = csv.reader(source.lines(""), delimiter=separator, skipinitialspace=spaced, strict=True)
    number, line, warned = 0, 0, False
    try:
        for cells in reader:
            if reader.line_num > line + 1 and not warned and _looks_like_rows(cells, separator):
                if _is_a_row_a_line(source, separator, line):
                    break
                warned = True
                notes.append(
                    f"warning: {source}, row {number + 1}: one cell in quotation marks holds "
                    f"{reader.line_num - line:,} lines that look like rows. If they are, take out the marks."
                )
            number, line = number + 1, reader.line_num
            yield number, cells
        else:
            return
    except csv.Error as error:
        if not _is_a_row_a_line(source, separator, line):
            long = f"a cell is over the limit of {MAX_CHARACTERS:,} characters, or " * ("limit" in str(error))
            raise BrokenRecord(
                f"{source}, row {number + 1}: {long}a quotation mark is not closed where its cell ends. "
                'Put the whole cell in quotation marks, and write each one inside it as "".'
            ) from None
    notes.append(
        f"{source}, row {number + 1}: a quotation mark is part of the text, so each line is read as a row."
    )
    for row, text in enumerate(islice(source.lines(), line, None), number + 1):
        yield row, [_unquoted(cell.lstrip(" " * spaced)) for cell in text.removesuffix("\n").split(separator)]


def _is_spaced(source: Source, separator: str) -> bool:
    """Whether the first lines have a space after each separator, as typed files do."""
    lines = [_WELL_QUOTED.sub("", line) for line in islice(source.lines(), 3)]
    return all(0 < line.count(separator) == line.count(f"{separator} ") for line in lines)


def _looks_like_rows(cells: list[str], separator: str) -> bool:
    """Messages seldom hold a tab, but two lines with a comma each are common."""
    counts = [line.count(separator) for line in _LINE_END.split(separator.join(cells)) if line]
    return len(counts) > (1 if separator == "\t" else 2) and set(counts) == {len(cells) - 1} != {0}


def _is_a_row_a_line(source: Source, separator: str, start: int) -> bool:
    """Whether all the lines under any title have as many separators as the one at `start`."""
    width = next(islice(source.lines(), start, None), "").count(separator)
    counts = ((at, line.count(separator)) for at, line in enumerate(source.lines()) if line.strip())
    body = dropwhile(lambda pair: pair[1] != width, counts)
    return width > 0 and next(body, (start,))[0] < start and all(count == width for _, count in body)


def _unquoted(cell: str) -> str:
    return whole[1].replace('""', '"') if (whole := _WELL_QUOTED.fullmatch(cell)) else cell
