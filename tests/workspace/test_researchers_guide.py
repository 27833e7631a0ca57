"""The commands, code and settings of docs/researchers/guide.md, run as they are written."""

import re
import shlex
import shutil
import zipfile

import pandas as pd
import pytest

from reliefbench.config.params import parse_yaml
from tests.workspaces import ROOT, Workspace

GUIDE = ROOT / "docs/researchers/guide.md"


def follow_the_guide(home):
    """Return the workspace, and what each block printed."""
    paper = Workspace(home / "paper")
    printed = {}
    for language, block in re.findall(
        r"^```(sh|yaml)\n(.*?)^```", GUIDE.read_text(), re.DOTALL | re.MULTILINE
    ):
        if language == "yaml":
            paper.set(**parse_yaml(block))
        else:
            place = paper if paper.path.exists() else Workspace(home)
            printed[block] = place.run(f"bash -ec {shlex.quote(block)}", input="").stdout
    return paper, printed


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("bibtex")), reason="needs pdflatex and bibtex"
)
def test_the_guide_leads_from_a_table_to_a_compiled_paper_and_a_bundle(tmp_path):
    home = tmp_path / "équipe de recherche"
    home.mkdir()
    paper, printed = follow_the_guide(home)

    def output_of(command):
        return next(text for block, text in printed.items() if command in block)

    validation = paper.metrics("needs", "best-word")["validation"]["micro_f1"]
    sweep = output_of("--variants best-word")
    assert re.search(rf"^best-word +1 +{validation:.4f}", sweep, re.MULTILINE)
    assert re.search(r"^smooth-50 +50 .* worse", sweep, re.MULTILINE)
    assert "C: 1 to 100" in output_of("compare main --part validation")
    assert re.search(r"^counts +1 +counts ", output_of("dvc exp run"), re.MULTILINE)
    assert 0.2 < paper.metrics("needs", "llm")["test"]["unanswered_rate"] < 0.8

    labelled = pd.read_excel(paper / "labelled.xlsx", engine="openpyxl", dtype={"Ticket": str})
    assert list(labelled["Ticket"]) == [f"{number:03}" for number in range(1, 9)]
    assert labelled.filter(like="predicted_").sum(axis=1).mean() > 0.5

    assert "Best word (smoothing = 10)" in (paper / "reports/tables/needs.md").read_text()
    assert "Word search" in (paper / "scores.tex").read_text()
    assert "Event D" in (paper / "transfer.tex").read_text()
    assert "Raw counts" in (paper / "ablation.tex").read_text()
    assert (paper / "paper.pdf").read_bytes().startswith(b"%PDF")
    assert not re.findall(r"Overfull.*|Warning: .*", (paper / "paper.log").read_text(errors="replace"))
    with zipfile.ZipFile(paper / "review.zip") as bundle:
        assert any(name.endswith("/best_word.py") for name in bundle.namelist())
