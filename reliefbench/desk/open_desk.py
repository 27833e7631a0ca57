"""An open desk as the web process holds it: the inbox's state, and the line to the other process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from reliefbench.desk import edits, intake, memory
from reliefbench.desk.database import Database, Record, digest_of
from reliefbench.desk.inbox_state import InboxState
from reliefbench.desk.label_queue import LabelQueue
from reliefbench.desk.model_scores import MessageLabels, ModelScores, message_labels
from reliefbench.desk.search import SearchIndex
from reliefbench.desk.summary import Summariser
from reliefbench.desk.worker import GONE
from reliefbench.desk.worker_status import WorkerStatus
from reliefbench.errors import ReliefbenchError, log

if TYPE_CHECKING:
    from reliefbench.desk.services import Services


class OpenDesk:
    """What the pages use. `state`, `search`, `label_queue` and `summariser` need `reading`."""

    def __init__(self, database: Database, services: "Services") -> None:
        self.database = database
        self.services = services
        self.worker_status = WorkerStatus()
        self.state = InboxState(database, services.model_scores())
        self.search = SearchIndex(self.state.history)
        self.label_queue = LabelQueue(self.state)
        self.summariser = Summariser(self.state)
        self._lock = threading.RLock()

    @contextmanager
    def reading(self) -> Iterator[InboxState]:
        """The inbox's state, up to date, and for this thread alone."""
        with self._lock:
            self.state.catch_up()
            yield self.state

    def refresh(self) -> None:
        """Take in what the other process has done."""
        worker_status = self.services.worker_status()
        model_scores = (
            self.services.model_scores()
            if worker_status.scores_version != self.worker_status.scores_version
            else None
        )
        with self.reading() as state:
            if model_scores is not None:
                state.use(model_scores)
            self.search.catch_up()
            self.worker_status = worker_status
        if model_scores is not None:
            memory.release_unused()

    def save(self, edit: edits.Edit, who: str) -> int:
        """Store an edit, once however often it is sent, and return its id when it is on the disk."""
        with self.database.writing():
            number = self.database.change_of_request(edit.request)
            if number is None:
                with self.reading() as state:
                    change = edits.checked(edit, who, state.history)
                number = self.database.add_change(who, **change, request=edit.request)
        return number

    def save_codebook(self, edit: edits.CodebookEdit, who: str) -> None:
        """Store a new version of the codebook, if a model can be made from it."""
        if self.database.change_of_request(edit.request):
            return
        with self.reading() as state:
            codebook = edits.checked_codebook(edit, state.history)
        self.services.check(codebook)
        with self.database.writing(), self.reading() as state:
            codebook = edits.checked_codebook(edit, state.history)  # someone may have been quicker
            self.database.add_change(who, "codebook", [], codebook.to_json(), edit.request)

    def post(self, records: list[Record], source: str) -> list[dict[str, Any]]:
        """Store posted records, and answer each. Its labels are None if the model cannot be asked now."""
        stored = intake.add_posted(self.database, records, source)
        for message in stored:
            if message.note:
                self._reopen_for_note(message.number, message.note, source)
        answers = list(map(_answer_without_labels, records, stored))
        model_scores = self._scored([message.text for message in stored])
        if model_scores is not None:
            digests = np.array([digest_of(message.text) for message in stored], np.int64)
            with self.reading() as state:
                found = message_labels(state.history, model_scores, np.arange(len(records)), digests)
                for row, answer in enumerate(answers):
                    answer |= self._labels_and_scores(found, row)
        return answers

    def _reopen_for_note(self, message: int, note: int, source: str) -> None:
        """No one would read a new text that became a note on a message which was done before."""
        with self.database.writing(), self.reading() as state:
            status = state.history.status_of(message)
            if status and status.value and status.id < note:
                self.database.add_change(source, "done", [message], False)

    def _scored(self, texts: list[str]) -> ModelScores | None:
        try:
            return self.services.score(texts)
        except Exception as error:  # whatever it is, the records are stored, and the answer must say so
            if not isinstance(error, (ReliefbenchError, *GONE)):
                log.exception("Sorting a posted message failed.")
            return None

    def _labels_and_scores(self, found: MessageLabels, row: int) -> dict[str, Any]:
        labels = self.state.history.codebook.labels
        scores = found.scores[row].astype(float).round(4)
        columns = np.flatnonzero(found.by_people[row] | found.guessed[row])
        by_urgency = sorted(columns, key=lambda column: (-labels[column].priority, -scores[column]))
        names = [labels[column].name for column in by_urgency]
        return {
            "label": names[0] if names else "",
            "labels": names,
            "scores": {
                label.name: score
                for label, score in zip(labels, scores.tolist(), strict=True)
                if not np.isnan(score)
            },
        }


def _answer_without_labels(record: Record, stored: intake.Posted) -> dict[str, Any]:
    answer: dict[str, Any] = {"id": record.posted_id, "number": stored.number, "new": stored.is_new}
    if digest_of(record.text) != digest_of(stored.text):
        answer["warning"] = (
            "This id is known with another text, whose labels these are. The new text was added to that "
            "message as a note. To store it as a message, give it an id of its own."
        )
    return answer | dict.fromkeys(["label", "labels", "scores"])
