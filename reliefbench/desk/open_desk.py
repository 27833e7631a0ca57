"""An open desk as the web process holds it: the inbox's state, and the line to the other process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from reliefbench.desk import edits, memory
from reliefbench.desk.database import Database
from reliefbench.desk.inbox_state import InboxState, labels_of_all
from reliefbench.desk.label_queue import LabelQueue
from reliefbench.desk.search import SearchIndex
from reliefbench.desk.summary import Summariser
from reliefbench.desk.worker_status import WorkerStatus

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
            if self.summariser.revision != self.state.history.index.revision:
                self.summariser = Summariser(self.state)
            yield self.state

    @property
    def work(self) -> str:
        """What every page says about the work in the background. It needs `reading`."""
        state = self.state
        if not state.unsorted:
            return self.worker_status.doing
        progress = f"Sorted {state.message_count - state.unsorted:,} of {state.message_count:,} so far."
        return progress if len(state.model_scores) else f"{progress} {self.worker_status.doing}"

    def refresh(self) -> None:
        """Take in what the other process has done."""
        worker_status = self.services.worker_status()
        if worker_status.scores_version != self.worker_status.scores_version:
            model_scores = self.services.model_scores()
            with self.reading() as state:
                history = state.history.frozen()
                seen = len(history.changes)
            labels = labels_of_all(history, model_scores)  # which can take a second, so no one waits for it
            with self.reading() as state:
                state.use(model_scores, labels, state.history.changes[seen:])
            memory.release_unused()
        with self.reading():
            self.search.catch_up()
            self.worker_status = worker_status

    def save(self, edit: edits.Edit, who: str) -> list[int]:
        """Store an edit, once however often it is sent, and return its changes' ids once they are on disk."""
        with self.database.writing():
            stored = self.database.changes_of_request(edit.request)
            if stored:
                return stored
            with self.reading() as state:
                changes = edits.changes_for(edit, who, state.history)
            return [
                self.database.add_change(who, *change, request=f"{edit.request}/{position}")
                for position, change in enumerate(changes)
            ]
