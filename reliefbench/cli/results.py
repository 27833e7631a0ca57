"""Commands that print results, and what to cite for them."""

from typing import Annotated, Literal

from typer import Option

from reliefbench.cli.app import app
from reliefbench.store import paths
from reliefbench.store.files import write_text

Studies = Annotated[list[str] | None, Option("--study", help="Only this study. May be repeated.")]


@app.command(epilog="Example: reliefbench results --format latex --study mdrm-official --metric macro_f1")
def results(
    readme: Annotated[bool, Option("--readme", help="Also write the tables into README.md.")] = False,
    study: Studies = None,
    metric: Annotated[
        list[str] | None, Option(help="A metric to show in place of the headline. May be repeated.")
    ] = None,
    format: Annotated[
        Literal["plain", "latex", "markdown", "csv"],
        Option(help="Print only tables, for a paper or a program."),
    ] = "plain",
) -> None:
    """Print the scores, and any published figures beside them."""
    from reliefbench.config.params import load_params
    from reliefbench.report.readme import README, with_results
    from reliefbench.report.terminal import printed

    params = load_params()
    if readme:
        write_text(README, with_results(README.read_text("utf-8"), params))
    print(printed(params, study or [], metric or [], format), end="")
    if format == "plain":
        built = paths.REPORT.exists()
        print(f"\nThe report: {paths.REPORT.resolve()}" if built else "\n`dvc repro` builds the report.")


@app.command(epilog="Example: reliefbench cite --study mdrm-official > references.bib")
def cite(study: Studies = None) -> None:
    """Print BibTeX for the data and papers that the studies use."""
    from reliefbench.config.params import load_params
    from reliefbench.report.citations import bibliography

    print(bibliography(load_params(), study or []), end="")
