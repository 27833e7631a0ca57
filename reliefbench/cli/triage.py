"""Commands that put a saved model to work."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from reliefbench.cli.app import Encoding, Sheet, app
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.store import paths

_MODEL = "A model's .zip file or, in a workspace, a study and a model's name"
ModelAndInbox = Annotated[
    list[str],
    Argument(
        metavar="MODEL FILE", help=f"{_MODEL}. Then a table, a folder of images, or - for standard input."
    ),
]
Text = Annotated[str | None, Option("--text", "--image", help="The column of messages or of image paths.")]
Format = Annotated[
    Literal["csv", "tsv", "lines", "excel", "json", "jsonl", "parquet"] | None,
    Option(help="The input's format."),
]
Trust = Annotated[list[str] | None, Option(help="A type from outside scikit-learn that the model may hold.")]
Force = Annotated[bool, Option("--force", help="Replace the output even if it holds other data.")]


@dataclass(frozen=True)
class _Given:
    """The model's file and the files after it. A model of format 1 needs its workspace for the rest."""

    model: Path
    files: list[str]
    columns: tuple[str, ...] = ()
    data: list[dict[str, Any]] = field(default_factory=list)


@app.command(
    epilog="Example: reliefbench predict today.zip inbox.xlsx --recall 0.9 --sort --output sorted.xlsx"
)
def predict(
    arguments: ModelAndInbox,
    text: Text = None,
    output: Annotated[
        Path | None, Option(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. Default: print CSV.")
    ] = None,
    recall: Annotated[
        float | None, Option(help="Set cut-offs that find this share of each label's messages, such as 0.9.")
    ] = None,
    sort: Annotated[bool, Option("--sort", help="Put the rows with the highest score first.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add the words that weighed most.")] = False,
    label: Annotated[
        list[str] | None, Option(help="A label or class that --recall, --sort and --explain keep to.")
    ] = None,
    force: Force = False,
    jobs: Annotated[int | None, Option(min=1, help="The number of cores. Default: all.")] = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Trust = None,
) -> None:
    """Label new messages or images."""
    from reliefbench import parallel
    from reliefbench.models.model_file import load_model
    from reliefbench.triage.predictions import predict_file

    given = _given(arguments, "one file to label", most=1)
    model = load_model(given.model, trust or ())
    model.card_ = replace(model.card_, data=model.card_.data or given.data)
    with parallel.using(jobs or -1):
        predict_file(
            model,
            given.files[0],
            output,
            column=text or given.columns,
            encoding=encoding,
            sheet=sheet,
            format=format,
            recall=recall,
            explain=explain,
            labels=label or (),
            sort=sort,
            force=force,
        )


@app.command(epilog="Example: reliefbench suggest past.zip inbox.xlsx --count 50 --output sheet.xlsx")
def suggest(
    arguments: ModelAndInbox,
    output: Annotated[Path, Option(help="The sheet to fill in, a new .xlsx or .csv file.")],
    count: Annotated[int, Option(help="The number of rows.")] = 50,
    labelled: Annotated[
        list[Path] | None, Option(help="An earlier sheet, whose labelled messages are passed over.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="For the rows that are drawn at random.")] = 42,
    text: Text = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Trust = None,
) -> None:
    """Pick the messages that are most worth labelling."""
    from reliefbench.models.model_file import load_model
    from reliefbench.triage import suggestions

    given = _given(arguments, "one inbox", most=1)
    suggestions.suggest(
        load_model(given.model, trust or ()),
        given.files[0],
        output,
        count=count,
        labelled=labelled or (),
        seed=seed,
        column=text or given.columns,
        encoding=encoding,
        sheet=sheet,
        format=format,
    )


@app.command(epilog="Example: reliefbench adapt past.zip sheet.xlsx --output today.zip")
def adapt(
    arguments: Annotated[list[str], Argument(metavar="MODEL SHEET...", help=f"{_MODEL}. Then the sheets.")],
    output: Annotated[Path, Option(help="The new model's .zip file.")],
    empty_labels: Annotated[
        Literal["skip", "none"] | None,
        Option(help="What an empty yes/no cell means: not labelled (skip), or no (none)."),
    ] = None,
    force: Force = False,
    text: Text = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Trust = None,
) -> None:
    """Correct a model with newly labelled messages, and estimate what that gains."""
    from reliefbench.triage import adaptation

    given = _given(arguments, "one or more sheets", most=len(arguments))
    done = adaptation.adapt(
        given.model,
        given.files,
        output,
        column=text or given.columns,
        encoding=encoding,
        sheet=sheet,
        empty_labels=empty_labels,
        force=force,
        trust=trust or (),
    )
    print(done.estimate)


@app.command(epilog="Example: reliefbench describe today.zip")
def describe(
    arguments: Annotated[list[str], Argument(metavar="MODEL", help=f"{_MODEL}.")], trust: Trust = None
) -> None:
    """Print a model's card: its data, labels, held-out scores, licence and release."""
    from reliefbench.triage import description

    print(description.describe(_given(arguments, "nothing", most=0).model, trust or ()))


def _given(arguments: list[str], expected: str, *, most: int) -> _Given:
    in_workspace = not {".", "/"} & set(arguments[0])  # no study has those in its name
    files = arguments[2 if in_workspace else 1 :]
    if not min(most, 1) <= len(files) <= most or (in_workspace and len(arguments) < 2):
        raise ReliefbenchError(
            f"Expected a model's .zip file, or a study and a model, and then {expected}. "
            f"Found {', '.join(map(quoted, arguments))}."
        )
    if in_workspace:
        return _in_workspace(arguments[0], arguments[1], files)
    if not Path(arguments[0]).is_file():
        raise ReliefbenchError(f"{arguments[0]}: there is no such model file.")
    return _Given(Path(arguments[0]), files)


def _in_workspace(study: str, model: str, files: list[str]) -> _Given:
    from reliefbench.config.params import load_params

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
    columns = tuple(str(one.columns.text or one.columns.image) for one in sources if one.columns)
    return _Given(paths.model(study, model), files, columns, [source.model_dump() for source in sources])
