"""Choosing the messages that the Label page offers, and knowing when to choose again."""

import numpy as np

from reliefbench.desk.history import History
from reliefbench.desk.worker_status import Suggestion
from reliefbench.models.classifier import Classifier
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.labelled_examples import AT_RANDOM, UNCERTAIN
from reliefbench.triage.selection import choose

_SUGGESTIONS = 45
_FEWEST_WAITING = 20
_MOST_CONSIDERED = 1_500
_GROWTH_BEFORE_CHOOSING_AGAIN = 1.2


class Suggester:
    """Keeps a desk supplied with `suggestions`."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.suggestions: list[Suggestion] = []
        self._messages_then = 0
        self._changes_then = 0

    def is_due(self, message_count: int) -> bool:
        """Whether the inbox has grown much, or few suggestions are left and there may be new ones."""
        history = self.history
        if (message_count, len(history.changes)) == (self._messages_then, self._changes_then):
            return False
        if message_count > _GROWTH_BEFORE_CHOOSING_AGAIN * self._messages_then:
            return True
        skipped = history.skipped()
        waiting = [
            message
            for message, _ in self.suggestions
            if history.has(message)
            and message not in skipped
            and not history.labelling_of(history.digest(message))
        ]
        return len(waiting) < _FEWEST_WAITING

    def suggest(self, model: Classifier, texts: list[str], groups: np.ndarray) -> None:
        """Choose among the texts. `groups` has, for each, the position of its first near-duplicate."""
        history = self.history
        self._messages_then = len(texts)
        self._changes_then = len(history.changes)
        passed = [*(change.messages[0] for change in history.labellings().values()), *history.skipped()]
        passed_groups = groups[[message - 1 for message in passed if message <= len(texts)]]

        # One of each group of near-duplicates, and none of a group that people have seen.
        can_be_labelled = (history.index.is_present & history.index.has_text)[: len(texts)]
        candidates = np.flatnonzero(can_be_labelled & ~np.isin(groups, passed_groups))
        candidates = candidates[np.unique(groups[candidates], return_index=True)[1]]
        seed = len(history.changes)
        considered = np.random.default_rng(seed).permutation(candidates)[:_MOST_CONSIDERED]
        rows, is_random = choose(model, as_inputs([texts[row] for row in considered]), _SUGGESTIONS, seed)
        picked_as = np.where(is_random, AT_RANDOM, UNCERTAIN).tolist()
        self.suggestions = list(map(Suggestion, (considered[rows] + 1).tolist(), picked_as))
