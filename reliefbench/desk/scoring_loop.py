"""The work in the background: scoring new messages, learning from new labels, and choosing what to label."""

import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from reliefbench.desk import base_models, memory
from reliefbench.desk.codebooks import Codebook
from reliefbench.desk.database import Database, StorageError
from reliefbench.desk.history import History
from reliefbench.desk.model_scores import ModelScores
from reliefbench.desk.training_examples import TrainingExamples, has_many_skips, training_examples
from reliefbench.desk.worker_status import Finding, Suggestion, WorkerStatus
from reliefbench.duplicates import GrowingGroups
from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.classifier import Classifier
from reliefbench.models.encoders.catalogue import EncoderUnreachable
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.batches import label_in_batches
from reliefbench.triage.estimates import FEWEST_ROWS, Estimate, LabelEstimate, in_ten
from reliefbench.triage.learner import Learner
from reliefbench.triage.plateaus import has_levelled_off
from reliefbench.triage.selection import choose
from reliefbench.triage.sheets import AT_RANDOM, UNCERTAIN

_WORDS_ALONE = (
    "The desk is sorting by the codebook's words alone, because the part that understands sentences "
    "could not be downloaded. It will miss messages that use other words. It tries again each time it starts."
)
_MESSAGES_AT_ONCE = 250
_SECONDS_BETWEEN_UPDATES = 2
_SECONDS_TO_GIVE_WAY = 0.05
_SECONDS_BETWEEN_SAVES = 60
_SECONDS_AFTER_FAILURE = 30
_SUGGESTIONS = 45
_FEWEST_SUGGESTIONS = 20
_MOST_CONSIDERED = 1_500
_GROWTH_BEFORE_NEW_SUGGESTIONS = 1.2


class CurrentModel(NamedTuple):
    """The latest model, and the key of the label in each of its columns."""

    model: Classifier
    keys: list[str]


class ScoringLoop:
    """Follows a desk's file. Other threads read its `model_scores`, `worker_status` and `current`.

    Parameters
    ----------
    database : The desk.
    trust : The custom types that its model may hold.
    words_only : Whether to do without the encoder.
    """

    def __init__(self, database: Database, trust: Sequence[str] = (), *, words_only: bool = False) -> None:
        self.history = History(database)
        self.model_scores = ModelScores.from_bytes(database.file("scores"))
        self.worker_status = WorkerStatus()
        self.current: CurrentModel | None = None
        self.has_tried_to_start = threading.Event()
        self._answering = threading.Lock()
        self._trust = trust
        self._words_only = words_only
        self._groups = GrowingGroups()
        self._learner: Learner | None = None
        self._codebook: Codebook | None = None
        self._keys: list[str] = []
        self._learnt_up_to = 0
        self._suggested_from = (0, 0)
        self._saved = self.model_scores
        self._saved_at = -np.inf

    def run(self) -> None:
        """Work for ever. A failure is shown at the desk, and the work is tried again."""
        while True:
            try:
                has_worked = self.work()
                self._notice("failure", "")
                if has_worked:
                    memory.release_unused()
                else:
                    if time.monotonic() > self._saved_at + _SECONDS_BETWEEN_SAVES:
                        self.save()
                    time.sleep(0.1)
            except Exception as error:  # whatever it is, people must be able to go on working
                if not isinstance(error, ReliefbenchError):
                    log.exception("Sorting failed.")
                self._report(doing="", progress=None)
                self._notice("failure", f"Sorting has stopped, but your work is still saved. {error}")
                self.has_tried_to_start.set()
                self._codebook = None
                time.sleep(_SECONDS_AFTER_FAILURE)

    @property
    def is_up_to_date(self) -> bool:
        """Whether `model_scores` has every message, and follows every label."""
        history = self.history
        return (
            len(self.model_scores) == len(history.digests)
            and self.model_scores.learnt_up_to == history.last_change_to_learn
        )

    def learn(self) -> None:
        """Learn from every label, and score no new message."""
        self._learn(self._learner_for_codebook())

    def catch_up(self) -> None:
        """Learn from every label and score every message that the desk has now."""
        while self.work(suggest=False):
            pass

    def work(self, *, suggest: bool = True) -> bool:
        """Take one turn at each kind of work that is due. Return whether there was any."""
        history = self.history
        history.catch_up()
        learner = self._learner_for_codebook()
        must_learn = self._learnt_up_to < history.last_change_to_learn
        must_score = len(learner.texts) < len(history.digests)
        if must_learn:
            self._learn(learner)
        if must_score:
            self._score_new_messages(learner)
        must_suggest = suggest and self._needs_suggestions(learner)
        if must_suggest:
            memory.release_unused()  # this step needs the most
            self._suggest(learner)
        if must_learn or must_score or must_suggest:
            return True
        self._report(doing="", progress=None)
        return False

    def save(self) -> None:
        """Keep the scores in the desk's file, so that the inbox is in order at once after a restart."""
        model_scores = self.model_scores
        if model_scores is not self._saved:
            content = model_scores.to_bytes()
            with suppress(StorageError), self.history.database.writing():  # it can be worked out again
                self.history.database.put_file("scores", content)
            self._saved = model_scores
            self._saved_at = time.monotonic()

    def score(self, texts: list[str]) -> ModelScores | None:
        """What the latest model says about some texts, for any thread. It is None while there is none."""
        if self.current is None:
            return None
        model, keys = self.current
        # A long list takes seconds, and must not keep single messages waiting.
        with self._answering if len(texts) == 1 else nullcontext():
            codes, scores = label_in_batches(model, texts)
        return ModelScores(keys, model.task_.indicators(codes), scores)

    def _give_way(self) -> None:
        """Let a chatbot's message be answered first, but never stop learning for long."""
        if self._answering.acquire(timeout=_SECONDS_TO_GIVE_WAY):
            self._answering.release()

    def _learner_for_codebook(self) -> Learner:
        codebook = self.history.codebook
        if self._learner and self._codebook and codebook.makes_the_same_model_as(self._codebook):
            return self._learner
        model = self._starting_model()
        if self._learner:
            self._learner.restart(model)
        else:
            self._learner = Learner(model, self._give_way)
        self._codebook = codebook
        self._keys = base_models.keys_of(model.task_, codebook)
        self._learnt_up_to = 0
        return self._learner

    def _starting_model(self) -> Classifier:
        saved = base_models.saved_model(self.history.database, self._trust)
        try:
            model = base_models.starting_model(self.history, saved, words_only=self._words_only)
            # A text that no cache holds loads the encoder now, and not when a chatbot is waiting.
            model.label(as_inputs([secrets.token_hex(8)]))
        except EncoderUnreachable as error:
            if self._words_only or not self.history.codebook.has_words:
                raise
            log.warning("warning: %s\n%s", error, _WORDS_ALONE)
            self._words_only = True
            self._notice("words", _WORDS_ALONE)
            return self._starting_model()
        return model

    def _learn(self, learner: Learner) -> None:
        self._learnt_up_to = self.history.last_change_to_learn
        examples = training_examples(learner.starting_model, self._keys, self.history)
        if len(examples.picked_as):
            self._report(doing="Learning from your labels.", progress=None)
        try:
            adaptation = learner.learn(*examples)
        except ReliefbenchError as error:  # as when no labelled message has a word; sorting must go on
            log.warning("warning: nothing could be learnt from the labels so far. %s", error)
            adaptation = None
        self.current = CurrentModel(learner.model, self._keys)
        self.has_tried_to_start.set()
        self._publish(learner)
        self._assess(learner.starting_model, examples, adaptation.estimate if adaptation else None)

    def _score_new_messages(self, learner: Learner) -> None:
        total = len(self.history.digests)
        deadline = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        while len(learner.texts) < total and time.monotonic() < deadline:
            count = min(total - len(learner.texts), _MESSAGES_AT_ONCE)
            self._report(doing="Sorting messages.", progress=(len(learner.texts), total))
            messages = self.history.database.messages_after(len(learner.texts), count)
            learner.add([message.text for message in messages])
        self._groups.add(learner.texts[len(self._groups.firsts) :])
        self._publish(learner)

    def _publish(self, learner: Learner) -> None:
        count = len(learner.texts)
        # After a restart, the earlier scores serve until there are as many new ones.
        if count < len(self.model_scores):
            return
        flagged = learner.model.task_.indicators(learner.codes)
        groups = self._groups.firsts[:count].astype(np.int32)
        scores = learner.scores.astype(np.float32)
        self.model_scores = ModelScores(self._keys, flagged, scores, groups, self._learnt_up_to)
        self._report(scores_version=self.worker_status.scores_version + 1)

    def _assess(self, parent: Classifier, examples: TrainingExamples, estimate: Estimate | None) -> None:
        findings = None
        if estimate and estimate.labels:
            is_level = has_levelled_off(parent, *examples, estimate)
            findings = {
                key: _finding(label, has_stopped)
                for key, label, has_stopped in zip(self._keys, estimate.labels, is_level, strict=True)
                if label.recall is not None
            }
        self._report(findings=findings, caveat=self._caveat(estimate))

    def _caveat(self, estimate: Estimate | None) -> str:
        if estimate and estimate.harm:
            return (
                "The latest labels may have made the sorting worse. Check that everyone means the same by "
                "each label, and that no one skips the dull messages."
            )
        if has_many_skips(self.history):
            return (
                "More than one message in five was skipped, so the labelled ones are no fair sample, and the "
                "desk cannot tell how well it does. Skip only what you cannot read."
            )
        missing = FEWEST_ROWS - (estimate.rows if estimate else 0)
        if missing > 0:
            return f"Label about {3 * missing} more messages here, and the desk can tell how well it does."
        return ""

    def _needs_suggestions(self, learner: Learner) -> bool:
        history = self.history
        if len(learner.texts) < len(self.model_scores):
            return False
        messages_then, changes_then = self._suggested_from
        if len(learner.texts) > _GROWTH_BEFORE_NEW_SUGGESTIONS * messages_then:
            return True
        if (len(learner.texts), len(history.changes)) == self._suggested_from:
            return False
        skipped = history.skipped()
        waiting = [
            message
            for message, _ in self.worker_status.suggestions
            if message not in skipped and not history.labelling_of(history.digest(message))
        ]
        has_changed = len(learner.texts) > messages_then or history.last_change_to_learn > changes_then
        is_used_up = len(waiting) < len(self.worker_status.suggestions)
        return len(waiting) < _FEWEST_SUGGESTIONS and (has_changed or is_used_up)

    def _suggest(self, learner: Learner) -> None:
        history = self.history
        self._suggested_from = (len(learner.texts), len(history.changes))
        seed = len(history.changes)
        texts = as_inputs(learner.texts)
        passed = [*(change.messages[0] for change in history.labellings().values()), *history.skipped()]
        passed_rows = np.array([message - 1 for message in passed if message <= len(texts)], int)

        # One of each group of near-duplicates, and none of a group that people have seen.
        groups = self._groups.firsts[: len(texts)]
        new_groups = np.setdiff1d(groups, groups[passed_rows])
        considered = np.random.default_rng(seed).permutation(new_groups)[:_MOST_CONSIDERED]
        try:
            rows, is_random = choose(learner.model, texts[considered], _SUGGESTIONS, seed)
        except ReliefbenchError:  # none of them has a word, as when only emoji are left
            rows = np.arange(len(considered))[:_SUGGESTIONS]
            is_random = np.ones(len(rows), bool)
        picked_as = np.where(is_random, AT_RANDOM, UNCERTAIN).tolist()
        self._report(suggestions=list(map(Suggestion, (considered[rows] + 1).tolist(), picked_as)))

    def _report(self, **facts: Any) -> None:
        self.worker_status = replace(self.worker_status, **facts)

    def _notice(self, subject: str, sentence: str) -> None:
        notices = self.worker_status.notices | {subject: sentence}
        self._report(notices={subject: text for subject, text in notices.items() if text})


def _finding(label: LabelEstimate, has_levelled_off: bool) -> Finding:
    is_usable = label.advice == "use"
    share = in_ten(label.found / label.examples)
    finds = f"Finds {share} of these messages ({label.found:,} of {label.examples:,})."
    if label.precision is not None:
        right = in_ten(label.precision).capitalize()
        finds += f" {right} of its guesses are right ({label.found:,} of {label.flagged:,})."
    if is_usable and has_levelled_off:
        advice = "Good to use. More labels have stopped helping."
    elif is_usable:
        advice = "Good to use. More labels may still help."
    elif has_levelled_off:
        advice = "Do not rely on it. More labels have stopped helping, so try other words in the codebook."
    else:
        advice = "Do not rely on it yet. Label more."
    return Finding(finds, advice, is_usable)
