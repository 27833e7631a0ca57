"""Which messages `suggest` picks, and the sheet that it writes."""

import pandas as pd
import pytest
from openpyxl import load_workbook

from reliefbench import Code, Model, ReliefbenchError, Task, adapt, predict, predict_file, start, suggest
from tests.examples import text_table
from tests.triage.test_sheets import model_of, read, sheet_of


def suggested(model, folder, rows, **options):
    suggest(model, sheet_of(folder, rows, "inbox.csv"), folder / "out.csv", **options)
    return pd.read_csv(folder / "out.csv")


def test_the_sheet_is_ready_to_fill_in(tmp_path):
    inbox = sheet_of(tmp_path, [["Message", "No"], ["=1+1 clean water", "007"], ["tents\x0b\uffff", "8"]])
    suggest(model_of("multiclass"), inbox, tmp_path / "sheet.xlsx")
    sheet = load_workbook(tmp_path / "sheet.xlsx").active
    assert next(sheet.values) == ("Message", "No", "need", "picked_as", "pick_number")
    assert sheet.freeze_panes == "A2"
    assert all(cell.alignment.wrap_text and cell.data_type == "s" for cell in sheet["A"][1:])
    (choices,) = sheet.data_validations.dataValidation
    assert "C3" in choices.sqref
    assert choices.formula1 == '"food,medical_help,shelter,water"'


def test_a_sheet_of_several_labels_can_say_none_of_these(tmp_path):
    sheet = suggested(model_of("multilabel"), tmp_path, [["text"], ["tents"]])
    assert list(sheet)[-3] == "none_of_these"


def test_an_inboxs_column_that_only_shares_a_labels_name_labels_no_row(tmp_path):
    rows = [
        ["text", "Shelter", "water"],
        ["tents", "North Camp", ""],
        ["rice", "School", ""],
        ["dry", "", "x"],
    ]
    assert sorted(suggested(model_of("multilabel"), tmp_path, rows)["text"]) == ["rice", "tents"]


def test_an_inboxs_own_status_drops_no_labelled_row(tmp_path):
    model = model_of("multiclass")
    sheet = suggested(model, tmp_path, [["text", "Status"], ["tents", "skipped"], ["rice", "done"]])
    sheet["need"] = "food"
    sheet.to_csv(tmp_path / "out.csv", index=False)
    assert list(read(model, tmp_path / "out.csv").index) == ["rice", "tents"]
    sheet["answer"] = sheet["text"].map({"tents": "accept", "rice": "reject"})
    sheet.to_csv(tmp_path / "out.csv", index=False)
    assert list(read(model, tmp_path / "out.csv").index) == ["tents"]


def test_a_label_that_starts_like_a_formula_comes_back_from_a_csv_sheet(tmp_path):
    model = start([Code("water", words="water"), Code("+65 years", words="elderly")], words_only=True)
    sheet = suggested(model, tmp_path, [["text"], ["my elderly aunt"]])
    sheet["'+65 years"] = "yes"
    sheet.to_csv(tmp_path / "out.csv", index=False)
    labels = read(model, tmp_path / "out.csv")
    assert list(labels) == ["water", "+65 years", "picked_as"]
    assert labels["+65 years"].tolist() == [1]


def test_classes_that_no_list_in_place_can_hold_are_offered_as_text_on_a_hidden_sheet(tmp_path):
    classes = ["=cmd()", "food, drink"]
    model = Model({"kind": "lr"}, {"kind": "tfidf"})
    model.fit(
        ["tents", "rice"], pd.DataFrame({"need": classes}), Task("multiclass", ["need"], {"need": classes})
    )
    suggest(model, sheet_of(tmp_path, [["text"], ["some rice"]]), tmp_path / "sheet.xlsx")
    book = load_workbook(tmp_path / "sheet.xlsx")
    assert book.active.data_validations.dataValidation[0].formula1 == "Choices!$A$1:$A$2"
    assert [(cell.value, cell.data_type) for cell in book["Choices"]["A"]] == [
        (name, "s") for name in classes
    ]
    book.active["B2"] = classes[1]
    book.save(tmp_path / "sheet.xlsx")
    assert adapt(model, tmp_path / "sheet.xlsx").model.task_ == model.task_


def test_no_copy_and_no_labelled_message_is_suggested(tmp_path):
    long = "the bridge on the coast road has fallen and nobody can reach the northern villages tonight"
    texts = [long, f"RT @a: {long[:-4]}…", "Send tents", "RT @b: SEND TENTS! http://t.co/1", "", "a nurse"]
    rows = [["text", "Water"], *([text, ""] for text in [*texts, "hot meals", "rice"]), ["A nurse.", "no"]]
    model = adapt(model_of("binary"), sheet_of(tmp_path, [["text", "water"], ["Hot meals", "no"]])).model
    earlier = sheet_of(tmp_path, [["text", "water"], ["rice", "no"], ["Send tents", ""]], "earlier.csv")
    sheet = suggested(model, tmp_path, rows, labelled=[earlier])
    assert list(sheet) == ["text", "water", "picked_as", "pick_number"]
    assert sorted("bridge" in text for text in sheet["text"]) == [False, True]
    assert "Send tents" in set(sheet["text"])


def test_a_near_duplicate_of_a_labelled_message_is_not_suggested(tmp_path):
    long = "the bridge on the coast road has fallen and nobody can reach the northern villages tonight"
    rows = [["text", "water"], [long, "no"], [f"Wow. {long[:-4]}", ""], ["tents", ""]]
    assert list(suggested(model_of("binary"), tmp_path, rows)["text"]) == ["tents"]


def test_emoji_and_amounts_tell_messages_apart(tmp_path):
    texts = ["🆘", "💧💧", "🙏", "1.5 t", "15 t"]
    sheet = suggested(model_of("binary"), tmp_path, [["text"], *([text] for text in texts)])
    assert sorted(sheet["text"]) == sorted(texts)


def test_a_cell_that_holds_no_answer_is_no_label(tmp_path):
    rows = [["text", "need"], ["tents", "[]"], ["rice", "n/a"], ["a nurse", "-1"], ["wells", "['water']"]]
    assert sorted(suggested(model_of("multiclass"), tmp_path, rows)["text"]) == ["a nurse", "rice", "tents"]


def test_suggested_rows_are_less_sure_than_the_random_third(tmp_path):
    model = model_of("multiclass")
    rows = [["text"], *([text] for text in text_table("multiclass", 600, 5)[0]["text"])]
    sheet = suggested(model, tmp_path, rows, count=45)
    assert list(sheet["picked_as"]) == ["random", "uncertain", "uncertain"] * 15
    sure = predict(model, sheet["text"]).filter(like="score_").max(axis=1).groupby(sheet["picked_as"]).mean()
    assert sure["uncertain"] < sure["random"] - 0.1


def test_an_earlier_sheet_that_is_read_is_never_replaced(tmp_path):
    earlier = sheet_of(tmp_path, [["text", "water"], ["rice", "no"]], "out.csv")
    with pytest.raises(ReliefbenchError, match="is the input"):
        suggested(model_of("binary"), tmp_path, [["text"], ["tents"]], labelled=[earlier], force=True)


def test_messages_with_no_word_can_be_suggested(tmp_path):
    sheet = suggested(model_of("binary"), tmp_path, [["text"], ["🙏"], ["🆘"]])
    assert set(sheet["text"]) == {"🙏", "🆘"}


def test_a_chats_photos_and_voice_notes_are_not_suggested(tmp_path):
    entries = ["Ana: <Media omitted>", "Bo: We need tents", "Cy: PTT-20260331-WA0001.opus (file attached)"]
    (tmp_path / "chat.txt").write_text("".join(f"31/03/2026, 21:05 - {entry}\n" for entry in entries))
    assert len(entries) == predict_file(model_of("binary"), tmp_path / "chat.txt", tmp_path / "all.csv")
    suggest(model_of("binary"), tmp_path / "chat.txt", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["text"].tolist() == ["We need tents"]
