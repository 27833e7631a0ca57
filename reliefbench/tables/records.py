"""The formats that name their fields, and may nest them: JSON, JSON Lines and Parquet."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.compression import PACKED, opened, require_small
from reliefbench.tables.sources import BrokenRecord, Reading, Records, Source
from reliefbench.tables.structure import Nested

MAX_DEPTH = 50
MAX_FIELDS = 16_384
# An escaped backslash, a whole pair of surrogates, or the half of one that is left when an API cuts an emoji.
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_DECODER = json.JSONDecoder(strict=False)

Objects = Callable[[], Iterable[tuple[int, Any]]]


def json_lines(source: Source) -> list[Reading]:
    return json_document(source) if next(source.lines(), "").startswith("[") else _by_line(source)


def _by_line(source: Source) -> list[Reading]:
    def objects() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(source.lines(), 1):
            try:
                found = _parsed(source, line.strip() or "{}")
            except ValueError:
                found = line.strip()
            yield number, found

    return [_reading(source, objects)]


def json_document(source: Source) -> list[Reading]:
    """An array of records, or an object that holds such arrays, as an API's answer does."""
    try:
        found = _parsed(source, "".join(source.lines()).strip() or "[]")
    except ValueError as error:
        if "Extra data" in str(error):
            return _by_line(source)
        raise BrokenRecord(f"{source} is not JSON ({error}). Export it again if it is cut short.") from None
    arrays = {"": found}
    if isinstance(found, dict):
        arrays = {key: v for key, v in found.items() if v and isinstance(v, list) and isinstance(v[0], dict)}
    return [
        _reading(source, partial(enumerate, array if isinstance(array, list) else [array], 1), name)
        for name, array in (arrays or {"": found}).items()
    ]


def parquet(source: Source) -> list[Reading]:
    def fields(holder: Any, path: tuple[str, ...] = ()) -> Iterator[Nested]:
        for field in holder:
            if path:
                yield Nested.at((*path, field.name))
            yield from fields(getattr(field.type, "fields", ()), (*path, field.name))

    def records(notes: list[str]) -> Records:
        yield 0, [*schema.names, *fields(schema)]
        with _parquet_file(source) as file:
            batches = ([column.to_pylist() for column in batch.columns] for batch in file.iter_batches(4096))
            rows = (list(cells) for columns in batches for cells in zip(*columns, strict=True))
            yield from enumerate(rows, 1)

    with _parquet_file(source) as file:
        schema = file.schema_arrow
        for group in range(file.num_row_groups):  # one is unpacked at a time
            require_small(source, file.metadata.row_group(group).total_byte_size)
    return [Reading(records, types=list(schema.types))]


@contextmanager
def _parquet_file(source: Source) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with opened(source.path, source.member) as file:
            seekable = io.BytesIO(file.read()) if source.path.suffix.lower() in PACKED else source.path
        with pq.ParquetFile(seekable, pre_buffer=False) as table:
            yield table
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise ReliefbenchError(f"{source} cannot be read as Parquet: {error}") from None


def _parsed(source: Source, text: str) -> Any:
    if "\\ud" in text or "\\uD" in text:
        text = _ESCAPES.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise _too_deep(source) from None


def _too_deep(source: Source) -> ReliefbenchError:
    return ReliefbenchError(f"{source} nests its values deeper than the limit of {MAX_DEPTH}. Flatten them.")


def _reading(source: Source, objects: Objects, sheet: str = "") -> Reading:
    paths: dict[tuple[str, ...], None] = {}

    def walk(value: Any, path: tuple[str, ...] | None, depth: int) -> None:
        """What is inside a list has no path: the list is one cell."""
        if depth > MAX_DEPTH:
            raise _too_deep(source)
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            below = (*path, key) if path is not None and isinstance(key, str) else None
            if below:
                paths[below] = None
            if isinstance(inner, dict | list):
                walk(inner, below, depth + 1)

    def flat(notes: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, found in objects():
            if not isinstance(found, dict):
                shown = found if isinstance(found, str) else type(found).__name__
                raise BrokenRecord(
                    f"{source}, row {number}: found {quoted(shown)}, expected one JSON object."
                )
            yield number, _task(found, source, notes) if "annotations" in found else found

    @cache
    def header() -> list[str]:
        for _, found in flat([]):
            walk(found, (), 1)
        keys = [path[0] for path in paths if len(path) == 1]
        if len(keys) > MAX_FIELDS:
            raise BrokenRecord(f"{source} has {len(keys):,} fields, over the limit of {MAX_FIELDS:,}.")
        return [*keys, *(Nested.at(path) for path in paths if len(path) > 1)]

    def records(notes: list[str]) -> Records:
        yield 0, header()
        keys = [key for key in header() if not isinstance(key, Nested)]
        yield from ((number, list(map(found.get, keys))) for number, found in flat(notes))

    return Reading(records, sheet)


def _task(record: dict[str, Any], source: Source, notes: list[str]) -> dict[str, Any]:
    """A task of Label Studio gains its data's fields and a column for each question, as in its CSV."""
    try:
        done = [one for one in record["annotations"] if not one.get("was_cancelled")]
        answers = [
            {
                r["from_name"] + "": _answer(r["value"].get(r["type"]))
                for r in one["result"]
                if "from_name" in r
            }
            for one in [one for one in done if one.get("ground_truth")] or done
        ]
        task = {**record, **record["data"]}
    except (AttributeError, KeyError, TypeError):
        return record  # some other tool's annotations
    note = f"warning: {source} has tasks whose annotations disagree. The last annotation counts."
    if any(answer != answers[-1] for answer in answers) and note not in notes:
        notes.append(note)
    return task | (answers[-1] if answers else {})


def _answer(value: Any) -> Any:
    """A choice stands bare where it is the only one. A taxonomy's choices are paths."""
    if not isinstance(value, list):
        return value
    choices = sorted("/".join(choice) if isinstance(choice, list) else choice for choice in value)
    return choices[0] if len(choices) == 1 else choices
