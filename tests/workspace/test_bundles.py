"""A reviewer's bundle, made from a workspace that is full of its author's traces."""

import gzip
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
from reliefbench.workspace.bundle.archives import without_metadata, zipped
from reliefbench.workspace.bundle.contents import write_bundle
from reliefbench.workspace.bundle.verification import verify
from reliefbench.workspace.bundle.wheel import WHEEL_NAME, wheel
from tests.workspaces import ROOT, Workspace, small_workspace

NAME = "Zephyrine Quillfeather"
TRACES = ["zephyrine", "quillfeather", "lab.example.org", "salaries"]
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


@pytest.fixture(scope="module")
def authored(tmp_path_factory):
    home = tmp_path_factory.mktemp("zephyrine")
    workspace = small_workspace(home / "study")
    (home / "tables").mkdir()
    (home / "tables/needs.xlsx").write_bytes(signed_workbook(messages()))
    (home / "tables/salaries.csv").write_text("who,pay\nme,1\n")
    (workspace / "salaries.txt").write_text("private")
    (workspace / "mine.py").write_text(OWN_MODEL)
    columns = {"text": "message", "labels": ["water"], "id": "id", "slices": ["region"], "repeats": "keep"}
    protocol = {"kind": "holdout", "test": 0.5}
    workspace.set(
        datasets={"needs": {"reader": "table", "path": str(home / "tables"), "columns": columns}},
        studies={"needs": {"dataset": "needs", "task": "binary", "protocol": protocol, "slices": ["region"]}},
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
    answers.to_csv(home / "answers.csv", index=False)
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


def with_its_wheel(folder):
    """The bundle, in an environment that has its wheel and borrows only the packages under that."""
    environment = folder / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    next(environment.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(
        "\n".join([sysconfig.get_path("purelib"), str(Path(pd.__file__).parents[1])])
    )
    reviewer = Workspace(folder, environment / "bin")
    reviewer.run(f"python -m pip install --ignore-installed --no-index --no-deps --no-compile {WHEEL_NAME}")
    (environment / ".pinned").touch()
    assert str(environment) in reviewer.run("python -c 'import reliefbench as r; print(r.__file__)'").stdout
    return reviewer


@pytest.mark.slow
def test_a_bundle_rebuilds_elsewhere_and_names_nobody(author, authored, tmp_path, monkeypatch):
    before = author.contents("**/*")
    listing = write_bundle(tmp_path / "review.zip")
    assert author.contents("**/*") == before
    assert "needs.xlsx" in listing
    assert "mine.py" in listing
    text = readable((tmp_path / "review.zip").read_bytes())
    assert "camp7 in the hills" in text
    assert [trace for trace in [*TRACES, str(tmp_path).lower()] if trace in text] == []

    reviewer = with_its_wheel(unpacked(tmp_path / "review.zip"))
    assert "3 run(s) give the very same scores" in reviewer.run("make verify").stdout
    assert reviewer.contents("metrics/*/*") == authored.contents("metrics/*/*")
    assert not (reviewer / ".git").exists()

    reviewer.edit("{kind: mine.Mine}", "{kind: mine.Mine, alpha: 1000000}")
    assert "do NOT match" in reviewer.refusal("make verify")


@pytest.mark.slow
def test_without_texts_every_score_is_recomputed_and_no_message_is_left(author, tmp_path, monkeypatch):
    write_bundle(tmp_path / "review.zip", with_texts=False)
    text = readable((tmp_path / "review.zip").read_bytes())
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
    with pytest.raises(ReliefbenchError, match=r"nb\.parquet is missing or has been changed"):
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


def test_containers_lose_their_metadata_and_keep_their_cells():
    table = messages()
    table.attrs["author"] = NAME
    packed = io.BytesIO()
    with gzip.GzipFile("zephyrine.csv", "wb", fileobj=packed) as file:
        file.write(table.to_csv(index=False).encode())
    files = {"a.xlsx": signed_workbook(table), "b.parquet": table.to_parquet(), "c.csv.gz": packed.getvalue()}
    assert all("zephyrine" in readable(content) for content in files.values())

    cleaned = without_metadata("all.zip", zipped(files | {"__MACOSX/._a.xlsx": NAME.encode()}))
    assert "zephyrine" not in readable(cleaned)
    archive = zipfile.ZipFile(io.BytesIO(cleaned))
    assert openpyxl.load_workbook(archive.open("a.xlsx")).active["B2"].value == table["message"][0]
    assert pd.read_parquet(archive.open("b.parquet")).equals(table)
    assert pd.read_csv(archive.open("c.csv.gz"), compression="gzip").equals(table)


def test_the_wheel_holds_every_file_of_the_library():
    listed = Workspace(ROOT).run("git ls-files reliefbench").stdout.splitlines()
    assert set(listed) <= set(zipfile.ZipFile(io.BytesIO(wheel(b"{}"))).namelist())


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
