"""The work in the background, in turns: learning, scoring new messages, and choosing what to label."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from reliefbench.desk import memory
from reliefbench.desk.database import Database, StorageError
from reliefbench.desk.desk_model import DeskModel
from reliefbench.desk.history import History
from reliefbench.desk.model_scores import ModelScores
from reliefbench.desk.suggester import Suggester
from reliefbench.desk.team_labels import has_many_skips
from reliefbench.desk.worker_status import Finding, WorkerStatus
from reliefbench.duplicates import GrowingGroups
from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.encoders.vectors import forget_texts
from reliefbench.triage.estimates import LabelEstimate
from reliefbench.triage.labelled_examples import MANY_SKIPS
from reliefbench.triage.learner import Learner

_MESSAGES_AT_ONCE = 250
_SECONDS_BETWEEN_UPDATES = 2
_SECONDS_BETWEEN_SAVES = 60
_SECONDS_AFTER_FAILURE = 30


class ScoringLoop:
    """Follows a desk's file. Other threads read its `model_scores`, `worker_status` and `model`."""

    def __init__(self, database: Database, trust: Sequence[str] = (), *, words_only: bool = False) -> None:
        self.history = History(database)
        self.model_scores = _stored_scores(self.history)
        self.worker_status = WorkerStatus()
        self.has_tried_to_start = threading.Event()
        self.model = DeskModel(self.history, trust, words_only, self._notify)
        self._suggester = Suggester(self.history)
        self._groups = GrowingGroups()
        self._saved = self.model_scores
        self._saved_at = -np.inf

    @property
    def is_up_to_date(self) -> bool:
        """Whether `model_scores` has every message, and follows every label."""
        history = self.history
        return (
            len(self.model_scores) == len(history.digests)
            and self.model_scores.learnt_up_to == history.last_change_to_learn
        )

    def run(self) -> None:
        """Work for ever. A failure is shown at the desk, and the work is tried again."""
        while True:
            try:
                has_worked = self.work()
                self._notify("failure", "")
                if has_worked:
                    memory.release_unused()
                else:
                    if time.monotonic() > self._saved_at + _SECONDS_BETWEEN_SAVES:
                        self.save()
                    time.sleep(0.1)
            except Exception as error:  # whatever it is, people must be able to go on working
                if not isinstance(error, ReliefbenchError):
                    log.exception("Sorting failed.")
                self._report(doing="")
                self._notify("failure", f"Sorting has stopped, but your work is still saved. {error}")
                self.has_tried_to_start.set()
                self.model.start_again()
                time.sleep(_SECONDS_AFTER_FAILURE)

    def catch_up(self) -> None:
        """Learn from every label and score every message that the desk has now."""
        while self.work(suggest=False):
            pass

    def work(self, *, suggest: bool = True) -> bool:
        """Take one turn at each kind of work that is due. Return whether there was any."""
        history = self.history
        for change in history.catch_up():
            if change.kind == "erase" and change.value and change.id > self.model.learnt_up_to:
                self.model.start_again()  # from the model that the erasure left
        learner = self.model.learner()
        must_learn = self.model.learnt_up_to != history.last_change_to_learn
        must_score = len(learner.texts) < len(history.digests)
        if must_learn:
            self.learn()
        if must_score:
            self._score_new_messages(learner)
        count = len(learner.texts)
        must_suggest = suggest and count >= len(self.model_scores) and self._suggester.is_due(count)
        if must_suggest:
            memory.release_unused()  # this step needs the most
            self._suggest(learner)
        if must_learn or must_score or must_suggest:
            return True
        self._report(doing="")
        return False

    def learn(self) -> None:
        """Learn from every label, and score no new message."""
        if self.history.labellings():
            self._report(doing="Learning from your labels.")
        self._forget_erased_messages(self.model.learner())
        estimate = self.model.learn()
        self.has_tried_to_start.set()
        self._publish(self.model.learner())
        findings = dict(zip(self.model.keys, map(_finding, estimate.labels), strict=False))
        caveat = MANY_SKIPS if has_many_skips(self.history) else estimate.caveat
        self._report(findings=findings, caveat=f"Warning: {estimate.harm}" if estimate.harm else caveat)

    def save(self) -> None:
        """Keep the scores in the desk's file, so that the inbox is in order at once after a restart."""
        model_scores = self.model_scores
        if model_scores is self._saved:
            return
        database = self.history.database
        content = model_scores.to_bytes()
        with suppress(StorageError), database.writing():  # they can be worked out again
            if model_scores.learnt_up_to >= database.last_erasure():
                database.put_file("scores", content)
        self._saved = model_scores
        self._saved_at = time.monotonic()

    def _forget_erased_messages(self, learner: Learner) -> None:
        erased = np.flatnonzero(self.history.index.is_erased[: len(learner.texts)]).tolist()
        if not any(learner.texts[position] for position in erased):
            return
        texts = set(learner.forget(erased)).difference(learner.texts)
        if learner.model.encoder_name:
            forget_texts(texts)  # this thread may have cached one again since the erasure cleared them
        self._groups = GrowingGroups()
        self._groups.add(learner.texts)

    def _suggest(self, learner: Learner) -> None:
        try:
            self._suggester.suggest(learner.model, learner.texts, self._groups.firsts[: len(learner.texts)])
        except Exception:  # whatever it is, sorting matters more, and the earlier suggestions still serve
            log.exception("Choosing the messages to label failed.")
        self._report(suggestions=self._suggester.suggestions)

    def _score_new_messages(self, learner: Learner) -> None:
        total = len(self.history.digests)
        deadline = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        while len(learner.texts) < total and time.monotonic() < deadline:
            self._report(doing="Sorting messages.")
            ids = range(len(learner.texts) + 1, total + 1)[:_MESSAGES_AT_ONCE]
            learner.add([message.text for message in self.history.database.messages(ids).values()])
        self._groups.add(learner.texts[len(self._groups.firsts) :])
        self._publish(learner)

    def _publish(self, learner: Learner) -> None:
        count = len(learner.texts)
        # After a restart, the earlier scores serve until there are as many new ones.
        if count < len(self.model_scores):
            return
        # Two voice notes are not alike for having no text.
        groups = np.where(self.history.index.has_text[:count], self._groups.firsts[:count], np.arange(count))
        self.model_scores = ModelScores(
            keys=self.model.keys,
            flagged=learner.model.task_.indicators(learner.codes),
            scores=learner.scores.astype(np.float32),
            groups=groups.astype(np.int32),
            learnt_up_to=self.model.learnt_up_to,
            signals=learner.signals.copy(),
        )
        self._report(scores_version=self.worker_status.scores_version + 1)

    def _report(self, **facts: Any) -> None:
        self.worker_status = replace(self.worker_status, **facts)

    def _notify(self, subject: str, sentence: str) -> None:
        notices = self.worker_status.notices | {subject: sentence}
        self._report(notices={subject: text for subject, text in notices.items() if text})


def _finding(label: LabelEstimate) -> Finding:
    return Finding(label.counts_in_words, label.verdict, label.advice == "use")


def _stored_scores(history: History) -> ModelScores:
    """The scores in the desk's file. They only save time, so any that cannot be used are left aside."""
    try:
        model_scores = ModelScores.from_bytes(history.database.file("scores"))
    except Exception:  # damaged bytes fail in many ways, in NumPy and in zipfile
        return ModelScores()
    return model_scores if len(model_scores) <= len(history.digests) else ModelScores()
