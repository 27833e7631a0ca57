"""What `predict --output` may replace, and what a workbook can hold."""

import stat

import pandas as pd
import pytest
from openpyxl import Workbook

from reliefbench import Model, ReliefbenchError, predict_file
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from tests.examples import text_training_data


@pytest.fixture(scope="module")
def model():
    return Model({"kind": "lr"}, {"kind": "tfidf"}).learn(text_training_data("binary"))


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox.csv").write_text("Message\nclean water\ntents\n")
    return tmp_path / "inbox.csv"


def read_only(folder):
    (file := folder / "out.csv").write_text("earlier")
    file.chmod(0o444)
    return file, "is read-only"


def two_sheets(folder):
    (book := Workbook()).create_sheet("Budget").append([1])
    book.save(folder / "out.xlsx")
    return folder / "out.xlsx", "is a workbook of 2 sheets"


def labelled_table(folder):
    (folder / "out.csv").write_text("Needs;MESSAGE\nfood;du café\n")
    return folder / "out.csv", 'is a table with the column "message"'


def other_encoding(folder):
    (folder / "out.csv").write_text("Needs;Message\nfood;du café\n", "utf-16")
    return folder / "out.csv", "is no earlier output"


def declared_table(folder):
    """It is known by params.yaml alone, here through a link from outside its workspace."""
    (workspace := folder / "workspace").mkdir()
    (workspace / "params.yaml").write_text(
        "datasets: {own: {reader: table, path: a.csv, columns: {text: b}}}"
    )
    (workspace / "a.csv").write_text("b,predicted_c\nwater,1\n")
    (folder / "out.csv").symlink_to(workspace / "a.csv")
    return folder / "out.csv", 'is training data, of the dataset "own"'


@pytest.mark.parametrize("make", [read_only, two_sheets, labelled_table, other_encoding, declared_table])
def test_a_file_that_holds_other_data_takes_force(model, inbox, make):
    file, reason = make(inbox.parent)
    content, mode = file.read_bytes(), file.stat().st_mode
    with pytest.raises(ReliefbenchError, match=f"{reason}.*--force"):
        predict_file(model, inbox, file)
    assert file.read_bytes() == content
    predict_file(model, inbox, file, force=True)
    assert file.read_bytes() != content
    assert file.stat().st_mode == mode


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_an_earlier_output_is_replaced_and_keeps_its_mode(model, inbox, suffix):
    (output := inbox.with_name(f"out.{suffix}")).touch(0o600)
    predict_file(model, inbox, output)
    inbox.write_text("Message\na third\n")
    predict_file(model, inbox, output)
    assert [cells[0] for _, cells in Table(Source(output), ["Message"]).rows()] == ["a third"]
    assert stat.S_IMODE(output.stat().st_mode) == 0o600


def test_a_workbook_gives_back_what_xml_cannot_hold(model, tmp_path):
    texts = ["a\uffffb\ufffe", "bell\x07", "two\r\nlines", "_x000D_ as typed"]
    pd.DataFrame({"text": texts, "odd\uffff": 1.5}).to_json(
        tmp_path / "in.jsonl", orient="records", lines=True
    )
    predict_file(model, tmp_path / "in.jsonl", tmp_path / "out.xlsx")
    table = Table(Source(tmp_path / "out.xlsx"), ["text"])
    assert [cells[0] for _, cells in table.rows()] == texts
    assert table.header[1] == "odd\uffff"


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_half_a_character_is_written_as_a_mark(model, tmp_path, suffix):
    (tmp_path / "in.jsonl").write_text('{"text": "water \\ud83d", "k\\udc00": ["\\ud83d"], "n": Infinity}\n')
    predict_file(model, tmp_path / "in.jsonl", output := tmp_path / f"out.{suffix}")
    assert [cells[0] for _, cells in Table(Source(output), ["text"]).rows()] == ["water \ufffd"]


def test_more_columns_than_excel_holds_are_refused(model, inbox):
    inbox.write_text("text," + ",".join(f"c{i}" for i in range(16_383)) + "\nwater\n")
    with pytest.raises(ReliefbenchError, match="16,386 columns, and Excel holds 16,384"):
        predict_file(model, inbox, inbox.with_name("out.xlsx"))
