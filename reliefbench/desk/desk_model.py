"""The desk's model: made from its codebook, taught by the team's labels, and asked by any thread."""

import secrets
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from reliefbench.desk import base_models
from reliefbench.desk.codebooks import Codebook
from reliefbench.desk.history import History
from reliefbench.desk.model_scores import ModelScores
from reliefbench.desk.team_labels import labelled_examples
from reliefbench.errors import log
from reliefbench.models.classifier import Classifier
from reliefbench.models.encoders.catalogue import EncoderUnreachable
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.batches import label_in_batches
from reliefbench.triage.estimates import Estimate
from reliefbench.triage.learner import Learner
from reliefbench.triage.urgency import signals_of

_WORDS_ALONE = (
    "The desk is sorting by the codebook's words alone, because the part that understands sentences "
    "could not be downloaded. It will miss messages that use other words. It tries again each time it starts."
)
_NOTHING_LEARNT = "The desk could not learn from the team's labels, and is sorting without them."
_SECONDS_TO_GIVE_WAY = 0.05


class CurrentModel(NamedTuple):
    """The latest model, and the key of the label in each of its columns."""

    model: Classifier
    keys: list[str]


class DeskModel:
    """Follows a desk's codebook and labels. Other threads may use only `current` and `score`.

    Parameters
    ----------
    history : What people have done.
    trust : The custom types that the desk's saved model may hold.
    words_only : Whether to do without the encoder.
    notify : Takes a subject, and what everyone should know about it, or "" once that is over.
    """

    def __init__(
        self, history: History, trust: Sequence[str], words_only: bool, notify: Callable[[str, str], None]
    ) -> None:
        self.history = history
        self.current: CurrentModel | None = None
        self.keys: list[str] = []
        self.learnt_up_to = 0
        self._trust = trust
        self._words_only = words_only
        self._notify = notify
        self._answering = threading.Lock()
        self._learner: Learner | None = None
        self._codebook: Codebook | None = None

    def learner(self) -> Learner:
        """The learner. It starts again whenever the codebook makes another model."""
        codebook = self.history.codebook
        if self._learner and self._codebook and codebook.scores_like(self._codebook):
            return self._learner
        model = self._starting_model()
        if self._learner:
            self._learner.restart(model)
        else:
            self._learner = Learner(model, self._give_way)
        self._codebook = codebook
        self.keys = base_models.keys_of(model.task_, codebook)
        self.learnt_up_to = 0
        return self._learner

    def start_again(self) -> None:
        """Trust nothing that has been worked out so far, as after a failure halfway."""
        self._codebook = None

    def learn(self) -> Estimate:
        """Learn from every label, and score the learner's messages again."""
        learner = self.learner()
        self.learnt_up_to = self.history.last_change_to_learn
        try:
            examples = labelled_examples(learner.starting_model, self.keys, self.history)
            adaptation = learner.learn(examples)
            self._notify("learning", "")
        except Exception as error:  # whatever is stored, new messages must still be sorted
            log.exception(_NOTHING_LEARNT)
            self._notify("learning", f"{_NOTHING_LEARNT} {error}")
            adaptation = learner.learn(None)
        self.current = CurrentModel(learner.model, self.keys)
        return adaptation.estimate if adaptation else Estimate(metric="", rows=0)

    def score(self, texts: list[str]) -> ModelScores | None:
        """What the latest model says about some texts. It is None while there is no model."""
        if self.current is None:
            return None
        model, keys = self.current
        # A long list takes seconds, and must not keep single messages waiting.
        with self._answering if len(texts) == 1 else nullcontext():
            codes, scores = label_in_batches(model, texts)
            signals = signals_of(model, as_inputs(texts))
        return ModelScores(keys, model.task_.indicators(codes), scores, signals=signals)

    def _give_way(self) -> None:
        """Let a chatbot's message be answered first, but never stop learning for long."""
        if self._answering.acquire(timeout=_SECONDS_TO_GIVE_WAY):
            self._answering.release()

    def _starting_model(self) -> Classifier:
        codebook = self.history.codebook
        saved = base_models.saved_model(self.history.database, self._trust)
        try:
            model = base_models.starting_model(self.history, saved, words_only=self._words_only)
            # A text that no cache holds loads the encoder now, and not when a chatbot is waiting.
            model.label(as_inputs([secrets.token_hex(8)]))
        except EncoderUnreachable as error:
            if self._words_only or not codebook.has_words:
                raise
            log.warning("warning: %s\n%s", error, _WORDS_ALONE)
            self._words_only = True
            self._notify("words", _WORDS_ALONE)
            return self._starting_model()
        return base_models.with_priorities(model, codebook) if model is saved else model
