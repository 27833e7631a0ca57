"""The evidence for `suggest`, `adapt` and `--recall`: the loop played again on messages with known labels.

For each seed an event is cut in two. Labels come from one half, and every score from the other.
A study that holds no events out is played as one event.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from reliefbench import parallel
from reliefbench.config.replays import Replay
from reliefbench.errors import ReliefbenchError
from reliefbench.metrics import score
from reliefbench.metrics.areas import ranking_metrics
from reliefbench.models.card import HeldOut, card_of
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.codebooks.codebook import codebook_model_of
from reliefbench.models.features.corpus import Corpus
from reliefbench.studies import MAIN, Experiment
from reliefbench.triage.adaptation import Fits, adapt_to
from reliefbench.triage.answers import require_text
from reliefbench.triage.cached_model import CachedModel
from reliefbench.triage.cutoffs import cut_offs, flags, short_names
from reliefbench.triage.estimates import Interval
from reliefbench.triage.labelled_examples import AT_RANDOM, BY_A_PERSON, UNCERTAIN, LabelledExamples
from reliefbench.triage.selection import choose

SUGGESTED = "suggested rows"
RANDOM = "random rows"
HAND_PICKED = "rows of rare labels only"
ALONE = "new labels alone"
AGAIN = "trained again"
FILTERS = "its words as filters"
METHODS = (SUGGESTED, RANDOM, HAND_PICKED, ALONE, AGAIN, FILTERS)

_Answers = tuple[np.ndarray, np.ndarray]  # codes and scores


@dataclass(frozen=True)
class _Trial:
    """What one method said of one event's scored half.

    Suggested rows also have `adapt`'s own estimate, and a record for each label of what its cut-off found.
    """

    event: str
    seed: int
    method: str
    labels: int
    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    estimate: Interval | None = None
    recalls: list[dict[str, Any]] = field(default_factory=list)


def replay(model: Classifier, experiment: Experiment, entry: Replay) -> dict[str, Any]:
    """Label some messages of each held-out event, adapt the model, and score the other messages.

    The summary can be written as JSON. `points` has each method's score at each number of labels, and for
    yes/no labels `ranking` has its mean average precision in the same form.
    `intervals` says how often `adapt`'s interval held the true score, and `recall` has the recall that
    the cut-offs reached for each event, number of labels, and label or class.
    """
    require_text(model, "A replay")
    events = _events(experiment, entry)
    sizes = _event_sizes(events[experiment.rows(MAIN, entry.part)], entry)
    corpus = Corpus(experiment.inputs) if getattr(model, "counts_terms", False) else experiment.inputs
    play = partial(_play_event, model, experiment, corpus, events, entry)
    trials_by_event = parallel.spread(play, list(sizes), heavy=len(experiment.codes) > 5_000)
    trials = [trial for event_trials in trials_by_event for trial in event_trials]

    halved = f"each {entry.part} event" if len(sizes) > 1 else f"the {entry.part} set"
    notes = [f"Labels come from one half of {halved}, and scores from the other."]
    smallest_inbox = min(sizes.values()) // 2
    if smallest_inbox < max(entry.labels):
        notes.append(f"The smallest event has only {smallest_inbox} messages to label.")
    if entry.part == "validation" and model.chose_on_validation_:
        notes.append("The model made choices on these events, which flatters it.")
    return {
        **entry.model_dump(include={"study", "model", "part"}),
        "metric": experiment.metric,
        "events": list(sizes),
        "scored": sum(size - size // 2 for size in sizes.values()),
        "notes": notes,
        "points": list(_points(trials, partial(_main_metric, experiment))),
        "ranking": [] if experiment.task.multiclass else list(_points(trials, _mean_average_precision)),
        "intervals": _interval_coverage(experiment, trials),
        "recall": _recall_by_label(trials, entry.recall),
    }


def _events(experiment: Experiment, entry: Replay) -> np.ndarray:
    """Each example's event. Unless the replayed events are all new to the model, they count as one."""
    rows = experiment.rows(MAIN, entry.part)
    train = experiment.rows(MAIN, "train")
    events = experiment.events
    if events is not None and set(events[rows]).isdisjoint(events[train]):
        return events
    return np.full(len(experiment.codes), f"the {entry.part} set", object)


def _event_sizes(events: np.ndarray, entry: Replay) -> dict[str, int]:
    """The number of examples in each of these events, in the order of their names."""
    if not len(events):
        raise ReliefbenchError(
            f"A replay needs a {entry.part} set, and {entry.study} has none. "
            "Give the study's protocol one, or the replay another `part`."
        )
    sizes = {name: int((events == name).sum()) for name in sorted(set(events))}
    if min(sizes.values()) < 2:
        raise ReliefbenchError(f"A replay cuts each event in two, and one in {entry.study} has 1 example.")
    return sizes


def _main_metric(experiment: Experiment, trials: pd.DataFrame) -> float:
    return score(experiment.task, _pooled(trials["truth"]), _pooled(trials["predicted"]), experiment.metric)


def _mean_average_precision(trials: pd.DataFrame) -> float:
    areas = ranking_metrics(_pooled(trials["truth"]), _pooled(trials["scores"]), "macro_f1")
    return areas.get("average_precision", 0.0)


def _pooled(arrays: pd.Series) -> np.ndarray:
    return np.vstack(arrays.tolist())


def _points(trials: list[_Trial], metric: Callable[[pd.DataFrame], float]) -> Iterator[dict[str, Any]]:
    """For each method and number of labels, each seed's score on the events pooled."""
    for method in METHODS:
        method_trials = pd.DataFrame([vars(trial) for trial in trials if trial.method == method])
        if method_trials.empty:
            continue
        for labels, point_trials in method_trials.groupby("labels"):
            scores = [metric(seed_trials) for _, seed_trials in point_trials.groupby("seed")]
            yield {
                "method": method,
                "labels": int(labels),
                "score": float(np.mean(scores)),
                "deviation": float(np.std(scores, ddof=1)) if len(scores) > 1 else None,
                "scores": scores,
            }


def _interval_coverage(experiment: Experiment, trials: list[_Trial]) -> list[dict[str, Any]]:
    records = []
    for trial in trials:
        if trial.estimate:
            true_score = score(experiment.task, trial.truth, trial.predicted, experiment.metric)
            held = trial.estimate.low <= true_score <= trial.estimate.high
            width = trial.estimate.high - trial.estimate.low
            records.append({"labels": trial.labels, "held": int(held), "width": width})
    if not records:
        return []
    by_labels = pd.DataFrame(records).groupby("labels", as_index=False)
    summary = by_labels.agg(trials=("held", "size"), held=("held", "sum"), width=("width", "mean"))
    return summary.to_dict("records")


def _recall_by_label(trials: list[_Trial], wanted: float) -> list[dict[str, Any]]:
    """Means over the seeds, so `promised` is the share of them in which the recall was promised."""
    records = [
        {"event": trial.event, "labels": trial.labels, **record}
        for trial in trials
        for record in trial.recalls
    ]
    if not records:
        return []
    means = pd.DataFrame(records).groupby(["event", "labels", "label"], as_index=False).mean()
    return means.assign(wanted=wanted).to_dict("records")


def _play_event(
    model: Classifier,
    experiment: Experiment,
    corpus: Corpus | np.ndarray,
    events: np.ndarray,
    entry: Replay,
    event: str,
) -> list[_Trial]:
    player = _Player(model, experiment, corpus, events, entry, event)
    return [trial for seed in range(entry.seeds) for trial in player.trials(seed)]


class _Player:
    """Tries every method on one event."""

    def __init__(
        self,
        model: Classifier,
        experiment: Experiment,
        corpus: Corpus | np.ndarray,
        events: np.ndarray,
        entry: Replay,
        event: str,
    ) -> None:
        self.model = model
        self.experiment = experiment
        self.corpus = corpus
        self.entry = entry
        self.event = event
        self.events = events
        rows = experiment.rows(MAIN, entry.part)
        self.rows = rows[self.events[rows] == event]

        self.codebook = codebook_model_of(model)

        # The card's held-out scores may be of this very event, so it is left out of them.
        validation = experiment.rows(MAIN, "validation")
        others = validation[self.events[validation] != event]
        self.parent = CachedModel(model)
        held_out = []
        if len(others):
            scores = self.parent.label(experiment.inputs[others])[1]
            other_events = pd.factorize(self.events[others])[0]
            held_out.append(HeldOut("other events", experiment.codes[others], scores, other_events))
        self.parent.card_ = replace(card_of(model), held_out=held_out)

    def trials(self, seed: int) -> Iterator[_Trial]:
        scored, inbox = np.array_split(np.random.default_rng(seed).permutation(self.rows), 2)
        texts = self.experiment.inputs
        truth = self.experiment.codes[scored]
        scored_texts = Corpus(texts[scored])
        rare_rows = self._with_rare_labels(inbox)
        counts = sorted(set(self.entry.labels))
        # A codebook learns nothing from training.
        trains_again = seed < self.entry.training_seeds and not self.codebook

        def trial(method: str, count: int, answers: _Answers) -> _Trial:
            return _Trial(self.event, seed, method, count, truth, *answers)

        before = self.parent.label(scored_texts)
        yield replace(trial(SUGGESTED, 0, before), recalls=self._recalls(self.parent, truth, *before))
        yield trial(RANDOM, 0, before)
        yield trial(HAND_PICKED, 0, before)
        if trains_again:
            yield trial(AGAIN, 0, before)
        if self.codebook and not self.experiment.task.multiclass:
            matches = (self.codebook.word_counts(scored_texts) > 0).astype(np.int16)
            yield from (trial(FILTERS, count, (matches, matches)) for count in [0, *counts])

        for count in counts:
            positions, at_random = choose(self.parent, texts[inbox], count, seed)
            suggested = inbox[positions]
            picked_as = np.where(at_random, AT_RANDOM, UNCERTAIN)
            examples = LabelledExamples(self._labelled(suggested, texts[suggested]), picked_as)
            done = adapt_to(self.parent, examples, find_plateaus=False)
            done.model.answers_ = {}  # a scored message must not profit from a labelled copy of itself
            after = done.model.label(scored_texts)
            recalls = self._recalls(done.model, truth, *after)
            yield replace(trial(SUGGESTED, count, after), estimate=done.estimate.after, recalls=recalls)

            for method, rows, how in (RANDOM, inbox, AT_RANDOM), (HAND_PICKED, rare_rows, BY_A_PERSON):
                yield trial(method, count, self._adapted(rows[:count], how, inbox).label(scored_texts))
            if not self.codebook:
                yield trial(ALONE, count, self._train_and_label(suggested, scored))
            if trains_again:
                both = np.append(self.experiment.rows(MAIN, "train"), suggested)
                yield trial(AGAIN, count, self._train_and_label(both, scored, self._training_events(both)))

    def _labelled(self, rows: np.ndarray, inputs: Corpus | np.ndarray) -> TrainingData:
        experiment = self.experiment
        return TrainingData(experiment.task, inputs, experiment.codes[rows], experiment.metric)

    def _with_rare_labels(self, inbox: np.ndarray) -> np.ndarray:
        """What a busy person would label: the rows with one of the rarer half of the labels."""
        positives = self.experiment.task.indicators(self.experiment.codes[inbox])
        frequencies = positives.sum(axis=0)
        is_rare = frequencies <= np.median(frequencies)
        return inbox[positives[:, is_rare].any(axis=1)]

    def _adapted(self, rows: np.ndarray, picked_as: str, inbox: np.ndarray) -> Classifier:
        if not len(rows):
            return self.parent
        texts = self.experiment.inputs
        data = self._labelled(rows, texts[rows])
        examples = LabelledExamples(data, np.full(len(rows), picked_as), inbox=texts[inbox].tolist())
        return Fits(self.parent, examples).learn(np.arange(len(rows)))

    def _training_events(self, rows: np.ndarray) -> np.ndarray | None:
        events = self.events[rows]
        return events if len(set(events)) > 1 else None

    def _train_and_label(
        self, train: np.ndarray, scored: np.ndarray, events: np.ndarray | None = None
    ) -> _Answers:
        training_data = replace(self._labelled(train, self.corpus[train]), groups=events, events=events)
        return clone(self.model).learn(training_data, warn=False).label(self.corpus[scored])

    def _recalls(
        self, model: Classifier, truth: np.ndarray, codes: np.ndarray, scores: np.ndarray
    ) -> list[dict[str, Any]]:
        """What the model's cut-offs find, for each label that the scored half has."""
        if not card_of(model).held_out:
            return []
        task = self.experiment.task
        cuts = cut_offs(model, self.entry.recall, range(len(task.columns)))
        flagged = flags(task, codes, scores, cuts)
        actual = task.indicators(truth)
        return [
            {
                "label": name,
                "examples": int(actual[:, column].sum()),
                "reached": float(flagged[actual[:, column], column].mean()),
                "flagged": float(flagged[:, column].mean()),
                "promised": float(cuts[column].promised),
            }
            for column, name in enumerate(short_names(task))
            if actual[:, column].any()
        ]
