"""Facts about the real files, checked where a mirror has them."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reliefbench.config.datasets import Dataset, Expected
from reliefbench.config.params import load_params
from reliefbench.config.studies import Study
from reliefbench.datasets import medic, read_dataset
from reliefbench.metrics import label_metrics
from reliefbench.studies import PARTS
from reliefbench.studies.audit import audit
from reliefbench.studies.protocols import experiment_of
from reliefbench.tasks import Task
from reliefbench.workspace.presets import entries_of
from tests.workspaces import ROOT

PARAMS = load_params(ROOT / "params.yaml")
MIRRORS = [*filter(None, os.environ.get("RELIEFBENCH_MIRROR", "").split(os.pathsep)), *PARAMS.runtime.mirrors]


def mirrored(name):
    found = [path for mirror in MIRRORS if (path := Path(ROOT, mirror, name)).exists()]
    return found[0] if found else pytest.skip(f"no mirror has {name}")


def experiment(name):
    study = PARAMS.studies[name]
    folder = [mirrored(file) for file in PARAMS.downloads[study.dataset].files][0].parent  # noqa: RUF015
    prepared = read_dataset(PARAMS.datasets[study.dataset].model_copy(update={"path": str(folder)}))
    return experiment_of(prepared.table, prepared.labels, study)


@pytest.mark.parametrize(
    ("name", "sizes", "positives"),
    [
        ("mdrm-official", (21046, 2629), None),
        ("mdrm-66-33", (17412, 8577), None),
        ("mdrm-disaster", (21046, 2629), (15795, 2210)),
        ("mdrm-medical", (15795, 2210), (8715, 1148)),
        ("mdrm-humanitarian", (15795, 2210), (5142, 716)),
        ("tweets-disaster", (6525, 4351), None),
        ("floods-severity", (396, 265), None),
    ],
)
def test_part_sizes_are_the_papers(name, sizes, positives):
    one = experiment(name)
    rows = [one.rows("main", part) for part in PARTS[::2]]
    assert tuple(map(len, rows)) == sizes
    assert positives in (None, tuple(one.codes[some].sum() for some in rows))


def test_crisislex_has_its_known_parts():
    preset = {section: value for (section, _), (value, _) in entries_of("events").items()}
    folder = [mirrored(file) for file in preset["downloads"]["files"]][0].parent  # noqa: RUF015
    prepared = read_dataset(Dataset(reader="crisislex", path=str(folder)))
    one = experiment_of(prepared.table, prepared.labels, Study(**preset["studies"]))
    rows = [one.rows("main", part) for part in PARTS]
    assert [(len(some), len(set(one.events[some]))) for some in rows] == [(12593, 15), (4237, 5), (4778, 6)]


def test_idrisi_has_its_known_sizes():
    table = read_dataset(Dataset(reader="idrisi", path=str(mirrored("idrisi-ar")))).table
    assert (len(table), table["Information Type"].count(), table["group"].nunique()) == (2600, 2494, 6)


def test_openi_has_its_known_label_counts():
    one = experiment("openi-findings")
    assert (len(one.codes), len(set(one.inputs))) == (3832, 3125)
    assert list(one.codes.sum(axis=0)) == [1363, 455, 375, 332, 305, 274, 196, 163, 161, 132, 125, 125, 118]


@pytest.mark.slow
def test_the_audit_finds_the_known_duplicates():
    tweets, floods, official = (
        audit(experiment(name))[1] for name in ("tweets-disaster", "floods-severity", "mdrm-official")
    )
    assert tweets["repeats"]["examples"] - tweets["repeats"]["distinct"] == 198
    assert (tweets["twins"]["test"]["exact"], tweets["twins"]["test"]["near"]) == (99, 890)
    assert (floods["repeats"]["distinct"], floods["twins"]["test"]["exact"] / 265) == (
        346,
        pytest.approx(0.5, abs=0.06),
    )
    assert official["twins"]["test"]["near"] == 75


def test_medics_label_files_have_their_class_counts_and_majority_scores():
    splits = ("validation", "test")
    table = pd.concat(medic.read_labels(mirrored(medic.FILES[split])).assign(split=split) for split in splits)
    expected = entries_of("medic")["datasets", "medic"][0]["expect"]
    medic.check_content(
        table, Expected(sizes={s: expected["sizes"][s] for s in splits}, classes=expected["classes"]), Path()
    )
    task = Task("multiclass", list(medic.CLASSES), medic.CLASSES)
    truth = task.encode(table[table["split"] == "test"])
    majority = np.tile([np.bincount(column).argmax() for column in truth.T], (len(truth), 1))
    assert [
        round(100 * each["weighted_f1"], 1) for each in label_metrics(task, truth, majority).values()
    ] == [41.0, 37.9, 42.9, 51.7]


@pytest.mark.slow
def test_the_tweets_can_be_added_as_a_users_file(empty):
    file = mirrored("socialmedia-disaster-tweets-DFE.csv").resolve()
    command = f"reliefbench add {file} --text text --label choose_one --encoding latin-1"
    assert "10,876 examples of text" in empty.run(f"{command} --name plain").stdout
    empty.run(f"{command} --name grouped --group keyword")
    empty.repro("evaluate@plain split@grouped")
    assert empty.metrics("plain", "lr")["test"]["choose_one"]["weighted_f1"] > 0.75
    assert pd.read_parquet(empty / "data/studies/plain/examples.parquet")["choose_one"].nunique() == 3
    rows = pd.read_parquet(empty / "data/studies/grouped/splits.parquet").merge(
        pd.read_parquet(empty / "data/studies/grouped/examples.parquet")
    )
    assert rows.groupby(["partition", "group"])["part"].nunique().max() == 1
