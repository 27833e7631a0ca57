"""Commands that print results, and what to cite for them."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from reliefbench.cli.app import app
from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.store import paths
from reliefbench.store.files import write_text

if TYPE_CHECKING:
    from reliefbench.config.params import Params

Studies = Annotated[list[str] | None, Option("--study", help="Only this study. May be repeated.")]


@app.command(epilog="Example: reliefbench results --format latex --study mdrm-official --metric macro_f1")
def results(
    brief: Annotated[bool, Option("--brief", help="Print only each study's best model.")] = False,
    readme: Annotated[bool, Option("--readme", help="Also write the short table into README.md.")] = False,
    study: Studies = None,
    metric: Annotated[
        list[str] | None, Option(help="A metric to show in place of the main one. May be repeated.")
    ] = None,
    slices: Annotated[bool, Option("--slices", help="Print only the scores of each slice.")] = False,
    matrix: Annotated[
        bool, Option("--matrix", help="Print only the transfer matrix of an each-group study.")
    ] = False,
    format: Annotated[
        Literal["plain", "latex", "markdown", "csv"],
        Option(help="Print only tables, for a paper or a program."),
    ] = "plain",
) -> None:
    """Print the scores, and any published scores beside them."""
    from reliefbench.config.params import load_params
    from reliefbench.pipeline.freshness import Freshness, stale_runs
    from reliefbench.report.names import warn_of_unused_names
    from reliefbench.report.readme import updated_pages
    from reliefbench.report.result_files import from_metric_files, with_summary
    from reliefbench.report.terminal import brief_text, matrix_text, results_text, slices_text

    if brief and (study or metric or slices or matrix or format != "plain"):
        raise ReliefbenchError("--brief prints one table of all studies. Leave it out to use other options.")
    if sum([slices, matrix, bool(metric)]) > 1:
        raise ReliefbenchError(
            "Give one of --slices, --matrix and --metric. The first two show the main metric."
        )
    params = load_params()
    warn_of_unused_names(params)
    stale = stale_runs(params)
    studies = from_metric_files(params, stale)
    if readme:
        if stale:
            raise ReliefbenchError(f"README.md was left as it is. {_out_of_date(stale)}")
        for page, text in updated_pages(studies).items():
            write_text(page, text)

    is_replaced = Freshness(params).is_replaced
    studies = [one if is_replaced(paths.summary(one.name)) else with_summary(one) for one in studies]
    if brief:
        text = brief_text(studies)
    elif slices:
        text = slices_text(studies, study or [], format)
    elif matrix:
        text = matrix_text(studies, study or [], format)
    else:
        text = results_text(studies, study or [], metric or [], format)
    print(text, end="")
    stale_shown = {run: reason for run, reason in stale.items() if not study or run[0] in study}
    if stale_shown:
        log.warning("warning: %s", _out_of_date(stale_shown))
    if format == "plain":
        print(f"\n{_about_the_report(params)}")


def _out_of_date(stale: dict[tuple[str, str], str]) -> str:
    from reliefbench.pipeline.freshness import way_out

    runs = first_few(f"{study}/{model} ({reason})" for (study, model), reason in stale.items())
    return f"These results are out of date: {runs}. {way_out(stale.values())}"


def _about_the_report(params: "Params") -> str:
    from reliefbench.pipeline.freshness import way_out, why_report_is_stale

    if not paths.REPORT.exists():
        return "`dvc repro` builds the report."
    reason = why_report_is_stale(params)
    if reason:
        return f"The report is out of date: {reason}. {way_out([reason])}"
    return f"The full report: {paths.REPORT.resolve()}"


@app.command(epilog="Example: reliefbench cite --study mdrm-official > references.bib")
def cite(study: Studies = None) -> None:
    """Print BibTeX for the data and papers that the studies use."""
    from reliefbench.config.params import load_params
    from reliefbench.report.citations import bibliography

    print(bibliography(load_params(), study or []), end="")
