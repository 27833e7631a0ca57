"""The results in the README and the docs. They come from metric files, so every clone writes the same."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reliefbench.config.params import Params, parse_yaml, validated
from reliefbench.errors import ReliefbenchError
from reliefbench.evaluation.stored_scores import read_scores
from reliefbench.report.formats import NOT_RUN, Cell, Table, as_markdown
from reliefbench.report.names import plain_name
from reliefbench.report.overview import overview_table
from reliefbench.report.papers import PUBLISHED, follows_its_paper
from reliefbench.report.published import NOT_REPRODUCED, REPRODUCED, published_table
from reliefbench.report.score_tables import main_scores_table
from reliefbench.report.scores import Scores, with_rounding_note
from reliefbench.store import paths

README = Path("README.md")
SCORES_PAGE = Path("docs/researchers/scores.md")
_PRESET_RESULTS = Path("docs/results")
_MEDIC = "medic-subset"
_BINARY = PUBLISHED["binary"]
_BLOCK = re.compile(r"(?<=<!-- results -->\n).*?(?=<!-- /results -->)", re.DOTALL)


def updated_pages(studies: Sequence[Scores]) -> dict[Path, str]:
    """The new text of the README, and of the page of long tables if the workspace has one."""
    tables = [_published(studies, comparable=True), overview_table(_with_medic(studies))]
    pages = {README: _with_block(README, _markdown(tables))}
    if SCORES_PAGE.exists() and _BLOCK.search(SCORES_PAGE.read_text("utf-8")):
        pages[SCORES_PAGE] = _with_block(SCORES_PAGE, _long_tables(studies))
    return pages


def _with_block(page: Path, block: str) -> str:
    text = page.read_text("utf-8") if page.exists() else ""
    if not _BLOCK.search(text):
        raise ReliefbenchError(
            f"{page} needs the lines <!-- results --> and <!-- /results --> where the table goes."
        )
    return _BLOCK.sub(lambda _: with_rounding_note(block), text)


def _long_tables(studies: Sequence[Scores]) -> str:
    binary = {
        study.name: _with_preset_results(study)
        for study in studies
        if study.name in _BINARY["studies"] and follows_its_paper(study.params, study.name)
    }
    published = _published([binary.get(study.name, study) for study in studies], comparable=False)
    return _markdown([main_scores_table(studies), published, _binary_table(list(binary.values()))])


def _published(studies: Sequence[Scores], *, comparable: bool) -> Table:
    """The README has the published scores that ours can be compared with, and the docs have the others."""
    table = published_table(studies)
    verdict = table.header.index("verdict")
    rows = [row for row in table.rows if (row[verdict] in (REPRODUCED, NOT_REPRODUCED)) == comparable]
    if comparable:
        return replace(table, rows=rows)
    return replace(table, caption="Published scores that ours cannot be compared with", rows=rows, notes=[])


def _markdown(tables: Sequence[Table]) -> str:
    return "\n".join(as_markdown(table) for table in tables if table.rows)


def _with_medic(studies: Sequence[Scores]) -> Sequence[Scores]:
    """Add MEDIC's subset if the docs keep its results, since the default pipeline has no images."""
    models = sorted(file.stem for file in (_PRESET_RESULTS / _MEDIC).glob("*.json"))
    if not (studies and models) or any(study.name == _MEDIC and study.runs for study in studies):
        return studies
    preset = parse_yaml((paths.PRESETS / f"{_MEDIC}.yaml").read_bytes())
    entries = validated(Params, {section: preset[section] for section in ("datasets", "studies")})
    params = studies[0].params.model_copy(update={"datasets": entries.datasets, "studies": entries.studies})
    return [*studies, Scores(params, _MEDIC, read_scores(_MEDIC, models, _PRESET_RESULTS))]


def _with_preset_results(study: Scores) -> Scores:
    """Add the runs that are too slow for the default pipeline, whose metric files the docs keep."""
    kept = read_scores(study.name, _BINARY["models"], _PRESET_RESULTS)["runs"]
    return replace(study, summary=study.summary | {"runs": kept | study.runs})


def _binary_table(studies: Sequence[Scores]) -> Table:
    def scores(study: Scores, model: str) -> str:
        if model not in study.runs:
            return NOT_RUN
        return " / ".join(study.text(study.value(model, metric)) for metric in ("precision", "recall", "f1"))

    models = _BINARY["models"]
    rows = [[study.name_cell(), *(scores(study, model) for model in models)] for study in studies]
    names = studies[0].params.display_names.models if studies else {}
    header = ["study", *(Cell(model, display=names.get(model) or plain_name(model)) for model in models)]
    caption = "The disaster paper's binary tasks: precision / recall / F1 on the test set"
    return Table("binary", caption, header, rows, [_BINARY["note"]])
