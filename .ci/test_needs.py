"""The built-in codebook with the real encoder: a rebuild of its weights, and sentences to get right.

These tests need the model hub, and the first needs the real data too, so `make test` leaves them out.
"""

import os
import subprocess

import pandas as pd
import pytest

from reliefbench import predict, start
from reliefbench.models.codebooks.needs import EVIDENCE, FOLDER
from reliefbench.models.encoders.catalogue import TEXT_ENCODER, EncoderUnreachable, installed
from reliefbench.store.files import read_json
from tests.datasets.test_real_data import MIRRORS
from tests.triage import feedback
from tests.workspaces import ROOT

# Another CPU rounds the encoder's vectors and the solver's steps differently.
MOST_CHANGE_OF_A_SCORE = 0.005  # on average
MOST_CHANGED_ANSWERS = 0.002
MOST_CHANGE_OF_THE_EVIDENCE = 0.03  # one of the 50 harmless messages is 0.02


@pytest.fixture(autouse=True)
def encoder():
    try:
        installed(TEXT_ENCODER)
    except EncoderUnreachable:
        pytest.skip("The model hub does not answer.")


def test_the_shipped_weights_and_their_scores_agree_with_a_rebuild(tmp_path, monkeypatch):
    monkeypatch.setenv("RELIEFBENCH_MIRROR", os.pathsep.join(str(ROOT / mirror) for mirror in MIRRORS))
    subprocess.run(["reliefbench", "init", tmp_path], check=True)
    subprocess.run(["reliefbench", "enable", "needs"], cwd=tmp_path, check=True)
    built = subprocess.run(["dvc", "repro", "evidence@needs"], cwd=tmp_path)
    if (tmp_path / "data/scratch/unreachable").exists():
        pytest.skip("The real data is out of reach.")
    assert built.returncode == 0

    evidence = read_json(tmp_path / "reports/evidence/needs.json")
    assert evidence["rebuild"]["mean_score"] < MOST_CHANGE_OF_A_SCORE
    assert evidence["rebuild"]["changed_answers"] < MOST_CHANGED_ANSWERS
    for method in ("model", "words", "marked"):
        for name, scores in read_json(EVIDENCE)[method].items():
            assert evidence[method][name] == pytest.approx(scores, abs=MOST_CHANGE_OF_THE_EVIDENCE)


def test_threats_that_use_no_listed_word_go_above_a_request_and_a_false_alarm_below():
    threats = ["SOS", "I want to kill myself", "Men with guns are attacking the camp", "MI HIJO NO RESPIRA"]
    texts = [*threats, "Please send money", "Can I find a job? I am a firefighter"]
    *threat_scores, request, false_alarm = predict(start("needs"), texts)["urgency_score"]
    assert min(threat_scores) > 0.5 > request > false_alarm


def test_needs_are_found_by_meaning_and_a_word_alone_is_not_enough():
    rows = pd.read_csv(FOLDER / "labels_development.csv", keep_default_na=False)
    flags = start("needs").predict(rows["text"])
    is_need = rows["label"] != ""
    found = [flags.at[row, label] for row, label in rows["label"][is_need].items()]
    assert sum(found) > 0.8 * len(found)
    assert flags[~is_need].any(axis=1).mean() < 0.15


def test_a_codebook_of_154_codes_gives_most_messages_the_right_one_and_few_others():
    texts, columns = feedback.messages()
    flags = start(feedback.codebook()).predict(texts).to_numpy()
    assert flags[range(len(texts)), columns].mean() > 0.6
    assert flags.sum(axis=1).mean() < 2
    classes = start(feedback.codebook(), one_of="code").predict_scores(texts).to_numpy().argmax(axis=1)
    assert (classes == columns).mean() > 0.58
