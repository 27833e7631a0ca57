"""CSV and its kin, and plain text with a message on each line."""

import csv
import re
from functools import cache, partial
from itertools import islice

from reliefbench.tables.sources import MAX_CHARACTERS, BrokenRecord, Reading, Records, Source

# The first is in no text: it reads a file of one column, whose commas are not separators.
_SEPARATORS = "\x1f,;\t|"
_WELL_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_INSIDE_A_CELL = re.compile(r'[^\s",;|]"[^",;|\n]')


def by_separator(source: Source, separators: str = _SEPARATORS) -> list[Reading]:
    """A reading for each separator that the file may have."""
    return [Reading(partial(_records, source, separator)) for separator in separators]


def by_line(source: Source) -> list[Reading]:
    """One column, named text, with a row for each line."""

    def records(notes: list[str]) -> Records:
        yield 0, ["text"]
        for number, line in enumerate(source.lines(), 1):
            yield number, [line.removesuffix("\n")]

    return [Reading(records)]


def _records(source: Source, separator: str, notes: list[str]) -> Records:
    """The rows by the rules of CSV, until a quotation mark shows that the file quotes nothing."""
    csv.field_size_limit(MAX_CHARACTERS)
    parser = partial(csv.reader, delimiter=separator, skipinitialspace=_is_spaced(source, separator))
    reader = parser(source.lines(""), strict=True)
    has_a_row_on_each_line = cache(partial(_has_a_row_on_each_line, source, separator))
    has_stray_mark = cache(lambda: any(map(_INSIDE_A_CELL.search, source.lines())))
    number = lines_read = width = 0
    warned = False
    try:
        for cells in reader:
            line_count = reader.line_num - lines_read
            if line_count > 1 and _lines_look_like_rows(cells, separator, width):
                # Messages seldom hold a tab, but two lines with a comma each are common.
                is_broken = separator == "\t" or len(cells) != width or has_stray_mark()
                if is_broken and has_a_row_on_each_line(width):
                    break
                if not warned and (line_count > 2 or separator == "\t"):
                    warned = True
                    notes.append(
                        f"warning: {source}, row {number + 1}: {line_count:,} lines between quotation marks "
                        "are read as one cell. If they are separate rows, take out the marks."
                    )
            number += 1
            lines_read = reader.line_num
            width = len(cells) or width
            yield number, cells
        else:
            return
    except csv.Error as error:
        if not has_a_row_on_each_line(width):
            raise _broken_row(source, number + 1, error) from None
    notes.append(
        f"{source}, row {number + 1}: a quotation mark is part of the text, so each line is read as a row."
    )
    rest = parser(islice(source.lines(), lines_read, None), quoting=csv.QUOTE_NONE)
    for row, cells in enumerate(rest, number + 1):
        yield row, list(map(_without_marks, cells))


def _is_spaced(source: Source, separator: str) -> bool:
    """Whether the first lines have a space after each separator, as typed files do."""
    lines = list(islice(source.lines(), 3))
    lines[1:] = [line.replace(f'{separator}"', f'{separator} "') for line in lines[1:]]  # some omit it there
    lines = [_WELL_QUOTED.sub("", line) for line in lines]
    return all(0 < line.count(separator) == line.count(f"{separator} ") for line in lines)


def _lines_look_like_rows(cells: list[str], separator: str, width: int) -> bool:
    lines = filter(None, separator.join(cells).splitlines())
    return width > 1 and all(line.count(separator) + 1 == width for line in lines)


def _has_a_row_on_each_line(source: Source, separator: str, width: int) -> bool:
    """Whether all the lines under any title have `width` cells, if quotation marks are just text."""
    lines = filter(str.strip, source.lines())
    widths = (line.count(separator) + 1 if len(line) <= MAX_CHARACTERS else 0 for line in lines)
    has_header = width > 1 and width in widths  # this reads up to the header, and no further
    return has_header and all(other == width for other in widths)


def _without_marks(cell: str) -> str:
    whole = _WELL_QUOTED.fullmatch(cell)
    return whole[1].replace('""', '"') if whole else cell


def _broken_row(source: Source, number: int, error: csv.Error) -> BrokenRecord:
    problem = "a quotation mark is not closed where its cell ends."
    if "limit" in str(error):
        problem = f"a cell is over the limit of {MAX_CHARACTERS:,} characters, or {problem}"
    return BrokenRecord(
        f"{source}, row {number}: {problem} "
        'Put the whole cell in quotation marks, and write each one inside it as "".'
    )
