"""reliefbench as a new user gets it: its wheel in a new environment, with the newest dependencies that fit.

These tests need a package index, so `make test` leaves them out. They use the model hub where it answers.
"""

import os
import re

import pandas as pd
import pytest

from tests.datasets.test_real_data import mirrored
from tests.desk.desks import Server, eventually
from tests.workspaces import ROOT, Workspace

HUB_ANSWERS = """
from reliefbench.models.encoders.catalogue import TEXT_ENCODER, EncoderUnreachable, installed
try:
    installed(TEXT_ENCODER)
    print("yes")
except EncoderUnreachable:
    print("no")
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = Workspace(tmp_path_factory.mktemp("unpinned"))
    folder.run(f"python -m build --wheel --no-isolation --outdir dist '{ROOT}'")
    folder.run("python -m venv env && env/bin/pip install --quiet dist/*.whl")
    return folder / "env/bin"


@pytest.fixture
def user(programs, tmp_path):
    folder = Workspace(tmp_path, programs)
    folder.environment["HF_HUB_OFFLINE"] = os.environ.get("HF_HUB_OFFLINE", "0")
    return folder


@pytest.fixture
def model_options(user):
    if user.run(f"python -c '{HUB_ANSWERS}'").stdout.strip() == "yes":
        return []
    print("The model hub does not answer, so the encoder was not tried.")
    return ["--words-only"]


def test_the_readme_sorts_an_inbox(user, model_options):
    commands = re.findall(
        r"(?m)^reliefbench (?:practice|start|predict) [^#\n]*", (ROOT / "README.md").read_text()
    )
    practice, start, predict = commands
    user.run(practice)
    user.run(" ".join([start, *model_options]))
    user.run(predict)
    is_rescue = pd.read_excel(user / "sorted.xlsx", engine="calamine")["predicted_rescue"]
    assert is_rescue[:20].sum() > is_rescue[-100:].sum()


def test_a_desk_sorts_what_is_posted(user, programs, model_options):
    with Server(
        user / "flood.db", *model_options, program=[programs / "reliefbench"], cwd=user.path
    ) as server:
        clinic = server.person("Clinic")
        message = {"id": "1", "text": "We need drinking water"}
        assert "water" in eventually(lambda: clinic.post("/api/messages", message).json()["labels"])
        server.stop()
    user.run(" ".join(["reliefbench desk flood.db --export messages.csv", *model_options]))
    assert "We need drinking water" in (user / "messages.csv").read_text("utf-8")


def test_the_sample_builds(user, programs):
    user.run("reliefbench init sample --sample")
    sample = Workspace(user / "sample", programs)
    sample.repro()
    assert sample.metrics("synthetic-mdrm-official", "lr")["test"]["micro_f1"] > 0.5


def test_a_study_is_scored_from_python_in_an_empty_folder(user, tmp_path_factory):
    user.environment["RELIEFBENCH_MIRROR"] = str(mirrored("disaster_response_messages_test.csv").parent)
    user.environment["RELIEFBENCH_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    example = re.search(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))[1]
    printed = user.run("python -", input=example).stdout
    assert re.search(r"LinearSVC \(yours\) +0\.899", printed)
    assert "majority" in printed
