"""The program that the commands join, and the options that they share."""

from typing import Annotated

import typer
from typer import Option

from reliefbench import __version__

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
Encoding = Annotated[str, Option(help="The file's encoding, such as cp1252, latin-1 or utf-16.")]
Sheet = Annotated[str | None, Option(help="The sheet of an Excel workbook, where several have the columns.")]


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"reliefbench {__version__}")
        raise typer.Exit


@app.callback(epilog="Example: reliefbench init my-study --sample")
def overview(
    _: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A reproducible DVC pipeline for disaster-response classification."""
