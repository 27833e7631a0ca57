"""Dealing out the suggested messages, so that no two people label the same one."""

import time
from typing import NamedTuple

from reliefbench.desk.board import Board
from reliefbench.desk.news import Suggestion

# An open page renews its hold every few seconds, so this is how long a closed one keeps its message.
_HOLD_SECONDS = 600
_ONE_RANDOM_IN = 3


class _Hold(NamedTuple):
    suggestion: Suggestion
    until: float


class Dealer:
    """Knows which message each labeller's page is showing. It is for one thread at a time."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self._holds: dict[str, _Hold] = {}
        self._dealt = 0

    def hold(self, page: str, suggestion: Suggestion) -> None:
        """Keep a message for a page."""
        self._holds[page] = _Hold(suggestion, time.monotonic() + _HOLD_SECONDS)

    def deal(self, page: str, who: str, suggestions: list[Suggestion]) -> Suggestion | None:
        """The message that a page holds, or else the next one that is free.

        One that someone skipped is offered to a second person, who may be able to read it.
        """
        history = self.board.history
        skipped = history.skipped()
        self._holds = {other: hold for other, hold in self._holds.items() if hold.until > time.monotonic()}
        own_hold = self._holds.pop(page, None)
        held_groups = {self.board.groups[hold.suggestion.message - 1] for hold in self._holds.values()}

        def is_free(suggestion: Suggestion) -> bool:
            skips = skipped.get(suggestion.message, [])
            return (
                self.board.groups[suggestion.message - 1] not in held_groups
                and not history.labelling_of(history.digest(suggestion.message))
                and len(skips) < 2
                and all(skip.who != who for skip in skips)
            )

        # Every third is random, whenever people stop and however often the suggestions are renewed.
        wants_random = self._dealt % _ONE_RANDOM_IN == 0
        candidates = [
            *([own_hold.suggestion] if own_hold else []),
            *(Suggestion(message, skips[0].value["picked_as"]) for message, skips in skipped.items()),
            *sorted(suggestions, key=lambda suggestion: (suggestion.picked_as == "random") != wants_random),
        ]
        suggestion = next(filter(is_free, candidates), None)
        if suggestion:
            self._dealt += own_hold is None or suggestion != own_hold.suggestion
            self.hold(page, suggestion)
        return suggestion
