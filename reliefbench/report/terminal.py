"""The text that `reliefbench results` prints."""

from collections.abc import Iterable, Sequence

from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.report.formats import Table, as_csv, as_markdown, as_plain, paragraph
from reliefbench.report.latex import as_latex
from reliefbench.report.matrices import grids, joint_matrix_table, matrix_tables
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
from reliefbench.report.slice_tables import long_slices_table, slice_tables

_RENDERERS = {"plain": as_plain, "latex": as_latex, "markdown": as_markdown}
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
            tables += [joint_matrix_table(study), *slice_tables(study)]
        events = events_table(study)
        if names or len(events.rows) <= MANY_EVENTS:
            tables.append(events)
        tables.append(marks_table(study))
    return _plain(tables)


def slices_text(studies: list[Scores], names: Sequence[str], form: str) -> str:
    """The slices of the studies with these names, or of all that have any."""
    studies = select_studies(studies, names, [])
    sliced = [study for study in studies if slice_tables(study)]
    if not sliced or (names and len(sliced) < len(studies)):
        unsliced = first_few(study.name for study in studies if not slice_tables(study))
        raise ReliefbenchError(
            f"There are no slices in {unsliced}. List some in the study, as in `slices: [length]`, and run "
            "`dvc repro`."
        )
    if form == "csv":
        return as_csv(long_slices_table(sliced))
    return "\n".join(_RENDERERS[form](table) for study in sliced for table in slice_tables(study))


def matrix_text(studies: list[Scores], names: Sequence[str], form: str) -> str:
    """The transfer matrices of the studies with these names, or of all that have one."""
    studies = select_studies(studies, names, [])
    matrices = [study for study in studies if grids(study)]
    if not matrices or (names and len(matrices) < len(studies)):
        others = first_few(study.name for study in studies if not grids(study))
        raise ReliefbenchError(f"There is no matrix in {others}. Only the protocol each-group makes one.")
    if form != "csv":
        return "\n".join(_RENDERERS[form](table) for study in matrices for table in matrix_tables(study))
    if len(matrices) > 1:
        choices = first_few(study.name for study in matrices)
        raise ReliefbenchError(f"A CSV file holds one study's matrix. Name one with --study: {choices}.")
    return as_csv(joint_matrix_table(matrices[0]))


def _plain(tables: Iterable[Table]) -> str:
    return with_rounding_note("\n".join(as_plain(table) for table in tables if table.rows))


def _for_a_paper(studies: Sequence[Scores], metrics: Sequence[str], form: str) -> str:
    without_summary = [study.name for study in studies if not study.exact]
    if without_summary:
        log.warning(
            "warning: only the metric files of %s are here, so the models' notes are missing, and a score "
            "whose fourth decimal is 5 keeps it. `dvc pull` or `dvc repro` brings the rest.",
            first_few(without_summary),
        )
    if any(map(grids, studies)):
        log.info("Add --matrix for the grid of each group against each.")
    if form == "csv":
        return as_csv(long_table(studies, metrics))
    return "\n".join(_RENDERERS[form](paper_table(study, metrics)) for study in studies)
