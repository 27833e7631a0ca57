"""Files that dvc.yaml cannot name: DVC sees them change, and a co-author gets them."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from reliefbench import ReliefbenchError
from reliefbench.pipeline.tracking import track, track_images
from reliefbench.pipeline.watched import remove_broken_links, watch, watch_library
from reliefbench.store import paths
from tests.workspaces import Workspace

ESTIMATOR = """from sklearn.naive_bayes import MultinomialNB


class Ours(MultinomialNB):
    def __init__(self, weights=None):
        super().__init__()
        self.weights = weights
"""


def write(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(str(name))
    return list(map(Path, names))


def links_in_git(workspace):
    listing = workspace.run("git add --all && git ls-files --stage .watched").stdout
    return re.findall(r"^120000 .*\t(.*)$", listing, re.MULTILINE)


def is_clean(workspace, stage):
    return workspace.run(f"dvc status --json --with-deps {stage}").stdout.strip() == "{}"


def test_git_gets_only_links_that_hold_in_every_clone(unbuilt, tmp_path):
    watch(paths.WATCHED_OWN, write("mine.py"), in_git=True)
    watch(paths.WATCHED_FILES, write("inputs/bert/config.json"))
    assert links_in_git(unbuilt) == [".watched/own/mine.py"]

    unbuilt.run("git add --force .watched/library")  # as release 0.2 committed it
    watch_library()
    watch(paths.WATCHED_OWN, write("mine.py", tmp_path / "elsewhere/theirs.py"), in_git=True)
    assert links_in_git(unbuilt) == []


def test_watching_other_files_deletes_none_of_the_first(unbuilt):
    files = write("inputs/bert/config.json", "inputs/bert/model.bin", "words.txt")
    for watched in (files[:2], files, []):
        watch(paths.WATCHED_FILES, watched)
    assert [file.read_text() for file in files] == list(map(str, files))


def test_a_folder_that_holds_the_workspace_or_its_outputs_is_not_linked(unbuilt):
    for names in (["a.png", "b.png"], ["data/a/1.png", "data/b/1.png"]):
        watch(paths.watched_images("photos"), write(*names))
        assert set(unbuilt.contents(".watched/images/photos/**/*")) == {
            f".watched/images/photos/{name}" for name in names
        }
    Path("data/a/1.png").unlink()
    remove_broken_links()
    assert not Path(".watched/images/photos/data/a/1.png").is_symlink()


@pytest.mark.slow
def test_changed_and_deleted_images_are_read_again_and_shared(unbuilt, tmp_path):
    (unbuilt / "inputs/photos").mkdir()
    for number in range(8):
        Image.new("RGB", (16, 16), (number * 30, 0, 0)).save(unbuilt / f"inputs/photos/{number}.png")
    rows = [f"photos/{number}.png,{number % 2}" for number in range(8)]
    (unbuilt / "inputs/photos.csv").write_text("\n".join(["image,flood", *rows]))
    (unbuilt / "params.yaml").write_text(
        "datasets:\n  photos: {reader: table, path: inputs/photos.csv, unreadable_images: skip,\n"
        "           columns: {image: image, labels: [flood]}}\n"
    )
    unbuilt.repro("prepare@photos")
    before = pd.read_parquet(unbuilt / "data/prepared/photos.parquet")["digest"]

    Image.new("RGB", (16, 16), "blue").save(unbuilt / "inputs/photos/0.png")
    (unbuilt / "inputs/photos/7.png").unlink()
    assert unbuilt.repro("prepare@photos") == {"prepare@photos"}
    after = pd.read_parquet(unbuilt / "data/prepared/photos.parquet")["digest"]
    assert list(after == before[:7]) == [False] + [True] * 6
    assert is_clean(unbuilt, "prepare@photos inputs/photos.dvc")

    unbuilt.run(f"dvc remote add --default store {tmp_path / 'store'} && dvc push")
    unbuilt.commit()
    unbuilt.run(f"git clone --quiet . {tmp_path / 'clone'}")
    clone = Workspace(tmp_path / "clone")
    clone.run("dvc status && dvc pull --allow-missing")
    assert clone.contents("inputs/photos*", "inputs/*/*") == unbuilt.contents("inputs/photos*", "inputs/*/*")


@pytest.mark.slow
def test_changed_weights_and_own_code_train_their_runs_again(small):
    (small / "mine.py").write_text(ESTIMATOR)
    write("inputs/bert/config.json", "inputs/bert/model.bin")
    small.edit("kind: multinomial-nb, alpha: 1", "kind: mine.Ours, weights: inputs/bert")
    its_stages = {"check", "train@needs-nb"}
    assert small.repro("train") == its_stages

    (small / "inputs/bert/model.bin").rename(small / "inputs/bert/model.safetensors")
    assert small.repro("train") == its_stages
    assert is_clean(small, "train@needs-nb inputs/bert.dvc")

    small.edit("super().__init__()", "super().__init__(alpha=2)", "mine.py")
    assert small.repro("train") == its_stages


@pytest.mark.slow
def test_a_second_clone_needs_only_dvc_pull(small, tmp_path):
    small.run(f"dvc remote add --default store {tmp_path / 'store'} && dvc push")
    small.commit()
    small.run(f"git clone --quiet . {tmp_path / 'clone'}")
    clone = Workspace(tmp_path / "clone")
    clone.run("dvc pull")
    shared = ("inputs/*", "models/*/*", "reports/index.html")
    assert clone.contents(*shared) == small.contents(*shared)
    assert clone.repro() == {"check"}  # which links the library, since that lies outside the workspace


@pytest.mark.slow
def test_the_command_that_tracks_images_beside_their_table_works(unbuilt):
    images = write(*(f"inputs/photos/{number}.png" for number in range(30)))
    table = write("inputs/photos/labels.csv")
    track(table, table)
    with pytest.raises(ReliefbenchError, match="Neither Git nor DVC tracks") as refusal:
        track_images(images, table)
    unbuilt.run(str(refusal.value).partition("go on: ")[2].removesuffix(" && dvc repro"))
    track_images(images, table)
    assert list(unbuilt.contents("inputs/**/*.dvc")) == ["inputs/photos.dvc"]
    assert len(unbuilt.contents("inputs/photos/*")) == 31


def test_inputs_that_git_holds_or_that_lie_elsewhere_are_left_alone(unbuilt, tmp_path):
    shutil.copy("inputs/needs.csv", tmp_path)
    unbuilt.run("git add --force inputs/needs.csv")
    sources = [Path("inputs/needs.csv"), tmp_path / "needs.csv"]
    track(sources, sources)
    assert not list(tmp_path.rglob("*.csv.dvc"))
