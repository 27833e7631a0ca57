"""A blend's run, from the stored scores of its two models."""

from dataclasses import replace
from itertools import cycle

from reliefbench.errors import ReliefbenchError
from reliefbench.models.blend import Blend
from reliefbench.models.thresholds import best_threshold
from reliefbench.runs.result import Result
from reliefbench.studies import MAIN, Experiment


def settle(blend: Blend, experiment: Experiment, first: Result, second: Result) -> Result:
    """Mix the two models' stored scores, with each partition's threshold from its validation part.

    A fold has none, and takes that of `main`, whose validation part is in no fold. Under `seeds`, the
    models' results are mixed seed by seed, and the blend keeps the threshold of the first.
    """
    most = range(max(len(first.each_seed), len(second.each_seed)))
    pairs = zip(most, cycle(first.each_seed), cycle(second.each_seed))
    (threshold, result), *others = (_mixed(blend, experiment, *pair) for _, *pair in pairs)
    blend.task_, blend.sole_classes_, blend.threshold_ = experiment.task, [], threshold
    blend.notes_, blend.chose_on_validation_ = result.notes, result.chose_on_validation
    return replace(result, others=tuple(other for _, other in others))


def _mixed(blend: Blend, experiment: Experiment, first: Result, second: Result) -> tuple[float, Result]:
    if first.scores is None or second.scores is None or not (first.probabilities and second.probabilities):
        raise ReliefbenchError("A blend averages probabilities, and one of its models gives margins.")
    task, scored, scores = experiment.task, experiment.scored, blend.mix(first.scores, second.scores)
    thresholds = {
        name: best_threshold(task, experiment.codes[rows["row"]], scores[rows.index], experiment.metric)
        for name, rows in scored[scored["part"] == "validation"].groupby("partition")
    }
    if MAIN not in thresholds:
        raise ReliefbenchError("A blend chooses its threshold on the validation part, and there is none.")
    cuts = scored["partition"].map(thresholds).fillna(thresholds[MAIN]).to_numpy(float)
    # The best class needs no threshold, so there only the two models can have read the validation part.
    notes = [] if task.multiclass else [f"Blend threshold {thresholds[MAIN]}, chosen on the validation part."]
    chose = not task.multiclass or first.chose_on_validation or second.chose_on_validation
    return thresholds[MAIN], Result(task.decide(scores, cuts[:, None]), scores, True, notes, chose)
