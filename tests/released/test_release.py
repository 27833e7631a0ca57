"""Every later commit against what record.py took from each release."""

import json
import re
import zipfile

import pandas as pd
import pytest
from ruamel.yaml import YAML

from reliefbench import load_model, predict, save_model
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
]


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
def test_a_saved_model_predicts_what_it_did_and_again_once_saved_anew(format, name, saved, monkeypatch):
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


@pytest.mark.slow
@pytest.mark.parametrize("format", FORMATS)
def test_the_sample_keeps_its_metric_keys_and_figures(built, format):
    assert_same_figures(HERE / f"format_{format}/sample-metrics", built / "metrics")
