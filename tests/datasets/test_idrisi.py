import hashlib
import json
from pathlib import Path

import pytest
from pydantic import ValidationError

import schemas
from reliefbench import ReliefbenchError
from reliefbench.config.datasets import Dataset, Download
from reliefbench.config.params import Params
from reliefbench.config.studies import Study
from reliefbench.datasets import crisislex, idrisi, read_dataset
from reliefbench.datasets.transfer import join
from reliefbench.studies import PARTS
from reliefbench.studies.protocols import experiment_of
from reliefbench.workspace.presets import entries_of
from stages import download

PEOPLE = "affected_individuals_and_help"
ADVICE = "caution_advice_and_crisis_updates"
DAMAGE = "infrastructure_and_utilities_damage"


def write_event(file, classes):
    file.parent.mkdir(parents=True, exist_ok=True)
    tweets = [
        {"tweet_id": f"{file.parent.name}{number}", "user_id": "424242", "text": f"سيول {file} {number}"}
        | {"info_class": name, "location_mentions": [{"text": "عمان"}]}
        for number, name in enumerate(classes)
    ]
    file.write_text("".join(json.dumps(tweet) + "\n" for tweet in tweets))


def read(folder):
    prepared = read_dataset(Dataset(reader="idrisi", path=str(folder)))
    schemas.prepared_schema(prepared).validate(prepared.table)
    return prepared


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_folder_is_the_event_and_no_user_id_is_read():
    write_event(Path("idrisi/flood/train.jsonl"), [PEOPLE, f"{ADVICE},{DAMAGE}"])
    write_event(Path("idrisi/storm/dev.jsonl"), [DAMAGE])
    table = read("idrisi").table
    assert table[["group", "Information Type"]].fillna("").to_numpy().tolist() == [
        ["flood", "Affected individuals"],
        ["flood", ""],
        ["storm", "Infrastructure and utilities"],
    ]
    assert "424242" not in table.to_csv()


def test_an_unknown_class_is_refused():
    write_event(Path("idrisi/flood/train.jsonl"), [PEOPLE, f"{ADVICE},gossip"])
    with pytest.raises(ReliefbenchError, match=r'train\.jsonl, row 2, column "info_class"'):
        read("idrisi")


def test_the_preset_has_three_classes_and_only_tests_on_arabic():
    write_event(Path("idrisi/flood/train.jsonl"), [PEOPLE, ADVICE, DAMAGE, f"{PEOPLE},{ADVICE}"])
    classes = crisislex.CLASSES["Information Type"]
    rows = [f"{number},about {name},Media,{name},Not related\n" for number, name in enumerate(classes)]
    header = "Tweet ID, Tweet Text, Information Source, Information Type, Informativeness\n"
    Path("2012_A-tweets_labeled.csv").write_text(header + "".join(rows))
    joined = join(read_dataset(Dataset(reader="crisislex", path=".")), read("idrisi"))
    study = Study(**entries_of("languages")["studies", "crisislex-to-arabic"].value)
    experiment = experiment_of(joined.table, joined.labels, study)
    assert experiment.task.classes == {"Information Type": list(idrisi.CLASSES.values())}
    events = [experiment.events[experiment.rows("main", part)].tolist() for part in PARTS]
    assert events == [["2012_A"] * 3, [], ["flood"] * 3]


@pytest.mark.parametrize("source", ["mirror", "mirror/tweets", "server"])
def test_files_in_subfolders_are_downloaded(source, server, monkeypatch):
    names = ["flood/dev.jsonl", "storm/dev.jsonl"]
    server.content = b"{}\n"
    for name in names:
        Path(source, name).parent.mkdir(parents=True)
        Path(source, name).write_bytes(server.content)
    write_event(Path("data/raw/tweets/flood/stale.jsonl"), [PEOPLE])
    write_event(Path("data/raw/tweets/stale/dev.jsonl"), [PEOPLE])
    monkeypatch.setenv("RELIEFBENCH_MIRROR", "mirror")
    files = dict.fromkeys(names, hashlib.sha256(server.content).hexdigest())

    download.main(Params(downloads={"tweets": Download(files=files, urls=[server.url])}), "tweets")
    raw = Path("data/raw/tweets")
    assert sorted(file.relative_to(raw).as_posix() for file in raw.rglob("*.jsonl")) == names
    assert bool(server.starts) == (source == "server")


@pytest.mark.parametrize("name", ["../a.csv", "a/../../b.csv", "/a.csv", "a//b.csv", "a\\b.csv"])
def test_a_file_cannot_lie_outside_its_download(name):
    with pytest.raises(ValidationError):
        Download(files={name: "a" * 64})
