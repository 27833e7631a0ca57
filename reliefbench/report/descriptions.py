"""What a study measures and what its models are, said from their settings so that it cannot go stale."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from reliefbench.config.models import ModelSettings
from reliefbench.config.params import Params, parse_yaml
from reliefbench.config.runs import RUN_KINDS
from reliefbench.config.studies import Protocol, Study
from reliefbench.errors import first_few
from reliefbench.report.published import PUBLISHED, changes, paper_of
from reliefbench.report.study import StudyTables

GLOSSARY = parse_yaml(Path(__file__).with_name("terms.yaml").read_bytes())


def about(study: StudyTables) -> str:
    sentences = [*_task(study), *_rows(study.settings), *_protocol(study.settings.protocol), *_paper(study)]
    return " ".join(["Synthetic data."] * study.synthetic + sentences)


def _either(values: Iterable[object]) -> str:
    *others, last = map(str, values)
    return f"{', '.join(others)} or {last}" if others else last


def _task(study: StudyTables) -> Iterator[str]:
    task, dataset = study.task, study.settings.dataset
    targets = task["targets"]
    if task["kind"] == "multiclass":
        each = first_few(f"{target} ({len(task['classes'][target]):,} classes)" for target in targets)
        yield f"For each {task['input']} of {dataset}, predict {each}."
        if len(targets) > 1:
            yield "The headline is the mean over these targets."
    else:
        what = targets[0] if len(targets) == 1 else f"each of {len(targets):,} labels ({first_few(targets)})"
        yield f"For each {task['input']} of {dataset}, predict yes or no for {what}."
        if study.percent:
            yield "They are derived from MEDIC's classes, and are not its multilabel annotations."
    for name, rule in study.settings.derive.items():
        yield f"The label {name} is yes where {_either(rule.any_of)} is {rule.equals}."


def _rows(study: Study) -> Iterator[str]:
    for column, values in study.keep.items():
        yield f"It takes only the rows where {column} is {_either(values)}."
    for column, values in study.drop.items():
        yield f"It leaves out the rows where {column} is {_either(values)}."
    for column, classes in study.merge.items():
        yield from (f"In {column}, {one} counts as {into}." for one, into in classes.items())
    if study.deduplicate:
        yield f"A repeated input{', or a retweet,' * (study.deduplicate == 'retweets')} counts once."


def _protocol(protocol: Protocol) -> Iterator[str]:
    def share(value: float) -> str:
        return f"{100 * value:g}%"

    match protocol.kind:
        case "official":
            joined = ", with validation added to training" * protocol.train_on_validation
            yield f"The parts are the dataset's own{joined}."
        case "holdout":
            repeats = f", {protocol.repeats} times over" * (protocol.repeats > 1)
            size = "about " * protocol.by_hash + share(protocol.test)
            yield f"The test part is {size}, drawn at random{repeats}."
        case "date":
            late = (
                f"from {protocol.test_from} on"
                if protocol.test_from
                else f"the latest {share(protocol.test)}"
            )
            yield f"The test part is {late}."
        case "later-groups":
            late = str(protocol.test_groups or share(protocol.test))
            yield f"The test part is the last {late} of the events by {protocol.order}."
        case "leave-one-group-out":
            held = (
                f"The groups are dealt into {protocol.folds} folds, each"
                if protocol.folds
                else "Each group is"
            )
            yield f"{held} held out in turn, and the headline is the mean of their scores."
    if protocol.together and protocol.kind != "official":
        rows = "Identical inputs" if protocol.together == "text" else "The rows of a group"
        yield f"{rows} stay in one part."
    if protocol.balance:
        yield f"Negatives are thinned in {' and '.join(protocol.balance.parts)}."


def _paper(study: StudyTables) -> Iterator[str]:
    if not (paper := paper_of(study.params, study.name)):
        return
    if changed := changes(study.params, study.name):
        yield f"It has the name of a study of {paper.short}, but differs from that in {', '.join(changed)}."
    else:
        known = PUBLISHED["studies"][study.name]
        yield f"{'The study' if 'settings' in known else 'As shipped, the study'} follows {paper.short}."
        yield from filter(None, [known.get("remark")])


def models(params: Params) -> dict[str, str]:
    """A sentence for each model that is run."""
    return {
        run.model: _model(params.models[run.model])
        if RUN_KINDS[section].trains
        else "Predictions made elsewhere."
        for section, _, run in params.all_runs()
    }


def _model(model: ModelSettings) -> str:
    if model.estimator:
        kind = str(model.estimator.get("kind"))
        features = GLOSSARY["features"].get((model.features or {}).get("kind"))
        search = "with a grid search" if model.search else None
        words = [GLOSSARY["estimators"].get(kind, kind), features, search]
        return f"{' '.join(filter(None, words))}."
    if model.network:
        start = model.network.get("weights") if model.network.get("pretrained", True) else None
        return f"A network, trained from {start or 'random weights'}."
    return "The mean of two other models' probabilities."
