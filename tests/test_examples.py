"""The `>>>` examples of the library. Each runs in an empty folder, with the tiny encoders."""

import doctest
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reliefbench
from tests.workspaces import ROOT

FILES = [file for file in sorted((ROOT / "reliefbench").rglob("*.py")) if ">>> " in file.read_text("utf-8")]
MODULES = [".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for file in FILES]
SCOPE = {"np": np, "pd": pd, "Path": Path, "reliefbench": reliefbench}


@pytest.mark.parametrize("name", MODULES)
def test_every_example_runs_and_shows_what_it_gives(name, tiny_encoders, tmp_path_factory, monkeypatch):
    if ".neural." in name:
        pytest.importorskip("torch")
    if name.endswith(".cluster"):
        pytest.importorskip("distributed")
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for docstring in doctest.DocTestFinder().find(import_module(name), extraglobs=SCOPE):
        assert not any(example.options.get(doctest.SKIP) for example in docstring.examples), docstring.name
        if docstring.examples:
            monkeypatch.chdir(tmp_path_factory.mktemp("example"))
            runner.run(docstring)
    assert runner.tries > 0
    assert runner.failures == 0
