from pathlib import Path

import pytest
from PIL import Image
from pillow_heif import from_pillow

from reliefbench import ReliefbenchError
from reliefbench.tables.folders import events_of
from reliefbench.workspace.sample.texts import delimited
from tests.tables.files import added

PARTS = {"train": 8, "dev": 3, "test": 4}
EVENTS = ["kerala_floods_2018", "spain_train_crash_2013"]


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(delimited([["id", "text", "need"], *rows], delimiter="\t"))


def rows(event, part):
    return [
        [f"{event}{part}{i}", f"help {event} {part} {i}", ["water", "food"][i % 2]]
        for i in range(PARTS[part])
    ]


@pytest.fixture
def humaid(tmp_path):
    for part in PARTS:
        for depth, event in enumerate(EVENTS):
            write(tmp_path.joinpath(*["set"] * depth, event, f"{event}_{part}.tsv"), rows(event, part))
        (tmp_path / EVENTS[0] / f"._{EVENTS[0]}_{part}.tsv").write_bytes(b"\0\5\x16\7\xff")
        write(tmp_path / "types" / f"flood_{part}.tsv", rows(EVENTS[0], part)[::-1])
        write(tmp_path / f"all_{part}.tsv", [row for event in EVENTS for row in rows(event, part)])
    (tmp_path / "README.txt").write_bytes(b'"Terms" of use, caf\xe9\n')
    (tmp_path / "about.json").write_text('{"name": "floods"}')
    return tmp_path


def test_events_and_parts_come_from_the_names_and_joined_files_count_once(humaid, caplog):
    table = added(humaid, group_by_file=True, split_by_file=True).table
    sizes = {"train": 8, "validation": 3, "test": 4}
    assert table.groupby(["group", "split"]).size().to_dict() == {
        (event, part): size for event in EVENTS for part, size in sizes.items()
    }
    assert "README.txt" in caplog.text
    assert added(humaid, group_by_file=True).table["group"].value_counts().to_dict() == dict.fromkeys(
        EVENTS, 15
    )
    assert len(added(humaid).table) == 30


def test_a_joined_file_with_further_events_is_left_out_only_where_files_name_events(humaid, caplog):
    write(humaid / "all_train.tsv", [row for event in [*EVENTS, "other"] for row in rows(event, "train")])
    assert len(added(humaid, split_by_file=True).table) == 38
    assert len(added(humaid, group_by_file=True).table) == 30
    assert "8 of its rows are in none of them" in caplog.text


def test_subfolders_are_read_unless_the_entry_says_otherwise(humaid):
    assert len(added(humaid, subfolders=False).table) == 30
    write(humaid / "types" / "more.tsv", rows("other", "dev"))
    assert (len(added(humaid, subfolders=False).table), len(added(humaid).table)) == (30, 33)


def test_a_file_that_names_no_part_or_lacks_one_column_is_refused(humaid):
    write(humaid / "more.tsv", rows("other", "dev"))
    with pytest.raises(ReliefbenchError, match=r"more\.tsv: its name says neither train"):
        added(humaid, split_by_file=True)
    (humaid / "more.tsv").write_text("text\tlabel\nhelp\twater")
    with pytest.raises(ReliefbenchError, match=r'more\.tsv has no column "need"'):
        added(humaid)


@pytest.mark.parametrize(
    ("files", "events"),
    [
        (
            "2012_Italy-tweets_labeled.csv 2013_NY_train_crash-tweets_labeled.csv",
            "2012_Italy 2013_NY_train_crash",
        ),
        ("sms-flood.csv.gz sms-fire.xlsx", "flood fire"),
        ("a/haiti/tweets.csv a/nepal/tweets.csv", "haiti nepal"),
        ("haiti/train.csv haiti/test.csv nepal/Train.csv", "haiti haiti nepal"),
        ("train/haiti.csv test/haiti.csv test/nepal.csv", "haiti haiti nepal"),
        ("flood.csv flood_2.csv", "flood flood_2"),
        ("haiti_train.csv haiti_test.csv", "haiti haiti"),
    ],
)
def test_an_event_is_what_tells_its_files_name_from_the_others(files, events):
    assert events_of(list(map(Path, files.split()))) == events.split()


def test_an_id_may_stand_in_two_events_but_not_twice_in_one(tmp_path):
    write(tmp_path / "a.tsv", rows("a", "train"))
    write(tmp_path / "b.tsv", [*rows("b", "train"), rows("a", "train")[0]])
    table = added(tmp_path, id="id", group_by_file=True).table
    assert list(table.iloc[-1][["id", "source_id"]]) == ["atrain0-2", "atrain0"]
    with pytest.raises(ReliefbenchError, match="which an earlier row has too"):
        added(tmp_path, id="id")


def test_hashed_ids_stay_with_their_rows_when_the_file_is_sorted_or_grows(tmp_path):
    body = [[f"help {i % 5}", ["water", "food"][i % 2]] for i in range(12)]

    def by_id(body):
        return set(
            added(tmp_path / "t.csv", [["text", "need"], *body], repeats="keep").table.itertuples(index=False)
        )

    assert len({row.id for row in by_id(body)}) == 12
    assert by_id(body) == by_id(sorted(body)) < by_id([["new", "food"], *body[::-1]])


@pytest.mark.parametrize("layout", ["{name}", "photos/{part}/{name}", "{name}/{part}"])
def test_a_folder_for_each_class_gives_the_labels(layout, tmp_path):
    for name in ("fire", "flood"):
        for part in PARTS:
            (folder := tmp_path / layout.format(name=name, part=part)).mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (8, 8)).save(folder / f"{part}.JPG")
            (folder / f"._{part}.JPG").write_bytes(b"\0")
    options = {"text": None, "image": "image", "class_folders": True}
    table = added(tmp_path, **options).table
    assert all(f"/{row.need}/" in row.image for row in table.itertuples())
    assert (len(table), "split" in table) == (6, "part" in layout)
    Image.new("RGB", (8, 8)).save(tmp_path / "loose.png")
    with pytest.raises(ReliefbenchError, match=r"loose\.png is in no class's subfolder"):
        added(tmp_path, **options)


def test_an_iphones_photos_are_read_and_other_files_are_counted(tmp_path, caplog):
    for name in ("fire", "flood"):
        (folder := tmp_path / name).mkdir()
        for number in range(3):
            from_pillow(Image.new("RGB", (64, 64), "red")).save(folder / f"{number}.HEIC")
        (folder / "clip.mov").touch()
    assert len(added(tmp_path, text=None, image="image", class_folders=True).table) == 6
    assert (
        "left out 2 file(s) that are hidden or of another kind: fire/clip.mov, flood/clip.mov" in caplog.text
    )
