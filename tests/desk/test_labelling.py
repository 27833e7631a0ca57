import re
from dataclasses import replace

import numpy as np
import pytest

import reliefbench
from reliefbench.desk.erasure import erase
from reliefbench.desk.model_scores import ModelScores
from reliefbench.desk.team_labels import labelled_examples
from reliefbench.errors import ReliefbenchError
from reliefbench.models.codebooks.codebook import codebook_of
from reliefbench.triage.first_model import start
from tests.desk.desks import CODES, Desk, as_csv, invented, words_of


def as_form(*codes):
    return [
        {"key": code.label, "name": code.label, "words": "; ".join(code.words), "priority": code.priority}
        | {"description": code.description}
        for code in codes
    ]


def examples(desk):
    scoring_loop = desk.services.scoring_loop
    desk.settle()
    return labelled_examples(*scoring_loop.model.current, scoring_loop.history)


def label_suggestions(desk, count):
    """Whoever is thirsty needs water, which the codebook does not know."""
    for number in range(count):
        if number % 20 == 0:
            desk.settle(suggest=True)
        suggested = desk.clinic.next_to_label()
        labels = [
            label for word, label in [("thirsty", "water"), ("food", "food")] if word in suggested["text"]
        ]
        desk.clinic.label(
            suggested["message"], *labels, picked_as=suggested["picked_as"], seen=suggested["seen"]
        )
    desk.settle()


def test_two_people_get_different_messages_and_each_keeps_their_own(desk):
    desk.clinic.send("We need water", "we need water!", "Thank you")
    desk.settle(suggest=True)
    suggested = [person.next_to_label() for person in (desk.clinic, desk.depot, desk.clinic)]
    assert {suggested[0]["text"], suggested[1]["text"]} == {"We need water", "Thank you"}
    assert suggested[2] == suggested[0]
    assert desk.clinic.post("/label", {"page": "a third"}).json()["message"] is None


def test_a_skipped_message_goes_to_someone_else(desk):
    desk.clinic.send("Nou swaf")
    desk.settle(suggest=True)
    suggested = desk.clinic.next_to_label()
    desk.clinic.change("skip", suggested["message"], picked_as=suggested["picked_as"])
    desk.settle(suggest=True)
    assert desk.clinic.next_to_label()["message"] is None
    assert desk.depot.next_to_label()["text"] == "Nou swaf"


def test_a_correction_in_the_inbox_is_no_random_sample(desk):
    drawn, corrected = desk.clinic.send("We are thirsty", "Nothing to drink")
    desk.clinic.label(drawn, picked_as="random")
    desk.clinic.label(corrected, "water")
    desk.depot.label(drawn, "water")
    assert examples(desk).picked_as.tolist() == ["random", ""]
    assert examples(desk).training_data.codes.tolist() == [[1, 0, 0], [1, 0, 0]]


def test_with_many_skips_the_rest_is_no_random_sample(desk):
    labelled, skipped = desk.clinic.send("We are thirsty", "Thank you")
    desk.clinic.label(labelled, "water", picked_as="random")
    desk.clinic.change("skip", skipped, picked_as="random")
    assert examples(desk).picked_as.tolist() == [""]


@pytest.mark.slow
def test_the_desk_learns_and_says_in_plain_words_when_labels_have_stopped_helping(desk, tmp_path):
    texts = invented(400, ["thirsty", "food", "thanks"])
    desk.clinic.send(*texts)
    desk.settle()
    assert desk.clinic.rows(label="water") == []
    assert "Label about 45 more" in desk.clinic.get("/findings").text

    label_suggestions(desk, 160)
    rows = desk.clinic.export()
    assert all(
        ("water" in row["labels"] + row["guessed_labels"]) == ("thirsty" in row["text"]) for row in rows
    )
    assert [row["picked_as"] for row in desk.clinic.export("labels")].count("random") == 54
    findings = words_of(desk.clinic.get("/findings").text)
    assert re.search(r"food \d+ labelled Finds over 9 in 10", findings)
    assert "Good to use. More labels have stopped helping." in findings
    assert "rescue 0 labelled No tested row has it; flags none. Too few to tell" in findings

    (tmp_path / "learnt.zip").write_bytes(desk.clinic.post("/export", {"what": "model"}).content)
    scores = reliefbench.predict(tmp_path / "learnt.zip", [row["text"] for row in rows])["score_water"]
    np.testing.assert_allclose(scores, [float(row["score_water"]) for row in rows], atol=1e-4)


def test_messages_with_no_word_are_suggested_and_learnt_from(desk):
    desk.clinic.send("🙏", "🆘", "?")
    desk.settle(suggest=True)
    suggested = desk.clinic.next_to_label()
    change = desk.clinic.label(suggested["message"], "rescue", picked_as=suggested["picked_as"]).json()[
        "change"
    ]
    desk.settle(suggest=True)
    assert desk.clinic.status()["learnt"] == change


def test_the_model_never_overrides_a_person_even_for_a_later_copy(desk):
    (message,) = desk.clinic.send("No one is trapped, we have water, send food")
    desk.clinic.label(message, "food")
    answer = desk.clinic.post(
        "/api/messages", {"text": "No one is trapped,  we have WATER, send food"}
    ).json()
    desk.settle()
    assert answer["labels"] == ["food"]
    assert {(row["labels"], row["guessed_labels"]) for row in desk.clinic.export()} == {("food", "")}


def test_peoples_labels_survive_renaming_removing_and_adding_labels(desk):
    message, other = desk.clinic.send("Thirsty and cold", "It is cold")
    desk.clinic.label(message, "water", "food")
    water, rescue, _ = as_form(*CODES)
    blankets = {"name": "blankets", "words": "cold", "priority": 9}
    assert desk.clinic.edit_codebook([water | {"name": "drink"}, rescue, blankets]).status_code == 200
    desk.settle()
    assert desk.clinic.exported(message)["labels"] == "drink"
    assert desk.clinic.exported(message)["guessed_labels"] == "blankets"
    assert desk.clinic.exported(other)["guessed_labels"] == "blankets"
    expected = {"text": "Thirsty and cold", "drink": "yes", "rescue": "no", "food": "yes", "picked_as": ""}
    assert desk.clinic.export("labels") == [expected | {"edited_later": "blankets"}]

    # A new label that takes a renamed one's first name gets none of its answers.
    again = [
        water | {"name": "drink"},
        {"name": "Food", "words": "rice"},
        {"name": "water", "words": "flood"},
    ]
    desk.clinic.edit_codebook(again)
    desk.settle()
    assert desk.clinic.exported(message)["labels"] == "drink; Food"


def test_new_priorities_reorder_the_inbox_at_once_and_go_into_the_model(desk, tmp_path):
    desk.clinic.send("We need water", "We need food")
    desk.settle()
    water, rescue, food = as_form(*CODES)
    desk.clinic.edit_codebook([water, rescue, food | {"priority": 5}])
    assert desk.clinic.rows() == [["We need food"], ["We need water"]]
    (tmp_path / "new.zip").write_bytes(desk.clinic.post("/export", {"what": "model"}).content)
    assert [code.priority for code in codebook_of(reliefbench.load_model(tmp_path / "new.zip"))] == [1, 3, 5]


def test_a_message_has_one_class_and_a_later_class_does_not_override_it(tmp_path):
    start(CODES, tmp_path / "one.zip", one_of="need", words_only=True)
    desk = Desk(tmp_path / "flood.db", tmp_path / "one.zip")
    message, nothing = desk.clinic.send("Cold and hungry", "Thank you")
    assert desk.clinic.label(message, "food", "water").status_code == 400
    desk.clinic.label(message, "food")
    desk.clinic.label(nothing)
    desk.clinic.edit_codebook([*as_form(*CODES), {"name": "blankets", "words": "cold"}])
    desk.settle()
    assert [(row["labels"], row["guessed_labels"]) for row in desk.clinic.export()] == [
        ("food", ""),
        ("", ""),
    ]
    assert [row["need"] for row in desk.clinic.export("labels")] == ["food", ""]


def test_a_trained_model_keeps_its_labels_and_takes_priorities(tmp_path):
    texts = invented(30, ["thirsty", "hungry", "thanks"])
    model = reliefbench.Model({"kind": "linear-svc"}, features={"kind": "tfidf"})
    reliefbench.save_model(model.fit(texts, ["water", "food", "other"] * 10), tmp_path / "past.zip")
    desk = Desk(tmp_path / "flood.db", tmp_path / "past.zip")
    desk.clinic.send("thanks", "thirsty", "hungry")
    desk.settle()
    assert "does not know which labels are urgent" in desk.clinic.get("/").text
    priorities = {"food": 2, "water": 1, "other": 0}
    desk.clinic.edit_codebook(
        [{"key": key, "name": key, "priority": rank} for key, rank in priorities.items()]
    )
    assert desk.clinic.rows() == [["hungry"], ["thirsty"], ["thanks"]]


def test_a_new_desk_starts_from_needs_with_the_encoder(tmp_path, tiny_encoders):
    desk = Desk(tmp_path / "flood.db")
    assert (
        desk.clinic.post("/api/messages", {"text": "We are trapped, with no water"}).json()["label"]
        == "rescue"
    )
    assert desk.services.scoring_loop.model.current.model.encoder_name
    assert desk.clinic.status()["notices"] == []


def test_with_the_encoder_out_of_reach_it_starts_from_the_words_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "no-downloads"))
    desk = Desk(tmp_path / "flood.db")
    assert desk.clinic.post("/api/messages", {"text": "Nou bezwen dlo"}).json()["labels"] == ["water"]
    assert "words alone" in desk.clinic.get("/").text


def test_the_same_command_reopens_a_desk_and_another_model_is_refused(desk, model_file, tmp_path):
    desk.clinic.send("We need water")
    assert Desk(desk.path, model_file).clinic.rows() == [["We need water"]]
    start(CODES[:2], tmp_path / "other.zip", words_only=True)
    with pytest.raises(ReliefbenchError, match="started from another model"):
        Desk(desk.path, tmp_path / "other.zip")


def test_a_codebook_with_no_label_is_refused(desk):
    assert "at least one label" in desk.clinic.edit_codebook([]).json()["error"]


def verdicts(desk):
    findings = desk.services.worker_status().findings
    return {key: f"{finding.counts} {finding.verdict}" for key, finding in findings.items()}


@pytest.mark.parametrize("twist", ["none", "skips", "new words", "corrections"])
def test_the_desk_and_adapt_on_its_export_agree(twist, desk, tmp_path):
    texts = invented(90, ["thirsty", "food", "thanks"])
    texts[1:3] = ["trapped?", "Trapped!!! http://maps.example/1"]
    numbers = desk.clinic.send(*texts)
    codes = list(CODES)
    for number, text in zip(numbers[:60], texts, strict=False):
        words = {"water": "thirsty", "food": "food", "rescue": "!!!"}
        labels = [label for label, word in words.items() if word in text]
        desk.clinic.label(number, *labels, picked_as="random" if number % 2 else "uncertain")
        if twist == "new words" and number == 30:
            codes[0] = replace(codes[0], words="water; thirsty")
            desk.clinic.edit_codebook(as_form(*codes))
    for number in numbers[60:] if twist == "skips" else ():
        desk.clinic.change("skip", number, picked_as="random")
    for number in numbers[60::3] if twist == "corrections" else ():
        desk.clinic.label(number, "water")
    desk.settle()

    (tmp_path / "labels.csv").write_bytes(
        desk.clinic.post("/export", {"what": "labels", "format": "csv"}).content
    )
    done = reliefbench.adapt(start(codes, words_only=True), tmp_path / "labels.csv")
    assert done.estimate.rows == (0 if twist == "skips" else 30)
    said = {label.label: str(label).partition(": ")[2] for label in done.estimate.labels}
    assert done.model.predict(texts[1:3])["rescue"].tolist() == [0, 1]
    if twist in ("skips", "corrections"):
        # Rows that people picked are set against the inbox, which the export lacks, so the fits differ.
        assert all(said[key].split(".")[:2] == words.split(".")[:2] for key, words in verdicts(desk).items())
        assert verdicts(desk).keys() == said.keys()
    else:
        assert verdicts(desk) == said
        desk_scores = desk.services.model_scores().scores
        np.testing.assert_allclose(done.model.predict_scores(texts), desk_scores, atol=1e-6)


def test_a_label_on_one_text_does_not_reach_another_senders_text(desk):
    asked, urgent = desk.clinic.send("trapped?", "Trapped!!! http://maps.example/1")
    desk.clinic.label(asked)
    desk.settle()
    assert desk.clinic.exported(urgent)["guessed_labels"] == "rescue"


def test_new_words_are_not_tested_on_the_rows_that_they_came_from(desk):
    texts = invented(36, ["jerrycan", "food", "thanks"])
    for number, text in zip(desk.clinic.send(*texts), texts, strict=True):
        labels = [label for label, word in [("water", "jerrycan"), ("food", "food")] if word in text]
        desk.clinic.label(number, *labels, picked_as="random")
    water, rescue, food = as_form(*CODES)
    desk.clinic.edit_codebook([water | {"words": "water; jerrycan"}, rescue, food])
    desk.settle()
    assert "Good to use" not in verdicts(desk)["water"]
    assert "(12 of 12). Good to use" in verdicts(desk)["food"]
    assert "has been changed for water" in words_of(desk.clinic.get("/findings").text)


def test_the_counts_are_shown_before_there_is_an_estimate(desk):
    (message,) = desk.clinic.send("We are thirsty")
    desk.clinic.label(message, "water", picked_as="random")
    desk.settle()
    assert "rescue 0 labelled water 1 labelled" in words_of(desk.clinic.get("/findings").text)


def test_with_classes_a_new_priority_changes_the_guess(tmp_path):
    start(CODES, tmp_path / "one.zip", one_of="need", words_only=True)
    desk = Desk(tmp_path / "flood.db", tmp_path / "one.zip")
    (message,) = desk.clinic.send("Trapped, with no food")
    desk.settle()
    assert desk.clinic.exported(message)["guessed_labels"] == "rescue"
    water, rescue, food = as_form(*CODES)
    desk.clinic.edit_codebook([water, rescue, food | {"priority": 5}])
    desk.settle()
    assert desk.clinic.exported(message)["guessed_labels"] == "food"


def test_after_an_undo_a_message_is_still_with_one_person(desk):
    desk.clinic.send("Nou swaf")
    desk.settle(suggest=True)
    suggested = desk.clinic.next_to_label()
    skip = desk.clinic.change("skip", suggested["message"], picked_as=suggested["picked_as"]).json()
    assert desk.clinic.next_to_label()["message"] is None
    assert desk.depot.next_to_label()["message"] == suggested["message"]
    desk.clinic.change("undo", changes=skip["changes"])
    again = desk.clinic.post("/label", {"page": "Clinic", "message": suggested["message"]}).json()
    assert again["message"] is None


def test_a_message_with_no_text_is_neither_offered_nor_grouped(desk):
    desk.clinic.upload(as_csv(["text", "attachment"], ["", "a.opus"], ["", "b.opus"], ["Thanks", ""]))
    desk.settle(suggest=True)
    assert [message for message, _ in desk.services.worker_status().suggestions] == [3]
    assert desk.services.model_scores().groups.tolist() == [0, 1, 2]


def test_sorting_goes_on_with_damaged_scores_and_labels_that_cannot_be_learnt(desk, monkeypatch):
    first, second = desk.clinic.send("We are thirsty", "We need food")
    desk.clinic.label(first, "water")
    with desk.services.database.writing():
        desk.services.database.put_file("scores", b"PK\x03\x04 cut short")
    monkeypatch.setattr("reliefbench.triage.learner.adapt_to", lambda *_, **__: 1 / 0)
    reopened = Desk(desk.path)
    assert reopened.clinic.exported(second)["guessed_labels"] == "food"
    assert "could not learn" in reopened.clinic.status()["notices"][0]


def test_scores_that_learnt_from_an_erased_message_are_not_saved_afterwards(desk):
    erased, other = desk.clinic.send("We are thirsty", "So thirsty here")
    desk.settle()
    untaught = desk.services.model_scores().scores[other - 1]
    desk.clinic.label(erased, "water")
    desk.settle()
    database = desk.services.database
    erase(database, [erased], "Clinic", trust=())
    desk.services.save_scores()
    assert database.file("scores") is None
    desk.settle()
    desk.services.save_scores()
    assert ModelScores.from_bytes(database.file("scores")).scores[other - 1].tolist() == untaught.tolist()


def test_a_restart_gives_the_same_scores(desk):
    texts = invented(90, ["thirsty", "food", "thanks"])
    for number in desk.clinic.send(*texts)[:18:3]:
        desk.clinic.label(number, "water")
    desk.settle()
    restarted = Desk(desk.path)
    np.testing.assert_allclose(restarted.services.model_scores().scores, desk.services.model_scores().scores)
