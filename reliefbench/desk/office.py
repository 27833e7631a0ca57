"""An open desk as the web process holds it: the board, the people at it, and the line to the models."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from reliefbench.desk import edits, intake
from reliefbench.desk.board import Board
from reliefbench.desk.database import Change, Database, Record, digest_of
from reliefbench.desk.dealer import Dealer
from reliefbench.desk.news import News
from reliefbench.desk.search import SearchIndex
from reliefbench.desk.sorting import Sorting, Verdicts, verdicts
from reliefbench.desk.summary import Summariser
from reliefbench.desk.worker import GONE
from reliefbench.errors import ReliefbenchError

if TYPE_CHECKING:
    from reliefbench.desk.services import Services


class Office:
    """What the pages read and change. Use `board`, `search`, `dealer` and `summariser` inside `reading`."""

    def __init__(self, database: Database, services: "Services") -> None:
        self.database = database
        self.services = services
        self.news = News()
        self.board = Board(database, services.sorting())
        self.search = SearchIndex(self.board.history)
        self.dealer = Dealer(self.board)
        self.summariser = Summariser(self.board)
        self._lock = threading.RLock()

    @contextmanager
    def reading(self) -> Iterator[Board]:
        """The board, up to date, and for this thread alone."""
        with self._lock:
            self.board.catch_up()
            yield self.board

    def refresh(self) -> None:
        """Take in what the other process has done."""
        news = self.services.news()
        sorting = self.services.sorting() if news.sorting_number != self.news.sorting_number else None
        with self.reading() as board:
            if sorting is not None:
                board.use(sorting)
            self.search.catch_up()
            self.news = news

    def save(self, edit: edits.Edit, who: str) -> Change:
        """Store an edit, once however often it is sent. It is on the disk when this returns."""
        with self.database.writing():
            number = self.database.change_of_request(edit.request)
            if number is None:
                with self.reading() as board:
                    change = edits.checked(edit, who, board.history)
                number = self.database.add_change(who, **change, request=edit.request)
        with self.reading() as board:
            return board.history.changes[number - 1]

    def save_codebook(self, edit: edits.CodebookEdit, who: str) -> None:
        """Store a new version of the codebook, if a model can be made from it."""
        if self.database.change_of_request(edit.request):
            return
        with self.reading() as board:
            codebook = edits.checked_codebook(edit, board.history)
        self.services.check(codebook)
        with self.database.writing(), self.reading() as board:
            codebook = edits.checked_codebook(edit, board.history)  # someone may have been quicker
            self.database.add_change(who, "codebook", [], codebook.to_json(), edit.request)

    def post(self, records: list[Record], source: str) -> list[dict[str, Any]]:
        """Store posted records, and answer each. Its labels are None if the model cannot be asked now."""
        results = intake.add_posted(self.database, records, source)
        answers: list[dict[str, Any]] = [
            {"id": intake.id_of(record), "number": number, "new": is_new}
            | dict.fromkeys(["label", "labels", "scores"])
            for record, (number, is_new) in zip(records, results, strict=True)
        ]
        sorting = self._scored([record.text for record in records])
        if sorting is not None:
            digests = np.array([digest_of(record.text) for record in records], np.int64)
            with self.reading() as board:
                found = verdicts(board.history, sorting, np.arange(len(records)), digests)
                for row, answer in enumerate(answers):
                    answer |= self._labels_and_scores(found, row)
        return answers

    def _scored(self, texts: list[str]) -> Sorting | None:
        try:
            return self.services.score(texts)
        except (ReliefbenchError, *GONE):  # the records are stored, and the answer must say so
            return None

    def _labels_and_scores(self, found: Verdicts, row: int) -> dict[str, Any]:
        labels = self.board.history.codebook.labels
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
