"""Damage gives a clear error, or changes only the rows that it touched.

For a long search for tracebacks: python -m tests.tables.test_damage SECONDS
"""

import io
import json
import logging
import random
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from reliefbench import ReliefbenchError
from reliefbench.config.columns import Columns
from reliefbench.datasets.table import read_files
from reliefbench.tables.labels import read_answers
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tasks import Task
from tests.tables.files import WRITERS, ods, rows_of, xlsx, zipped
from tests.tables.test_formats import annotation
from tests.tables.test_labels import NAMES, SETS, SPELLINGS

PIECES = [
    *(bytes([byte]) for byte in b"\"',;|\t\n\r\0[]{}()#-=:\\ 09A\xff"),
    *b"\\ud83d \xef\xbf\xbf \xed\xa0\xbd null true 1e999 99999999999999999999 [] {} GMT+99 EST -1 ZZ".split(),
]
TASKS = [Task("multilabel", NAMES), Task("multiclass", ["need"], {"need": NAMES})]


def samples():
    for number, spell in enumerate([*SPELLINGS.values(), min]):
        rows = [
            ["text", "need", "when"],
            *([f'a "{i}",\nb', spell(s), "2026/03/01 9:00 AM GMT+3"] for i, s in enumerate(SETS)),
        ]
        yield "t.csv", WRITERS["t.csv"](rows)
        name = list(WRITERS)[number % len(WRITERS)]
        yield name, WRITERS[name](rows)
    yield "t.tsv", "\n".join(["text\tneed", *(f'"a {i}\t{min(s)}' for i, s in enumerate(SETS))]).encode()
    tasks = [{"data": {"text": "help"}, "annotations": [annotation(*labels)]} for labels in SETS]
    yield "t.json", json.dumps(tasks).encode()
    rows = [["text", "Needs"], [None, "need", "when"], *([7, min(s), "=A1", "#N/A"] for s in SETS)]
    yield "t.xlsx", xlsx(rows, ["A1:A2", "B1:C1", "A4:A6"], {"A3": "000"})
    padded = b'<table:table-cell table:number-rows-spanned="2" table:number-columns-repeated="1">'
    yield (
        "t.ods",
        ods(
            [["text", "need"], *([padded + b"<text:p>07</text:p></table:table-cell>", min(s)] for s in SETS)]
        ),
    )


def damaged(content, draw):
    if content.startswith(b"PK") and draw.random() < 0.9:  # inside the zip, whose checksums would catch all
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        name = draw.choice([name for name in parts if "theme" not in name and "docProps" not in name])
        return zipped(parts | {name: damaged(parts[name], draw)})
    for _ in range(draw.choice([1, 1, 2, 5])):
        start, other = (draw.randrange(len(content) + 1) for _ in range(2))
        piece = draw.choice([draw.choice(PIECES), draw.choice(PIECES), b"", content[other : other + 20]])
        if draw.random() < 0.2:  # the same change in every row
            content = content.replace(content[start : start + draw.randint(2, 6)] or b"?", piece)
        else:
            content = content[:start] + piece + content[start + draw.choice([0, 0, 1, 1, 1, 8, 10**6]) :]
    return content


def outcome(folder, files, seed):
    name, content = (draw := random.Random(seed)).choice(files)
    (path := folder / name).write_bytes(damaged(content, draw))
    try:
        if draw.random() < 0.25:
            read_answers(Table(Source(path), any_of=["text"]), draw.choice(TASKS), new_classes=True)
        else:
            options = draw.choice([{}, {"date": "when"}, {"group": "when"}, {"positive": "food"}])
            read_files([path], Columns(text="text", labels=["need"], rare_classes="skip", **options))
    except ReliefbenchError as error:
        assert name in str(error), seed
        return "a clear error"
    except BaseException as error:
        error.add_note(f"{name}, seed {seed}")
        raise
    return "a table"


ROWS = [
    ["text", "need"],
    *([f'Camp {i} asks:\n"help", now' if i % 3 else f"Camp {i}", "food"] for i in range(12)),
]


def rows_or_none(path, content):
    try:
        return rows_of(path, content, "text", "need")
    except ReliefbenchError as error:
        assert path.name in str(error)
        return None


@pytest.mark.parametrize("name", ["t.csv.gz", "t.jsonl.gz", "t.zip", "t.xlsx", "t.ods"])
def test_a_packed_file_with_a_wrong_byte_is_refused_or_reads_exactly(name, tmp_path):
    clean = WRITERS[name](ROWS)
    draw = random.Random(0)
    for place in draw.sample(range(len(clean)), 40):
        content = bytearray(clean)
        content[place] ^= draw.randrange(1, 256)
        assert rows_or_none(tmp_path / name, bytes(content)) in (ROWS, None), place


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_cut_short_is_refused_or_gives_its_first_rows(name, tmp_path):
    clean = WRITERS[name](ROWS)
    for length in random.Random(0).sample(range(len(clean)), 20):
        rows = rows_or_none(tmp_path / name, clean[:length])
        if rows and name.endswith((".csv", ".tsv", ".jsonl")):  # nothing marks their end
            assert rows[:-1] == ROWS[: len(rows) - 1], length
        else:
            assert rows in (ROWS, None), length


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.json", "t.jsonl"])
def test_stray_characters_in_one_row_are_refused_or_leave_the_other_rows_whole(name, tmp_path):
    clean = WRITERS[name](ROWS)
    for piece in PIECES:
        for row in (6, 7):  # in CSV, one of these is in quotation marks
            for offset in (0, 4):
                place = clean.index(b"Camp %d" % row) + offset
                rows = rows_or_none(tmp_path / name, clean[:place] + piece + clean[place:])
                if rows:
                    assert rows[: row + 1] == ROWS[: row + 1], piece
                    assert rows[row - 11 :] == ROWS[row + 2 :], piece


@pytest.mark.slow
def test_no_damage_ends_in_a_traceback(tmp_path):
    files = list(samples())
    assert {outcome(tmp_path, files, seed) for seed in range(200)} == {"a table", "a clear error"}


if __name__ == "__main__":
    logging.disable()
    files, counts = list(samples()), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        while time.process_time() < float(sys.argv[1]):
            counts[outcome(Path(scratch), files, counts.total())] += 1
    print(dict(counts))
