"""A blend's run, from the stored scores of its two models."""

from reliefbench.errors import ReliefbenchError
from reliefbench.models.blending import Blend
from reliefbench.models.thresholds import best_threshold
from reliefbench.runs.result import Result
from reliefbench.studies import MAIN, Experiment


def settle(blend: Blend, experiment: Experiment, first: Result, second: Result) -> Result:
    """Mix the two models' stored scores, with each partition's threshold from its validation part.

    A fold has none, and takes that of `main`, whose validation part is in no fold.
    """
    if first.scores is None or second.scores is None or not (first.probabilities and second.probabilities):
        raise ReliefbenchError("A blend averages probabilities, and one of its models gives margins.")
    task, scored, scores = experiment.task, experiment.scored, blend.mix(first.scores, second.scores)
    thresholds = {
        name: best_threshold(task, experiment.codes[rows["row"]], scores[rows.index], experiment.metric)
        for name, rows in scored[scored["part"] == "validation"].groupby("partition")
    }
    if MAIN not in thresholds:
        raise ReliefbenchError("A blend chooses its threshold on the validation part, and there is none.")
    blend.task_, blend.sole_classes_, blend.threshold_ = task, [], thresholds[MAIN]
    blend.notes_ = [f"Blend threshold {blend.threshold_}, chosen on the validation part."]
    cuts = scored["partition"].map(thresholds).fillna(blend.threshold_).to_numpy(float)
    return Result(task.decide(scores, cuts[:, None]), scores, True, blend.notes_)
