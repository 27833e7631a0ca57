import shutil

import pytest

import schemas
from reliefbench import ReliefbenchError
from reliefbench.config.datasets import Dataset, Download
from reliefbench.config.studies import Study
from reliefbench.datasets import read_dataset
from reliefbench.studies import PARTS
from reliefbench.studies.protocols import experiment_of
from reliefbench.workspace.presets import entries_of
from tests.datasets.humaid import EVENTS, write_humaid

HEADER = "Tweet ID, Tweet Text, Information Source, Information Type, Informativeness\n"


def read(reader, folder):
    prepared = read_dataset(Dataset(reader=reader, path=str(folder)))
    schemas.prepared_schema(prepared).validate(prepared.table)
    return prepared


def humaid_study(name, folder):
    prepared = read("humaid", folder)
    return experiment_of(prepared.table, prepared.labels, Study(**entries_of("humaid")["studies", name][0]))


def test_crisislex_takes_the_event_from_the_files_name(tmp_path):
    row = '"{}","help, now",Media,{},Not related\n'
    (tmp_path / "2012_A-tweets_labeled.csv").write_text(HEADER + row.format(7, "Not labeled"))
    (tmp_path / "2013_B-tweets_labeled.csv").write_text(HEADER + row.format(7, "Caution and advice"))
    table = read("crisislex", tmp_path).table
    assert table[["id", "text", "group", "Information Type"]].fillna("").to_numpy().tolist() == [
        ["7", "help, now", "2012_A", ""],
        ["7-2", "help, now", "2013_B", "Caution and advice"],
    ]
    (tmp_path / "2013_B-tweets_labeled.csv").write_text(HEADER + row.format(7, "Gossip"))
    with pytest.raises(ReliefbenchError, match='row 2, column "Information Type": found "Gossip"'):
        read("crisislex", tmp_path)


def test_each_crisislex_file_has_a_folder_of_its_own():
    download = Download(**entries_of("events")["downloads", "crisislex"][0])
    (url,) = download.urls_of("2013_Manila_floods-tweets_labeled.csv")
    assert url.endswith("/data/CrisisLexT26/2013_Manila_floods")


def test_humaid_counts_each_row_once(tmp_path, caplog):
    shutil.copytree(write_humaid(tmp_path) / "events_set1", tmp_path / "old/copy")
    experiment = humaid_study("humaid-official", tmp_path)
    assert [len(experiment.rows("main", part)) for part in PARTS] == [150, 50, 50]
    assert (set(experiment.events), experiment.task.sizes) == (set(EVENTS), [10])
    assert "5 of HumAID's 19 events" in caplog.text
    next((tmp_path / "old").rglob("z*_test.tsv")).write_text("tweet_id\ttweet_text\tclass_label\n")
    with pytest.raises(ReliefbenchError, match=r"zeta_floods_2016_test\.tsv differ"):
        read("humaid", tmp_path)


def test_humaid_by_time_has_12_3_and_4_events_and_nine_classes(tmp_path):
    events = [f"storm_{name}_2018" for name in "zyxwvutsrqponmlkjih"]
    experiment = humaid_study("humaid-later-events", write_humaid(tmp_path, events))
    found = [set(experiment.events[experiment.rows("main", part)]) for part in PARTS]
    assert found == [set(events[:12]), set(events[12:15]), set(events[15:])]
    assert "missing_or_found_people" not in experiment.task.classes["class_label"]
    assert (experiment.examples["class_label"] == "injured_or_dead_people").mean() == 0.2
