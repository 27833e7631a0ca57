"""The order of an inbox, and the shipped weights. .ci/test_needs.py tries them with the real encoder."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reliefbench import Code, Model, describe, predict, predict_file, read_codebook, start
from reliefbench.models.codebooks.needs import EVIDENCE, FOLDER, built_in_label, written_examples
from reliefbench.models.codebooks.trained import HEADS, SHIPPED, Trained, shipped
from reliefbench.runs.needs_training import MDRM_LABELS, train_needs
from reliefbench.store.files import read_json, sha256
from reliefbench.triage.urgency import SIGNALS, signals_of, urgency
from tests.triage.test_sheets import sheet_of

IN_ORDER = ["My baby is not breathing", "We need a doctor", "We need water", "Please send money", ""]


def sorted_inbox(model, folder, texts, **options):
    inbox = sheet_of(folder, [["number", "text"], *enumerate(texts)], "inbox.csv")
    predict_file(model, inbox, folder / "sorted.csv", sort=True, **options)
    return pd.read_csv(folder / "sorted.csv", keep_default_na=False)


@pytest.mark.parametrize("words_only", [True, False])
def test_a_threat_with_no_label_comes_first_and_priorities_follow(
    tmp_path, tiny_encoders, caplog, words_only
):
    caplog.set_level("INFO")
    rows = sorted_inbox(start("needs", words_only=words_only), tmp_path, IN_ORDER[::-1], explain=True)
    assert rows["text"].tolist() == IN_ORDER
    assert rows["urgency_score"].is_monotonic_decreasing
    assert rows["explanation"][0] == "threat to life: not breathing"
    assert rows["possible_threat_to_life"].tolist() == [1, 0, 0, 0, 0]
    assert rows["not_understood"].tolist() == [0, 0, 0, 0, 1]
    assert "1  were not understood" in caplog.text


def test_a_threat_comes_first_with_any_codebook_unless_a_label_is_asked_for(tmp_path):
    model = start([Code("water", words="water", priority=4)], words_only=True)
    texts = ["Hello", "We need water", IN_ORDER[0]]
    assert sorted_inbox(model, tmp_path, texts)["number"].tolist() == [2, 1, 0]
    assert sorted_inbox(model, tmp_path, texts, labels=["water"], force=True)["number"][0] == 1


def test_requests_go_above_news_and_what_is_not_understood_above_what_is_harmless():
    signals = np.array([(0, 1, True, -9), (0, 0, True, -9), (0, 0, False, -9), (0, 0, True, -9)], SIGNALS)
    scores = np.array([[0.9], [0.9], [0.01], [0.01]])
    found = urgency(scores > 0.5, scores, [2], signals, one_of=False)
    assert (np.diff(found.score) < 0).all()
    assert found.not_understood.tolist() == [False, False, True, False]


def test_a_trained_model_borrows_the_signals_of_needs():
    model = Model({"kind": "lr"}, features={"kind": "tfidf"}).fit(["need water", "hello there"], [1, 0])
    signals = signals_of(model, [IN_ORDER[0], "hello", "xyzzy"])
    assert (signals["threat"] > 0.5).tolist() == [True, False, False]
    assert signals["is_understood"].tolist() == [True, True, False]


def test_an_inbox_keeps_a_column_of_urgency_of_its_own(tmp_path):
    inbox = sheet_of(tmp_path, [["text", "urgency_score"], ["We need water", 7]])
    predict_file(start("needs", words_only=True), inbox, tmp_path / "out.csv")
    row = pd.read_csv(tmp_path / "out.csv").iloc[0]
    assert row["urgency_score"] == 7
    assert 0 < row["predicted_urgency_score"] < 1


def test_an_edited_codebook_keeps_what_was_learnt_for_the_labels_that_remain():
    water = read_codebook("needs")[4]
    renamed = replace(water, label="eau", description="Il nous faut de l'eau.")
    assert built_in_label(renamed) == built_in_label(replace(water, words="maji")) == "water"
    assert built_in_label(Code("water", "The level of the river", "water; flood")) is None

    texts = ["Nou bezwen dlo ak manje", "Pa gen kay"]
    whole = predict(start("needs", words_only=True), texts)
    edited = predict(start([Code("fuel", words="diesel"), renamed], words_only=True), texts)
    assert edited["score_eau"].equals(whole["score_water"])


def test_the_shipped_weights_and_evidence_belong_together_and_hold_no_message():
    assert read_json(EVIDENCE)["weights_sha256"] == sha256(SHIPPED)
    assert len(shipped().example_vectors) == len(written_examples())
    assert max(map(len, shipped().stems)) == 5
    assert SHIPPED.stat().st_size < 1_000_000


def test_written_examples_have_known_labels_and_are_not_in_the_test_set():
    assert all(set(labels) <= set(HEADS) or labels[0] == "none" for _, labels, _ in written_examples())
    tested = pd.read_csv(FOLDER / "urgency_test.csv")["text"].str.casefold()
    assert tested.isin([example.text.casefold() for example in written_examples()]).sum() == 0


def test_describe_gives_the_scores_of_the_evidence_only_for_labels_of_needs(tmp_path):
    start("needs", tmp_path / "needs.zip", words_only=True)
    start([Code("fuel", words="diesel")], tmp_path / "own.zip", words_only=True)
    recall = read_json(EVIDENCE)["model"]["as_sent"]["micro_recall"]
    assert f"mostly in Creole: it found {recall:.0%} of the needs" in describe(tmp_path / "needs.zip")
    assert "Haiti" not in describe(tmp_path / "own.zip")


@pytest.mark.slow
def test_training_reads_only_training_rows_and_its_result_is_saved_whole(
    tmp_path, tiny_encoders, monkeypatch
):
    monkeypatch.setattr("reliefbench.runs.needs_training.written_examples", lambda: written_examples()[::40])

    def table(water, food):
        texts = [f"{word} camp {number}" for number in range(20) for word in (water, food, "secret")]
        rows = pd.DataFrame({"text": texts, "source_id": list(map(str, range(60))), "genre": "direct"})
        rows = rows.assign(**dict.fromkeys(MDRM_LABELS.values(), 0), request=1)
        return rows.assign(water=[1, 0, 0] * 20, food=[0, 1, 0] * 20, split=["train", "train", "test"] * 20)

    tweets = pd.DataFrame({"text": ["news"], "source_id": "1", "group": "flood", "Information Type": "Other"})
    with (tmp_path / "weights.npz").open("wb") as file:
        train_needs(table("water", "food"), table("sitèn", "diri"), tweets).save(file)
    trained = Trained.load(tmp_path / "weights.npz")
    assert "secre" not in trained.stems
    weights = trained.weights["words"]["stems_not_understood"][:, trained.stems.tolist().index("siten")]
    assert HEADS[weights.argmax()] == "water"
