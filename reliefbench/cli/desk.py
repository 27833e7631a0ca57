"""The command that opens a desk, or exports from one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from reliefbench.cli.app import Encoding, Sheet, app
from reliefbench.cli.triage import Format, Keep, Redact, Trust
from reliefbench.errors import ReliefbenchError, log, quoted

if TYPE_CHECKING:
    from reliefbench.desk.exports import What

_MESSAGES_SHOWN = 10


@app.command(epilog="Example: reliefbench desk flood.db --inbox inbox.xlsx")
def desk(
    file: Annotated[Path, Argument(help="The desk's file, such as flood.db. It is made if it is not there.")],
    model: Annotated[
        Path | None, Option(help="The saved model that a new desk starts from. Default: the codebook needs.")
    ] = None,
    inbox: Annotated[
        list[Path] | None,
        Option(help="A table or a chat's export, whose new rows are added. May be repeated."),
    ] = None,
    text: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The column of messages. If repeated, each row's first filled one."),
    ] = None,
    host: Annotated[str, Option(help="Where to listen. 0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port. 0 takes any free one.")] = 8765,
    certificate: Annotated[Path | None, Option(help="A certificate's PEM file, to serve with TLS.")] = None,
    key: Annotated[Path | None, Option(help="The PEM file of the certificate's private key.")] = None,
    unencrypted: Annotated[
        bool, Option("--unencrypted", help="Let other computers in without TLS, on a network that you trust.")
    ] = False,
    words_only: Annotated[
        bool, Option("--words-only", help="Sort by the codebook's words alone, and download nothing.")
    ] = False,
    export: Annotated[
        Path | None,
        Option(
            metavar="OUT",
            help="Do not serve. Write the messages to a .xlsx, .csv, .tsv, .jsonl or .parquet file, "
            "the model to a .zip file, or a backup to a .db file.",
        ),
    ] = None,
    labels: Annotated[
        bool, Option("--labels", help="Export the team's labels, as a table that add and adapt read.")
    ] = False,
    counts: Annotated[
        bool, Option("--counts", help="Export counts for partners, by label, day and place, with HXL tags.")
    ] = False,
    erase: Annotated[
        list[int] | None,
        Option(metavar="NUMBER", help="Do not serve. Erase this message for good. May be repeated."),
    ] = None,
    erase_sender: Annotated[
        str | None,
        Option(metavar="VALUE", help="Do not serve. Erase all of this sender's messages for good."),
    ] = None,
    redact: Redact = False,
    keep: Keep = None,
    force: Annotated[
        bool, Option("--force", help="Erase without asking, or replace an export that someone has changed.")
    ] = False,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    trust: Trust = None,
) -> None:
    """Open a web page on which a team works through a growing inbox."""
    if keep and not redact:
        raise ReliefbenchError("--keep names the columns of an export for sharing. Add --redact.")
    if erase or erase_sender is not None:
        if export or model or inbox or labels or counts or redact:
            raise ReliefbenchError("--erase and --erase-sender take no other option than --force.")
        _erase(file, erase or [], erase_sender, trust or [], force=force)
        return
    if export:
        if model or inbox:
            raise ReliefbenchError("--export writes out a desk as it is. Leave out --model and --inbox.")
        from reliefbench.desk.exports import Export
        from reliefbench.desk.services import export_to_file

        wanted = Export(_what_to_export(export, labels, counts, redact), str(export), keep or ())
        export_to_file(file, wanted, trust=trust or (), words_only=words_only, force=force)
        return
    if labels or counts or redact:
        raise ReliefbenchError(
            "--labels, --counts and --redact need --export and the name of the file to write."
        )

    from reliefbench.desk.server import Address, serve
    from reliefbench.tables.sources import Source

    serve(
        file,
        Address(host, port, certificate, key, unencrypted),
        model_file=model,
        inboxes=[Source(path, encoding, sheet, format) for path in inbox or ()],
        columns=text or (),
        trust=trust or (),
        words_only=words_only,
    )


def _what_to_export(output: Path, labels: bool, counts: bool, redact: bool) -> "What":
    suffix = output.suffix.lower()
    asked: dict[What, bool] = {
        "model": suffix == ".zip",
        "backup": suffix == ".db",
        "labels": labels,
        "counts": counts,
        "shared": redact,
    }
    if sum(asked.values()) > 1:
        raise ReliefbenchError(
            "An export is one of these: the model (a .zip file), a backup (a .db file), --labels, --counts "
            "or --redact. Ask for one at a time."
        )
    return next((what for what, is_asked in asked.items() if is_asked), "messages")


def _erase(file: Path, numbers: list[int], sender: str | None, trust: list[str], *, force: bool) -> None:
    from reliefbench.desk import erasure
    from reliefbench.desk.database import COMMAND_LINE, Database
    from reliefbench.desk.uploads import counted

    database = Database(file)
    ids = erasure.chosen(database, numbers, sender)
    if ids and not force:
        for message in database.messages(ids[:_MESSAGES_SHOWN]).values():
            log.info("%s", f"{message.id}: {quoted(message.text)} {message.sender}".strip())
        if not confirm(f"Erase {counted(len(ids), 'message')} for good? It cannot be undone.", err=True):
            raise ReliefbenchError("Nothing was erased.")
    log.info("%s", "\n".join(erasure.report_of(erasure.erase(database, ids, COMMAND_LINE, trust))))
