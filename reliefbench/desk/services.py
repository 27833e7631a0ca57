"""Everything that the web process asks of the process that has the models."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reliefbench.desk import exports, intake, starting
from reliefbench.desk.board import Board
from reliefbench.desk.codebooks import Codebook
from reliefbench.desk.database import Database
from reliefbench.desk.exports import Export
from reliefbench.desk.history import History
from reliefbench.desk.news import News
from reliefbench.desk.sorter import Sorter
from reliefbench.desk.sorting import Sorting
from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.model_file import save_model
from reliefbench.report.charts import Chart
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.tables.sources import Source
from reliefbench.tables.writers import writer_for
from reliefbench.triage.redaction import CAUTION

_SECONDS_FOR_A_MODEL = 10


class Services:
    """A desk's slow work. After `open`, its methods may be called from several threads at once."""

    def __init__(self) -> None:
        self._one_upload = threading.Lock()
        self._one_export = threading.Lock()
        self._one_drawing = threading.Lock()

    def open(
        self, path: Path, model_file: Path | None = None, trust: Sequence[str] = (), words_only: bool = False
    ) -> None:
        """Open a desk. This is no constructor, because only a method's errors reach the other process.

        Parameters
        ----------
        path : The desk's file, which is made if it does not exist.
        model_file : The saved model to start a new desk from, or None for the codebook `needs`.
        trust : The custom types that the model may hold.
        words_only : Whether to do without the encoder.
        """
        starting.begin(path, model_file, trust)
        self.database = Database(path)
        self.sorter = Sorter(self.database, trust, words_only=words_only)

    def start_sorting(self) -> None:
        threading.Thread(target=self.sorter.run, daemon=True).start()

    def news(self) -> News:
        return self.sorter.news

    def sorting(self) -> Sorting:
        return self.sorter.sorting

    def save_sorting(self) -> None:
        self.sorter.save()

    def score(self, texts: list[str]) -> Sorting | None:
        """What the model says about some texts, or None if it is not ready soon."""
        self.sorter.has_tried_to_start.wait(_SECONDS_FOR_A_MODEL)
        return self.sorter.score(texts)

    def check(self, codebook: Codebook) -> None:
        """Raise the error that making a model from this codebook would."""
        if codebook.has_words:
            starting.model_of(codebook, words_only=True)

    def add_file(self, source: Source, columns: Sequence[str], who: str) -> list[str]:
        """Store a table's new rows. Return a sentence that counts them, and any warnings."""
        with self._one_upload, _warnings() as warnings:
            upload = intake.add_file(self.database, source, columns, History(self.database).text_columns)
        if upload.added:
            with self.database.writing():
                self.database.add_change(who, "upload", [], vars(upload))
        return [str(upload), *warnings]

    def export(self, export: Export, draft: Path) -> None:
        """Write an export into a file, with the model as it is now."""
        with self._one_export:
            if export.what != "model":
                exports.write_table(Board(self.database, self.sorter.sorting), export, draft)
            elif self.sorter.current:
                codebook = History(self.database).codebook
                save_model(starting.with_priorities(self.sorter.current.model, codebook), draft)
            else:
                raise ReliefbenchError("The model is not ready yet. Try again in a minute.")

    def draw(self, chart: Chart) -> bytes:
        from reliefbench.report.drawing import draw

        with self._one_drawing:
            return draw(chart, ["svg"])["svg"]


def export_to_file(
    path: Path, export: Export, *, trust: Sequence[str] = (), words_only: bool = False, force: bool = False
) -> None:
    """Export from a desk, running or not, once its model has learnt from all the labels.

    Examples
    --------
    >>> export_to_file(Path("flood.db"), Export("shared", "share.xlsx", keep=["place"]))  # doctest: +SKIP
    """
    output = Path(export.name)
    if export.what != "model":
        writer_for(output)  # which refuses an unknown suffix before the work
    require_replaceable(output, inputs=[path], force=force)
    Database(path)  # which refuses a desk that does not exist, where `open` would make one
    services = Services()
    services.open(path, None, trust, words_only)
    sorter = services.sorter
    if export.what == "model":
        sorter.learn()
    elif export.what != "labels" and not sorter.is_up_to_date:
        try:
            sorter.catch_up()
        except ReliefbenchError as error:  # people's work must come out even so
            log.warning("warning: the guesses in the export are missing or out of date. %s", error)
    with writing_output(output, inputs=[path], force=force) as draft:
        services.export(export, draft)
    log.info("Wrote %s.", output)
    if export.what == "shared":
        log.info("%s", CAUTION)


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """Gather what this thread would log, for the person who is waiting for it."""
    gathered = []
    thread = threading.get_ident()

    def gather(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            gathered.append(record.getMessage())
        return record.thread != thread

    log.addFilter(gather)
    try:
        yield gathered
    finally:
        log.removeFilter(gather)
