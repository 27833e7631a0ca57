"""How good a model is on an inbox, before and after adapting, from the rows that were drawn at random."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.special import betaincinv

from reliefbench.errors import first_few
from reliefbench.metrics import outcomes, score
from reliefbench.metrics.intervals import score_interval
from reliefbench.models.classifier import TrainingData
from reliefbench.tasks import UNLABELLED
from reliefbench.triage.cutoffs import short_names

FEWEST_ROWS = 15
_ROWS_FOR_A_RANDOM_ONE = 3  # in a suggested sheet
# With fewer examples or flags than this, a label gets its counts and no rate.
_FEWEST_FOR_A_RATE = 5
# The recall and the precision from which a label is worth using.
_USABLE = 0.65
# With fewer examples among the random rows, a gain from more labels could not show.
_FEWEST_FOR_A_GAIN = 10
_LEAST_GAIN = 0.02  # in F1

Advice = Literal["use", "label more", "keep the old model"]


@dataclass(frozen=True)
class Interval:
    """A score, and the ends of its 95% interval."""

    score: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.score:.2f} ({self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class LabelEstimate:
    """How the adapted model does on one label or class.

    Attributes
    ----------
    label : Its name.
    examples : How many of the random rows have it.
    flagged : How many the model gives it to.
    found : How many do both.
    has_levelled_off : Whether it did as well with half of the labels.

    Examples
    --------
    >>> print(LabelEstimate("water", examples=34, flagged=39, found=27))
    water: finds about 8 in 10 (27 of 34); about 7 in 10 of its flags are right (27 of 39). Good to use.
    """

    label: str
    examples: int
    flagged: int
    found: int
    has_levelled_off: bool = False

    @property
    def recall(self) -> float | None:
        """The share of the label's messages that the model finds, or None if they are too few to tell."""
        return self.found / self.examples if self.examples >= _FEWEST_FOR_A_RATE else None

    @property
    def precision(self) -> float | None:
        """The share of the model's flags that are right, or None if they are too few to tell."""
        return self.found / self.flagged if self.flagged >= _FEWEST_FOR_A_RATE else None

    @property
    def advice(self) -> Advice:
        """`use` if recall and precision are both about 7 in 10 or more, and very likely above a half."""
        if self.recall is None or self.precision is None or min(self.recall, self.precision) < _USABLE:
            return "label more"
        errors = max(self.examples, self.flagged) - self.found
        lower_bound = betaincinv(self.found, errors + 1, 0.1)
        return "use" if lower_bound > 0.5 else "label more"

    @property
    def f1(self) -> float:
        return 2 * self.found / max(self.examples + self.flagged, 1)

    @property
    def counts_in_words(self) -> str:
        return f"{self._recall_in_words()}; {self._precision_in_words()}."

    @property
    def verdict(self) -> str:
        """The advice, in words."""
        if self.advice == "use":
            return (
                "Good to use. More labels have stopped helping." if self.has_levelled_off else "Good to use."
            )
        if self.has_levelled_off:
            return (
                "Do not rely on it. More labels have not helped so far, so try other words or examples too."
            )
        return "Too few to tell: label more." if self.recall is None else "Label more."

    def __str__(self) -> str:
        return f"{self.label}: {self.counts_in_words} {self.verdict}"

    def _recall_in_words(self) -> str:
        if not self.examples:
            return "no tested row has it"
        if self.recall is None:
            return f"finds {self.found} of {self.examples}"
        return f"finds {in_ten(self.recall)} ({self.found:,} of {self.examples:,})"

    def _precision_in_words(self) -> str:
        if not self.flagged:
            return "flags none"
        if self.precision is None:
            return f"flags {self.flagged}, with {self.found} right"
        return f"{in_ten(self.precision)} of its flags are right ({self.found:,} of {self.flagged:,})"


@dataclass(frozen=True)
class Estimate:
    """What adapting did, measured on the random rows. `print` gives it in plain words.

    With fewer than 15 random rows there are no scores and no `labels`.

    Attributes
    ----------
    metric : The name of the main metric.
    rows : The number of random rows, each scored by a fit that did not see it.
    before : The old model's main metric.
    after : The adapted model's.
    accuracy_before : The share of rows for which the old model has every label right.
    accuracy_after : The same for the adapted model.
    labels : How the adapted model does on each label or class.
    harm : Why the adapted model may be much worse than the old one, or "" if nothing shows that.
    reworded : The targets whose words or examples were changed after some of the rows were labelled.

    Examples
    --------
    >>> Estimate("f1", rows=4).advice
    'label more'
    """

    metric: str
    rows: int
    before: Interval | None = None
    after: Interval | None = None
    accuracy_before: Interval | None = None
    accuracy_after: Interval | None = None
    labels: tuple[LabelEstimate, ...] = ()
    harm: str = ""
    reworded: tuple[str, ...] = ()

    @property
    def advice(self) -> Advice:
        """`use` if every label that the random rows have is good to use."""
        if self.harm:
            return "keep the old model"
        verdicts = {label.advice for label in self.labels if label.examples}
        return "use" if verdicts == {"use"} else "label more"

    @property
    def caveat(self) -> str:
        """Why there is no estimate yet, and what it leaves out, in words."""
        sentences = []
        if self.rows < FEWEST_ROWS:
            more_rows = _ROWS_FOR_A_RANDOM_ONE * (FEWEST_ROWS - self.rows)
            sentences.append(
                f"Label about {more_rows} more suggested messages to see how well the model does. That takes "
                f"{FEWEST_ROWS} new ones that were drawn at random, and there are {self.rows}."
            )
        if self.reworded:
            sentences.append(
                f"The codebook has been changed for {first_few(self.reworded)}. There, only the messages "
                "labelled since then count, because the new words may have come from the earlier ones."
            )
        return " ".join(sentences)

    @property
    def could_show_a_gain(self) -> bool:
        return any(label.examples >= _FEWEST_FOR_A_GAIN for label in self.labels)

    def with_plateaus(self, rows: TrainingData, halved: np.ndarray) -> Self:
        """The estimate, given the codes that the random rows get when half of the labels are left out."""
        labels = []
        for now, before in zip(self.labels, _label_estimates(rows, halved), strict=True):
            has_levelled_off = now.examples >= _FEWEST_FOR_A_GAIN and now.f1 - before.f1 < _LEAST_GAIN
            labels.append(replace(now, has_levelled_off=has_levelled_off))
        return replace(self, labels=tuple(labels))

    def __str__(self) -> str:
        lines = [*self._label_lines(), *self._score_lines()] if self.after else []
        return "\n".join(filter(None, [*lines, self.caveat, self._advice_sentence()]))

    def _label_lines(self) -> list[str]:
        lines = [
            f"Checked on your {self.rows:,} randomly drawn rows, without letting it see your answer to each:"
        ]
        lines += [f"  {label}" for label in self.labels if label.examples or label.flagged]
        absent = [label.label for label in self.labels if not label.examples and not label.flagged]
        if absent:
            lines.append(f"  Not in these rows, so not checked: {first_few(absent)}.")
        return lines

    def _score_lines(self) -> list[str]:
        return [
            "Over all labels, from 0 (worst) to 1 (best). The true value is probably inside the brackets.",
            f"  {'':8}{'accuracy':22}{self.metric}",
            f"  {'before':8}{self.accuracy_before!s:22}{self.before}",
            f"  {'after':8}{self.accuracy_after!s:22}{self.after}",
            "Accuracy is the share of messages with every label right.",
            f"{self.metric} is high when the model finds the right messages and flags few others.",
            self._change_in_words(),
        ]

    def _change_in_words(self) -> str:
        """A change counts once the old score lies outside the new one's interval."""
        if self.before and self.after and self.before.score < self.after.low:
            return "Your labels made the model better."
        if self.harm or (self.before and self.after and self.before.score > self.after.high):
            return "Your labels may have made the model worse."
        return "On these rows, your labels made no measurable difference."

    def _advice_sentence(self) -> str:
        if self.advice == "keep the old model":
            return "The new model may be worse. Keep the old model until you have checked the labels."
        usable = [label.label for label in self.labels if label.advice == "use"]
        if self.advice == "use":
            return f"Use the new model for {first_few(usable)}."
        how = "another sheet from `reliefbench suggest`, and give all the sheets to `reliefbench adapt`."
        if usable:
            return f"Use the new model for {first_few(usable)}. For the other labels, fill in {how}"
        return f"Label more before you rely on the new model: fill in {how}"


def estimate(rows: TrainingData, before: np.ndarray, after: np.ndarray) -> Estimate:
    """Score the random rows' codes from the old model, and from adapted ones that did not see the row."""
    if len(rows.codes) < FEWEST_ROWS:
        return Estimate(rows.metric, len(rows.codes))
    return Estimate(
        metric=rows.metric,
        rows=len(rows.codes),
        before=_main_metric(rows, before),
        after=_main_metric(rows, after),
        accuracy_before=_accuracy(rows, before),
        accuracy_after=_accuracy(rows, after),
        labels=_label_estimates(rows, after),
    )


def _label_estimates(rows: TrainingData, predicted: np.ndarray) -> tuple[LabelEstimate, ...]:
    hits, false_alarms, misses = outcomes(rows.task, rows.codes, predicted).sum(axis=0).tolist()
    return tuple(
        LabelEstimate(name, examples=hits[i] + misses[i], flagged=hits[i] + false_alarms[i], found=hits[i])
        for i, name in enumerate(short_names(rows.task))
    )


def errors_by_row(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """How many of each row's labelled targets are predicted wrongly."""
    return ((predicted != truth) & (truth != UNLABELLED)).sum(axis=1)


def _main_metric(rows: TrainingData, predicted: np.ndarray) -> Interval:
    low, high = score_interval(rows.task, rows.codes, predicted, rows.metric)
    return Interval(score(rows.task, rows.codes, predicted, rows.metric), low, high)


def _accuracy(rows: TrainingData, predicted: np.ndarray) -> Interval:
    """With Clopper and Pearson's interval."""
    right = int((errors_by_row(rows.codes, predicted) == 0).sum())
    wrong = len(predicted) - right
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1
    return Interval(right / len(predicted), float(low), float(high))


def in_ten(share: float) -> str:
    """A share in words that never round up to all of them, or down to none."""
    tenths = round(10 * share)
    if tenths == 10:
        return "over 9 in 10"
    if tenths == 0:
        return "under 1 in 10"
    return f"about {tenths} in 10"
