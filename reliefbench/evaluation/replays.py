"""The evidence for `suggest`, `adapt` and `--recall`: the loop played again on events with known labels.

For each seed an event is cut in two. Labels come from one half, and every score from the other.
"""

from collections.abc import Iterator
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
from reliefbench.models.adapted import Adapted
from reliefbench.models.card import HeldOut, card_of
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.features.corpus import Corpus
from reliefbench.studies import MAIN, Experiment
from reliefbench.triage.adaptation import CachedModel, adapt_to
from reliefbench.triage.answers import require_text
from reliefbench.triage.cutoffs import cut_offs, flags, short_names
from reliefbench.triage.estimates import Interval
from reliefbench.triage.selection import choose
from reliefbench.triage.sheets import AT_RANDOM, UNCERTAIN

SUGGESTED = "suggested rows"
RANDOM = "random rows"
HAND_PICKED = "rows of rare labels only"
ALONE = "new labels alone"
AGAIN = "trained again"
METHODS = (SUGGESTED, RANDOM, HAND_PICKED, ALONE, AGAIN)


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
    estimate: Interval | None = None
    recalls: list[dict[str, Any]] = field(default_factory=list)


def replay(model: Classifier, experiment: Experiment, entry: Replay) -> dict[str, Any]:
    """Label some messages of each held-out event, adapt the model, and score the other messages.

    Parameters
    ----------
    model : The run's saved model.
    experiment : Its study, whose validation or test set holds events that are not in the training set.
    entry : The replay's settings.

    Returns
    -------
    A summary that can be written as JSON. `points` has each method's score at each number of labels,
    `intervals` says how often `adapt`'s interval held the true score, and `recall` has the recall that
    the cut-offs reached for each event, number of labels, and label or class.
    """
    require_text(model, "A replay")
    sizes = _event_sizes(experiment, entry)
    corpus = Corpus(experiment.inputs) if getattr(model, "counts_terms", False) else experiment.inputs
    play = partial(_play_event, model, experiment, corpus, entry)
    trials_by_event = parallel.spread(play, list(sizes), heavy=len(experiment.codes) > 5_000)
    trials = [trial for event_trials in trials_by_event for trial in event_trials]

    notes = [f"Labels come from one half of each {entry.part} event, and scores from the other."]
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
        "points": list(_points(experiment, trials)),
        "intervals": _interval_coverage(experiment, trials),
        "recall": _recall_by_label(trials, entry.recall),
    }


def _event_sizes(experiment: Experiment, entry: Replay) -> dict[str, int]:
    """The number of examples in each event that is replayed, in the order of their names."""
    rows = experiment.rows(MAIN, entry.part)
    train = experiment.rows(MAIN, "train")
    events = experiment.events
    if events is None or not len(rows) or not set(events[rows]).isdisjoint(events[train]):
        raise ReliefbenchError(
            f"A replay needs a {entry.part} set of events that the model was not trained on, and "
            f"{entry.study} has none. Use the protocol later-groups, or another `part`."
        )
    sizes = {name: int((events[rows] == name).sum()) for name in sorted(set(events[rows]))}
    if min(sizes.values()) < 2:
        raise ReliefbenchError(f"A replay cuts each event in two, and one in {entry.study} has 1 example.")
    return sizes


def _points(experiment: Experiment, trials: list[_Trial]) -> Iterator[dict[str, Any]]:
    """For each method and number of labels, each seed's score on the events pooled."""
    for method in METHODS:
        method_trials = pd.DataFrame([vars(trial) for trial in trials if trial.method == method])
        if method_trials.empty:
            continue
        for labels, point_trials in method_trials.groupby("labels"):
            scores = []
            for _, seed_trials in point_trials.groupby("seed"):
                truth = np.vstack(seed_trials["truth"].tolist())
                predicted = np.vstack(seed_trials["predicted"].tolist())
                scores.append(score(experiment.task, truth, predicted, experiment.metric))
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
    model: Classifier, experiment: Experiment, corpus: Corpus | np.ndarray, entry: Replay, event: str
) -> list[_Trial]:
    player = _Player(model, experiment, corpus, entry, event)
    return [trial for seed in range(entry.seeds) for trial in player.trials(seed)]


class _Player:
    """Tries every method on one event."""

    def __init__(
        self,
        model: Classifier,
        experiment: Experiment,
        corpus: Corpus | np.ndarray,
        entry: Replay,
        event: str,
    ) -> None:
        self.model = model
        self.experiment = experiment
        self.corpus = corpus
        self.entry = entry
        self.event = event
        self.events = np.asarray(experiment.events)
        rows = experiment.rows(MAIN, entry.part)
        self.rows = rows[self.events[rows] == event]

        # The card's held-out scores may be of this very event, so it is left out of them.
        validation = experiment.rows(MAIN, "validation")
        others = validation[self.events[validation] != event]
        self.parent = CachedModel(model, experiment.inputs[np.append(self.rows, others)])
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
        trial = partial(_Trial, self.event, seed, truth=truth)
        trains_again = seed < self.entry.training_seeds

        codes, scores = self.parent.label(texts[scored])
        yield trial(SUGGESTED, 0, predicted=codes, recalls=self._recalls(self.parent, truth, codes, scores))
        yield trial(RANDOM, 0, predicted=codes)
        yield trial(HAND_PICKED, 0, predicted=codes)
        if trains_again:
            yield trial(AGAIN, 0, predicted=codes)

        scored_texts = Corpus(texts[scored])
        for count in sorted(set(self.entry.labels)):
            positions, at_random = choose(self.parent, texts[inbox], count, seed)
            suggested = inbox[positions]
            done = adapt_to(self.parent, self._labelled(suggested), np.where(at_random, AT_RANDOM, UNCERTAIN))
            codes, scores = done.model.label(scored_texts)
            recalls = self._recalls(done.model, truth, codes, scores)
            yield trial(SUGGESTED, count, predicted=codes, estimate=done.estimate.after, recalls=recalls)

            model = Adapted(self.parent).learn(self._labelled(inbox[:count]))
            yield trial(RANDOM, count, predicted=model.label(scored_texts)[0])
            model = self._adapted_to_rare_labels(inbox, count)
            yield trial(HAND_PICKED, count, predicted=model.label(scored_texts)[0])
            yield trial(ALONE, count, predicted=self._train_and_predict(suggested, scored))
            if trains_again:
                both = np.append(self.experiment.rows(MAIN, "train"), suggested)
                yield trial(AGAIN, count, predicted=self._train_and_predict(both, scored, self.events[both]))

    def _labelled(self, rows: np.ndarray) -> TrainingData:
        experiment = self.experiment
        return TrainingData(
            experiment.task, experiment.inputs[rows], experiment.codes[rows], experiment.metric
        )

    def _adapted_to_rare_labels(self, inbox: np.ndarray, count: int) -> Classifier:
        """As if a busy person labelled only the messages with one of the rarer half of the labels."""
        positives = self.experiment.task.indicators(self.experiment.codes[inbox])
        frequencies = positives.sum(axis=0)
        is_rare = frequencies <= np.median(frequencies)
        rows = inbox[positives[:, is_rare].any(axis=1)][:count]
        if not len(rows):
            return self.parent
        hand_picked = np.ones((len(rows), len(is_rare)), bool)
        return Adapted(self.parent).learn(self._labelled(rows), hand_picked=hand_picked)

    def _train_and_predict(
        self, train: np.ndarray, scored: np.ndarray, events: np.ndarray | None = None
    ) -> np.ndarray:
        training_data = replace(
            self._labelled(train), inputs=self.corpus[train], groups=events, events=events
        )
        return clone(self.model).learn(training_data, warn=False).label(self.corpus[scored])[0]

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
