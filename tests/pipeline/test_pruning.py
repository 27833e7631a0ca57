"""`check` clears away what the pipeline wrote for an entry that is gone, and nothing else."""

import pytest
from dvc.utils.serialize import modify_yaml

from reliefbench.config.params import load_params
from reliefbench.pipeline.digests import text_md5
from reliefbench.pipeline.stale_files import prune

pytestmark = pytest.mark.slow
RUN = "  needs-nb: {study: needs, model: nb}\n"
ITS_FILES = ("*/needs/nb.*", "data/*/needs/nb.*")


@pytest.mark.parametrize("remembers", ["dvc.lock", "data/owned.json"])
def test_a_run_that_is_taken_out_leaves_nothing_behind(remembers, small):
    assert len(small.contents(*ITS_FILES)) == 4
    small.edit(RUN, "")
    if remembers == "dvc.lock":  # as in a clone that has only pulled
        (small / "data/owned.json").unlink()
    else:  # as after a change of branch
        with modify_yaml(small / "dvc.lock") as lock:
            del lock["stages"]["train@needs-nb"]
    prune(load_params())
    assert not small.contents(*ITS_FILES)
    assert "train@needs-nb" not in (small / "dvc.lock").read_text()
    assert small.contents("models/needs/majority.zip")


@pytest.mark.parametrize("run_stays", [True, False])
def test_an_output_that_a_user_added_to_a_built_in_stage_stays(run_stays, small):
    (small / "models/needs/nb-notes.zip").write_text("mine")
    with modify_yaml(small / "dvc.lock") as lock:
        lock["stages"]["train@needs-nb"]["outs"].append(
            {"path": "models/needs/nb-notes.zip", "hash": "md5", "md5": text_md5("mine"), "size": 4}
        )
    if not run_stays:
        small.edit(RUN, "")
    prune(load_params())
    assert (small / "models/needs/nb-notes.zip").read_text() == "mine"


def test_a_users_files_stay_even_in_the_place_of_an_output(small):
    mine = ["models/needs/my.zip", "models/needs/nb.zip", "metrics/notes/x.json", "reports/plots/x/a"]
    for name in mine:
        (small / name).parent.mkdir(exist_ok=True)
        (small / name).write_text("mine")
    small.edit(RUN, "")
    prune(load_params())
    assert small.contents(*mine) == dict.fromkeys(mine, b"mine")


def test_an_output_that_has_become_a_source_stays(small):
    small.edit("  needs:\n    reader", "  kept:\n    reader")
    small.edit("dataset: needs", "dataset: kept")
    small.edit("inputs/needs.csv", "data/prepared/needs.parquet")
    prune(load_params())
    assert (small / "data/prepared/needs.parquet").exists()
