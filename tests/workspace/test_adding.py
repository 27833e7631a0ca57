import pandas as pd

from reliefbench.workspace.sample.texts import delimited


def test_editing_the_users_file_reruns_what_depends_on_it(empty, built):
    empty.run(f"cp {built / 'sample/messages.csv'} .")
    added = empty.run(
        "reliefbench add messages.csv --name needs --text message --label needs --date received"
    ).stdout
    assert "240 examples of text" in added
    assert "Protocol: date (168 train, 24 validation, 48 test)" in added
    empty.repro("split@needs")
    assert "messages.csv\n" not in empty.run("git status --porcelain").stdout
    empty.edit("Event A,2025-01-01", "Event A,2026-01-01", "messages.csv")
    assert empty.repro("split@needs") == {"prepare@needs", "split@needs"}


def test_add_writes_nothing_when_it_refuses_or_is_only_asked(empty, built):
    before = empty.contents("params.yaml", "**/*.dvc", ".gitignore")
    command = f"reliefbench add {built / 'sample/messages.csv'} --text message"
    assert 'Did you mean "Needs"?' in empty.refusal(f"{command} --name n --label neds")
    assert "use letters, digits" in empty.refusal(f"{command} --name 'a; b' --label needs")
    assert "Task: multiclass" in empty.run(f"{command} --name n --label event --dry-run").stdout
    assert empty.contents("params.yaml", "**/*.dvc", ".gitignore") == before


def test_many_groups_get_five_folds_and_several_files_one_folder(empty):
    for name, start in (("a.csv", 0), ("b.csv", 50)):
        rows = [[f"text {i}", i % 2, f"event {i // 4}"] for i in range(start, start + 50)]
        (empty.path.parent / name).write_bytes(delimited([["text", "urgent", "event"], *rows]))
    output = empty.run(
        "reliefbench add ../b.csv ../a.csv --name u --text text --label urgent --group event"
    ).stdout
    assert "25 groups in 5 folds" in output
    assert "100 rows" in empty.run("dvc repro prepare@u").output


def test_a_table_of_image_paths_goes_from_add_to_predict(empty, built):
    empty.run(f"cp -r {built / 'data/images/synthetic-medic'} inputs")
    empty.run("reliefbench add inputs/MEDIC_train.tsv --name photos --image image_path --label informative")
    empty.repro()
    assert empty.metrics("photos", "pixels-svc")["test"]["weighted_f1"] > 0.7
    empty.run("reliefbench predict photos pixels-svc inputs/MEDIC_test.tsv --output out.csv")
    table = pd.read_csv(empty / "out.csv")
    assert (table["informative"] == table["predicted_informative"]).mean() > 0.7
