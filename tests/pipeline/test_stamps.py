"""What reruns, with real DVC: exactly what an edit can change."""

import re
import shutil
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from reliefbench.config.params import STAGES
from reliefbench.pipeline import source_code as code
from reliefbench.pipeline.source_code import read_module
from tests.workspaces import ROOT

STUDY = "synthetic-mdrm-official"
ESTIMATOR = """from sklearn.linear_model import LogisticRegression

from ours.settings import COST


class Ours(LogisticRegression):
    def fit(self, X, y):
        self.C = COST
        return super().fit(X, y)
"""


@pytest.fixture
def checkout(sample, tmp_path):
    """The built sample, and a copy of the library for it to run, which a test may edit."""
    shutil.copytree(ROOT / "reliefbench", tmp_path / "library/reliefbench")
    sample.environment["PYTHONPATH"] = str(tmp_path / "library")
    assert sample.repro("--force --single-item check") == {"check"}
    return sample


def test_an_edit_to_the_library_reruns_what_it_can_change_and_no_more(checkout):
    library = "../library/reliefbench"
    checkout.edit(
        '"""The dual problem', '# A comment.\n"""Another docstring', f"{library}/models/classical/smo.py"
    )
    checkout.edit("import difflib", "import difflib  # a comment", f"{library}/errors.py")
    checkout.edit("def main", "# A comment.\ndef main", "stages/train.py")
    checkout.edit("ruff==", "ruff==1", "requirements.txt")
    checkout.edit("jobs: -1", "jobs: 1")
    assert checkout.repro() == {"check"}

    checkout.edit("</h1>", " of ours</h1>", f"{library}/report/page.html")
    assert checkout.repro() == {"check", "report"}

    checkout.edit("WORKING_SET = 256", "WORKING_SET = 128", f"{library}/models/classical/smo.py")
    assert checkout.repro() - {f"evaluate@{STUDY}", "report"} == {"check", f"train@{STUDY}-svc"}
    assert "up to date" in checkout.run("dvc status").stdout


def test_an_edit_to_a_users_estimator_or_its_imports_reruns_its_runs_alone(sample):
    (sample / "ours").mkdir()
    (sample / "ours/settings.py").write_text("COST = 0.001\n")
    (sample / "mine.py").write_text(ESTIMATOR)
    model = {"features": {"kind": "tfidf"}, "estimator": {"kind": "mine.Ours"}}
    sample.set(models={"ours": model}, runs={"ours": {"study": "synthetic-floods", "model": "ours"}})
    its_stages = {"check", "train@ours", "evaluate@synthetic-floods", "report"}
    assert sample.repro() == its_stages
    assert "up to date" in sample.run("dvc status").stdout
    weak = sample.metrics("synthetic-floods", "ours")["test"]["f1"]

    sample.edit("0.001", "100", "ours/settings.py")
    assert sample.repro() == its_stages
    assert sample.metrics("synthetic-floods", "ours")["test"]["f1"] > weak

    (sample / "mine.py").rename(sample / "ours/moved.py")
    sample.edit("mine.Ours", "ours.moved.Ours")
    assert "train@ours" in sample.repro("train@ours")
    sample.edit("self.C =", "# A comment.\n        self.C =", "ours/moved.py")
    assert sample.repro("train@ours") == {"check"}


def test_a_setting_named_size_is_not_served_from_the_run_cache(sample):
    features = sample / "data/features/synthetic-medic-pixels.parquet"
    made = set()
    for old, new in (("{kind: pixels}", "{kind: pixels, size: 8}"), ("size: 8}", "size: 9}")):
        sample.edit(old, new)
        sample.repro("features@synthetic-medic-pixels")
        made.add(features.read_bytes())
    assert len(made) == 2


def test_a_package_that_changed_under_the_same_pins_is_noticed_by_the_next_stage(sample, tmp_path):
    (tmp_path / "other/scipy-0.1.dist-info").mkdir(parents=True)
    (tmp_path / "other/scipy-0.1.dist-info/METADATA").write_text("Name: scipy\nVersion: 0.1\n")
    sample.environment["PYTHONPATH"] = str(tmp_path / "other")
    assert "scipy 0.1 is installed" in sample.refusal(f"python -m stages.train {STUDY}-lr")
    assert sample.repro(f"train@{STUDY}-lr") >= {"check", f"train@{STUDY}-lr"}


def test_each_reader_has_its_own_stamp_and_none_of_the_sample_holds_torch(built):
    stamps = built.contents("data/stamps/*/*")
    assert len({content for name, content in stamps.items() if "/prepare/" in name}) == 5
    assert not [name for name, content in stamps.items() if b"torch" in content]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("def f(a):\n    return a+1", 'def f(a):\n    """Says."""\n    # Why.\n    return (a + 1)\n', True),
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
