"""Every later commit against what record.py took from release 0.1."""

import json
from importlib import import_module

import pandas as pd
import pytest
from ruamel.yaml import YAML

from reliefbench import load_model, predict
from reliefbench.models.kinds import KINDS
from reliefbench.workspace.presets import presets
from tests.released import HERE, assert_same_figures, unpack
from tests.released.interface import interface
from tests.workspaces import ROOT

RELEASED = json.loads((HERE / "format_1/interface.json").read_text())


@pytest.mark.parametrize("subject", ["commands", "params keys", "public names", "presets", "stages"])
def test_what_a_program_could_use_is_still_there(subject):
    now = interface() | {"presets": presets(), "stages": YAML().load(ROOT / "dvc.yaml")["stages"]}
    assert [name for name in RELEASED[subject] if name not in now[subject]] == []


def test_each_kind_is_found_by_its_name_and_by_its_old_import_path():
    for name, path in RELEASED["kinds"].items():
        module, _, attribute = path.rpartition(".")
        assert (
            getattr(import_module(module), attribute) is (KINDS["features"] | KINDS["estimator"])[name].load()
        )


@pytest.mark.parametrize("name", RELEASED["modules"])
def test_each_module_can_be_imported_by_its_old_path(name):
    if ".neural." in name:
        pytest.importorskip("torch")
    module = import_module(name)
    assert name.count(".") == 1 or [one for one in vars(module) if not one.startswith("_")]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return unpack("models", tmp_path_factory.mktemp("released"))


@pytest.mark.parametrize("name", RELEASED["saved models"])
def test_a_saved_model_says_what_it_said(name, saved, monkeypatch):
    if name.startswith("network"):
        pytest.importorskip("torch")
    monkeypatch.chdir(saved)
    monkeypatch.syspath_prepend(saved)
    recorded = json.loads((saved / "predictions.json").read_text())[name]
    model = load_model(f"{name}.zip", ["keywords.Keywords", "reliefbench.frame.tasks.Task"])
    said, expected = predict(model, recorded["inputs"]), pd.DataFrame(recorded["answers"])
    if name.startswith("network-frozen"):  # they were encoded in bfloat16, which not every CPU has
        said, expected = said.filter(like="score_"), expected.filter(like="score_")
    tolerance = 0.01 if name.startswith("network-frozen") else 1e-5
    pd.testing.assert_frame_equal(said, expected, check_dtype=False, atol=tolerance)


def test_the_sample_keeps_its_metric_keys_and_figures(built):
    assert_same_figures(HERE / "format_1/sample-metrics", built / "metrics")
