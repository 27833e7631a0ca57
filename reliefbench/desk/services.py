"""Everything that the web process asks of the process that has the models."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reliefbench.desk import base_models, erasure, exports, uploads
from reliefbench.desk.codebooks import Codebook
from reliefbench.desk.database import Database
from reliefbench.desk.exports import Export
from reliefbench.desk.history import History
from reliefbench.desk.inbox_state import InboxState
from reliefbench.desk.model_scores import ModelScores
from reliefbench.desk.scoring_loop import ScoringLoop
from reliefbench.desk.worker_status import WorkerStatus
from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.model_file import save_model
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.tables.writers import writer_for
from reliefbench.triage.redaction import CAUTION

_SECONDS_FOR_A_MODEL = 10


class Services:
    """A desk's slow work. After `open`, its methods may be called from several threads at once."""

    def __init__(self) -> None:
        self._one_upload = threading.Lock()
        self._one_export = threading.Lock()

    def open(
        self, path: Path, model_file: Path | None = None, trust: Sequence[str] = (), words_only: bool = False
    ) -> None:
        """Open or make a desk. It is no constructor, as only a method's errors reach the other process."""
        base_models.begin(path, model_file, trust)
        self.database = Database(path)
        self._trust = trust
        self.scoring_loop = ScoringLoop(self.database, trust, words_only=words_only)

    def start_scoring(self) -> None:
        threading.Thread(target=self.scoring_loop.run, daemon=True).start()

    def worker_status(self) -> WorkerStatus:
        return self.scoring_loop.worker_status

    def model_scores(self) -> ModelScores:
        return self.scoring_loop.model_scores

    def save_scores(self) -> None:
        self.scoring_loop.save()

    def score(self, texts: list[str]) -> ModelScores | None:
        """What the model says about some texts, or None if it is not ready soon."""
        self.scoring_loop.has_tried_to_start.wait(_SECONDS_FOR_A_MODEL)
        return self.scoring_loop.model.score(texts)

    def check(self, codebook: Codebook) -> None:
        """Raise the error that making a model from this codebook would."""
        if codebook.has_words:
            base_models.model_of(codebook, words_only=True)

    def preview_file(self, request: uploads.Request) -> uploads.Report:
        with self._one_upload, _unlogged():
            return uploads.preview(self.database, request)

    def add_file(self, request: uploads.Request, who: str) -> uploads.Report:
        with self._one_upload, _unlogged():
            return uploads.add(self.database, request, who)

    def erase(self, ids: Sequence[int], who: str) -> int:
        return erasure.erase(self.database, ids, who, self._trust)

    def export(self, export: Export, draft: Path) -> str:
        """Write an export into a file, with the model as it is now. Return what its reader must know."""
        with self._one_export:
            model_scores = self.model_scores()
            is_past_erasures = model_scores.learnt_up_to >= self.database.last_erasure()
            if export.what == "backup":
                self.database.back_up(draft)
            elif export.what != "model":
                return exports.write_table(InboxState(self.database, model_scores), export, draft)
            elif (current := self.scoring_loop.model.current) and is_past_erasures:
                codebook = History(self.database).codebook
                save_model(base_models.with_priorities(current.model, codebook), draft)
            else:
                raise ReliefbenchError("The model is not ready yet. Try again in a minute.")
        return ""


def export_to_file(
    path: Path, export: Export, *, trust: Sequence[str] = (), words_only: bool = False, force: bool = False
) -> None:
    """Export from a desk, running or not, once its model has learnt from all the labels."""
    output = Path(export.name)
    if export.what not in ("model", "backup"):
        writer_for(output)  # which refuses an unknown suffix before the work
    require_replaceable(output, inputs=[path], force=force)
    Database(path)  # which refuses a desk that does not exist, where `open` would make one
    services = Services()
    services.open(path, None, trust, words_only)
    scoring_loop = services.scoring_loop
    if export.what == "model":
        scoring_loop.learn()
    elif export.what not in ("labels", "backup") and not scoring_loop.is_up_to_date:
        try:
            scoring_loop.catch_up()
        except ReliefbenchError as error:  # people's work must come out even so
            log.warning("warning: the guesses in the export are missing or out of date. %s", error)
    with writing_output(output, inputs=[path], force=force, private=not export.is_for_sharing) as draft:
        note = services.export(export, draft)
    log.info("%s", f"Wrote {output}. {note}".strip())
    if export.what == "shared":
        log.info("%s", CAUTION)


@contextmanager
def _unlogged() -> Iterator[None]:
    """Keep what this thread would log off the terminal. A file's notes go to the person who is waiting."""
    thread = threading.get_ident()

    def is_from_another_thread(record: logging.LogRecord) -> bool:
        return record.thread != thread

    log.addFilter(is_from_another_thread)
    try:
        yield
    finally:
        log.removeFilter(is_from_another_thread)
