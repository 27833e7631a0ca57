"""The command that adds a user's table."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from reliefbench.cli.app import Encoding, Sheet, app
from reliefbench.errors import ReliefbenchError

_FILES = (
    "CSV, TSV, workbooks (.xlsx, .xls, .ods), JSON, JSON Lines or Parquet, also as .gz or .zip. "
    "Or a folder of them, or a folder of images with a subfolder for each class."
)
ProtocolKind = Literal[
    "official", "holdout", "cross-validation", "date", "leave-one-group-out", "later-groups", "each-group"
]


@app.command(
    epilog="Example: reliefbench add messages.xlsx --name needs --text message --label needs --group event"
)
def add(
    context: Context,
    name: Annotated[str, Option(help="The name of the new dataset and study.")],
    files: Annotated[list[Path] | None, Argument(metavar="FILE...", help=_FILES)] = None,
    labels: Annotated[
        list[str] | None, Option("--label", help="A column of labels. Repeat it for several.")
    ] = None,
    text: Annotated[
        list[str] | None,
        Option(help="The column of messages. Repeat it for several: the first filled counts."),
    ] = None,
    image: Annotated[str | None, Option(help="The column of image paths, relative to the table.")] = None,
    id: Annotated[
        str | None, Option(help="A column of unique ids. Without it, an id is a hash of the text.")
    ] = None,
    split: Annotated[str | None, Option(help="A column that says train, validation or test.")] = None,
    split_by_file: Annotated[
        bool, Option("--split-by-file", help="Each file's name says train, validation (or dev) or test.")
    ] = False,
    group: Annotated[str | None, Option(help="A column of events, each to be held out in turn.")] = None,
    group_by_file: Annotated[
        bool, Option("--group-by-file", help="Each file's name says its event.")
    ] = False,
    date: Annotated[str | None, Option(help="A column of dates. The latest rows are the test set.")] = None,
    protocol: Annotated[
        ProtocolKind | None,
        Option(
            help="How to split. later-groups trains on earlier events, in the order of --date or --id. "
            "each-group trains on each event alone, for a transfer matrix."
        ),
    ] = None,
    slices: Annotated[
        list[str] | None,
        Option("--slice", help="A column to score each value of, or the word length. Repeat it for several."),
    ] = None,
    train_on: Annotated[
        str | None, Option(help="A dataset to train on, with this file as the test set.")
    ] = None,
    headline: Annotated[
        Literal["f1", "micro_f1", "weighted_f1", "macro_f1"] | None,
        Option(help="The main metric, which ranks the models. macro_f1 counts every class alike."),
    ] = None,
    positive: Annotated[
        str | None, Option(help="Of a column's two classes, the one to find: it makes the task binary.")
    ] = None,
    drop: Annotated[
        list[str] | None, Option(help="A class whose rows to leave out. Repeat it for several.")
    ] = None,
    deduplicate: Annotated[
        bool, Option("--deduplicate", help="Keep only the first of a message and its duplicates or retweets.")
    ] = False,
    form: Annotated[
        Literal["yes-no", "classes", "lists"] | None, Option(help="What the label cells hold.")
    ] = None,
    separator: Annotated[
        str | None, Option(help="What separates the labels of a list: a mark, or the word space.")
    ] = None,
    empty_labels: Annotated[
        Literal["skip", "none"] | None,
        Option(help="What an empty cell, n/a or [] means. skip: not labelled. none: no label applies."),
    ] = None,
    rare_classes: Annotated[
        Literal["skip"] | None, Option(help="Leave out classes with fewer than 3 rows.")
    ] = None,
    keep_classes: Annotated[
        list[str] | None,
        Option(help="A class that looks like no answer, such as NA or -1. Repeat it for several."),
    ] = None,
    repeats: Annotated[
        Literal["majority", "keep"] | None,
        Option(help="Make the rows of one message one example with the majority's label, or keep them all."),
    ] = None,
    rejected_rows: Annotated[
        Literal["skip", "keep"] | None,
        Option(help="Leave out or keep the rows that a column marks as rejected or skipped."),
    ] = None,
    time_zones: Annotated[
        str | None, Option(help="The offsets of ambiguous time zones, as in PST=+08:00,IST=+05:30.")
    ] = None,
    date_order: Annotated[
        Literal["day-first", "month-first"] | None, Option(help="How to read 03/04/2026.")
    ] = None,
    pretrained: Annotated[
        bool,
        Option(
            "--pretrained",
            help="Also run models on a pretrained encoder. With no FILE, add them to the study --name.",
        ),
    ] = False,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what was understood, and write nothing.")
    ] = False,
) -> None:
    """Add your table to params.yaml as a dataset, a study and its baseline runs."""
    from reliefbench.config.columns import Columns
    from reliefbench.workspace.new_study import Wishes, plan
    from reliefbench.workspace.params_text import editing_params

    # An option that has the name of a key under `columns` in params.yaml is that key.
    given: dict[str, Any] = context.params | {
        "text": text[0] if text and len(text) == 1 else text,
        "labels": labels,
        "slices": [name for name in slices or () if name.casefold() != "length"] or None,
        "keep_classes": keep_classes,
    }
    options = {key: given[key] for key in Columns.model_fields if given.get(key) not in (None, False)}
    wishes = Wishes(protocol, headline, drop or (), deduplicate, slices or ())
    if not files:
        has_other_options = options != {"encoding": "utf-8"} or wishes != Wishes() or train_on
        if has_other_options or not pretrained:
            raise ReliefbenchError(
                "Name the file or folder to add, as in: reliefbench add messages.csv --name ..."
            )
        _add_pretrained(name, dry_run)
        return
    with editing_params():
        addition = plan(files, name, options, train_on, wishes, pretrained=pretrained)
        print(addition.description, flush=True)
        if not dry_run:
            addition.write()
            print(f"Added {name}, which reads {addition.placement.path}. Next: dvc repro")


def _add_pretrained(study: str, dry_run: bool) -> None:
    from reliefbench.store import paths
    from reliefbench.store.files import write_text
    from reliefbench.workspace.new_study import plan_pretrained
    from reliefbench.workspace.params_text import editing_params

    with editing_params():
        models, params = plan_pretrained(study)
        print(f"Models: {', '.join(models)}")
        if not dry_run:
            write_text(paths.PARAMS, params)
            print(f"Added them to {study}. Next: dvc repro")
