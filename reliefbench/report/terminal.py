"""What `reliefbench results` prints."""

from collections.abc import Iterator, Sequence

from reliefbench.config.params import Params
from reliefbench.errors import first_few, log
from reliefbench.report.formats import Table, as_csv, as_markdown, as_plain
from reliefbench.report.latex import as_latex
from reliefbench.report.paper_tables import choose, long_table, paper_table
from reliefbench.report.published import marks_table, published_table, with_figures
from reliefbench.report.result_files import as_built, from_metric_files, with_summary
from reliefbench.report.scores import Scores, headline_table, with_rounding_note


def printed(params: Params, names: Sequence[str], metrics: Sequence[str], form: str) -> str:
    studies = [with_summary(study) for study in from_metric_files(params)]
    if names or metrics or form != "plain":
        studies = choose(studies, names, metrics)
    if form == "plain":
        tables = (
            [paper_table(one, metrics) for one in studies]
            if metrics
            else _overview(params, studies, bool(names))
        )
        return with_rounding_note("\n".join(as_plain(table) for table in tables if table.rows))
    if bare := [study.name for study in studies if not study.exact]:
        log.warning(
            "warning: only the metric files of %s are here, so there are no paired tests, and a figure whose "
            "fourth decimal is 5 keeps it. `dvc pull` or `dvc repro` brings the rest.",
            first_few(bare),
        )
    if form == "csv":
        return as_csv(long_table(studies, metrics))
    render = as_latex if form == "latex" else as_markdown
    return "\n".join(render(paper_table(study, metrics)) for study in studies)


def _overview(params: Params, studies: Sequence[Scores], in_full: bool) -> Iterator[Table]:
    yield published_table(studies, as_built(params) if with_figures(studies) else None)
    if not in_full:
        yield headline_table(studies)
    for study in studies:
        if in_full:
            yield from (study.ranking(), study.against_best(), study.targets())
        yield from (study.events(brief=not in_full), marks_table(study))
