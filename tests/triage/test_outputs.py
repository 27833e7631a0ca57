"""What a command may replace, and what a workbook can hold."""

import codecs
import os
import shutil
import stat
from functools import partial

import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

from reliefbench import Model, ReliefbenchError, adapt, predict_file, save_model, suggest
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.triage.tally import Tally
from tests.examples import text_training_data


@pytest.fixture(scope="module")
def model():
    return Model({"kind": "lr"}, {"kind": "tfidf"}).learn(text_training_data("binary"))


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox.csv").write_text("Message\nclean water\ntents\n")
    return tmp_path / "inbox.csv"


SUFFIXES = ["csv", "tsv", "xlsx", "jsonl", "parquet"]


def messages_in(file):
    return [cells[0] for _, cells in Table(Source(file), ["Message"]).rows()]


def assert_takes_force(file, reason, write):
    content = file.read_bytes()
    mode = file.stat().st_mode
    with pytest.raises(ReliefbenchError, match=f"{reason}.*--force"):
        write(force=False)
    assert file.read_bytes() == content
    write(force=True)
    assert file.read_bytes() != content
    assert file.stat().st_mode == mode


@pytest.mark.parametrize("command", [predict_file, suggest])
def test_a_colleagues_note_in_a_workbook_is_kept(command, model, inbox):
    output = inbox.with_name("sorted.xlsx")
    command(model, inbox, output)
    command(model, inbox, output)
    book = load_workbook(output)
    book.active["H2"] = "Truck sent"
    book.save(output)
    assert_takes_force(output, "has been changed since", partial(command, model, inbox, output))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_output_is_replaced_until_someone_changes_it(model, inbox, suffix):
    output = inbox.with_name(f"out.{suffix}")
    output.touch(0o600)
    predict_file(model, inbox, output)
    inbox.write_text("Message\na third\n")
    predict_file(model, inbox, output)
    assert messages_in(output) == ["a third"]
    assert stat.S_IMODE(output.stat().st_mode) == 0o600

    times = (output.stat().st_atime_ns, output.stat().st_mtime_ns)
    output.write_bytes(output.read_bytes()[::-1])
    os.utime(output, ns=times)
    assert_takes_force(output, "has been changed since", partial(predict_file, model, inbox, output))


def test_an_unrelated_workbook_is_kept(model, inbox):
    output = inbox.with_name("budget.xlsx")
    book = Workbook()
    book.active.append(["Fuel", 1200])
    book.save(output)
    assert_takes_force(output, "no record of writing it", partial(predict_file, model, inbox, output))


def test_a_read_only_output_and_a_copy_of_one_are_kept(model, inbox):
    output = inbox.with_name("out.csv")
    predict_file(model, inbox, output)
    copy = shutil.copy(output, inbox.with_name("monday.csv"))
    output.chmod(0o444)
    inbox.write_text("Message\na third\n")
    assert_takes_force(output, "is read-only", partial(predict_file, model, inbox, output))
    assert_takes_force(copy, "no record of writing it", partial(predict_file, model, inbox, copy))


def test_the_record_moves_with_its_folder(model, inbox, tmp_path, monkeypatch):
    predict_file(model, inbox, tmp_path / "monday/out.csv")
    monkeypatch.chdir((tmp_path / "monday").rename(tmp_path / "tuesday"))
    inbox.write_text("Message\na third\n")
    predict_file(model, inbox, "out.csv")
    assert messages_in(tmp_path / "tuesday/out.csv") == ["a third"]


@pytest.mark.parametrize("existed", [True, False])
def test_a_file_that_is_saved_during_the_run_is_kept(model, inbox, existed, monkeypatch):
    output = inbox.with_name("out.csv")
    if existed:
        predict_file(model, inbox, output)
    monkeypatch.setattr(Tally, "add", lambda *_: output.write_text("a colleague's work"))
    with pytest.raises(ReliefbenchError, match="left as it is"):
        predict_file(model, inbox, output)
    assert output.read_text() == "a colleague's work"
    assert not list(inbox.parent.glob(".*partial"))


def test_adapt_follows_the_same_rule(model, tmp_path):
    past = tmp_path / "past.zip"
    save_model(model, past)
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("text,water\ndlo,1\ntant,0\n")
    adapt(past, sheet, tmp_path / "today.zip")
    adapt(past, sheet, tmp_path / "today.zip")
    colleagues = shutil.copy(tmp_path / "today.zip", tmp_path / "colleague.zip")
    sheet.write_text("text,water\ndlo,1\nmanje,0\n")
    assert_takes_force(colleagues, "no record of writing it", partial(adapt, past, sheet, colleagues))
    with pytest.raises(ReliefbenchError, match="is the input"):
        adapt(past, sheet, past, force=True)


def test_outputs_are_ready_for_excel(model, inbox):
    inbox.write_text("No,Message\n1,Nou bezwen dlo ak manje pou timoun yo nan lekòl la\n2,tents\n", "utf-8")
    predict_file(model, inbox, inbox.with_name("out.csv"))
    assert inbox.with_name("out.csv").read_bytes().startswith(codecs.BOM_UTF8)
    predict_file(model, inbox, inbox.with_name("out.xlsx"))
    sheet = load_workbook(inbox.with_name("out.xlsx")).active
    assert sheet.auto_filter.ref == "A1:D3"
    assert sheet.freeze_panes == "A2"
    assert [sheet.column_dimensions[letter].width for letter in "ABC"] == [10, 52, 20]
    assert sheet["B2"].alignment.wrap_text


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
    predict_file(model, tmp_path / "in.jsonl", tmp_path / f"out.{suffix}")
    assert [cells[0] for _, cells in Table(Source(tmp_path / f"out.{suffix}"), ["text"]).rows()] == [
        "water \ufffd"
    ]


def test_more_columns_than_excel_holds_are_refused(model, inbox):
    inbox.write_text("text," + ",".join(f"c{i}" for i in range(16_383)) + "\nwater\n")
    with pytest.raises(ReliefbenchError, match="16,386 columns, and Excel holds 16,384"):
        predict_file(model, inbox, inbox.with_name("out.xlsx"))
