"""A codebook's examples, counter-examples, groups and sensitive labels."""

from dataclasses import replace

import pandas as pd
import pytest

from reliefbench import Code, ReliefbenchError, predict, predict_file, read_codebook, start, write_codebook
from tests.triage import feedback
from tests.triage.test_sheets import sheet_of

HEADER = ["type", "category", "code", "description"]


def test_an_example_finds_its_translation_and_is_named(tiny_encoders):
    model = start([Code("a", examples="water\nsick"), Code("b", examples="tent")])
    answers = predict(model, ["eau", "medecin", "abri", "trapped " * 9], explain=True)
    assert answers["explanation"].tolist()[:3] == [
        'a: resembles "water"',
        'a: resembles "sick"',
        'b: resembles "tent"',
    ]
    assert answers[["predicted_a", "predicted_b"]].to_numpy()[3].tolist() == [0, 0]


def test_a_word_does_not_settle_a_message_that_is_understood(tiny_encoders):
    texts = ["tent " * 12 + "waters", "water"]
    water = Code("water", "thirsty " * 9, "water")
    assert start([water]).predict(texts)["water"].tolist() == [0, 1]
    assert start([water], words_only=True).predict(texts)["water"].tolist() == [1, 1]
    assert start([replace(water, description="")]).predict(texts)["water"].tolist() == [1, 1]


def test_a_counter_example_overrules_a_word(tiny_encoders):
    water = Code("water", "thirsty", "water")
    texts = ["water sick", "water"]
    assert start([water]).predict(texts)["water"].tolist() == [1, 1]
    assert start([replace(water, counter_examples="eau doctor")]).predict(texts)["water"].tolist() == [0, 1]


def test_an_example_works_by_its_letters_in_a_language_that_the_encoder_does_not_know(tiny_encoders):
    entries = [
        Code("water", examples="tunahitaji maji safi ya kunywa"),
        Code("food", examples="hatuna chakula"),
    ]
    answers = start(entries).predict(
        ["Tunahitaji maji safi!", "hatuna chakula leo", "tafadhali nipigie simu"]
    )
    assert answers.to_numpy().tolist() == [[1, 0], [0, 1], [0, 0]]


def test_a_large_codebook_gives_a_message_few_labels_and_the_same_ones_alone(tiny_encoders):
    model = start(feedback.codebook())
    texts, _ = feedback.messages(each=1)
    answers = predict(model, texts)
    assert len(model.entries) == 154
    assert 0 < answers.filter(like="predicted_").sum(axis=1).max() <= 7
    assert predict(model, texts[7:8]).iloc[0].equals(answers.iloc[7])


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_every_field_is_written_and_read_back(tmp_path, suffix):
    entries = [
        Code("abuse", "", "abuse", 3, ["=He hit me, twice", "Help"], ["A film"], True, ["Report", "Safety"]),
        Code("other", "Anything else"),
    ]
    write_codebook(entries, tmp_path / f"codes.{suffix}")
    assert read_codebook(tmp_path / f"codes.{suffix}") == entries


def test_the_finest_column_names_the_label_and_the_others_group_it(tmp_path):
    rows = [[*code.groups, code.label, code.description] for code in feedback.codebook(0)]
    assert read_codebook(sheet_of(tmp_path, [HEADER, *rows])) == feedback.codebook(0)


def test_an_outline_names_its_groups_once_and_may_repeat_a_name(tmp_path):
    rows = [
        ["Question", "Cash", "When", "a"],
        ["", "", "Other", "b"],
        ["", "Food", "Other", "c"],
        ["Complaint", "Cash", "Late", "d"],
        ["", "", "Too little", "e"],
    ]
    assert [(code.label, *code.groups) for code in read_codebook(sheet_of(tmp_path, [HEADER, *rows]))] == [
        ("When", "Question", "Cash"),
        ("Question / Cash / Other", "Question", "Cash"),
        ("Question / Food / Other", "Question", "Food"),
        ("Late", "Complaint", "Cash"),
        ("Too little", "Complaint", "Cash"),
    ]


def test_examples_are_read_under_the_headers_that_people_give_them(tmp_path):
    header = ["Label", "Example 1", "Example 2", "Counter-examples", "Non-example", "Sensitive?"]
    (code,) = read_codebook(sheet_of(tmp_path, [header, ["a", "one, two", "three", "x\ny", "z", "Oui"]]))
    assert code == Code("a", examples=["one, two", "three"], counter_examples=["x", "y", "z"], sensitive=True)
    with pytest.raises(ReliefbenchError, match='row 2, column "sensitive": found "very"'):
        read_codebook(sheet_of(tmp_path, [header, ["a", "one", "", "", "", "very"]]))


def test_too_many_examples_are_refused():
    with pytest.raises(ReliefbenchError, match="5,001 examples"):
        start([Code("a", examples=list(map(str, range(5001))))], words_only=True)


def test_predict_counts_a_message_once_in_each_group(tmp_path, caplog):
    caplog.set_level("INFO")
    entries = [Code(name, words=name, groups=["Needs"]) for name in ("water", "food")]
    inbox = sheet_of(tmp_path, [["text"], ["water and food"], ["food"], ["hello"]])
    predict_file(start(entries, words_only=True), inbox, tmp_path / "out.csv")
    assert "2  in the group Needs" in caplog.text


def test_a_copy_for_sharing_leaves_out_what_may_be_sensitive_and_says_so(tmp_path):
    inbox = sheet_of(tmp_path, [["text"], ["I was raped"], ["We need water"], ["Ninaogopa mjomba wangu"]])
    predict_file(start("needs", words_only=True), inbox, tmp_path / "shared.csv", redact=True)
    shared = pd.read_csv(tmp_path / "shared.csv")
    assert shared["text"].tolist() == ["We need water"]
    assert shared["about_this_copy"][0].endswith("sensitive label: 2.")
