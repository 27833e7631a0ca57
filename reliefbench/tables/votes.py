"""Several people's answers about one message: the majority's label, and how well they agree."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Vote:
    """The outcome of a majority vote. The table and the series are indexed by the messages' keys.

    Attributes:
        answers: The most frequent answer for each target. It is missing after a tie, or if nobody answered.
        disputed: Whether a message got different answers for some target.
        tied: Whether a message has a target on which the most frequent answers tie.
        agreement: How often two answers about one message and target are the same, or NaN without a pair.
        alpha: Krippendorff's alpha: the agreement beyond chance, from 0 for chance to 1 for no dispute.
    """

    answers: pd.DataFrame
    disputed: pd.Series
    tied: pd.Series
    agreement: float
    alpha: float

    def summary(self) -> str:
        """Say how many messages were disputed and how well the labellers agree."""
        if math.isnan(self.agreement):
            return "No message has more than one answer, so none is disputed."
        agreement = f"Two answers about the same message agree {self.agreement:.0%} of the time"
        if not math.isnan(self.alpha):
            agreement += f" (Krippendorff's alpha is {self.alpha:.2f}, where 0 is chance and 1 is perfect)"
        disputes = f"The labellers disagree on {self.disputed.sum():,} of {len(self.disputed):,} messages."
        if self.tied.any():
            disputes += f" On {self.tied.sum():,} of them the vote is tied, and a tied label is left out."
        return f"{disputes} {agreement}."


def mostly_repeated(keys: np.ndarray | pd.Series) -> bool:
    """Say whether more than half of the distinct messages appear in several rows."""
    rows_per_message = pd.Series(keys).value_counts()
    return bool(2 * (rows_per_message > 1).sum() > len(rows_per_message))


def majority_vote(answers: pd.DataFrame, keys: np.ndarray | pd.Series) -> Vote:
    """Give each message the answer that most of its rows have, target by target.

    `answers` has a column for each target, in which a missing cell casts no vote. The rows of one message
    share their value in `keys`.
    """
    message_of_row, messages = pd.Series(keys).factorize(sort=True)
    winners = {}
    disputed = np.zeros(len(messages), bool)
    tied = np.zeros(len(messages), bool)
    observed = expected = compared = 0.0
    for target, cells in answers.items():
        ballots = pd.DataFrame({"message": message_of_row, "answer": cells.array}).dropna()
        tally = ballots.value_counts(sort=False).reset_index(name="votes")
        disputed[tally["message"][tally["message"].duplicated()]] = True

        leaders = tally[tally["votes"] == tally.groupby("message")["votes"].transform("max")]
        is_tie = leaders["message"].duplicated(keep=False)
        tied[leaders["message"][is_tie]] = True
        winners[target] = leaders[~is_tie].set_index("message")["answer"].reindex(range(len(messages)))

        disagreements, by_chance, count = _disagreements(tally)
        observed += disagreements
        expected += by_chance
        compared += count
    return Vote(
        answers=pd.DataFrame(winners).set_axis(messages),
        disputed=pd.Series(disputed, messages),
        tied=pd.Series(tied, messages),
        agreement=1 - observed / compared if compared else math.nan,
        alpha=1 - observed / expected if expected else math.nan,
    )


def _disagreements(tally: pd.DataFrame) -> tuple[float, float, float]:
    """Return Krippendorff's observed and expected disagreements, and how many answers they count.

    Each answer counts by the share of the message's other answers that differ from it.
    """
    tally = tally.assign(total=tally.groupby("message")["votes"].transform("sum"))
    tally = tally[tally["total"] > 1]
    if tally.empty:
        return 0.0, 0.0, 0.0
    observed = (tally["votes"] * (tally["total"] - tally["votes"]) / (tally["total"] - 1)).sum()
    sizes = tally.groupby("answer")["votes"].sum()
    count = sizes.sum()
    expected = (sizes * (count - sizes) / (count - 1)).sum()
    return float(observed), float(expected), float(count)
