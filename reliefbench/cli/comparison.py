"""The command that compares revisions and models."""

import json
import sys
from typing import Annotated, Literal

from typer import Argument, Option

from reliefbench.cli.app import app
from reliefbench.errors import ReliefbenchError, first_few


@app.command(
    epilog="Examples: reliefbench compare main; reliefbench compare --study mdrm-official; "
    "reliefbench compare --study mdrm-official --models lr tuned"
)
def compare(
    first: Annotated[
        str | None, Argument(metavar="[REV]", help="The revision or DVC experiment to compare with.")
    ] = None,
    second: Annotated[
        str | None, Argument(metavar="[REV]", help="The other one. Default: the working tree.")
    ] = None,
    study: Annotated[
        str | None, Option(help="Compare this study alone. With no revision, every pair of its models.")
    ] = None,
    models: Annotated[tuple[str, str] | None, Option(metavar="A B", help="Two models of --study.")] = None,
    format: Annotated[Literal["table", "markdown", "json"], Option(help="How to print it.")] = "table",
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 if a run got worse, or is gone.")
    ] = False,
) -> None:
    """Say which differences between two revisions, or two models, are more than noise."""
    from reliefbench.evaluation import comparison
    from reliefbench.evaluation.revisions import Revision
    from reliefbench.report.comparison import as_json, as_table
    from reliefbench.report.formats import as_markdown, as_plain

    if models and study and not second:
        names = models
        rows = comparison.compare_models(Revision(first), study, models)
    elif study and not (first or models):
        names = ("first", "second")
        rows = comparison.compare_models(Revision(), study)
    elif first and not models:
        names = (first, second or "workspace")
        rows = comparison.compare_revisions(Revision(first), Revision(second), study)
    else:
        raise ReliefbenchError(
            "Say what to compare. `reliefbench compare main` sets a branch against the working tree. "
            "`reliefbench compare --study STUDY` compares a study's models, and --models A B two of them."
        )

    if format == "json":
        print(json.dumps(as_json(rows, *names), indent=2))
    elif format == "markdown":
        print(as_markdown(as_table(rows, *names)), end="")
    else:
        print(as_plain(as_table(rows, *names)), end="")
    regressed = [f"{row.study}/{row.model}" for row in rows if row.regressed]
    if fail_on_regression and regressed:
        sys.exit(f"A run got worse, or fell and could not be tested, or is gone: {first_few(regressed)}.")
