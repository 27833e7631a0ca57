"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from reliefbench.frame import paths
from reliefbench.frame.errors import ReliefbenchError, log, nearest, plain_failures, quoted
from reliefbench.frame.files import write_text

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
Encoding = Annotated[str, Option(help="The file's encoding, such as cp1252, latin-1 or utf-16.")]
Sheet = Annotated[str | None, Option(help="The sheet of an Excel workbook, where several have the columns.")]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"reliefbench {version('reliefbench')}")
        raise typer.Exit


@app.callback(epilog="Example: reliefbench init my-study --sample")
def overview(
    _: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A reproducible DVC pipeline for disaster-response classification."""


@app.command(epilog="Example: reliefbench init my-study --empty")
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    sample: Annotated[bool, Option("--sample", help="With synthetic data, which needs no download.")] = False,
    empty: Annotated[
        bool, Option("--empty", help="With the models and no study, for your own data.")
    ] = False,
) -> None:
    """Lay out a working copy of the pipeline, with Git and DVC initialised."""
    from reliefbench.workspace import layout

    layout.init(folder, sample=sample, empty=empty)
    print(f"Made {folder}. Next, in that folder: {'reliefbench add --help' if empty else 'dvc repro'}")


@app.command(epilog="Example: reliefbench enable medic-subset")
def enable(
    preset: Annotated[
        str, Argument(help="authors, curves, deep, head-ct, medic, medic-finetune or medic-subset.")
    ],
) -> None:
    """Merge a preset into params.yaml."""
    from reliefbench.frame.params import parse_params
    from reliefbench.workspace import presets

    write_text(paths.PARAMS, text := presets.enable(_params_text(), preset))
    print(f"Enabled {preset}. {presets.presets()[preset]}")
    for dataset in parse_params(text).datasets.values():
        if dataset.reader == "table" and not Path(dataset.path).exists():
            print(f"{dataset.path} is not there yet. {dataset.about}")
    print("Next: dvc repro")


@app.command(epilog="Example: reliefbench disable medic-subset")
def disable(
    preset: Annotated[str, Argument(help="A preset that is enabled.")],
    force: Annotated[
        bool, Option("--force", help="Take out even the entries that you have changed.")
    ] = False,
) -> None:
    """Take a preset out of params.yaml, with its results. Its downloads stay."""
    from reliefbench.frame.params import parse_params
    from reliefbench.pruning import prune
    from reliefbench.workspace import presets

    write_text(paths.PARAMS, text := presets.disable(_params_text(), preset, force=force))
    prune(parse_params(text))
    print("Next: dvc repro")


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


@app.command(
    epilog="Example: reliefbench predict mdrm-official tuned inbox.csv --text message --output labelled.xlsx"
)
def predict(
    study: Annotated[str, Argument(help="The study that the model was trained on.")],
    model: Annotated[str, Argument(help="The model's name.")],
    file: Annotated[str, Argument(help="A table, a folder of images, or - for standard input.")],
    text: Annotated[
        str | None, Option("--text", "--image", help="The column of messages or of image paths.")
    ] = None,
    output: Annotated[
        Path | None, Option(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. Default: print CSV.")
    ] = None,
    format: Annotated[
        Literal["csv", "excel", "jsonl", "parquet", "lines"] | None, Option(help="The input's format.")
    ] = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Annotated[
        list[str] | None, Option(help="A type from outside scikit-learn that the model may hold.")
    ] = None,
) -> None:
    """Label new messages or images."""
    from reliefbench.frame.params import load_params
    from reliefbench.learning.saving import load_model
    from reliefbench.predicting import predict_file

    params = load_params()
    if not paths.model(study, model).exists():
        for what, name, known in (
            ("study", study, list(params.studies)),
            ("model", model, params.models_of(study)),
        ):
            if name not in known:
                raise ReliefbenchError(
                    f"There is no {what} {quoted(name)} to predict with. {nearest(name, known)}"
                )
    sources = params.sources_of(params.studies[study].dataset) if study in params.studies else []
    usual = [source.columns.text or source.columns.image or "" for source in sources if source.columns]
    loaded = load_model(paths.model(study, model), trust or ())
    rows = predict_file(
        loaded, file, output, column=text or usual, encoding=encoding, sheet=sheet, format=format
    )
    synthetic = " The model was trained on synthetic data." * any(source.synthetic for source in sources)
    log.info("Labelled %s rows%s.%s", f"{rows:,}", f" into {output}" if output else "", synthetic)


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
    from reliefbench.comparing import comparison
    from reliefbench.comparing.revisions import Revision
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
        print(json.dumps(comparison.as_json(rows, *names), indent=2))
    else:
        print((as_markdown if format == "markdown" else as_plain)(comparison.as_table(rows, *names)), end="")
    if fail_on_regression and any(row.regressed for row in rows):
        sys.exit("A run got worse, or fell and could not be tested.")


@app.command(epilog="Example: reliefbench results --readme")
def results(
    readme: Annotated[bool, Option("--readme", help="Also write the tables into README.md.")] = False,
) -> None:
    """Print the published figures beside ours, and where the report is."""
    from reliefbench.frame.params import load_params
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


def _params_text() -> str:
    from reliefbench.frame.params import load_params

    load_params()
    return paths.PARAMS.read_bytes().decode()


def main() -> None:
    with plain_failures():
        app(prog_name="reliefbench")
