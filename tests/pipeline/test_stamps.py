"""What reruns: exactly what an edit can change."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from reliefbench.config.params import STAGES, load_params
from reliefbench.pipeline import source_code as code
from reliefbench.pipeline.source_code import read_module
from reliefbench.pipeline.stage_stamps import dependencies_of, stamps_of
from reliefbench.pipeline.stamps import Stamper, _digest_of_data
from reliefbench.store import paths
from tests.workspaces import ROOT

PARAMS = """\
downloads:
  tweets: {files: {tweets.csv: "%s"}}
datasets:
  tweets: {reader: tweets, path: data/raw/tweets}
  floods: {reader: floods, path: data/raw/floods}
studies:
  tweets: {dataset: tweets, task: binary, protocol: {kind: holdout, test: 0.5}}
models:
  svc: {features: {kind: tfidf, max_df: 1.0}, estimator: {kind: svc}}
  ours: {features: {kind: tfidf}, estimator: {kind: mine.Ours, words: words.txt}}
  multilingual: {estimator: {kind: multilingual}}
  bert: {network: {kind: text, weights: bert}}
runs:
  svc: {study: tweets, model: svc}
  ours: {study: tweets, model: ours}
  multilingual: {study: tweets, model: multilingual}
finetunes:
  bert: {study: tweets, model: bert}
encoders:
  bert: {kind: text, weights: bert, size: 8}
  minilm: {kind: multilingual-minilm}
features:
  bert: {dataset: tweets, encoder: bert}
  minilm: {dataset: tweets, encoder: minilm}
""" % ("a" * 64)
OWN_FILES = {
    "mine.py": "from helpers.settings import COST\n",
    "helpers/settings.py": "COST = 1\n",
    "words.txt": "water\n",
    "bert/config.json": "{}\n",
}
LIBRARY = "../library/reliefbench"


def current_stamps():
    _digest_of_data.cache_clear()
    stamper = Stamper()
    stamps = stamps_of(dependencies_of(load_params()), stamper)
    stamper.save_cache()
    return {file.relative_to(paths.STAMPS).as_posix(): text for file, text in stamps.items()}


@pytest.fixture(scope="module")
def editable(tmp_path_factory):
    """A workspace with a copy of the library beside it. A test that edits either undoes its edit."""
    folder = tmp_path_factory.mktemp("stamps")
    shutil.copytree(ROOT / "reliefbench", folder / "library/reliefbench")
    for name in ("stages", "schemas"):
        shutil.copytree(ROOT / name, folder / "workspace" / name)
    shutil.copy(ROOT / paths.EXTRA_PINS, folder / "workspace")
    for name, text in (OWN_FILES | {"params.yaml": PARAMS}).items():
        (folder / "workspace" / name).parent.mkdir(exist_ok=True)
        (folder / "workspace" / name).write_text(text)
    return folder / "workspace"


@pytest.fixture
def stamps(editable, monkeypatch):
    monkeypatch.chdir(editable)
    monkeypatch.syspath_prepend(editable)
    monkeypatch.setattr(paths, "LIBRARY", (editable / LIBRARY).resolve())
    return current_stamps()


@pytest.mark.parametrize(
    ("file", "old", "new", "stages"),
    [
        ("params.yaml", "max_df: 1.0", "max_df: 1", "train/svc report"),
        ("params.yaml", "size: 8", "size: 9", "features/bert report"),
        ("params.yaml", "models:", "runtime: {jobs: 1}\nmodels:  # a comment", ""),
        ("stages/train.py", "def main", "# A comment.\ndef main", ""),
        ("helpers/settings.py", "1", "2", "train/ours"),
        ("words.txt", "water", "food", "train/ours"),
        ("bert/config.json", "{}", "[]", "finetune/bert features/bert"),
        (f"{LIBRARY}/models/classical/svc.py", "\nclass ", "\nLIMIT = 1\nclass ", "train/svc"),
        (f"{LIBRARY}/datasets/floods.py", "\ndef ", "\nLIMIT = 1\ndef ", "prepare/floods"),
        (f"{LIBRARY}/report/page.html", "</h1>", " of ours</h1>", "report"),
        (f"{LIBRARY}/downloads/fetch.py", "\ndef ", "\nADVICE = 'Try later.'\ndef ", "download/tweets"),
        (f"{LIBRARY}/downloads/medic.py", "raise ReliefbenchError(", "raise ReliefbenchError('Sorry.', ", ""),
        (f"{LIBRARY}/config/params.py", "there is no ", "we know of no ", ""),
    ],
)
def test_an_edit_changes_the_stamps_of_what_it_can_change_and_no_others(file, old, new, stages, stamps):
    before = Path(file).read_text()
    assert old in before
    Path(file).write_text(before.replace(old, new, 1))
    try:
        after = current_stamps()
    finally:
        Path(file).write_text(before)
    assert {name for name in stamps if stamps[name] != after[name]} == set(stages.split())


def test_only_networks_depend_on_the_version_of_torch(stamps):
    assert {name for name, text in stamps.items() if '"torch"' in text} == {"finetune/bert", "features/bert"}


@pytest.mark.parametrize("package", ["onnxruntime", "tokenizers"])
def test_only_the_stages_that_encode_depend_on_the_encoders_packages(stamps, package):
    names = {name for name, text in stamps.items() if f'"{package}"' in text and "bert" not in name}
    assert names == {"train/multilingual", "features/minilm"}


@pytest.mark.slow
def test_dvc_sees_an_edit_to_a_library_outside_the_workspace(small, tmp_path):
    shutil.copytree(ROOT / "reliefbench", tmp_path / "library/reliefbench")
    small.environment["PYTHONPATH"] = str(tmp_path / "library")
    assert small.repro("--force --single-item check") == {"check"}
    small.edit("\nclass ", "\nLIMIT = 1\nclass ", f"{LIBRARY}/models/classical/naive_bayes.py")
    assert small.repro("train") == {"check", "train@needs-nb"}


@pytest.mark.slow
def test_a_package_that_changed_under_the_same_pins_is_noticed_by_the_next_stage(small, tmp_path):
    (tmp_path / "other/scipy-0.1.dist-info").mkdir(parents=True)
    (tmp_path / "other/scipy-0.1.dist-info/METADATA").write_text("Name: scipy\nVersion: 0.1\n")
    small.environment["PYTHONPATH"] = str(tmp_path / "other")
    assert "scipy 0.1 is installed" in small.refusal("python -m stages.train needs-nb")
    assert small.repro("train@needs-nb") >= {"check", "train@needs-nb"}


@pytest.mark.slow
def test_a_setting_edited_after_the_check_is_not_trained_under_the_old_stamp(small):
    before = small.contents("models/needs/nb.zip")
    small.edit("alpha: 1}", "alpha: 50}")
    assert "Run `dvc repro` again" in small.refusal("dvc repro --force --single-item train@needs-nb")
    small.run("dvc repro --force --single-item train@needs-majority")
    small.edit("alpha: 50}", "alpha: 1}")
    small.repro()
    assert small.contents("models/needs/nb.zip") == before


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("def f(a):\n    return a+1", 'def f(a):\n    """Says."""\n    # Why.\n    return (a + 1)\n', True),
        ("raise Stop('No.')", "raise Stop(f'Not {a}.') from None", True),
        ("log.info('Done.')", "log.warning('Done with %s.', a)", True),
        ("raise Stop('No.')", "raise Retry('No.')", False),
        ("x = 0", "x = False", False),
        ("x = 0", "x = None", False),
        ("x = ''", "x = None", False),
        ("if a:\n    b()\nc()", "if a:\n    b()\n    c()", False),
        ("f'{a:>{b}}'", "f'{a:<{b}}'", False),
    ],
)
def test_a_digest_follows_the_code_and_not_its_spelling(first, second, same, tmp_path):
    digests = set()
    for text in (first, second):
        (tmp_path / "m.py").write_text(text)
        digests.add(read_module("m", tmp_path / "m.py").digest)
    assert len(digests) == (1 if same else 2)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["python3.12", "python3.13", "python3.14"])
def test_digests_are_the_same_on_every_python(name):
    script = (
        f"import runpy, pathlib; read = runpy.run_path({code.__file__!r})['read_module']; "
        f"print([read('m', f).digest for f in sorted(pathlib.Path().glob('reliefbench/**/*.py'))])"
    )
    other = shutil.which(name) and subprocess.run([name, "-c", "pass"], capture_output=True).returncode == 0
    if not other:
        pytest.skip(f"{name} is not on PATH")
    assert (
        len({subprocess.check_output([python, "-c", script], cwd=ROOT) for python in (name, sys.executable)})
        == 1
    )


def test_dvc_yaml_names_no_code_and_gives_each_stage_its_stamp():
    text = (ROOT / "dvc.yaml").read_text()
    assert not re.search(r"reliefbench[/.]|always_changed", text)
    loops = {
        name: stage for name, stage in YAML(typ="safe").load(text)["stages"].items() if "foreach" in stage
    }
    assert {name: stage["foreach"][2:-1] for name, stage in loops.items()} == STAGES
    assert [
        name for name, stage in loops.items() if f"data/stamps/{name}/${{key}}" not in stage["do"]["deps"]
    ] == []
