import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from reliefbench import ReliefbenchError
from reliefbench.cli import app
from reliefbench.config.params import load_params
from reliefbench.datasets import read_dataset
from reliefbench.studies.protocols import experiment_of
from reliefbench.workspace.params_text import ParamsText
from reliefbench.workspace.sample.texts import delimited
from tests.datasets.humaid import EVENTS, write_humaid
from tests.examples import text_table
from tests.tables.files import WRITERS
from tests.workspaces import ROOT

HUMAID = "--name x --text tweet_text --label class_label"
NEEDS = "--text text --label need"


@pytest.fixture
def add(tmp_path, monkeypatch):
    """The command, run in this process in a workspace with no DVC. It returns what was printed."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    Path("params.yaml").write_text(ParamsText((ROOT / "params.yaml").read_text()).only("models"))
    monkeypatch.setattr("reliefbench.workspace.new_study.input_files.is_ignored", lambda path: True)

    def run(arguments):
        done = CliRunner().invoke(app, ["add", *shlex.split(arguments)], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return run


def as_the_pipeline_splits(name="x"):
    params = load_params()
    prepared = read_dataset(params.datasets[name])
    return experiment_of(prepared.table, prepared.labels, params.studies[name])


def write_needs(path, count=60, seed=0):
    table = text_table("multiclass", count, seed)[0].drop(columns="id")
    table.to_csv(path, index=False)
    return table


@pytest.mark.slow
def test_editing_the_users_file_reruns_what_depends_on_it(empty, built):
    empty.run(f"cp {built / 'sample/messages.csv'} .")
    added = empty.run(
        "reliefbench add messages.csv --name needs --text message --label needs --date received"
    ).stdout
    assert "240 examples of text" in added
    assert "Protocol: date (192 train, 48 test)" in added
    empty.repro("split@needs")
    assert "messages.csv\n" not in empty.run("git status --porcelain").stdout
    empty.edit("Event A,2025-01-01", "Event A,2026-01-01", "messages.csv")
    assert empty.repro("split@needs") == {"prepare@needs", "split@needs"}


@pytest.mark.slow
def test_add_writes_nothing_when_it_refuses_or_is_only_asked(empty, built):
    before = empty.contents("params.yaml", "**/*.dvc", ".gitignore")
    command = f"reliefbench add {built / 'sample/messages.csv'} --text message"
    assert 'Did you mean "Needs"?' in empty.refusal(f"{command} --name n --label neds")
    assert "use letters, digits" in empty.refusal(f"{command} --name 'a; b' --label needs")
    assert "Task: multiclass" in empty.run(f"{command} --name n --label event --dry-run").stdout
    assert empty.contents("params.yaml", "**/*.dvc", ".gitignore") == before


@pytest.mark.slow
def test_many_groups_get_five_folds_and_several_files_one_folder(empty):
    for name, start in (("a.csv", 0), ("b.csv", 50)):
        rows = [[f"text {i}", i % 2, f"event {i // 4}"] for i in range(start, start + 50)]
        (empty.path.parent / name).write_bytes(delimited([["text", "urgent", "event"], *rows]))
    output = empty.run(
        "reliefbench add ../b.csv ../a.csv --name u --text text --label urgent --group event"
    ).stdout
    assert "25 groups in 5 folds" in output
    assert "100 rows" in empty.run("dvc repro prepare@u").output


@pytest.mark.slow
def test_a_table_of_image_paths_goes_from_add_to_predict(empty, built):
    empty.run(f"cp -r {built / 'data/images/synthetic-medic'} inputs")
    empty.run("reliefbench add inputs/MEDIC_train.tsv --name photos --image image_path --label informative")
    empty.repro()
    assert empty.metrics("photos", "pixels-svc")["test"]["weighted_f1"] > 0.7
    empty.run("reliefbench predict photos pixels-svc inputs/MEDIC_test.tsv --output out.csv")
    table = pd.read_csv(empty / "out.csv")
    assert (table["informative"] == table["predicted_informative"]).mean() > 0.7


@pytest.mark.slow
def test_a_folder_of_events_gives_scores_per_held_out_event_in_three_commands(empty):
    folder = write_humaid(empty.path.parent / "humaid")
    empty.run(f"reliefbench add {folder} {HUMAID} --group-by-file --protocol later-groups --id tweet_id")
    params = load_params(empty / "params.yaml")
    # Each other baseline would only add a stage's start to the time.
    text = ParamsText((empty / "params.yaml").read_text())
    (empty / "params.yaml").write_text(
        text.changed({("runs", run): [] for run in params.runs if run != "x-new-event"})
    )
    empty.repro()
    scores = empty.metrics("x", "new-event")["events"]["weighted_f1"]
    assert list(scores) == EVENTS[-1:]
    assert min(scores.values()) > 0.9


@pytest.mark.slow
def test_a_table_outside_the_workspace_is_found_from_a_temporary_copy(empty):
    write_needs(empty.path.parent / "needs.csv")
    empty.run(f"reliefbench add ../needs.csv --name x {NEEDS}")
    empty.commit()
    assert "x: 60 rows" in empty.run("dvc exp run --temp prepare@x").output


@pytest.mark.slow
def test_of_several_adds_at_once_none_is_lost(empty):
    write_needs(empty.path.parent / "needs.csv")
    running = [empty.start(f"reliefbench add ../needs.csv --name {name} {NEEDS}") for name in "abc"]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert sorted(load_params(empty / "params.yaml").studies) == list("abc")


def test_an_add_that_was_cut_short_can_be_run_again(add, monkeypatch):
    for seed, name in enumerate(["../a.csv", "../b.csv"]):
        write_needs(name, seed=seed)
    copy = shutil.copyfile
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", lambda old, new: copy(old if old.name == "a.csv" else "lost", new))
        with pytest.raises(FileNotFoundError):
            add(f"../a.csv ../b.csv --name x {NEEDS}")
    assert [file.name for file in Path("inputs/x").iterdir()] == ["a.csv"]
    assert "reads inputs/x." in add(f"../a.csv ../b.csv --name x {NEEDS}")
    assert len(as_the_pipeline_splits().examples) == 120


def test_copies_never_join_or_replace_a_users_own_files(add):
    Path("inputs/x").mkdir(parents=True)
    for seed, name in enumerate(["../a.csv", "../b.csv", "inputs/x/a.csv"]):
        write_needs(name, seed=seed)
    own = Path("inputs/x/a.csv").read_bytes()
    assert "reads inputs/x-2." in add(f"../a.csv ../b.csv --name x {NEEDS}")
    assert [file.read_bytes() for file in Path("inputs/x").iterdir()] == [own]


def test_added_and_sorted_rows_leave_the_others_their_ids_and_parts(add):
    table = write_needs("needs.csv", 520)
    table[:500].to_csv("needs.csv", index=False)
    add(f"needs.csv --name x {NEEDS} --protocol holdout")
    before = as_the_pipeline_splits()
    table.sort_values("text").to_csv("needs.csv", index=False)
    after = as_the_pipeline_splits()
    assert (
        len(
            before.splits.merge(before.examples).merge(
                after.splits.merge(after.examples), on=["id", "part", "text"]
            )
        )
        == 500
    )


def test_events_and_parts_come_from_the_files_names(add):
    printed = add(f"{write_humaid(Path('../humaid'))} {HUMAID} --group-by-file --split-by-file")
    assert "Protocol: official (150 train, 50 validation, 50 test)" in printed
    for event in EVENTS:
        assert f"50  {event} (30 train, 10 validation, 10 test)" in printed
    assert "new-event" in load_params().models_of("x")


def test_several_folders_are_copied_with_their_events(add):
    for seed, event in enumerate(["haiti", "nepal", "chile"]):
        Path("..", event).mkdir()
        write_needs(f"../{event}/messages.csv", seed=seed)
    printed = add(f"../haiti ../nepal ../chile/messages.csv --name x {NEEDS} --group-by-file")
    assert "3 groups in 3 folds" in printed
    assert set(as_the_pipeline_splits().events) == {"haiti", "nepal", "chile"}


def test_the_options_shape_the_study(add):
    options = "--group-by-file --protocol later-groups --id tweet_id --headline macro_f1 --deduplicate"
    printed = add(f"{write_humaid(Path('../humaid'))} {HUMAID} {options} --drop Not_Humanitarian")
    assert f"45  {EVENTS[3]} (validation)\n       45  {EVENTS[4]} (test)" in printed
    experiment = as_the_pipeline_splits()
    assert (experiment.metric, experiment.task.sizes) == ("macro_f1", [9])
    assert load_params().studies["x"].deduplicate == "retweets"


def test_a_positive_class_makes_the_task_binary(add):
    table = write_needs("needs.csv")
    table.assign(need=table["need"].eq("water").map({True: "on-topic", False: "off-topic"})).to_csv(
        "needs.csv"
    )
    assert "Task: binary" in add(f"needs.csv --name x {NEEDS} --positive On-Topic")
    assert list(as_the_pipeline_splits().codes[:, 0]) == list(table["need"] == "water")


def test_a_folder_of_images_by_class_needs_no_column(add):
    for colour in ("red", "blue"):
        Path("photos", colour).mkdir(parents=True)
        for side in range(8, 14):
            Image.new("RGB", (side, side), colour).save(f"photos/{colour}/{side}.png")
    assert "Models: majority, pixels-lr, pixels-svc" in add("photos --name x")
    assert as_the_pipeline_splits().task.classes == {"class": ["blue", "red"]}
    assert "dinov2" not in load_params().encoders

    add("--name x --pretrained")
    add("photos --name y --pretrained")
    params = load_params()
    assert params.encoders["dinov2"].kind == "dinov2-small"
    assert {"dinov2-lr", "dinov2-svc", "dinov2-nb"} < set(params.models_of("x")) == set(params.models_of("y"))


def test_the_pretrained_model_is_offered_by_a_command_that_works(add):
    write_needs("needs.csv")
    offer = add(f"needs.csv --name x {NEEDS}").partition("reliefbench add ")[2].splitlines()[0]
    assert "multilingual" not in load_params().models
    add(f"{offer} --dry-run")
    assert "multilingual" not in load_params().models
    add(offer)
    assert "multilingual" in load_params().models_of("x")
    with pytest.raises(ReliefbenchError, match="has its pretrained models already"):
        add(offer)
    for arguments in ("--name x", f"--name z {NEEDS} --pretrained"):
        with pytest.raises(ReliefbenchError, match="Name the file"):
            add(arguments)

    assert "--pretrained" not in add(f"needs.csv --name y {NEEDS} --pretrained")
    assert "multilingual" in load_params().models_of("y")


@pytest.mark.parametrize(
    "places", ["both.zip", "pair", "pair/disaster_messages.csv pair/disaster_categories.csv"]
)
def test_udacitys_two_files_need_no_column(add, places):
    pair = {
        "disaster_messages.csv": [
            ["id", "message", "genre"],
            *([i, f"text {i}", "direct"] for i in range(30)),
        ],
        "disaster_categories.csv": [
            ["id", "categories"],
            *([i, f"related-{i % 3};water-{i % 2}"] for i in range(30)),
        ],
    }
    Path("pair").mkdir()
    for name, rows in pair.items():
        Path("pair", name).write_bytes(delimited(rows))
    shutil.make_archive("both", "zip", "pair")
    with pytest.raises(ReliefbenchError, match="Their columns are known"):
        add(f"{places} --name x --text message --label categories")
    assert "10  left out: related is 2" in add(f"{places} --name x")
    assert as_the_pipeline_splits().codes.sum(axis=0).tolist() == [10, 10]


def test_the_baselines_suit_the_tables_script(add):
    rows = [
        [f"हमें {word} चाहिए {i}", need]
        for i in range(20)
        for need, word in (("water", "पानी"), ("food", "खाना"))
    ]
    Path("needs.csv").write_bytes(delimited([["text", "need"], *rows]))
    assert "40 have combining marks" in add(f"needs.csv --name x {NEEDS}")
    assert load_params().runs["x-lr"].settings == {"features": {"analyzer": "any-script"}}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"needs.csv {NEEDS} --protocol later-groups", "needs --group or --group-by-file"),
        (f"needs.csv {NEEDS} --protocol later-groups --group-by-file", "in order by --date, or by an --id"),
        (f"needs.csv {NEEDS} --group event --group-by-file", "either --group or --group-by-file"),
        (f"needs.csv {NEEDS} --headline f1", "is scored by weighted_f1 or macro_f1"),
        (f"needs.csv {NEEDS} --drop watr", 'Did you mean "water"'),
        (f"needs.csv ./needs.csv {NEEDS}", "is given twice"),
        (f".. {NEEDS}", "holds this workspace"),
        ("needs.csv --text text", "with --label"),
    ],
)
def test_options_that_cannot_work_are_refused(add, arguments, message):
    write_needs("needs.csv")
    with pytest.raises(ReliefbenchError, match=message):
        add(f"{arguments} --name x")


def test_the_first_filled_of_several_text_columns_is_the_message(add):
    rows = [["Description", "Description", "Details", "need"]]
    for number in range(30):
        cells = ["", "", "", ["water", "food"][number % 2]]
        cells[number % 3] = f"text {number}"
        rows.append(cells)
    rows[1][2] = "a later column"
    Path("posts.csv").write_bytes(delimited(rows))
    add("posts.csv --name x --text Description --text Details --label need")
    assert load_params().datasets["x"].columns.text == ["Description", "Details"]
    assert sorted(as_the_pipeline_splits().examples["text"]) == sorted(f"text {n}" for n in range(30))


def test_the_pipeline_reads_an_export_as_add_did(add):
    rows = [["text", "need", "status", "sent"]]
    for number in range(90):
        status = "rejected" if number % 30 == 0 else "approved"
        rows.append(
            [f"text {number % 30}", ["EU", "NA"][number % 2], status, f"2026-03-{number % 30 + 1} 9:00 PST"]
        )
    Path("export.csv").write_bytes(delimited(rows))
    options = "--keep-classes NA --rejected-rows skip --date sent --time-zones PST=+08:00"
    assert "29 examples" in add(f"export.csv --name x {NEEDS} {options}")
    assert load_params().datasets["x"].columns.repeats == "majority"
    assert as_the_pipeline_splits().task.classes == {"need": ["EU", "NA"]}
    assert len(as_the_pipeline_splits().examples) == 29


LISTS = [["water"], ["food"], ["fuel"], ["water", "food"], ["food", "fuel"]] * 6
# As in the manual: each tool's file name, columns of messages and labels, cell and options.
EXPORTS = {
    "KoboToolbox": ("t.xlsx", "message", "needs", " ".join, "--separator space"),
    "Ushahidi": ("t.csv", "DESCRIPTION", "CATEGORY", lambda names: ", ".join(names) + ", ", ""),
    "Google Forms": ("t.csv", "Message", "Needs", ", ".join, ""),
    "Label Studio": ("t.csv", "text", "needs", lambda names: json.dumps({"choices": names}), ""),
    "doccano's JSON Lines": ("t.jsonl", "text", "label", list, "--empty-labels skip"),
    "doccano's CSV": ("t.csv", "text", "label", "#".join, "--empty-labels skip"),
    "Prodigy": ("t.jsonl", "text", "accept", list, ""),
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_each_tools_way_of_listing_labels_gives_the_same_study(add, tool):
    file, text, label, spell, options = EXPORTS[tool]
    rows = [[text, label], *([f"text {number}", spell(names)] for number, names in enumerate(LISTS))]
    Path(file).write_bytes(WRITERS[file](rows))
    printed = add(f"{file} --name x --text {text} --label {label} {options}")
    assert "18  food\n       12  fuel\n       12  water" in printed


def test_a_large_table_gets_the_same_study_without_the_whole_search(add, monkeypatch):
    write_needs("needs.csv", 300)
    assert "approximate" not in add(f"needs.csv --name x {NEEDS} --protocol holdout")
    for module in ("new_study", "new_study.study"):
        monkeypatch.setattr(f"reliefbench.workspace.{module}.MOST_ROWS_SEARCHED", 200)
    assert "approximate" in add(f"needs.csv --name y {NEEDS} --protocol holdout")
    studies = load_params().studies
    assert studies["y"].protocol == studies["x"].protocol
    assert studies["y"].protocol.together == "near-duplicates"
