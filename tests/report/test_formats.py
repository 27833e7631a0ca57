import csv
import re
import shutil
import subprocess

import pytest

from reliefbench.config.params import load_params
from reliefbench.report.formats import Cell, Mark, Table, as_csv, as_markdown, as_plain
from reliefbench.report.latex import PREAMBLE, as_latex
from reliefbench.report.published import published_table
from reliefbench.report.result_files import from_metric_files

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on PATH")


def compiled(folder, body):
    """What TeX says of anything that is too wide or too tall for the page."""
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}{PREAMBLE}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    return re.findall(r"Overfull.*|Float too large.*|Label .* multiply defined", done.stdout)


@pytest.mark.slow
@needs_latex
def test_a_table_wider_than_the_page_is_noticed(tmp_path):
    wide = as_latex(Table("t", "T", list("abcd"), [["wide " * 5] * 4]))
    assert compiled(tmp_path, wide) == []
    assert compiled(tmp_path, re.sub(r"\\resizebox.*", "{", wide))


@pytest.mark.slow
@needs_latex
def test_pdflatex_stops_at_no_character(tmp_path):
    blocks = [range(0x250), range(0x2010, 0x2030), range(0x391, 0x3CA)]
    characters = [chr(code) for block in blocks for code in block]
    labels = ["".join(characters[start : start + 20]) for start in range(0, len(characters), 20)]
    labels += ["مياه", "飲用水", "Nước", "e\N{COMBINING ACUTE ACCENT}", "\N{FIRE}", "x ≥ 5"]
    tables = [Table(f"t{n}", label, ["label"], [[label]], [label]) for n, label in enumerate(labels)]
    assert compiled(tmp_path, r"\clearpage".join(map(as_latex, tables))) == []
    assert "standin" not in as_latex(Table("t", "Ponce-López", ["label"], [["a ± b †"]]))


@pytest.mark.slow
@needs_latex
def test_the_reports_tables_and_figures_compile_and_fit_the_page(everything, tmp_path):
    tables = everything.contents("reports/tables/*.tex")
    assert rb"a\_b \& 5\% & 60 &" in tables["reports/tables/m-events.tex"]
    chosen = everything.run(
        "reliefbench results --format latex --metric weighted_f1 --metric accuracy"
    ).stdout
    figure = rf"\includegraphics[width=\linewidth]{{{everything / 'reports/figures/m.pdf'}}}"
    body = r"\clearpage".join(text.decode() + "\n" for text in tables.values())
    assert compiled(tmp_path, rf"{body}\clearpage\noindent{figure}") == []
    assert compiled(tmp_path, chosen) == []


@pytest.mark.slow
@needs_latex
def test_the_published_table_keeps_its_verdicts_on_the_page(project):
    text = as_latex(published_table(from_metric_files(load_params())))
    assert text.count(r"\begin{table}") == 1
    assert r"& not reproduced\textsuperscript{(b)}" in text
    assert compiled(project, text) == []


@pytest.mark.slow
@needs_latex
def test_a_huge_table_is_continued_and_loses_no_cell(tmp_path):
    header = ["label", *(f"a-long-named-model-{i}" for i in range(24))]
    rows = [[f"{r} {'x_%&#$^~{[' * (r % 9)}", *(f"{r}.{c:03}" for c in range(24))] for r in range(400)]
    text = as_latex(Table("t", "T", header, rows, ["A note. " * 60]))
    assert sorted(re.findall(r"& (\d+\.\d{3})", text)) == sorted(cell for row in rows for cell in row[1:])
    assert compiled(tmp_path, text) == []


def test_labels_stay_text_in_csv():
    table = Table("t", "T", ["=kind", "n"], [["=1+1", "-0.5"]], ["@note"])
    assert list(csv.reader(as_csv(table).splitlines())) == [
        ["'=kind", "n", "notes"],
        ["'=1+1", "-0.5", "'@note"],
    ]


def test_readers_get_display_names_and_programs_get_keys():
    header = ["model", Cell("macro_f1", display="Macro F1")]
    table = Table("t", "T", header, [[Cell("linear-svc", display="Linear SVM"), "0.5"]])
    assert "| Model | Macro F1 |\n| --- | --: |\n| Linear SVM | 0.5 |" in as_markdown(table)
    assert "Linear SVM & 0.5" in as_latex(table)
    assert as_csv(table) == "model,macro_f1\nlinear-svc,0.5\n"
    assert "linear-svc" in as_plain(table)


def test_published_csv_keeps_its_caveats(project):
    rows = list(csv.DictReader(as_csv(published_table(from_metric_files(load_params()))).splitlines()))
    notes = {(row["study"], row["model"]): row["notes"] for row in rows}
    assert "kept those that come closest" in notes["mdrm-66-33", "multinomial-nb"]
    assert "unseeded split" in notes["floods-severity", "bow-nb"]
    assert "Reproduced means" in rows[0]["notes"]


def test_markdown_and_latex_escape_their_own_syntax():
    table = Table("t", "T", ["a|b", "n"], [["[x](y) <b> \\input{z}\nnext", "-0.5"]])
    assert "| A\\|b | N |\n| --- | --: |\n| \\[x\\](y) \\<b\\> \\\\input{z} next | -0.5 |" in as_markdown(
        table
    )
    assert r"\textbackslash{}input\{z\} next & $-$0.5 \\" in as_latex(table)


def test_every_format_shows_a_mark_and_csv_keeps_the_number():
    cell = Cell("0.5", [Mark("Reads unlabelled text.")], best=True)
    table = Table("t", "T", ["model", "f1"], [["x", cell], ["y", "0.4"]])
    assert "0.5 (a)\ny        0.4" in as_plain(table)
    assert "| **0.5** (a) |" in as_markdown(table)
    assert r"\textbf{0.5}\rlap{\textsuperscript{(a)}}" in as_latex(table)
    for render in (as_plain, as_markdown, as_latex):
        assert "(a) Reads unlabelled text." in render(table)
    assert as_csv(table) == "model,f1,notes\nx,0.5,f1: Reads unlabelled text.\ny,0.4,\n"
