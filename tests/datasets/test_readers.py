import io
from random import Random
from zipfile import ZipFile

import pandas as pd
import pytest

from reliefbench import ReliefbenchError
from reliefbench.config.datasets import Dataset
from reliefbench.datasets import mdrm, read_dataset
from reliefbench.workspace.sample import SOURCES


def read(reader, folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return read_dataset(Dataset(reader=reader, path=str(folder)))


@pytest.fixture
def files():
    return SOURCES["mdrm"](Random(0))


@pytest.fixture
def rows(files):
    return pd.concat(
        pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False) for content in files.values()
    )


def test_mdrm_keeps_every_row_and_counts_the_odd_ones(files, tmp_path):
    prepared = read("mdrm", tmp_path, files)
    assert prepared.table["split"].value_counts().to_dict() == {"train": 400, "test": 120, "validation": 80}
    assert list(prepared.table["id"][3:5]) == ["4", "4-2"]
    assert list(prepared.table["text"][1:3]) == ["#NAME?", "   "]
    assert list(prepared.counts.values())[:3] == [3, 3, 3]


def test_a_label_out_of_range_is_named(files, rows, tmp_path):
    rows.iloc[7, rows.columns.get_loc("water")] = "3"
    with pytest.raises(
        ReliefbenchError, match=r'training\.csv, row 9, column "water": found "3", expected 0 or 1'
    ):
        read("mdrm", tmp_path, files | {mdrm.FILES["train"]: rows.to_csv(index=False).encode()})


def test_udacitys_files_line_up_by_position(files, rows, tmp_path):
    labels = [label for label in mdrm.LABELS if label != "PII"]
    packed = rows[["id"]].assign(
        categories=[";".join(f"{x}-{row[x]}" for x in labels) for _, row in rows.iterrows()]
    )
    pair = {
        "disaster_messages.csv": rows[["id", "message", "original", "genre"]],
        "disaster_categories.csv": packed,
    }
    table = read(
        "mdrm-udacity", tmp_path, {name: part.to_csv(index=False).encode() for name, part in pair.items()}
    ).table
    assert table.equals(read("mdrm", tmp_path, files).table.drop(columns=["split", "PII"]))
    (zipped := tmp_path / "zipped").mkdir()
    with ZipFile(tmp_path / "both.zip", "w") as both:
        for name in pair:
            both.write(tmp_path / name, f"data/{name}")
            with ZipFile(zipped / f"{name}.zip", "w") as one:
                one.write(tmp_path / name, name)
                one.writestr(f"__MACOSX/._{name}", "litter")
    for source in (zipped, tmp_path / "both.zip"):
        assert read("mdrm-udacity", source, {}).table.equals(table)
    with pytest.raises(ReliefbenchError, match="same order"):
        read("mdrm-udacity", tmp_path, {"disaster_categories.csv": packed[::-1].to_csv(index=False).encode()})


def test_the_2021_release_reads_null_as_not_labelled(files, rows, tmp_path):
    rows = rows.assign(original="NULL", event="x", actionable_haiti="NULL", date_haiti="NULL")
    rows.iloc[0, rows.columns.get_loc("water")] = "NULL"
    assert rows.shape[1] == 45
    table = read("mdrm-2021", tmp_path, {"all.csv": rows.to_csv(index=False).encode()}).table
    assert table["water"][0] is pd.NA
    assert table[1:].drop(columns="group").equals(read("mdrm", tmp_path, files).table[1:])


def test_the_2021_release_keeps_its_events(rows, tmp_path):
    rows = rows.assign(event=["haiti_earthquake", "NULL", "usa_sandy"] * 200)
    table = read("mdrm-2021", tmp_path, {"all.csv": rows.to_csv(index=False).encode()}).table
    assert list(table["group"][:3].fillna("none")) == ["haiti_earthquake", "none", "usa_sandy"]


def test_tweets_keep_their_line_feeds_and_accents(tmp_path):
    table = read("tweets", tmp_path, SOURCES["tweets"](Random(0))).table
    assert len(table) == 240
    assert table["text"].str.contains("\n").any()
    assert table["text"].str.contains("café").any()


def test_floods_leave_out_the_rows_with_no_description(tmp_path):
    prepared = read("floods", tmp_path, SOURCES["floods"](Random(0)))
    assert len(prepared.table) == 200 - prepared.counts["left out: no description"] < 200
    assert "0" in set(prepared.table["text"])


def test_openi_reads_findings_impression_and_headings(tmp_path):
    prepared = read("openi", tmp_path, SOURCES["openi"](Random(0)))
    table = prepared.table
    assert (len(table), prepared.counts["left out: not indexed"]) == (233, 4)
    assert not table["text"].str.contains("Cough").any()
    assert list(table["Cardiomegaly"] == 1) == list(table["text"].str.contains("Signs of cardiomegaly"))
