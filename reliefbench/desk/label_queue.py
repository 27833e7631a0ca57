"""Sharing out the suggested messages, so that no two people label the same one."""

import time
from typing import NamedTuple

from reliefbench.desk.inbox_state import InboxState
from reliefbench.desk.worker_status import Suggestion

# An open page renews its hold every few seconds, so this is how long a closed one keeps its message.
_HOLD_SECONDS = 600
_ONE_RANDOM_IN = 3


class _Hold(NamedTuple):
    suggestion: Suggestion
    until: float


class LabelQueue:
    """Knows which message each labeller's page is showing. It is for one thread at a time."""

    def __init__(self, state: InboxState) -> None:
        self.state = state
        self._holds: dict[str, _Hold] = {}
        self._given_out = 0

    def next_for(
        self, page: str, who: str, suggestions: list[Suggestion], wanted: Suggestion
    ) -> Suggestion | None:
        """The message that a page wants or holds, or else the next one that is free.

        No page gets a message that another holds. One that someone skipped is offered to a second person,
        who may be able to read it.
        """
        history = self.state.history
        skipped = history.skipped()
        self._holds = {other: hold for other, hold in self._holds.items() if hold.until > time.monotonic()}
        own_hold = self._holds.pop(page, None)
        held_groups = {self.state.groups[hold.suggestion.message - 1] for hold in self._holds.values()}

        def can_be_held(message: int) -> bool:
            return history.has(message) and self.state.groups[message - 1] not in held_groups

        def is_free(suggestion: Suggestion) -> bool:
            skips = skipped.get(suggestion.message, [])
            return (
                can_be_held(suggestion.message)
                and not history.labelling_of(history.digest(suggestion.message))
                and len(skips) < 2
                and all(skip.who != who for skip in skips)
            )

        if can_be_held(wanted.message):
            return self._hold(page, wanted)
        # Every third is random, whenever people stop and however often the suggestions are renewed.
        wants_random = self._given_out % _ONE_RANDOM_IN == 0
        candidates = [
            *([own_hold.suggestion] if own_hold else []),
            *(Suggestion(message, skips[0].value["picked_as"]) for message, skips in skipped.items()),
            *sorted(suggestions, key=lambda suggestion: (suggestion.picked_as == "random") != wants_random),
        ]
        suggestion = next(filter(is_free, candidates), None)
        if suggestion is None:
            return None
        self._given_out += own_hold is None or suggestion != own_hold.suggestion
        return self._hold(page, suggestion)

    def _hold(self, page: str, suggestion: Suggestion) -> Suggestion:
        self._holds[page] = _Hold(suggestion, time.monotonic() + _HOLD_SECONDS)
        return suggestion
