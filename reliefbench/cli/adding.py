"""The command that adds a user's table."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from reliefbench.cli.app import Encoding, Sheet, app


@app.command(
    epilog="Example: reliefbench add messages.xlsx --name needs --text message --label needs --group event"
)
def add(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="CSV, TSV, Excel, JSON Lines or Parquet.")],
    name: Annotated[str, Option(help="The name of the new dataset and study.")],
    label: Annotated[list[str], Option(help="A column of labels. Repeat it for several.")],
    text: Annotated[str | None, Option(help="The column of messages.")] = None,
    image: Annotated[str | None, Option(help="The column of image paths, relative to the table.")] = None,
    id: Annotated[str | None, Option(help="A column of unique ids. Without it, rows are numbered.")] = None,
    split: Annotated[str | None, Option(help="A column that says train, validation or test.")] = None,
    group: Annotated[str | None, Option(help="A column of events, each to be held out in turn.")] = None,
    date: Annotated[str | None, Option(help="A column of dates. The latest rows are the test part.")] = None,
    train_on: Annotated[
        str | None, Option(help="A dataset to train on, with this file as the test part.")
    ] = None,
    form: Annotated[
        Literal["yes-no", "classes", "lists"] | None, Option(help="What the label cells hold.")
    ] = None,
    separator: Annotated[str | None, Option(help="What stands between the labels of a list.")] = None,
    empty_labels: Annotated[
        Literal["skip", "none"] | None, Option(help="An empty label is unknown, or means none.")
    ] = None,
    rare_classes: Annotated[
        Literal["skip"] | None, Option(help="Leave out classes with under 3 rows.")
    ] = None,
    date_order: Annotated[
        Literal["day-first", "month-first"] | None, Option(help="How to read 03/04/2026.")
    ] = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what was understood, and write nothing.")
    ] = False,
) -> None:
    """Add your table to params.yaml as a dataset, a study and its baseline runs."""
    from reliefbench.workspace.adding import plan

    options: dict[str, Any] = {
        "text": text,
        "image": image,
        "labels": label,
        "form": form,
        "separator": separator,
    }
    options |= {
        "id": id,
        "split": split,
        "group": group,
        "date": date,
        "date_order": date_order,
        "sheet": sheet,
    }
    options |= {"empty_labels": empty_labels, "rare_classes": rare_classes, "encoding": encoding}
    addition = plan(
        files, name, {key: value for key, value in options.items() if value is not None}, train_on
    )
    print(addition.description, flush=True)
    if not dry_run:
        addition.write()
        print(f"Added {name}, which reads {addition.place}. Next: dvc repro")
