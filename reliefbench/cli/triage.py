"""Commands that make a model from a codebook, and that put a saved model to work."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reliefbench.cli.app import Encoding, Sheet, app
from reliefbench.errors import ReliefbenchError, log, quoted

_MODEL = "A model's .zip file or, in a workspace, the names of a study and of a model"
ModelAndInbox = Annotated[
    list[str],
    Argument(
        metavar="MODEL FILE",
        help=f"{_MODEL}. Then the inbox: a table, a chat's export, a folder of photos, "
        "or - for standard input.",
    ),
]
Text = Annotated[
    list[str] | None,
    Option(
        "--text",
        "--image",
        metavar="COLUMN",
        help="The column of messages or of image paths. If repeated, each row's first filled one is read.",
    ),
]
Format = Annotated[
    Literal["csv", "tsv", "lines", "excel", "json", "jsonl", "parquet", "whatsapp"] | None,
    Option(help="The inbox's format, where its name does not show it. `lines` is one message a line."),
]
Trust = Annotated[
    list[str] | None,
    Option(metavar="TYPE", help="Let the model use this custom Python type. An error says if it needs one."),
]
Force = Annotated[
    bool, Option("--force", help="Replace the output even if someone else wrote it or has changed it.")
]
Redact = Annotated[
    bool,
    Option(
        "--redact",
        help="Write a copy for sharing: no long numbers, links or sensitive messages.",
    ),
]
Keep = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A further column for --redact. May be repeated.")
]


@app.command(epilog="Example: reliefbench start needs --output today.zip")
def start(
    codebook: Annotated[
        str,
        Argument(
            metavar="CODEBOOK",
            help="needs, which is built in, or your own table with the columns label, description, words, "
            "examples and priority. A priority is critical, high, medium or low, or a number that is "
            "higher for a more urgent label.",
        ),
    ],
    output: Annotated[Path, Option(help="The new model's .zip file.")],
    one_of: Annotated[
        str | None,
        Option(metavar="NAME", help="Give each message exactly one of the labels, in a column of this name."),
    ] = None,
    words_only: Annotated[
        bool, Option("--words-only", help="Use only the words, and not the meaning. That needs no download.")
    ] = False,
    force: Force = False,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
) -> None:
    """Make a model from a list of labels with their words, before you have labelled any message."""
    from reliefbench.models.encoders.catalogue import EncoderUnreachable
    from reliefbench.triage import first_model

    try:
        first_model.start(
            codebook,
            output,
            one_of=one_of,
            words_only=words_only,
            encoding=encoding,
            sheet=sheet,
            force=force,
        )
    except EncoderUnreachable as error:
        command = ["reliefbench", "start", codebook, "--output", str(output), "--words-only"]
        for option, value, default in [
            ("--one-of", one_of, None),
            ("--encoding", encoding, "utf-8"),
            ("--sheet", sheet, None),
        ]:
            if value != default:
                command += [option, str(value)]
        if force:
            command.append("--force")
        raise ReliefbenchError(
            f"{error}\nThe encoder is the part that reads the meaning of messages. You can start "
            f"now without it, with a model that goes by the words alone:\n  {shlex.join(command)}"
        ) from None


@app.command(epilog="Example: reliefbench codebook needs --output codes.xlsx")
def codebook(
    name: Annotated[str, Argument(metavar="NAME", help="The built-in codebook: needs.")],
    output: Annotated[Path, Option(help="The table to write, an .xlsx or .csv file.")],
    force: Force = False,
) -> None:
    """Write out a built-in codebook, as a table for you to edit."""
    from reliefbench.models.codebooks.needs import NEEDS, UNCHECKED
    from reliefbench.triage.codebooks import write_codebook

    if name.casefold() != NEEDS:
        raise ReliefbenchError(f"There is no built-in codebook {quoted(name)}. The only one is {NEEDS}.")
    write_codebook(name, output, force=force)
    command = shlex.join(["reliefbench", "start", str(output), "--output", "today.zip"])
    log.info("Wrote %s. %s Edit it, and then run:\n  %s", output, UNCHECKED, command)


@app.command(epilog="Example: reliefbench practice --output inbox.xlsx")
def practice(
    output: Annotated[Path, Option(help="The inbox to write, an .xlsx or .csv file.")], force: Force = False
) -> None:
    """Write an inbox of made-up messages to practise on."""
    from reliefbench.workspace.sample.inbox import write_practice_inbox

    count = write_practice_inbox(output, force=force)
    log.info("Wrote %s synthetic messages to %s. They are made up, and about no real person.", count, output)


@app.command(
    epilog="Example: reliefbench predict today.zip inbox.xlsx --label water --sort --output sorted.xlsx"
)
def predict(
    arguments: ModelAndInbox,
    text: Text = None,
    output: Annotated[
        Path | None, Option(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. Default: print CSV.")
    ] = None,
    recall: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="The share of each label's messages that you want to find: 0.9 is nine in ten. "
            "A higher share misses fewer, and flags more by mistake.",
        ),
    ] = None,
    sort: Annotated[
        bool,
        Option(
            "--sort",
            help="Put the most urgent first: threats to life, and then needs by the codebook's priorities. "
            "It needs --label if the model gives each message one class and has no priorities.",
        ),
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Add a column with the words or the example behind each answer.")
    ] = False,
    label: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Apply --recall, --sort and --explain to this label. May be repeated."),
    ] = None,
    redact: Redact = False,
    keep: Keep = None,
    force: Force = False,
    jobs: Annotated[int | None, Option(min=1, help="How many processor cores to use. Default: all.")] = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Trust = None,
) -> None:
    """Label new messages or images."""
    from reliefbench import parallel
    from reliefbench.models.model_file import load_model
    from reliefbench.triage.predictions import predict_file

    model_file, (inbox,) = _model_and_files(arguments, "one file to label", range(1, 2))
    model = load_model(model_file, trust or ())
    with parallel.using(jobs or -1):
        predict_file(
            model,
            inbox,
            output,
            column=text or (),
            encoding=encoding,
            sheet=sheet,
            format=format,
            recall=recall,
            explain=explain,
            labels=label or (),
            sort=sort,
            redact=redact,
            keep=keep or (),
            force=force,
        )


@app.command(epilog="Example: reliefbench suggest past.zip inbox.xlsx --count 50 --output sheet.xlsx")
def suggest(
    arguments: ModelAndInbox,
    output: Annotated[Path, Option(help="The sheet to fill in, an .xlsx or .csv file.")],
    count: Annotated[int, Option(help="How many messages to put on the sheet.")] = 50,
    labelled: Annotated[
        list[Path] | None,
        Option(help="An earlier sheet, whose labelled messages are not picked again. May be repeated."),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Another number draws other rows at random.")] = 42,
    force: Force = False,
    text: Text = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Trust = None,
) -> None:
    """Pick the messages or photos that are most worth labelling, and write them on a sheet."""
    from reliefbench.models.model_file import load_model
    from reliefbench.triage import suggestions

    model_file, (inbox,) = _model_and_files(arguments, "one inbox", range(1, 2))
    suggestions.suggest(
        load_model(model_file, trust or ()),
        inbox,
        output,
        count=count,
        labelled=labelled or (),
        seed=seed,
        column=text or (),
        encoding=encoding,
        sheet=sheet,
        format=format,
        force=force,
    )


@app.command(epilog="Example: reliefbench adapt past.zip sheet.xlsx --output today.zip")
def adapt(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="MODEL SHEET...",
            help=f"{_MODEL}. Then the filled sheets, a folder or zip of them, "
            "or a corrected output of predict.",
        ),
    ],
    output: Annotated[Path, Option(help="The new model's .zip file.")],
    empty_labels: Annotated[
        Literal["skip", "none"] | None,
        Option(help="What every empty yes/no cell means: not labelled (skip), or no (none)."),
    ] = None,
    force: Force = False,
    text: Text = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Trust = None,
) -> None:
    """Teach a model from the rows that you have labelled, and say how well it then does."""
    from reliefbench.triage import adaptation

    model_file, sheets = _model_and_files(arguments, "one or more sheets", range(1, len(arguments)))
    adapted = adaptation.adapt(
        model_file,
        sheets,
        output,
        column=text or (),
        encoding=encoding,
        sheet=sheet,
        empty_labels=empty_labels,
        force=force,
        trust=trust or (),
    )
    print(adapted.estimate)


@app.command(epilog="Example: reliefbench describe today.zip")
def describe(
    arguments: Annotated[list[str], Argument(metavar="MODEL", help=f"{_MODEL}.")], trust: Trust = None
) -> None:
    """Say what a model does, what it learnt from, how well it scored and under which licence."""
    from reliefbench.triage import description

    model_file, _ = _model_and_files(arguments, "nothing", range(1))
    print(description.describe(model_file, trust or ()))


def _model_and_files(arguments: list[str], expected: str, file_counts: range) -> tuple[Path, list[str]]:
    """Split a command's arguments. The model takes one of them if it is a file, and two in a workspace."""
    names_a_file = "." in arguments[0] or "/" in arguments[0]  # no study has those in its name
    model_arguments = 1 if names_a_file else 2
    if len(arguments) - model_arguments not in file_counts:
        raise ReliefbenchError(
            f"Expected a model's .zip file, or a study and a model, and then {expected}. "
            f"Found {', '.join(map(quoted, arguments))}."
        )
    files = arguments[model_arguments:]
    if not names_a_file:
        from reliefbench.pipeline.freshness import current_model

        return current_model(arguments[0], arguments[1]), files
    if not Path(arguments[0]).is_file():
        raise ReliefbenchError(f"{arguments[0]}: there is no such model file.")
    return Path(arguments[0]), files
