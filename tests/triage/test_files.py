"""Drafts, and what a saved model may hold."""

import json
import stat
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from reliefbench import Classifier, Model, ReliefbenchError, load_model, save_model
from reliefbench.models.blend import Blend
from reliefbench.models.model_file import Unopened, read_card
from reliefbench.store.files import replacing, write_text
from tests.examples import text_training_data


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with replacing(path := tmp_path / "out.csv") as first, first.open("w", buffering=1) as file:
        file.write("first\n")
        write_text(path, "the second, which is longer\n")
        file.write("still first\n")
    assert path.read_text() == "first\nstill first\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode_and_its_draft_is_private(tmp_path, mode):
    (path := tmp_path / f"[{'é' * 120}].csv").touch()
    path.chmod(mode)
    with replacing(path) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_the_next_writer_deletes_a_draft_that_a_kill_has_left(tmp_path):
    dying = "import os, pathlib; from reliefbench.store.files import replacing\n"
    dying += "with replacing(pathlib.Path('a[1].csv')): os._exit(9)"
    subprocess.run([sys.executable, "-c", dying], cwd=tmp_path)
    assert {file.suffix for file in tmp_path.iterdir()} == {".partial"}
    write_text(tmp_path / "a[1].csv", "whole")
    assert [file.name for file in tmp_path.iterdir()] == ["a[1].csv"]


def test_a_private_file_is_its_owners_alone(tmp_path):
    (path := tmp_path / "out.csv").touch(0o644)
    with replacing(path, private=True) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


class Prior(Classifier):
    def _learn(self, training_data):
        self.shares_ = training_data.codes.mean(axis=0)

    def _label(self, inputs):
        scores = np.tile(self.shares_, (len(inputs), 1))
        return self.task_.decide(scores, 0.5), scores


def test_a_users_classifier_is_blended_unopened_and_only_its_own_type_needs_trust(tmp_path):
    training_data = text_training_data("multilabel")
    members = [
        Model({"kind": f"{__name__}.Prior"}).learn(training_data),
        Model({"kind": "lr"}, {"kind": "tfidf"}).learn(training_data),
    ]
    for number, member in enumerate(members):
        save_model(member, tmp_path / f"{number}.zip")
    blend = Blend(Unopened(tmp_path / "0.zip"), Unopened(tmp_path / "1.zip"))
    blend.task_, blend.sole_classes_, blend.threshold_, blend.notes_ = training_data.task, [], 0.5, []
    save_model(blend, tmp_path / "blend.zip")
    with pytest.raises(ReliefbenchError, match=rf"add --trust {__name__}\.Prior$"):
        load_model(tmp_path / "blend.zip")
    assert read_card(tmp_path / "blend.zip")[1] == training_data.task
    scores = load_model(tmp_path / "blend.zip", [f"{__name__}.Prior"]).label(training_data.inputs)[1]
    assert scores == pytest.approx(
        np.mean([member.label(training_data.inputs)[1] for member in members], axis=0)
    )


def test_our_types_are_trusted_under_the_paths_of_format_1(tmp_path):
    save_model(Prior().learn(text_training_data("binary")), tmp_path / "new.zip")
    with zipfile.ZipFile(tmp_path / "new.zip") as new, zipfile.ZipFile(tmp_path / "old.zip", "w") as old:
        old.writestr("model.json", json.dumps({"format": 1, "model": {"skops": "0.skops"}}))
        with zipfile.ZipFile(new.open("0.skops")) as inner, old.open("0.skops", "w") as member:
            assert b'"reliefbench.tasks"' in inner.read("schema.json")
            with zipfile.ZipFile(member, "w") as copy:
                for name in inner.namelist():
                    copy.writestr(name, inner.read(name).replace(b"bench.tasks", b"bench.frame.tasks"))
    assert load_model(tmp_path / "old.zip", [f"{__name__}.Prior"]).task_.targets == ["water"]
