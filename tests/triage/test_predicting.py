import csv
import io
import json
import logging

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from reliefbench import Model, ReliefbenchError, load_model, predict, predict_file
from reliefbench.config.params import load_params
from reliefbench.triage import batches
from reliefbench.triage import inbox as inboxes
from reliefbench.workspace.sample.texts import delimited
from tests.examples import text_training_data

ROWS = [
    ["Ticket", "Message", "Note"],
    ["007", "=SUM(A1) clean water", "-5"],
    ["8", "", "NA"],
    ["9", "tents\nplease", "@x"],
]


@pytest.fixture(scope="module")
def model():
    return Model({"kind": "lr", "C": 100}, {"kind": "tfidf"}).learn(text_training_data("binary"))


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox.csv").write_bytes(delimited([["Inbox"], *ROWS], delimiter=";"))
    return tmp_path / "inbox.csv"


@pytest.mark.slow
def test_predict_gives_each_runs_stored_predictions(built, monkeypatch):
    monkeypatch.chdir(built.path)
    for _, _, run in load_params().all_runs():
        stored = pd.read_parquet(f"data/predictions/{run.study}/{run.model}.parquet").query(
            "partition == 'main'"
        )
        model = load_model(f"models/{run.study}/{run.model}.zip")
        inputs = pd.read_parquet(f"data/studies/{run.study}/examples.parquet").set_index("id")[
            model.task_.input
        ]
        assert model.predict(inputs[stored["id"]]).to_dict("list") == stored[model.task_.targets].to_dict(
            "list"
        )


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_every_row_and_column_is_kept_in_order_and_text_stays_text(model, inbox, suffix, monkeypatch):
    monkeypatch.setitem(inboxes.CHUNK_ROWS, "text", 2)
    output = inbox.with_name(f"out.{suffix}")
    assert predict_file(model, inbox, output) == 3
    expected = [list(row) for row in ROWS[1:]]
    if suffix in ("csv", "tsv"):
        header, *rows = csv.reader(
            io.StringIO(output.read_text("utf-8-sig")), delimiter="\t" if suffix == "tsv" else ","
        )
        expected[0][1], expected[2][2] = "'=SUM(A1) clean water", "'@x"
    elif suffix == "xlsx":
        sheet = load_workbook(output).active
        header, *rows = ([cell if cell is not None else "" for cell in row] for row in sheet.values)
        assert sheet["B2"].data_type == "s"
    else:
        table = (
            pd.read_parquet(output) if suffix == "parquet" else pd.read_json(output, lines=True, dtype=False)
        )
        header, rows = list(table), table.to_numpy().tolist()
    assert header == [*ROWS[0], "predicted_water", "score_water"]
    assert [row[:3] for row in rows] == expected
    assert np.array([row[3:] for row in rows], float) == pytest.approx(
        predict(model, [row[1] for row in ROWS[1:]]).to_numpy(), abs=1e-4
    )
    assert int(rows[0][3]) == 1


def test_parquet_keeps_its_types_and_a_table_of_no_rows_its_header(model, tmp_path):
    table = pd.DataFrame({"text": ["a", "b"], "n": [1, 2], "at": pd.to_datetime(["2025-01-01", None])})
    for some in (table, table[:0]):
        some.to_parquet(tmp_path / "in.parquet")
        predict_file(model, tmp_path / "in.parquet", tmp_path / "out.parquet")
        assert pd.read_parquet(tmp_path / "out.parquet")[list(table)].equals(some)


def test_one_column_may_hold_commas(model, tmp_path):
    (tmp_path / "in.csv").write_text('Message\nwater, please; now\n"quoted, too"\n')
    predict_file(model, tmp_path / "in.csv", tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")["Message"]) == ["water, please; now", "quoted, too"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_failure_halfway_leaves_the_earlier_output(model, inbox, suffix, monkeypatch):
    monkeypatch.setitem(inboxes.CHUNK_ROWS, "text", 2)
    inbox.write_bytes(inbox.read_bytes() + b"1;2;3;4\n")
    output = inbox.with_name(f"out.{suffix}")
    output.write_text("earlier")
    with pytest.raises(ReliefbenchError, match="row 6"):
        predict_file(model, inbox, output, force=True)
    assert output.read_text() == "earlier"
    assert len(list(inbox.parent.iterdir())) == 2


def test_the_input_is_never_overwritten(model, inbox):
    (link := inbox.with_name("link.csv")).symlink_to(inbox)
    with pytest.raises(ReliefbenchError, match="is the input"):
        predict_file(model, inbox, link)


@pytest.mark.slow
def test_the_command_reads_standard_input_and_a_folder_of_images(built):
    command = "reliefbench predict synthetic-mdrm-official svc -"
    lines = pd.read_csv(io.StringIO(built.run(command, input='"Send" clean water, please\n\ntents\n').stdout))
    assert list(lines["predicted_water"]) == [1, 0]
    table = built.run(
        f"{command} --text body --format jsonl", input='{"n": 1, "body": "a water tank"}\n'
    ).stdout
    assert table.splitlines()[1].startswith('"1","a water tank"')
    pictures = built.run(
        "reliefbench predict synthetic-medic pixels-lr data/images/synthetic-medic/data/test"
    ).stdout
    assert pd.read_csv(io.StringIO(pictures)).shape == (48, 1 + 4 + 16)
    assert 'Did you mean "svc"?' in built.refusal(
        "reliefbench predict synthetic-mdrm-official svm sample/inbox.csv"
    )


def test_sorting_classes_needs_the_class_that_comes_first(inbox):
    model = Model({"kind": "lr"}, {"kind": "tfidf"}).learn(text_training_data("multiclass"))
    output = inbox.with_name("out.csv")
    with pytest.raises(ReliefbenchError, match=r'--sort needs --label.*"shelter"'):
        predict_file(model, inbox, output, sort=True)
    predict_file(model, inbox, output, sort=True, labels=["Shelter"])
    assert pd.read_csv(output)["Message"][0] == "tents\nplease"


def test_a_batch_is_bounded_by_its_characters_and_changes_no_score(model, monkeypatch):
    texts = ["clean water " * 20, "tents " * 40] * 10
    at_once = predict(model, texts)
    sizes = []
    label = Model.label

    def measured(self, inputs):
        sizes.append(sum(map(len, inputs)))
        return label(self, inputs)

    monkeypatch.setattr(batches, "BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(Model, "label", measured)
    assert predict(model, texts).equals(at_once)
    assert max(sizes) <= 1000 + 240


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_of_several_text_columns_the_first_filled_one_is_read(model, tmp_path, suffix):
    (tmp_path / "in.csv").write_text("Title,Details,Details\nx,clean water,\ntents,,\nx,,a water tank\n")
    output = tmp_path / f"out.{suffix}"
    predict_file(model, tmp_path / "in.csv", output, column=["details", "title"])
    read = {"csv": pd.read_csv, "parquet": pd.read_parquet, "jsonl": lambda f: pd.read_json(f, lines=True)}
    result = read[suffix](output)
    expected = predict(model, ["clean water", "tents", "a water tank"])
    assert result.shape == (3, 5)
    assert list(result["score_water"]) == pytest.approx(list(expected["score_water"]), abs=1e-4)


def test_rows_with_no_message_are_counted(model, inbox, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("reliefbench"), "propagate", True)
    predict_file(model, inbox, inbox.with_name("out.csv"))
    assert '1 row(s) have nothing under "message"' in caplog.text


def test_a_message_that_is_the_word_text_is_no_header(model, tmp_path):
    (tmp_path / "in.txt").write_text("we need water\nText\ntents, please\n")
    assert predict_file(model, tmp_path / "in.txt", tmp_path / "out.csv") == 3


def test_a_chat_is_labelled_by_its_messages_alone(model, tmp_path):
    pieces = ["clean ", {"type": "bold", "text": "water"}]
    messages = [{"id": 1, "type": "message", "from": "Ana", "text": text} for text in ("clean water", pieces)]
    (tmp_path / "result.json").write_text(json.dumps({"name": "Help", "messages": messages}))
    (tmp_path / "chat.txt").write_text(
        "1/2/25, 10:00 - Tents Team: clean water\n1/2/25, 10:01 - Bo: clean\nwater\n"
    )
    expected = predict(model, ["clean water"] * 2)["score_water"]
    for name in ("result.json", "chat.txt"):
        predict_file(model, tmp_path / name, tmp_path / "out.csv")
        assert list(pd.read_csv(tmp_path / "out.csv")["score_water"]) == pytest.approx(
            list(expected), abs=1e-4
        )
