"""Every later commit against what record.py took from each release."""

import json
import re
import zipfile

import pandas as pd
import pytest
from ruamel.yaml import YAML

from reliefbench import describe, load_model, predict, save_model, start
from reliefbench.models.codebooks.codebook import codebook_model_of, codebook_of
from reliefbench.triage.cutoffs import cut_offs
from reliefbench.workspace.presets import presets
from tests.released import HERE, assert_same_figures, unpack
from tests.released.interface import interface
from tests.workspaces import ROOT

FORMATS = (1, 2, 3)
RELEASED = {format: json.loads((HERE / f"format_{format}/interface.json").read_text()) for format in FORMATS}
# The recordings hold every method of the public classes. No release's docs showed these.
UNDOCUMENTED = re.compile(r"\.(admit|as_shares|check|counts_terms|unknown)\b|learn\(lesson\b")
SAVED_MODELS = [
    pytest.param(format, name, marks=[pytest.mark.slow] if name.startswith("network") else [])
    for format in FORMATS
    for name in RELEASED[format]["saved models"]
    if not name.startswith("codebook")
]
CODEBOOKS = [name for name in RELEASED[3]["saved models"] if name.startswith("codebook")]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("subject", ["commands", "params keys", "public names", "presets", "stages"])
def test_what_a_program_could_use_is_still_there(subject, format):
    now = interface() | {"presets": presets(), "stages": YAML().load(ROOT / "dvc.yaml")["stages"]}
    documented = [name for name in RELEASED[format][subject] if not UNDOCUMENTED.search(name)]
    assert [name for name in documented if name not in now[subject]] == []


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Each release's models. Both hold the same class of a user's own, with the imports of their day."""
    folders = {format: unpack("models", tmp_path_factory.mktemp("released"), format) for format in FORMATS}
    (folders[1] / "keywords.py").write_text((folders[2] / "keywords.py").read_text())
    return folders


@pytest.mark.parametrize(("format", "name"), SAVED_MODELS)
def test_a_saved_model_predicts_what_it_did_and_again_once_saved_anew(
    format, name, saved, monkeypatch, request
):
    if "multilingual" in name:
        request.getfixturevalue("tiny_encoders")
    if name.startswith("network"):
        pytest.importorskip("torch")
    monkeypatch.chdir(saved[format])
    monkeypatch.syspath_prepend(saved[format])
    recorded = json.loads((saved[format] / "predictions.json").read_text())[name]
    expected = pd.DataFrame(recorded["answers"])
    tolerance = 1e-5
    if format == 1 and name.startswith("network-frozen"):  # encoded in bfloat16, which not every CPU has
        expected = expected.filter(like="score_")
        tolerance = 0.01

    save_model(load_model(f"{name}.zip", ["keywords.Keywords"]), "anew.zip")
    for file in (f"{name}.zip", "anew.zip"):
        predicted = predict(load_model(file, ["keywords.Keywords"]), recorded["inputs"])
        pd.testing.assert_frame_equal(predicted[list(expected)], expected, check_dtype=False, atol=tolerance)
    with zipfile.ZipFile("anew.zip") as archive:
        has_public_vocabulary = name in ("network-text", "network-new-event-best")
        assert has_public_vocabulary or b"bandages" not in archive.read("model.json")


@pytest.mark.parametrize("name", CODEBOOKS)
def test_a_saved_codebook_opens_whole_and_is_scored_as_a_new_one(name, saved, tiny_encoders, tmp_path):
    file = saved[3] / f"{name}.zip"
    with zipfile.ZipFile(file) as archive:
        content = archive.read("model.json").decode()
    stored = [json.loads(entry) for entry in re.findall(r'"type": "code", "state": (\{.*?\})', content)]
    save_model(load_model(file), tmp_path / "anew.zip")
    model = load_model(tmp_path / "anew.zip")
    entries = codebook_of(model)
    assert stored
    assert [(code.label, code.description, list(code.words), code.priority) for code in entries] == [
        (code["label"], code["description"], code["words"], code["priority"]) for code in stored
    ]
    assert [code.label for code in entries if code.sensitive] == (["safety"] if "needs" in name else [])

    origin = codebook_model_of(model)
    fresh = start(entries, one_of=origin.one_of, words_only=origin.words_only)
    texts = ["We need water", "no food", "Thank you"]
    assert origin.predict_scores(texts).equals(fresh.predict_scores(texts))


@pytest.mark.parametrize("name", [name for name in CODEBOOKS if "adapted" in name])
def test_an_adapted_codebook_keeps_peoples_answers_and_promises_no_recall(name, saved, tiny_encoders):
    model = load_model(saved[3] / f"{name}.zip")
    sheet = pd.read_csv(saved[3] / ("classes.csv" if "classes" in name else "flags.csv"))
    assert model.score(sheet["text"], sheet[model.task_.targets]) == 1
    # Its held-out scores are those of the old scoring.
    assert not any(cut.promised for cut in cut_offs(model, 0.5, range(len(model.task_.columns))).values())
    assert "as release 0.3 scored it" in describe(saved[3] / f"{name}.zip")


def test_a_card_keeps_where_its_score_is_from(saved):
    cards = [load_model(saved[3] / f"{name}.zip").card_ for name in ("with-card", "adapted")]
    assert [card.score_origin for card in cards] == ["study", "sheets"]
    assert [card.held_out[0].from_inbox for card in cards] == [False, True]
    assert "on the test set" in cards[0].score_sentences[-1]


@pytest.mark.slow
@pytest.mark.parametrize("format", FORMATS)
def test_the_sample_keeps_its_metric_keys_and_figures(built, format):
    assert_same_figures(HERE / f"format_{format}/sample-metrics", built / "metrics")
