"""The command that compares revisions and models."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from reliefbench.cli.app import app
from reliefbench.errors import ReliefbenchError, first_few, quoted

if TYPE_CHECKING:
    from reliefbench.config.params import Params
    from reliefbench.evaluation.comparison import Comparison
    from reliefbench.report.comparison import Sides

Format = Literal["table", "markdown", "latex", "csv", "json"]
_USAGE = (
    "Say what to compare. `reliefbench compare main` sets a branch against the working tree, and "
    "`reliefbench compare main A B` sets several against main. `reliefbench compare --study STUDY` compares "
    "a study's models. With it, --models A B compares two of them, or --variants MODEL one with its variants."
)


@app.command(
    epilog="Examples: reliefbench compare main --part validation; "
    "reliefbench compare main a b --format latex; reliefbench compare --study mdrm-official --models lr tuned"
)
def compare(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[REV]...",
            help="Branches, commits or DVC experiments. The others are compared with the first, and one "
            "alone with the working tree, whose name is `workspace`.",
        ),
    ] = None,
    study: Annotated[
        str | None, Option(help="Compare this study alone. With no revision, every pair of its models.")
    ] = None,
    models: Annotated[tuple[str, str] | None, Option(metavar="A B", help="Two models of --study.")] = None,
    variants: Annotated[
        str | None, Option(metavar="MODEL", help="A model of --study, to compare with all its variants.")
    ] = None,
    part: Annotated[
        Literal["test", "validation"],
        Option(
            help="The set to score on. `validation` is the folds if there is none, and hides the test set."
        ),
    ] = "test",
    metric: Annotated[
        str, Option(help="A metric to test in place of the main one.", show_default=False)
    ] = "",
    format: Annotated[Format, Option(help="How to print it.")] = "table",
    fail_on_regression: Annotated[
        bool,
        Option("--fail-on-regression", help="Exit with 1 if a run is gone, or fell and is not within noise."),
    ] = False,
) -> None:
    """Say which differences between revisions, or between models, are more than noise."""
    from reliefbench.evaluation.comparison import compare_models, compare_revisions, variants_to_compare
    from reliefbench.evaluation.revisions import Revision
    from reliefbench.evaluation.sections import how_to_choose
    from reliefbench.pipeline.freshness import stale_runs_in
    from reliefbench.report.comparison import EVERY_PAIR, Sides

    names = names or []
    are_models = bool(models or variants or not names)
    if (models and variants) or (are_models and (not study or len(names) > 1)):
        raise ReliefbenchError(_USAGE)
    if len(names) > 2 and len(set(names)) < len(names):
        repeated = max(names, key=names.count)
        raise ReliefbenchError(f"{quoted(repeated)} is named twice. Name each revision once.")

    working_tree = Revision(None, stale_runs_in)
    revisions = [Revision(name, stale_runs_in) for name in names] or [working_tree]
    if study and are_models:
        compared = variants_to_compare(revisions[0], study, variants) if variants else models
        rows = compare_models(revisions[0], study, compared or (), part, metric)
        side_names = compared or EVERY_PAIR
    else:
        if len(revisions) == 1:
            revisions.append(working_tree)
        rows = compare_revisions(*revisions, study=study, part=part, metric=metric)
        side_names = [revision.name for revision in revisions]

    params = _with_todays_names(revisions[-1].params, working_tree.params)
    sides = Sides(side_names, are_models, params, for_a_program=format == "csv")
    print(_text(rows, sides, format, is_ablation=bool(variants) or len(side_names) > 2), end="")
    studies_with_choices = [row.study for row in rows if row.settings and row.part == "test"]
    if format == "table" and studies_with_choices:
        print(f"\nThese are test scores. {how_to_choose(studies_with_choices, revisions)}")
    regressed = dict.fromkeys(f"{row.study}/{row.model}" for row in rows if row.regressed)
    if fail_on_regression and regressed:
        sys.exit(f"A run got worse, or fell where no test can tell, or is gone: {first_few(regressed)}.")


def _with_todays_names(params: Params | None, todays: Params | None) -> Params:
    """Display names come from the working tree, so that they can be set after the branches were built."""
    from reliefbench.config.params import Params

    params = params or Params()
    return params.model_copy(update={"display_names": todays.display_names}) if todays else params


def _text(rows: list[Comparison], sides: Sides, form: Format, *, is_ablation: bool) -> str:
    from reliefbench.report.comparison import ablation_table, about_unchanged, as_json, pairs_table
    from reliefbench.report.formats import as_csv, as_markdown, as_plain
    from reliefbench.report.latex import as_latex

    if form == "json":
        return json.dumps(as_json(rows, sides), indent=2, default=str) + "\n"
    table = ablation_table(rows, sides) if is_ablation else pairs_table(rows, sides)
    if form == "csv":
        return as_csv(table)
    if form == "latex":
        if not table.rows:
            raise ReliefbenchError(f"Nothing differs, so there is no table. {about_unchanged(rows)}")
        return as_latex(table)
    text = as_markdown(table) if form == "markdown" else as_plain(table)
    remarks = [about_unchanged(rows)] if not (is_ablation and sides.are_models) else []
    return "\n".join([text, *(f"{remark}\n" for remark in remarks if remark)])
