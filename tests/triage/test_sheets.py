"""What `adapt` reads from the sheets that people have filled in."""

import json
import logging
import shutil
import tarfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reliefbench import Model, ReliefbenchError, adapt, load_model, predict_file, start, suggest
from reliefbench.tables.sources import Source
from reliefbench.triage.sheets import read_sheets
from reliefbench.workspace.sample.texts import delimited
from tests.examples import text_table, text_training_data


@cache
def model_of(kind):
    return Model({"kind": "lr"}, {"kind": "tfidf"}).learn(text_training_data(kind))


def sheet_of(folder, rows, name="sheet.csv"):
    (folder / name).write_bytes(delimited(rows))
    return folder / name


def read(model, *paths, empty_labels=None):
    """The labels of each message that is learnt from, and how it was picked."""
    examples = read_sheets(model, list(map(Source, paths)), (), empty_labels)
    training_data = examples.training_data
    if training_data.task.multiclass:
        labels = training_data.task.decode(training_data.codes)
    else:
        labels = pd.DataFrame(training_data.codes, columns=training_data.task.targets)
    return labels.assign(picked_as=examples.picked_as).set_axis(training_data.inputs).sort_index()


def numbered(header, cells):
    return [["text", *header], *([f"message {number}", *row] for number, row in enumerate(cells))]


@pytest.fixture
def messages(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("reliefbench"), "propagate", True)
    caplog.set_level(logging.INFO, "reliefbench")
    return caplog


@pytest.mark.parametrize(
    ("cells", "option", "expected"),
    [
        ([["x", ""], ["", "x"], ["", "no"], ["", ""]], None, [[1, 0], [0, 1], [0, 0]]),
        ([["x", ""], ["", "x"], ["x", ""], ["x", "no"]], None, [[1, 0], [0, 1], [1, 0], [1, 0]]),
        ([["x", "?"], ["", "x"], ["n/a", "n/a"]], None, [[1, -1], [0, 1]]),
        ([["yes", "no"], ["no", ""], ["", ""]], None, [[1, 0], [0, -1]]),
        ([["yes", "no"], ["", ""]], None, [[1, 0]]),
        ([["yes", ""], ["no", ""]], None, [[1, -1], [0, -1]]),
        ([["x", ""], ["", ""], ["not sure", ""]], "none", [[1, 0], [0, 0], [-1, 0]]),
        ([["x", ""], ["", "x"], ["", ""]], "skip", [[1, -1], [-1, 1]]),
    ],
)
def test_an_empty_cell_is_a_no_only_where_labels_are_ticked(cells, option, expected, tmp_path):
    sheet = sheet_of(tmp_path, numbered(["water", "food"], cells))
    labels = read(model_of("multilabel"), sheet, empty_labels=option)
    assert labels[["water", "food"]].to_numpy().tolist() == expected
    assert (labels["shelter"] == -1).all()


def test_a_tick_under_none_of_these_is_a_no_to_every_label(tmp_path):
    cells = [["x", "", ""], ["", "", "x"], ["", "", ""]]
    labels = read(
        model_of("multilabel"), sheet_of(tmp_path, numbered(["water", "food", "None of these"], cells))
    )
    assert labels[["water", "food"]].to_numpy().tolist() == [[1, 0], [0, 0]]


def test_ticks_that_never_say_none_of_these_give_no_random_rows(tmp_path, messages):
    cells = [["x", "", "", "random"]] * 9 + [["", "", "", "random"], ["", "x", "", "random"]]
    sheet = sheet_of(tmp_path, numbered(["water", "food", "none_of_these", "picked_as"], cells))
    assert list(read(model_of("multilabel"), sheet)["picked_as"]) == [""] * 10
    assert "1 empty row(s) between the labelled ones" in messages.text


@pytest.mark.parametrize(
    ("header", "cells", "message"),
    [
        (["water"], [[""]], "no message has a label yet"),
        (["water"], [["x"], [""]], r"(?s)1 row\(s\) have no answer \(row 3\).*--empty-labels none"),
        (["water", "food"], [["x", ""], ["", ""], ["", "x"]], "They may need nothing"),
        (["needs"], [["water"], ["[]"], ["food; water"]], "They may need nothing"),
        (["needs"], [['[{"taxonomy": [["Needs", "water"]]}]']], 'has no column "water"'),
        (["water", "none_of_these"], [["x", "x"]], "row 2: found a yes under none_of_these"),
        (["wter"], [["x"]], 'has a column "wter", and no column "water"'),
        (["food", "shelters"], [["no", "x"]], 'has a column "shelters", and no column "shelter"'),
        (["predicted_food", "cheked"], [["no", "x"]], 'and no column "checked"'),
    ],
)
def test_a_sheet_that_cannot_be_understood_is_refused(header, cells, message, tmp_path):
    with pytest.raises(ReliefbenchError, match=message):
        adapt(model_of("multilabel"), sheet_of(tmp_path, numbered(header, cells)), tmp_path / "today.zip")
    assert not (tmp_path / "today.zip").exists()


def test_one_run_reports_the_errors_of_every_sheet(tmp_path):
    first = sheet_of(tmp_path, numbered(["water", "food"], [["yse", "2"]]), "1.csv")
    second = sheet_of(tmp_path, numbered(["water"], [["perhaps"]]), "2.csv")
    with pytest.raises(ReliefbenchError, match=r'(?s)"yse".*"2".*"perhaps"'):
        read(model_of("multilabel"), first, second)


def test_a_retyped_header_is_read_and_a_new_column_is_named(tmp_path, messages):
    header = ["Medical Help", "Picked As", "rescue", "notes"]
    sheet = sheet_of(
        tmp_path, numbered(header, [["yes", "Random", "x", ""], ["no", "uncertain", "", "called"]])
    )
    labels = read(model_of("multilabel"), sheet)
    assert labels[["medical_help", "picked_as"]].to_numpy().tolist() == [[1, "random"], [0, "uncertain"]]
    assert 'New label: "rescue", with a yes in 1 row(s).' in messages.text
    assert 'not read as labels: "notes"' in messages.text


@pytest.mark.parametrize(("needs", "expected"), [("ww--", "random"), ("w--w", "")])
def test_rows_are_not_random_once_people_have_picked_among_them(needs, expected, tmp_path):
    cells = [[{"w": "water", "-": ""}[need], "random"] for need in needs]
    labels = read(model_of("multiclass"), sheet_of(tmp_path, numbered(["need", "picked_as"], cells)))
    assert list(labels["picked_as"]) == [expected] * 2


@pytest.mark.parametrize(
    ("sheets", "expected"),
    [
        ([{1: "water", 6: "water", 2: "", 3: "", 4: "", 5: ""}], {""}),
        ([{1: "water", 6: "water"}], {""}),
        ([{2: "water", 6: "", 1: "water", 5: "", 3: "food"}], {"random"}),
        ([{1: "water", 3: "food", 5: "food"}, {2: "water", 4: "food"}], {"random"}),
    ],
    ids=["urgent rows sorted to the top", "dull rows deleted", "shuffled and unfinished", "shared out"],
)
def test_the_numbers_show_which_rows_were_skipped(sheets, expected, tmp_path):
    for name, needs in enumerate(sheets):
        rows = [[f"message {number}", need, "random", number] for number, need in needs.items()]
        sheet_of(tmp_path, [["text", "need", "picked_as", "pick_number"], *rows], f"{name}.csv")
    assert set(read(model_of("multiclass"), tmp_path)["picked_as"]) == expected


def test_emoji_and_amounts_tell_messages_apart(tmp_path):
    rows = [["text", "water"], ["💧", "yes"], ["⛺", "no"], ["1.5 t", "yes"], ["15 t", "no"]]
    assert read(model_of("binary"), sheet_of(tmp_path, rows))["water"].to_dict() == {
        "💧": 1,
        "⛺": 0,
        "1.5 t": 1,
        "15 t": 0,
    }


@pytest.mark.parametrize("form", ["files", "folder", "zip"])
def test_several_labellers_vote(form, tmp_path, messages):
    folder = tmp_path / "team"
    folder.mkdir()
    votes = {"ana": ["water", "food", "food"], "bo": ["water", "water", ""], "cy": ["food", "", ""]}
    files = [sheet_of(folder, numbered(["need"], zip(needs)), f"{name}.csv") for name, needs in votes.items()]
    paths = {"files": files, "folder": [folder], "zip": [tmp_path / "team.zip"]}[form]
    shutil.make_archive(folder, "zip", folder)
    assert read(model_of("multiclass"), *paths)["need"].to_dict() == {
        "message 0": "water",
        "message 2": "food",
    }
    assert "disagree on 2 of 3 messages" in messages.text
    assert "ana.csv row 3" in messages.text


def test_rows_that_another_labeller_took_are_neither_skipped_nor_in_doubt(tmp_path, messages):
    for name, lists in {"ana": [["water"], []], "bo": [[], ["food"]]}.items():
        records = [
            {"text": f"message {i}", "needs": needs, "picked_as": "random"} for i, needs in enumerate(lists)
        ]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    labels = read(model_of("multilabel"), tmp_path)
    assert labels[["water", "food", "picked_as"]].to_numpy().tolist() == [[1, 0, "random"], [0, 1, "random"]]
    assert "not read" not in messages.text


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_of_release_0_2_is_read(name, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "released/format_2/workspace.tar.xz") as archive:
        for member in (f"labelled/{name}", "models/needs/lr.zip"):
            (tmp_path / Path(member).name).write_bytes(archive.extractfile(f"workspace/{member}").read())
    is_csv = name.endswith(".csv")
    sheet = pd.read_csv(tmp_path / name) if is_csv else pd.read_excel(tmp_path / name, engine="openpyxl")
    sheet["water"] = ["yes", "no"] * (len(sheet) // 2)
    save = sheet.to_csv if is_csv else sheet.to_excel
    save(tmp_path / name, index=False)
    labels = read(load_model(tmp_path / "lr.zip"), tmp_path / name)
    assert labels["water"].value_counts().to_dict() == {0: 4, 1: 4}
    assert (labels["picked_as"] == "random").sum() == 3


def output_of(model, folder, **options):
    texts = text_table("multilabel", 120, seed=7)[0][["text"]].drop_duplicates()
    texts.to_csv(folder / "inbox.csv", index=False)
    predict_file(model, folder / "inbox.csv", folder / "sorted.csv", **options)
    return pd.read_csv(folder / "sorted.csv")


def adapted(kind, folder):
    table = text_table(kind, 80, seed=3)[0]
    table.to_csv(folder / "earlier.csv", index=False)
    return adapt(model_of(kind), folder / "earlier.csv").model


@pytest.mark.parametrize("by_another_model", [False, True])
def test_only_corrected_and_checked_classes_of_an_output_are_learnt(by_another_model, tmp_path):
    model = model_of("multiclass")
    output = output_of(adapted("multiclass", tmp_path) if by_another_model else model, tmp_path)
    wrong = output.index[output["predicted_need"] != "food"][-3:]
    output.loc[wrong, "predicted_need"] = "Food"
    output.loc[0, "Checked"] = "x"
    output.to_csv(tmp_path / "sorted.csv", index=False, sep=";", decimal=",")
    labels = read(model, tmp_path / "sorted.csv")
    expected = dict.fromkeys(output["text"][wrong], "food") | {output["text"][0]: output["predicted_need"][0]}
    assert labels["need"].to_dict() == expected
    assert set(labels["picked_as"]) == {""}


@pytest.mark.parametrize("recall", [None, 0.5])
def test_only_corrected_yeses_and_noes_of_an_output_are_learnt(recall, tmp_path):
    model = adapted("multilabel", tmp_path)
    output = output_of(model, tmp_path, recall=recall)
    with pytest.raises(ReliefbenchError, match="no message has a label yet"):
        read(model, tmp_path / "sorted.csv")
    lowest = output["score_water"].idxmin()
    highest = output["score_water"].idxmax()
    output.loc[[lowest, highest], "predicted_water"] = [1, 0]
    output.to_excel(tmp_path / "corrected.xlsx", index=False)
    labels = read(model, tmp_path / "corrected.xlsx")
    assert labels["water"].to_dict() == {output["text"][lowest]: 1, output["text"][highest]: 0}
    assert np.all(labels["food"] == -1)


@pytest.mark.parametrize("recall", [0.5, 0.8, 0.99])
@pytest.mark.parametrize("options", [{"sort": True, "explain": True}, {"redact": True}])
def test_guesses_with_recall_are_not_learnt_however_many_are_corrected(recall, options, tmp_path):
    model = adapted("multilabel", tmp_path)
    output = output_of(model, tmp_path, recall=recall, **options)
    flagged = output[output["predicted_water"] == 1].sort_values("score_water")
    corrected = flagged.index[3:]
    output.loc[corrected, "predicted_water"] = 0
    output.to_csv(tmp_path / "sorted.csv", index=False, sep=";", decimal=",")
    labels = read(model, tmp_path / "sorted.csv")
    assert labels["water"].to_dict() == dict.fromkeys(output["text"][corrected], 0)
    assert np.all(labels["food"] == -1)


def test_another_models_guesses_are_not_learnt_and_doubts_are_named(tmp_path, messages):
    output = output_of(adapted("multilabel", tmp_path), tmp_path)
    by_score = output.sort_values("score_water")
    output.loc[by_score.index[by_score["predicted_water"] == 1][2:], "predicted_water"] = 0
    output.loc[by_score.index[0], "predicted_water"] = 1
    output.to_csv(tmp_path / "sorted.csv", index=False)
    labels = read(model_of("multilabel"), tmp_path / "sorted.csv")
    assert labels["water"].to_dict() == {by_score["text"].iloc[0]: 1}
    assert "may be a correction" in messages.text


def test_an_inboxs_own_column_checked_confirms_no_guess(tmp_path, messages):
    output = output_of(model_of("multiclass"), tmp_path)
    output.insert(1, "Checked", "yes")
    output.to_csv(tmp_path / "sorted.csv", index=False)
    with pytest.raises(ReliefbenchError, match="no message has a label yet"):
        read(model_of("multiclass"), tmp_path / "sorted.csv")
    assert "taken for the inbox's own" in messages.text


def test_an_inboxs_own_column_in_an_output_is_no_new_label(tmp_path):
    model = model_of("multilabel")
    inbox = sheet_of(tmp_path, numbered(["water", "replied"], [["yes", "no"], ["no", "yes"]]))
    predict_file(model, inbox, tmp_path / "sorted.csv")
    assert "replied" not in read(model, tmp_path / "sorted.csv")


def test_a_correction_to_a_label_that_a_sheet_brought_is_learnt_on_the_second_day(tmp_path):
    model = model_of("multilabel")
    sheet = sheet_of(tmp_path, numbered(["water", "fuel"], [["yes", "no"], ["no", "yes"]] * 5))
    output = output_of(adapt(model, sheet).model, tmp_path)
    lowest = output["score_fuel"].idxmin()
    output.loc[lowest, "predicted_fuel"] = 1
    output.to_csv(tmp_path / "sorted.csv", index=False)
    labels = read(model, sheet, tmp_path / "sorted.csv")
    assert len(labels) == 11
    assert labels["fuel"][output["text"][lowest]] == 1


def test_a_column_of_answers_beside_the_predictions_is_read(tmp_path):
    output = output_of(model_of("multiclass"), tmp_path)
    output.loc[5, "need"] = "shelter"
    output.to_csv(tmp_path / "sorted.csv", index=False)
    assert read(model_of("multiclass"), tmp_path / "sorted.csv")["need"].to_dict() == {
        output["text"][5]: "shelter"
    }


def test_a_suggested_sheet_is_read_without_naming_its_column_again(tmp_path):
    model = model_of("multiclass")
    inbox = pd.DataFrame({"SMS": text_training_data("multiclass", 40, seed=3).inputs, "message": "inbound"})
    inbox.to_csv(tmp_path / "inbox.csv", index=False)
    suggest(model, tmp_path / "inbox.csv", tmp_path / "sheet.csv", count=10, column="SMS")
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    target = model.task_.targets[0]
    sheet[target] = model.task_.classes[target][0]
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    assert sorted(read(model, tmp_path / "sheet.csv").index) == sorted(sheet["SMS"])


def test_the_columns_of_urgency_are_no_new_labels(tmp_path, messages):
    model = start("needs", words_only=True)
    inbox = sheet_of(tmp_path, [["text", "water"], ["We are trapped", "no"], ["", ""], ["Thirsty", "yes"]])
    predict_file(model, inbox, tmp_path / "sorted.csv")
    output = pd.read_csv(tmp_path / "sorted.csv").assign(possible_threat_to_life=1, not_understood=1)
    output.to_csv(tmp_path / "sorted.csv", index=False)
    assert list(read(model, tmp_path / "sorted.csv")) == [*model.task_.targets, "picked_as"]
    assert "not read" not in messages.text
