"""The tables of the README, made from metric files alone, so that every clone writes the same."""

import re
from collections.abc import Sequence
from pathlib import Path

from reliefbench.config.params import Params
from reliefbench.errors import ReliefbenchError
from reliefbench.report.formats import NOT_RUN, Table, as_markdown
from reliefbench.report.published import PUBLISHED, changes, paper_of, published_table, with_figures
from reliefbench.report.result_files import as_built, from_metric_files
from reliefbench.report.scores import Scores, headline_table, with_rounding_note
from reliefbench.store.files import read_json

README = Path("README.md")
_KEPT = Path("docs/results")
_SHOWN = ("majority", "svc", "linear-svc", "lr", "tuned")
_BINARY = PUBLISHED["binary"]
_BLOCK = re.compile(r"(?<=<!-- results -->\n).*?(?=<!-- /results -->)", re.DOTALL)


def with_results(readme: str, params: Params) -> str:
    if not _BLOCK.search(readme):
        raise ReliefbenchError(
            f"{README} needs the lines <!-- results --> and <!-- /results --> where the tables go."
        )
    studies = from_metric_files(params)
    binary = {one.name: _with_kept(one) for one in studies if _is_the_papers_binary(one)}
    built = as_built(params) if with_figures(studies) else None
    baselines = [model for model in _SHOWN if any(model in study.runs for study in studies)]
    tables = [
        published_table([binary.get(study.name, study) for study in studies], built, only_run=True),
        _binary_table(list(binary.values())),
        headline_table(studies, baselines),
    ]
    text = with_rounding_note("\n".join(as_markdown(table) for table in tables if table.rows))
    return _BLOCK.sub(lambda _: text, readme)


def _is_the_papers_binary(study: Scores) -> bool:
    """Only then do the results that are kept belong beside its own."""
    follows = study.name in _BINARY["studies"] and paper_of(study.params, study.name)
    return bool(follows and _KEPT.is_dir() and not changes(study.params, study.name))


def _with_kept(study: Scores) -> Scores:
    files = {model: _KEPT / study.name / f"{model}.json" for model in _BINARY["models"]}
    kept = {model: {"metrics": read_json(file)} for model, file in files.items() if file.exists()}
    return Scores(study.params, study.name, {"runs": kept | study.runs})


def _binary_table(studies: Sequence[Scores]) -> Table:
    def cell(study: Scores, model: str) -> str:
        figures = (study.figure(study.value(model, metric)) for metric in ("precision", "recall", "f1"))
        return " / ".join(figures) if model in study.runs else NOT_RUN

    rows = [[study.name, *(cell(study, model) for model in _BINARY["models"])] for study in studies]
    title = "The disaster paper's binary tasks: precision / recall / F1 on the test part"
    return Table("binary", title, ["study", *_BINARY["models"]], rows, [_BINARY["note"]])
