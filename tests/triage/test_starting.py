"""From a codebook to a sorted inbox, and on to an adapted model."""

import json
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from reliefbench import (
    Code,
    Model,
    ReliefbenchError,
    adapt,
    describe,
    load_model,
    predict,
    predict_file,
    read_codebook,
    start,
    suggest,
    write_codebook,
)
from reliefbench.cli import app
from reliefbench.models.codebooks.codebook import codebook_of
from reliefbench.models.encoders import vectors
from reliefbench.models.encoders.catalogue import EncoderUnreachable
from tests.examples import text_training_data
from tests.triage.test_sheets import messages, sheet_of  # noqa: F401

CODES = [
    Code("water", "thirsty drink", "water; dlo", priority=1),
    Code("rescue", "trapped rubble", "trapped; anba dekonb", priority=3),
]
INBOX = ["Thank you", "water water water", "Nou bezwen dlo", "We are trapped with no water"]


def sorted_messages(model, folder, **options):
    inbox = sheet_of(folder, [["text"], *([text] for text in INBOX)], "inbox.csv")
    predict_file(model, inbox, folder / "sorted.csv", sort=True, **options)
    return pd.read_csv(folder / "sorted.csv")["text"].tolist()


def filled_sheet(folder, header, answers_by_word):
    """Twelve random rows for each word."""
    rows = [
        [f"{word} at camp {number}", *answers, "random"]
        for word, answers in answers_by_word.items()
        for number in range(12)
    ]
    return sheet_of(folder, [["text", *header, "picked_as"], *rows])


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "tsv", "jsonl", "parquet"])
def test_the_built_in_codebook_is_read_back_to_the_same_model(tmp_path, tiny_encoders, suffix):
    write_codebook("needs", tmp_path / f"codes.{suffix}")
    start("needs", tmp_path / "built-in.zip")
    start(tmp_path / f"codes.{suffix}", tmp_path / "read.zip")
    assert (tmp_path / "read.zip").read_bytes() == (tmp_path / "built-in.zip").read_bytes()
    assert (tmp_path / "read.zip").stat().st_size < 50_000


def test_needs_finds_each_language_and_passes_over_their_lookalikes():
    model = start("needs", words_only=True)
    requests = {
        "rescue": ["trapped", "sous les decombres", "atrapados", "soterrados", "تحت الانقاض", "anba dekonb"],
        "water": ["no water", "pas d'eau", "sin agua", "sem água", "نحتاج المياه", "nou bezwen dlo"],
        "shelter": ["a tent", "une tente", "una carpa", "sem abrigo", "بلا مأوى", "nou bezwen tant"],
    }
    for label, texts in requests.items():
        assert model.predict(texts)[label].all(), label
    lookalikes = [
        "Merci beaucoup, en tant que voisin, à ma tante",
        "God blesses the tentative bachelor",
        "Abrí la puerta en Argentina, aguanta",
        "Tente de novo a medição",
        "السماء صافية في المدينة",
        "Nou vle fòme yon komite nan kolèj Latrinite",
    ]
    assert not model.predict(lookalikes).any(axis=None)


def test_a_table_is_read_as_people_type_it(tmp_path):
    rows = [
        ["Our codebook"],
        ["Category", "Description", "Keywords (English)", "Words: French", " PRIORITY ", "Notes"],
        ["Water ", "We need  water", "water, thirst;", "eau", "High", "ask the office"],
        [],
        ["water", "", "drink", "n/a", "", ""],
        ["rescue", "", "['trapped', 'rubble']", "", "7,5", ""],
        ["cash", "Money", "", "", "basse", ""],
        ["other needs", "Anything else", "", "", "", ""],
    ]
    assert read_codebook(sheet_of(tmp_path, rows)) == [
        Code("Water", "We need water", ["water", "thirst", "eau", "drink"], 3),
        Code("rescue", "", ["trapped", "rubble"], 7.5),
        Code("cash", "Money", priority=1),
        Code("other needs", "Anything else"),
    ]


def test_one_error_names_every_wrong_cell_of_a_codebook(tmp_path):
    rows = [
        ["label", "words", "priority"],
        ["a", "a", "hihg"],
        ["", "b", ""],
        ["c", "c", "1"],
        ["C", "d", "2"],
    ]
    with pytest.raises(ReliefbenchError) as error:
        read_codebook(sheet_of(tmp_path, rows))
    first, second, third = str(error.value).splitlines()
    assert 'row 2, column "priority": found "hihg"' in first
    assert 'Did you mean "high"?' in first
    assert 'row 3, column "label"' in second
    assert "row 5" in third


@pytest.mark.parametrize(
    ("rows", "one_of", "problem"),
    [
        ([["message"], ["We need water"]], None, 'no column "label"'),
        ([["label", "priority"], ["water", "1"]], None, 'no column "description", "words" or "examples"'),
        ([["label", "words", "priorty"], ["a", "b", "1"]], None, 'and no column "priority"'),
        ([["label", "words"]], None, "no label under it"),
        ([["label", "words"], ["water", "water"], ["food", ";"]], None, 'or examples for "food"'),
        ([["label", "words"], ["water", "water"]], "need", "two labels or more"),
        ([["label", "words"], ["Picked as", "x"]], None, "already has a column"),
        ([["label", "words"], *([f"l{n}", "x"] for n in range(201))], None, "from 1 to 200 labels"),
    ],
)
def test_a_codebook_that_cannot_be_used_is_refused(tmp_path, rows, one_of, problem):
    with pytest.raises(ReliefbenchError, match=problem):
        start(sheet_of(tmp_path, rows), tmp_path / "today.zip", one_of=one_of, words_only=True)
    assert not (tmp_path / "today.zip").exists()


def test_an_edited_codebook_is_not_replaced(tmp_path):
    write_codebook("needs", tmp_path / "codes.csv")
    with (tmp_path / "codes.csv").open("a") as file:
        file.write("fuel,,diesel,low,\n")
    with pytest.raises(ReliefbenchError, match="has been changed"):
        write_codebook("needs", tmp_path / "codes.csv")
    assert read_codebook(tmp_path / "codes.csv")[-1] == Code("fuel", words="diesel", priority=1)


def test_a_message_gets_the_same_score_alone_and_after_saving(tmp_path, tiny_encoders):
    together = start(CODES, tmp_path / "today.zip").predict_scores(INBOX).to_numpy()
    saved = load_model(tmp_path / "today.zip")
    assert np.array_equal(together, np.vstack([saved.predict_scores([text]) for text in INBOX]))
    assert codebook_of(saved) == CODES


def test_a_description_finds_a_label_that_has_no_words_and_is_named(tiny_encoders):
    model = start([Code("food", "hungry eat"), Code("water", words="dlo")])
    answers = predict(model, ["comida nourriture", "Nou bezwen DLO", "sick doctor in a tent"], explain=True)
    assert answers["predicted_food"].tolist() == [1, 0, 0]
    assert answers["explanation"].tolist() == ['food: resembles "hungry eat"', "water: dlo", ""]


@pytest.mark.parametrize("one_of", [None, "need"])
def test_trapped_people_lead_the_sheet_before_and_after_adapting(tmp_path, one_of):
    codes = [*CODES, Code("other")] if one_of else CODES
    model = start(codes, one_of=one_of, words_only=True)
    assert sorted_messages(model, tmp_path)[::3] == [INBOX[3], INBOX[0]]
    assert sorted_messages(model, tmp_path, labels=["water"])[0] in INBOX[1::2]

    if one_of:
        answers = {"water": ["water"], "trapped no water": ["rescue"], "thank you": ["other"]}
    else:
        answers = {"water": ["yes", "no"], "trapped": ["no", "yes"], "thank you": ["no", "no"]}
    adapt(model, filled_sheet(tmp_path, model.task_.targets, answers), tmp_path / "adapted.zip")
    order = sorted_messages(tmp_path / "adapted.zip", tmp_path)
    assert (order[0], order[-1]) == (INBOX[3], INBOX[0])


def test_classes_with_no_priorities_cannot_be_sorted_without_a_label(tmp_path):
    model = start([Code("water", words="water"), Code("other")], one_of="need", words_only=True)
    with pytest.raises(ReliefbenchError, match="--sort needs --label"):
        sorted_messages(model, tmp_path)


def test_a_message_that_matches_no_class_does_not_get_the_most_urgent():
    model = start(CODES[::-1], one_of="need", words_only=True)
    assert model.predict(["Thank you"])["need"].tolist() == ["water"]


def test_a_sheet_brings_a_label_and_the_explanation_says_what_was_learnt(tmp_path, tiny_encoders):
    answers = {"sitèn": ["x", "", "", ""], "diesel": ["", "", "x", ""], "hello": ["", "", "", "x"]}
    sheet = filled_sheet(tmp_path, ["water", "rescue", "Fuel", "none_of_these"], answers)
    model = adapt(start(CODES), sheet, tmp_path / "adapted.zip", empty_labels="none").model
    assert codebook_of(load_model(tmp_path / "adapted.zip")) == [*CODES, Code("Fuel")]

    texts = ["trapped", "diesel at camp 40", "hello at camp 40"]
    trapped, diesel, hello = predict(model, texts, explain=True)["explanation"]
    assert "rescue: trapped" in trapped
    assert diesel.startswith("Fuel: learnt from your labels (diesel")
    assert not hello
    assert "Fuel (12 of 36 examples)" in describe(tmp_path / "adapted.zip")
    with zipfile.ZipFile(tmp_path / "adapted.zip") as archive:
        assert not any(b"diesel" in archive.read(name) for name in archive.namelist())
        assert "dekonb" in json.dumps(json.loads(archive.read("model.json")))


def test_an_inboxs_own_column_of_ticks_is_no_new_label(tmp_path):
    rows = [
        ["water", "text", "replied"],
        *(["", f"{word} please", "yes"] for word in ("water", "soap", "rice")),
    ]
    model = start(CODES, words_only=True)
    suggest(model, sheet_of(tmp_path, rows, "inbox.csv"), tmp_path / "sheet.csv")
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    sheet.assign(water="yes", rescue="no", people=[1, 4, 0]).to_csv(tmp_path / "sheet.csv", index=False)
    assert adapt(model, tmp_path / "sheet.csv").model.task_.targets == ["water", "rescue"]


def test_a_model_of_one_label_gains_a_second_from_one_of_two_sheets(tmp_path):
    first = sheet_of(tmp_path, [["text", "water"], ["no water", "yes"], ["hello", "no"]], "first.csv")
    second = filled_sheet(tmp_path, ["water", "fuel"], {"diesel": ["no", "yes"], "dlo": ["yes", "no"]})
    model = adapt(start(CODES[:1], words_only=True), [first, second]).model
    assert model.predict(["diesel at camp 40"]).to_dict("records") == [{"water": 0, "fuel": 1}]


@pytest.mark.slow
def test_explaining_encodes_no_part_of_a_message_longer_than_a_word(tiny_encoders, monkeypatch):
    model = Model({"kind": "multilingual"}).learn(text_training_data("multilabel"))
    text = "we urgently need clean water near the old market"
    encoded = []
    token_ids = vectors.token_ids
    monkeypatch.setattr(vectors, "token_ids", lambda text: encoded.append(text) or token_ids(text))
    assert "water: water" in predict(model, [text], explain=True)["explanation"][0]
    assert {wording for wording in encoded if "market" in wording} == {text, "market"}


def test_the_card_and_predict_say_that_the_model_has_not_been_scored(tmp_path, messages):  # noqa: F811
    start("needs", tmp_path / "today.zip", words_only=True)
    card = describe(tmp_path / "today.zip")
    assert "has not been scored yet" in card
    assert "no native speaker has checked" in card
    assert "Priority  rescue; then" in card
    messages.clear()
    sorted_messages(tmp_path / "today.zip", tmp_path)
    assert "has not been scored yet" in messages.text


def test_with_no_encoder_start_offers_a_command_that_works(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    codebook = sheet_of(tmp_path, [["label", "words"], ["water", "dlo"], ["other", ""]], "our codes.csv")
    output = tmp_path / "today.zip"
    with pytest.raises(EncoderUnreachable):
        start(codebook, output, one_of="need")
    failure = CliRunner().invoke(app, ["start", str(codebook), "--output", str(output), "--one-of", "need"])
    assert not output.exists()

    _, *offered = shlex.split(str(failure.exception).splitlines()[-1])
    assert CliRunner().invoke(app, offered).exit_code == 0
    assert load_model(output).predict(["dlo", "hello"])["need"].tolist() == ["water", "other"]
