"""Commands that print results."""

from typing import Annotated

from typer import Option

from reliefbench.cli.app import app
from reliefbench.store import paths
from reliefbench.store.files import write_text


@app.command(epilog="Example: reliefbench results --readme")
def results(
    readme: Annotated[bool, Option("--readme", help="Also write the tables into README.md.")] = False,
) -> None:
    """Print the published figures beside ours, and where the report is."""
    from reliefbench.config.params import load_params
    from reliefbench.report.formats import as_plain
    from reliefbench.report.published import published_table
    from reliefbench.report.readme import README, built_metrics, headline_table, with_results

    params = load_params()
    if readme:
        write_text(README, with_results(README.read_text("utf-8"), params))
    metrics = built_metrics(params)
    papers = published_table(metrics, only_run=True).rows
    print(as_plain(published_table(metrics) if papers else headline_table(params, metrics)))
    print(
        f"The report: {paths.REPORT.resolve()}" if paths.REPORT.exists() else "`dvc repro` builds the report."
    )
