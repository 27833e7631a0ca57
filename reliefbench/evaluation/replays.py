"""The evidence for `suggest`, `adapt` and `--recall`: the loop played again on events with known labels.

For each seed an event is cut in two. Labels come from one half, and every score from the other.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
from reliefbench.triage.adaptation import Remembering, adapt_to
from reliefbench.triage.cutoffs import cut_offs, flags
from reliefbench.triage.estimates import Figure
from reliefbench.triage.inbox import require_text
from reliefbench.triage.suggestions import choose

SUGGESTED, RANDOM, ALONE, AGAIN = METHODS = (
    "suggested rows",
    "random rows",
    "new labels alone",
    "trained again",
)


@dataclass(frozen=True)
class _Trial:
    """What one method said of one event's scored half. The rest is measured for suggested rows."""

    event: str
    seed: int
    method: str
    labels: int
    truth: np.ndarray
    predicted: np.ndarray
    held: bool | None = None
    width: float | None = None
    reached: float | None = None
    flagged: float | None = None


def replay(model: Classifier, experiment: Experiment, entry: Replay) -> dict[str, Any]:
    require_text(model, "A replay")
    rows, events = experiment.rows(MAIN, entry.part), experiment.events
    if (
        events is None
        or not len(rows)
        or not set(events[rows]).isdisjoint(events[experiment.rows(MAIN, "train")])
    ):
        raise ReliefbenchError(
            f"A replay needs a {entry.part} part of events that the model was not trained on, and "
            f"{entry.study} has none. Use the protocol later-groups, or another `part`."
        )
    names = sorted(set(events[rows]))
    if (smallest := min((events[rows] == name).sum() for name in names)) < 2:
        raise ReliefbenchError(
            f"A replay cuts each event in two, and one in {entry.study} has {smallest} example."
        )
    corpus = Corpus(experiment.inputs) if getattr(model, "counts_terms", False) else experiment.inputs
    heavy = len(experiment.codes) > 5_000
    each = parallel.spread(partial(_play, model, experiment, corpus, entry), names, heavy=heavy)
    trials = pd.DataFrame([vars(trial) for some in each for trial in some])
    notes = [f"Labels come from one half of each {entry.part} event, and scores from the other."]
    if smallest // 2 < max(entry.labels):
        notes.append(f"The smallest event has only {smallest // 2} messages to label.")
    if entry.part == "validation" and model.chose_on_validation_:
        notes.append("The model made choices on these events, which flatters it.")
    checked = trials.dropna(subset="held").astype({"held": int}).groupby("labels")
    recalls = trials.dropna(subset="reached").groupby(["event", "labels"], as_index=False)
    return {
        **entry.model_dump(include={"study", "model", "part"}),
        "metric": experiment.metric,
        "events": names,
        "scored": int(
            trials.query("seed == 0 and labels == 0 and method == @SUGGESTED")["truth"].map(len).sum()
        ),
        "notes": notes,
        "points": list(_points(experiment, trials)),
        "intervals": checked.agg(trials=("held", "size"), held=("held", "sum"), width=("width", "mean"))
        .reset_index()
        .to_dict("records"),
        "recall": recalls[["reached", "flagged"]].mean().assign(wanted=entry.recall).to_dict("records"),
    }


def _points(experiment: Experiment, trials: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for method in METHODS:
        for labels, own in trials[trials["method"] == method].groupby("labels"):
            pooled = (
                [np.vstack(one[side].tolist()) for side in ("truth", "predicted")]
                for _, one in own.groupby("seed")
            )
            scores = [
                score(experiment.task, truth, predicted, experiment.metric) for truth, predicted in pooled
            ]
            yield {
                "method": method,
                "labels": int(labels),
                "score": float(np.mean(scores)),
                "deviation": float(np.std(scores, ddof=1)) if len(scores) > 1 else None,
                "scores": scores,
            }


def _play(model: Classifier, experiment: Experiment, corpus: Any, entry: Replay, event: str) -> list[_Trial]:
    task, texts, codes, events = (
        experiment.task,
        experiment.inputs,
        experiment.codes,
        np.asarray(experiment.events),
    )
    rows, validation = experiment.rows(MAIN, entry.part), experiment.rows(MAIN, "validation")
    rows, others = rows[events[rows] == event], validation[events[validation] != event]
    parent = Remembering(model, texts[np.append(rows, others)])
    # The card's held-out scores may be of this very event.
    held_out = [HeldOut("other events", codes[others], parent.label(texts[others])[1])] if len(others) else []
    parent.card_ = replace(card_of(model), held_out=held_out)

    def training_data(some: np.ndarray) -> TrainingData:
        return TrainingData(task, texts[some], codes[some], experiment.metric)

    def trained_on(some: np.ndarray, scored: np.ndarray, **groups: Any) -> np.ndarray:
        whole = replace(training_data(some), inputs=corpus[some], **groups)
        return clone(model).learn(whole, warn=False).label(corpus[scored])[0]

    trials = []
    for seed in range(entry.seeds):
        scored, inbox = np.array_split(np.random.default_rng(seed).permutation(rows), 2)
        trial = partial(_Trial, event, seed, truth=codes[scored])
        again = seed < entry.training_seeds
        start = _measured(parent, None, training_data(scored), entry.recall)
        trials.append(trial(SUGGESTED, 0, **start))
        trials += [trial(method, 0, predicted=start["predicted"]) for method in [RANDOM, *[AGAIN] * again]]
        for count in sorted(set(entry.labels)):
            places, at_random = choose(parent, texts[inbox], count, seed)
            picked = inbox[places]
            done = adapt_to(parent, training_data(picked), at_random)
            by_chance = Adapted(parent).learn(training_data(inbox[:count])).label(texts[scored])[0]
            trials += [
                trial(
                    SUGGESTED,
                    count,
                    **_measured(done.model, done.estimate.after, training_data(scored), entry.recall),
                ),
                trial(RANDOM, count, predicted=by_chance),
                trial(ALONE, count, predicted=trained_on(picked, scored)),
            ]
            if again:
                both = np.append(experiment.rows(MAIN, "train"), picked)
                predicted = trained_on(both, scored, groups=events[both], events=events[both])
                trials.append(trial(AGAIN, count, predicted=predicted))
    return trials


def _measured(
    model: Classifier, estimated: Figure | None, scored: TrainingData, recall: float
) -> dict[str, Any]:
    """The model's answers, whether its interval holds their score, and what its cut-offs find."""
    task, (codes, scores) = scored.task, model.label(scored.inputs)
    measured: dict[str, Any] = {"predicted": codes}
    if estimated:
        true = score(task, scored.codes, codes, scored.metric)
        measured |= {
            "held": estimated.low <= true <= estimated.high,
            "width": estimated.high - estimated.low,
        }
    if card_of(model).held_out and (actual := task.indicators(scored.codes)).any():
        flagged = flags(task, codes, scores, cut_offs(model, recall, range(len(task.columns))))
        measured |= {"reached": flagged[actual].mean(), "flagged": flagged.mean()}
    return measured
