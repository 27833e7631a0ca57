"""A reviewer's bundle, made from a workspace that is full of its author's traces."""

import io
import json
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from openpyxl.comments import Comment

from reliefbench import ReliefbenchError
from reliefbench.workspace.bundle.contents import library_files, write_bundle
from reliefbench.workspace.bundle.verification import verify
from tests.workspaces import ROOT, Workspace, small_workspace

NAME = "Zephyrine Quillfeather"
TRACES = [
    "zephyrine",
    "quillfeather",
    "lab.example.org",
    "salaries",
    "+509 555",
    "labeller@",
    "unused slice",
    "unused data",
]
OWN_MODEL = """\
from sklearn.naive_bayes import MultinomialNB


class Mine(MultinomialNB):
    pass
"""


def messages():
    rows = []
    for number in range(60):
        water = int(number % 3 > 0)
        wording = "no water left" if water != (number % 7 == 0) else "the road is open"
        camp = min(number, 45)  # so that some are copies
        rows.append((f"m{number}", f"{wording} at camp{camp} in the hills", water, f"region{number % 2}"))
    return pd.DataFrame(rows, columns=["id", "message", "water", "region"])


def signed_workbook(table):
    book = openpyxl.Workbook()
    book.properties.creator = NAME
    for row in [list(table), *table.to_numpy().tolist()]:
        book.active.append(row)
    book.active["A2"].comment = Comment("Checked.", NAME)
    hidden = book.create_sheet("contacts")
    hidden.sheet_state = "hidden"
    hidden.append(["labeller@ngo.example"])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def readable(content):
    """Everything in a file as one text in lower case, through any zips and Parquet files."""
    parts = [content.decode(errors="replace")]
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts += [readable(archive.read(name)) for name in archive.namelist()]
    if content.startswith(b"PAR1"):
        parts.append(pd.read_parquet(io.BytesIO(content)).to_csv())
    return "\n".join(parts).lower()


def readable_bundle(bundle):
    """The same for a bundle, less the library's own code."""
    with zipfile.ZipFile(bundle) as archive:
        names = [name for name in archive.namelist() if "/library/" not in name]
        return "\n".join(f"{name}\n{readable(archive.read(name))}" for name in names)


@pytest.fixture(scope="module")
def authored(tmp_path_factory):
    home = tmp_path_factory.mktemp("zephyrine")
    workspace = small_workspace(home / "study")
    (home / "tables").mkdir()
    private = messages().assign(phone="+509 555 0100", food=[0, 1] * 30, village="unused slice")
    (home / "tables/needs.xlsx").write_bytes(signed_workbook(private))
    messages().assign(message="unused dataset").to_csv(home / "other.csv", index=False)
    (home / "tables/salaries.csv").write_text("who,pay\nme,1\n")
    (workspace / "salaries.txt").write_text("private")
    (workspace / "mine.py").write_text(OWN_MODEL)
    columns = {"text": "message", "labels": ["water"], "id": "id", "repeats": "keep"}
    all_columns = columns | {"labels": ["water", "food"], "slices": ["region", "village"]}
    study = {"dataset": "needs", "task": "binary", "targets": ["water"], "slices": ["region"]}
    protocol = {"kind": "holdout", "test": 0.5}
    workspace.set(
        datasets={
            "needs": {"reader": "table", "path": str(home / "tables"), "columns": all_columns},
            "other": {"reader": "table", "path": str(home / "other.csv"), "columns": columns},
        },
        studies={"needs": study | {"protocol": protocol}},
        models={"nb": {"features": {"kind": "counts"}, "estimator": {"kind": "mine.Mine"}}},
        runtime={"mirrors": [str(home / "mirror")], "jobs": 1},
    )
    workspace.run(
        f"git config user.name '{NAME}' && git config user.email zq@lab.example.org && "
        "git remote add origin https://lab.example.org/quillfeather/study.git && "
        "printf '[remote \"store\"]\\n    url = ssh://lab.example.org/store\\n' >> .dvc/config"
    )
    workspace.repro("split@needs")
    splits = pd.read_parquet(workspace / "data/studies/needs/splits.parquet")
    answers = splits[splits["part"] == "test"][["id"]].assign(water=["Yes.", "no", "unsure"] * 10)
    answers.assign(contact="labeller@ngo.example").to_csv(home / "answers.csv", index=False)
    prompt = f"Is this about water? For example: {messages()['message'][1]}"
    outside = {"file": str(home / "answers.csv"), "unanswered": "wrong", "prompt": prompt}
    workspace.set(externals={"needs-llm": {"study": "needs", "model": "llm", **outside}})
    with (workspace / "params.yaml").open("a") as file:
        file.write(f"# Ask {NAME}.\n")
    workspace.repro()
    workspace.commit()
    return workspace


@pytest.fixture
def author(authored, tmp_path, monkeypatch):
    workspace = authored.copy(tmp_path / "author")
    monkeypatch.chdir(workspace.path)
    monkeypatch.syspath_prepend(workspace.path)
    return workspace


def unpacked(bundle):
    shutil.unpack_archive(bundle, bundle.parent / "reviewer's folder")
    return bundle.parent / "reviewer's folder" / bundle.stem


def with_its_library(folder):
    """The bundle, in an environment that has its library and borrows only the packages under that."""
    environment = folder / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    next(environment.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(
        "\n".join([sysconfig.get_path("purelib"), str(Path(pd.__file__).parents[1])])
    )
    reviewer = Workspace(folder, environment / "bin")
    source = json.loads((folder / "reliefbench.json").read_text())["source"]
    options = "--ignore-installed --no-index --no-deps --no-build-isolation --no-compile"
    reviewer.run(f"python -m pip install {options} {source}")
    (environment / ".pinned").touch()
    assert str(environment) in reviewer.run("python -c 'import reliefbench as r; print(r.__file__)'").stdout
    return reviewer


@pytest.mark.slow
def test_a_bundle_rebuilds_elsewhere_and_names_nobody(author, authored, tmp_path, monkeypatch):
    before = author.contents("**/*")
    listing = write_bundle(tmp_path / "review.zip")
    assert author.contents("**/*") == before
    assert "needs.parquet, with the columns id, text, region, water." in listing
    assert "mine.py" in listing
    text = readable_bundle(tmp_path / "review.zip")
    assert "camp7 in the hills" in text
    assert [trace for trace in [*TRACES, str(tmp_path).lower()] if trace in text] == []

    reviewer = with_its_library(unpacked(tmp_path / "review.zip"))
    assert "3 run(s) give the very same scores" in reviewer.run("make verify").stdout
    assert reviewer.contents("metrics/*/*") == authored.contents("metrics/*/*")
    assert not (reviewer / ".git").exists()

    reviewer.edit("{kind: mine.Mine}", "{kind: mine.Mine, alpha: 1000000}")
    assert "do NOT match" in reviewer.refusal("make verify")


@pytest.mark.slow
def test_without_texts_every_score_is_recomputed_and_no_message_is_left(author, tmp_path, monkeypatch):
    write_bundle(tmp_path / "review.zip", with_texts=False)
    text = readable_bundle(tmp_path / "review.zip")
    assert [trace for trace in [*TRACES, str(tmp_path).lower(), "in the hills"] if trace in text] == []

    monkeypatch.chdir(unpacked(tmp_path / "review.zip"))
    assert "every score of 3 run(s)" in verify()
    file = Path("submitted/metrics/needs.details.json")
    honest = file.read_text()
    assert json.loads(Path("submitted/metrics/needs/llm.json").read_text())["test"]["unanswered_rate"] > 0
    details = json.loads(honest)
    details["runs"]["llm"]["slices"]["region"]["region0"]["f1"] += 0.001
    file.write_text(json.dumps(details))
    with pytest.raises(ReliefbenchError, match=r"(?s)do NOT match.*needs/llm, slices\.region\.region0\.f1"):
        verify()

    file.write_text(honest)
    shutil.copy(
        "submitted/data/predictions/needs/majority.parquet", "submitted/data/predictions/needs/nb.parquet"
    )
    with pytest.raises(ReliefbenchError, match=r"needs/nb, test\.f1"):
        verify()


@pytest.mark.slow
def test_stale_results_are_refused(author, tmp_path):
    predictions = author / "data/predictions/needs"
    shutil.copy(predictions / "majority.parquet", predictions / "nb.parquet")
    with pytest.raises(ReliefbenchError, match=r"nb\.parquet .*`dvc checkout`"):
        write_bundle(tmp_path / "review.zip")
    author.edit("test: 0.5", "test: 0.4")
    with pytest.raises(ReliefbenchError, match="out of date"):
        write_bundle(tmp_path / "review.zip")
    assert not (tmp_path / "review.zip").exists()


@pytest.mark.slow
@pytest.mark.parametrize("trace", [NAME, "someone@elsewhere.example", "/home/someone"])
def test_a_trace_in_the_author_s_code_stops_the_bundle_unless_it_is_allowed(author, tmp_path, trace):
    (author / "mine.py").write_text(f"# {trace}\n{OWN_MODEL}")
    with pytest.raises(ReliefbenchError, match=r"is in mine\.py"):
        write_bundle(tmp_path / "review.zip")
    assert not (tmp_path / "review.zip").exists()
    write_bundle(tmp_path / "review.zip", allowed=[trace])


@pytest.mark.slow
def test_a_workbook_that_only_the_authors_code_reads_is_not_sent_unasked(author, tmp_path):
    (author / "words.xlsx").write_bytes(signed_workbook(messages()))
    stage = "  own: {cmd: wc -c words.xlsx, deps: [words.xlsx]}\n"
    author.edit("  report:\n", f"{stage}  report:\n", "dvc.yaml")
    author.repro("own")
    with pytest.raises(ReliefbenchError, match=r"hidden sheets.*--allow words\.xlsx"):
        write_bundle(tmp_path / "review.zip")
    assert "words.xlsx" in write_bundle(tmp_path / "review.zip", allowed=["words.xlsx", NAME])


def test_a_bundle_holds_every_file_of_the_library():
    listed = Workspace(ROOT).run("git ls-files reliefbench").stdout.splitlines()
    assert set(listed) <= set(library_files())


@pytest.mark.slow
@pytest.mark.parametrize("link", ["text", "copy"])
def test_a_downloaded_zip_of_a_repository_builds_with_make(tmp_path, link):
    workspace = small_workspace(tmp_path / "download")
    workspace.edit("  needs-nb: {study: needs, model: nb}\n", "")
    shutil.rmtree(workspace / ".git")
    library = workspace / ".watched/library"
    library.unlink()
    if link == "text":
        library.write_text("../reliefbench")
    else:
        library.mkdir()
        (library / "__init__.py").touch()
    (workspace / ".venv").mkdir()
    (workspace / ".venv/bin").symlink_to(Path(sys.executable).parent)
    (workspace / ".venv/pyvenv.cfg").symlink_to(Path(sys.prefix, "pyvenv.cfg"))
    (workspace / ".venv/lib").symlink_to(Path(sys.prefix, "lib"))
    (workspace / ".venv/.pinned").touch()
    workspace.run("make")
    assert workspace.metrics("needs", "majority")["test"]["f1"] > 0
