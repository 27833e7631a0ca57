"""Descriptions of studies and models. They are made from the settings, so that they cannot go stale."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from reliefbench.config.models import ModelSettings
from reliefbench.config.params import Params, parse_yaml
from reliefbench.config.runs import RUN_KINDS
from reliefbench.config.studies import Protocol, Study
from reliefbench.errors import first_few
from reliefbench.report.names import shown_path
from reliefbench.report.papers import PUBLISHED, paper_of, study_changes
from reliefbench.report.scores import Scores

GLOSSARY = parse_yaml(Path(__file__).with_name("terms.yaml").read_bytes())
_KEPT_TOGETHER = {"text": "Duplicates", "near-duplicates": "Near-duplicates", "group": "The rows of a group"}


def question(study: Scores) -> str:
    """What a study's models answer, in one short sentence. It needs no summary."""
    if study.shipped_words:
        return study.shipped_words["task"]
    dataset = study.params.sources_of(study.settings.dataset)[0]
    example = "an image" if dataset.input == "image" else "a text"
    targets = study.summary.get("task", {}).get("targets") or study.multiclass_targets
    targets = targets or [*(study.settings.targets or []), *study.settings.derive]
    targets = list(map(study.label_name, targets))
    if not targets:
        return f"Which labels apply to {example}?"
    if study.settings.task == "multiclass":
        return f"Which class of {_listed(targets, 'and')} does {example} have?"
    if len(targets) == 1:
        return f'Does the label "{targets[0]}" apply to {example}?'
    return f"Which of {len(targets):,} labels, such as {targets[0]} and {targets[1]}, apply to {example}?"


def about(study: Scores) -> str:
    """A paragraph on a study's targets, rows, splits and paper."""
    sentences = ["The data is synthetic."] if study.synthetic else []
    sentences += _task(study)
    sentences += _rows(study.settings)
    sentences += _protocol(study.settings.protocol, study.event_noun)
    if study.summary.get("saved_group"):
        group = study.label_name(study.summary["saved_group"])
        sentences.append(f"The saved model is the one that learnt from {group}.")
    sentences += _paper(study)
    return " ".join(sentences)


def _listed(values: Iterable[object], conjunction: str = "or") -> str:
    *others, last = map(str, values)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _task(study: Scores) -> Iterator[str]:
    task = study.summary["task"]
    targets = task["targets"]
    opening = f"For each {task['input']} of the dataset {study.settings.dataset}, a model predicts"
    if task["kind"] == "multiclass":
        counted = (f"{target} ({len(task['classes'][target]):,} classes)" for target in targets)
        yield f"{opening} {first_few(counted)}."
        if len(targets) > 1:
            yield "The main score is the mean over these targets."
    else:
        if len(targets) == 1:
            yield f"{opening} yes or no for the label {targets[0]}."
        else:
            yield f"{opening} yes or no for each of {len(targets):,} labels ({first_few(targets)})."
        if study.percent:
            yield "The labels are derived from MEDIC's classes, and are not its multilabel annotations."
    for name, rule in study.settings.derive.items():
        yield f"The label {name} is yes where {_listed(rule.any_of)} is {rule.equals}."


def _rows(study: Study) -> Iterator[str]:
    for column, values in study.keep.items():
        yield f"The study takes only the rows where {column} is {_listed(values)}."
    for column, values in study.drop.items():
        yield f"The study leaves out the rows where {column} is {_listed(values)}."
    for column, classes in study.merge.items():
        for merged, into in classes.items():
            yield f"In {column}, {merged} counts as {into}."
    if study.deduplicate == "retweets":
        yield "A repeated input, or a retweet, counts once."
    elif study.deduplicate:
        yield "A repeated input counts once."


def _protocol(protocol: Protocol, event_noun: str) -> Iterator[str]:
    yield _split(protocol, event_noun)
    if protocol.kind == "each-group":
        yield f"{_KEPT_TOGETHER[str(protocol.grouping)]} within one {event_noun} stay in the same set."
    elif protocol.together and protocol.kind != "official":
        yield f"{_KEPT_TOGETHER[protocol.together]} stay in the same set."
    if protocol.balance:
        yield f"Negatives are thinned in these splits: {', '.join(protocol.balance.parts)}."


def _split(protocol: Protocol, event_noun: str) -> str:
    share = f"{100 * protocol.test:g}%"
    match protocol.kind:
        case "official" if protocol.train_on_validation:
            return "The splits are the dataset's own, with the validation set added to the training set."
        case "official":
            return "The training, validation and test sets are the dataset's own."
        case "holdout":
            size = f"about {share}" if protocol.by_hash else share
            repeats = f", {protocol.repeats} times over" if protocol.repeats > 1 else ""
            return f"The test set is {size} of the rows, drawn at random{repeats}."
        case "cross-validation":
            return (
                "The rows are divided into folds, and each fold is predicted by a model trained on the "
                "others. These predictions together are the test set. The saved model learns from every row."
            )
        case "date" if protocol.test_from:
            return f"The test set is the rows from {protocol.test_from} on."
        case "date":
            return f"The test set is the latest {share} of the rows."
        case "later-groups":
            return (
                f"The test set is the last {protocol.test_groups or share} of the events by {protocol.order}."
            )
        case "each-group":
            return (
                f"A model is trained on each {event_noun} alone. It is scored on every other {event_noun}, "
                f"and on about {share} of its own that was held out. The main score is the mean over the "
                f'other {event_noun}s, and "Own group" is the mean over the held-out shares.'
            )
        case "leave-one-group-out" if protocol.folds:
            return (
                f"The {event_noun}s are divided into {protocol.folds} folds. Each fold is held out in turn, "
                "and the main score is the mean of their scores."
            )
        case "leave-one-group-out":
            return f"Each {event_noun} is held out in turn, and the main score is the mean of their scores."
    return f"The protocol is {protocol.kind}."


def prompts(study: Scores) -> dict[str, str]:
    """The prompts that a study's outside models record, by model."""
    entries = [entry for entry in study.params.externals.values() if entry.study == study.name]
    return {entry.model: entry.prompt for entry in entries if entry.prompt}


def _paper(study: Scores) -> Iterator[str]:
    paper = paper_of(study.params, study.name)
    if not paper:
        return
    changes = study_changes(study.params, study.name)
    if changes:
        yield f"It has the name of a study of {paper.short}, but differs from that in {', '.join(changes)}."
        return
    entry = PUBLISHED["studies"][study.name]
    # Without its settings on record, we cannot tell whether the user has changed the study.
    subject = "The study" if "settings" in entry else "As shipped, the study"
    yield f"{subject} follows {paper.short}."
    if "remark" in entry:
        yield entry["remark"]


def model_descriptions(params: Params) -> dict[str, str]:
    """A sentence for each model that is run."""
    descriptions = {}
    for section, _, run in params.all_runs():
        if RUN_KINDS[section].trains:
            settings = params.model_for(run) if run.variant_of else params.models[run.model]
            descriptions[run.model] = _model(settings)
        else:
            descriptions[run.model] = "Predictions that were made elsewhere."
    return descriptions


def _model(model: ModelSettings) -> str:
    if model.estimator:
        kind = str(model.estimator.get("kind"))
        words = [GLOSSARY["estimators"].get(kind, kind)]
        features = (model.features or {}).get("kind")
        if features in GLOSSARY["features"]:
            words.append(GLOSSARY["features"][features])
        if model.search:
            words.append("with a grid search")
        return " ".join(words) + "."
    if model.network:
        weights = model.network.get("weights") if model.network.get("pretrained", True) else None
        return f"A neural network, trained from {shown_path(weights) if weights else 'random weights'}."
    return "The mean of two other models' probabilities."
