"""The text that `reliefbench results` prints."""

from collections.abc import Iterable, Sequence

from reliefbench.errors import first_few, log
from reliefbench.report.formats import Table, as_csv, as_markdown, as_plain, paragraph
from reliefbench.report.latex import as_latex
from reliefbench.report.overview import overview_table, reproduction_summary
from reliefbench.report.paper_tables import long_table, paper_table, select_studies
from reliefbench.report.published import marks_table, published_table
from reliefbench.report.score_tables import (
    MANY_EVENTS,
    against_best_table,
    events_table,
    main_scores_table,
    ranking_table,
    targets_table,
)
from reliefbench.report.scores import Scores, with_rounding_note

_NO_RESULTS = "There are no results yet.\n"


def brief_text(studies: Sequence[Scores]) -> str:
    """One short table, of each study's best model."""
    table = overview_table(studies, questions=False)
    if not table.rows:
        return _NO_RESULTS
    text = as_plain(table)
    reproduced = reproduction_summary(studies)
    return f"{text}\n{paragraph(reproduced)}\n" if reproduced else text


def results_text(studies: list[Scores], names: Sequence[str], metrics: Sequence[str], form: str) -> str:
    """The tables of the studies with these names, or of all, in one of the formats of `results`."""
    if names or metrics or form != "plain":
        studies = select_studies(studies, names, metrics)
    if form != "plain":
        return _for_a_paper(studies, metrics, form)
    if metrics:
        return _plain(paper_table(study, metrics) for study in studies)
    tables = [published_table(studies)]
    if not names:
        tables.append(main_scores_table(studies))
    for study in studies:
        if names:
            tables += [ranking_table(study), against_best_table(study), targets_table(study)]
        events = events_table(study)
        if names or len(events.rows) <= MANY_EVENTS:
            tables.append(events)
        tables.append(marks_table(study))
    return _plain(tables)


def _plain(tables: Iterable[Table]) -> str:
    return with_rounding_note("\n".join(as_plain(table) for table in tables if table.rows))


def _for_a_paper(studies: Sequence[Scores], metrics: Sequence[str], form: str) -> str:
    without_summary = [study.name for study in studies if not study.exact]
    if without_summary:
        log.warning(
            "warning: only the metric files of %s are here, so there are no paired tests, and a score whose "
            "fourth decimal is 5 keeps it. `dvc pull` or `dvc repro` brings the rest.",
            first_few(without_summary),
        )
    if form == "csv":
        return as_csv(long_table(studies, metrics))
    render = as_latex if form == "latex" else as_markdown
    return "\n".join(render(paper_table(study, metrics)) for study in studies)
