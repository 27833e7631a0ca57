"""The commands of docs/responders/guide.md, run as they are written, with a reader's edits in between."""

import re
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

from reliefbench.cli import app
from tests.workspaces import ROOT

GUIDE = ROOT / "docs/responders/guide.md"
# How the reader labels the practice messages.
SIGNS = {
    "rescue": "trapped|dekonb|atrapadas",
    "medical": "fever|malades|his leg",
    "missing_people": "missing",
    "water": "water|dlo|drink",
    "food": "food|faim|comida",
    "shelter": "tents|prela",
    "fuel": "fuel|diesel",
}


def read(path):
    return pd.read_excel(path, engine="openpyxl")


def add_the_guides_row(path):
    row = re.search(r"^\| (fuel .*) \|$", GUIDE.read_text("utf-8"), re.MULTILINE)[1].split(" | ")
    codebook = read(path).astype(object)
    codebook.loc[len(codebook)] = dict(zip(codebook, row, strict=False))
    codebook.to_excel(path, index=False)


def fill_in(path):
    sheet = read(path)
    ticks = pd.DataFrame({label: sheet["Message"].str.contains(signs) for label, signs in SIGNS.items()})
    ticks["none_of_these"] = ~ticks.any(axis=1)
    sheet.assign(**ticks.replace({True: "x", False: ""})).to_excel(path, index=False)


def mistakes(inbox):
    return sum(
        (inbox[f"predicted_{label}"] != inbox["Message"].str.contains(signs)).sum()
        for label, signs in SIGNS.items()
    )


@pytest.mark.slow
def test_the_guide_leads_from_nothing_to_a_sorted_inbox(tmp_path, tiny_encoders, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^reliefbench (?!desk)(.*)$", GUIDE.read_text("utf-8"), re.MULTILINE)
    sorted_inboxes = []
    for command in map(shlex.split, commands):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        if command[0] == "codebook":
            add_the_guides_row(command[-1])
        elif command[0] == "suggest":
            fill_in(command[-1])
        elif command[0] == "describe":
            assert "to 90 new labels" in result.output
        elif command[-1] == "sorted.xlsx":
            sorted_inboxes.append(read(command[-1]))

    shared = read("shared.xlsx")
    left_out = int(re.search(r"\d+", shared["about_this_copy"][0])[0])
    assert len(shared) + left_out == len(read("inbox.xlsx"))
    assert "describe" in " ".join(commands)
    for inbox in sorted_inboxes:
        is_trapped = inbox["Message"].str.contains(SIGNS["rescue"])
        is_grave = is_trapped | inbox["Message"].str.contains(SIGNS["medical"])
        assert is_trapped[:10].all()
        assert is_grave[: is_trapped[is_trapped].index.max()].all()
    built_in, edited, adapted = sorted_inboxes
    assert "predicted_fuel" not in built_in
    assert edited["predicted_fuel"][edited["Message"].str.contains("diesel")].all()
    assert mistakes(adapted) < mistakes(edited)
