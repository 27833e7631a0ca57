"""The command that compares revisions and models."""

import json
import sys
from typing import Annotated, Literal

from typer import Argument, Option

from reliefbench.cli.app import app
from reliefbench.errors import ReliefbenchError


@app.command(
    epilog="Examples: reliefbench compare main; reliefbench compare --study mdrm-official --models lr tuned"
)
def compare(
    first: Annotated[str | None, Argument(metavar="[REV]", help="The revision to compare with.")] = None,
    second: Annotated[
        str | None, Argument(metavar="[REV]", help="The other one. Default: the working tree.")
    ] = None,
    study: Annotated[str | None, Option(help="Compare this study alone.")] = None,
    models: Annotated[tuple[str, str] | None, Option(metavar="A B", help="Two models of --study.")] = None,
    format: Annotated[Literal["table", "markdown", "json"], Option(help="How to print it.")] = "table",
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 if a run got worse.")
    ] = False,
) -> None:
    """Say which differences between two revisions, or two models, are more than noise."""
    from reliefbench.evaluation import comparison
    from reliefbench.evaluation.revisions import Revision
    from reliefbench.report.comparison import as_json, as_table
    from reliefbench.report.formats import as_markdown, as_plain

    if models and study and not second:
        names, rows = models, comparison.compare_models(Revision(first), study, models)
    elif first and not models:
        names, rows = (
            (first, second or "workspace"),
            comparison.compare_revisions(Revision(first), Revision(second), study),
        )
    else:
        raise ReliefbenchError("Name one or two revisions, or give both --study STUDY and --models A B.")
    if format == "json":
        print(json.dumps(as_json(rows, *names), indent=2))
    else:
        print((as_markdown if format == "markdown" else as_plain)(as_table(rows, *names)), end="")
    if fail_on_regression and any(row.regressed for row in rows):
        sys.exit("A run got worse, or fell and could not be tested.")
