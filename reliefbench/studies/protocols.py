"""The protocols: how a study's examples are assigned to parts."""

import numpy as np
import pandas as pd

from reliefbench.config.studies import Balance, Protocol, Study
from reliefbench.errors import first_few, quoted
from reliefbench.studies.examples import StudyError, select_examples
from reliefbench.studies.experiment import MAIN, PARTS, Experiment
from reliefbench.studies.sampling import deal_folds, hold_out, portion
from reliefbench.tasks import Task

# A partition is an array of these, one for each example.
TRAIN, VALIDATION, TEST, ABSENT = range(4)
NO_GROUP = "(no group)"


def experiment_of(table: pd.DataFrame, labels: dict[str, list[str] | None], study: Study) -> Experiment:
    examples, task, counts = select_examples(table, labels, study)
    examples, splits = assign(examples, task, study.protocol)
    if thinned := len(examples) - int((splits["partition"] == MAIN).sum()):
        counts["left out of main: a negative beyond the balance"] = thinned
    return Experiment(task, study.metric, examples, splits, counts)


def assign(examples: pd.DataFrame, task: Task, protocol: Protocol) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The examples with only the columns that later stages need, and their `id, partition, part`."""
    groups = _groups(examples, protocol)
    codes = task.encode(examples)
    strata = _strata(task, codes) if protocol.stratify else None
    match protocol.kind:
        case "official":
            partitions = {MAIN: _official(examples, protocol)}
        case "holdout":
            partitions = _holdouts(len(examples), protocol, groups, strata)
        case "date":
            partitions = {MAIN: _by_date(examples, protocol)}
        case "later-groups":
            partitions = {
                MAIN: _latest_groups(_group_ranks(examples, np.asarray(groups), protocol), protocol)
            }
        case _:
            partitions = _by_group(np.asarray(groups), protocol)
    if protocol.balance:
        for name, parts in partitions.items():
            partitions[name] = _balance(parts, codes[:, 0], protocol.balance, protocol.seed)
    if protocol.folds and protocol.kind != "leave-one-group-out":
        partitions |= _folds(partitions[MAIN], protocol, groups, strata)

    pieces = []
    for name, parts in partitions.items():
        unscored = name == MAIN and protocol.kind == "leave-one-group-out"
        for needed in (TRAIN,) if unscored else (TRAIN, TEST):
            if needed not in parts:
                raise StudyError(f"protocol: it leaves the {PARTS[needed]} part of {name} empty.")
        there = parts != ABSENT
        pieces.append(examples.loc[there, ["id"]].assign(partition=name, part=np.array(PARTS)[parts[there]]))
    kept_columns = ["id", task.input, *(["digest"] if task.input == "image" else []), *task.targets]
    if "group" in examples:
        examples = examples.assign(source_group=examples["group"].fillna(NO_GROUP))
        kept_columns.append("source_group")
    examples = examples[kept_columns] if groups is None else examples[kept_columns].assign(group=groups)
    return examples, pd.concat(pieces, ignore_index=True)


def _column(examples: pd.DataFrame, name: str) -> pd.Series:
    if name not in examples:
        raise StudyError(f"protocol: it needs a {name} for each example, and the dataset has no such column.")
    return examples[name]


def _groups(examples: pd.DataFrame, protocol: Protocol) -> np.ndarray | None:
    if protocol.grouping == "group":
        return _column(examples, "group").fillna(NO_GROUP).to_numpy(dtype=object)
    if protocol.grouping == "text":
        same = examples["digest" if "digest" in examples else "text"]
        return examples.groupby(same)["id"].transform("first").to_numpy(dtype=object)
    return None


def _strata(task: Task, codes: np.ndarray) -> np.ndarray:
    """An example's stratum is the rarest label or class that it has."""
    has = task.indicators(codes)
    rarest = np.where(has, has.sum(axis=0), len(has) + 1).argmin(axis=1)
    return np.where(has.any(axis=1), rarest, -1)


def _official(examples: pd.DataFrame, protocol: Protocol) -> np.ndarray:
    parts = pd.Index(PARTS).get_indexer(_column(examples, "split"))
    if protocol.train_on_validation:
        parts[parts == VALIDATION] = TRAIN
    return parts


def _holdouts(
    count: int, protocol: Protocol, groups: np.ndarray | None, strata: np.ndarray | None
) -> dict[str, np.ndarray]:
    random = np.random.RandomState(protocol.seed)
    names = [MAIN, *(f"repeat-{number}" for number in range(1, protocol.repeats))]
    shares, parts = (protocol.test, protocol.validation), np.array([TEST, VALIDATION, TRAIN])
    return {name: parts[hold_out(count, shares, random, groups, strata)] for name in names}


def _by_date(examples: pd.DataFrame, protocol: Protocol) -> np.ndarray:
    """The latest examples are the test part, and those just before them the validation part."""
    dates = _column(examples, "date").to_numpy()
    parts = np.full(len(dates), TRAIN)
    for part, share in ((TEST, protocol.test), (VALIDATION, protocol.validation)):
        open_dates = np.sort(dates[parts == TRAIN])
        if part == TEST and protocol.test_from:
            parts[dates >= np.datetime64(protocol.test_from)] = TEST
        elif share and len(open_dates):
            start = open_dates[-min(portion(share, len(dates)), len(open_dates))]
            parts[(parts == TRAIN) & (dates >= start)] = part
    return parts


def _group_ranks(examples: pd.DataFrame, groups: np.ndarray, protocol: Protocol) -> np.ndarray:
    """For each example its group's place in time, from 0, by the group's first date or smallest id."""
    times = _column(examples, "date") if protocol.order == "date" else _id_numbers(examples)
    order = times.groupby(groups).min().sort_values(kind="stable").index
    return order.get_indexer(groups)


def _id_numbers(examples: pd.DataFrame) -> pd.Series:
    ids = examples["source_id" if "source_id" in examples else "id"]
    digits = ids.str.extract(r"^[^0-9]*([0-9]+)[^0-9]*$")[0]
    if digits.isna().any():
        raise StudyError(
            f"protocol.order: the id {quoted(ids[digits.isna()].iloc[0])} is no number, so it tells no time. "
            "Give the dataset ids that grow with time, or order by date."
        )
    return digits.str.zfill(int(digits.str.len().max()))  # as text, since a tweet's id does not fit a float


def _latest_groups(ranks: np.ndarray, protocol: Protocol) -> np.ndarray:
    """The test share of the groups is rounded up, and the validation share down."""
    count = int(ranks.max()) + 1
    test = protocol.test_groups or portion(protocol.test, count)
    validation = protocol.validation_groups or int(round(protocol.validation * count, 6))
    if test + validation >= count:
        raise StudyError(
            f"protocol: of {count} group(s), {test} test and {validation} validate, so none is left to train."
        )
    return np.select([ranks >= count - test, ranks >= count - test - validation], [TEST, VALIDATION], TRAIN)


def _by_group(groups: np.ndarray, protocol: Protocol) -> dict[str, np.ndarray]:
    fold_of, names = pd.factorize(groups, sort=True)
    if len(names) < 2:
        raise StudyError(f"protocol: it needs two groups or more, and the only one is {first_few(names)}.")
    if protocol.folds:
        fold_of = deal_folds(len(groups), protocol.folds, protocol.seed, groups)
    folds = {f"fold-{fold + 1}": np.where(fold_of == fold, TEST, TRAIN) for fold in np.unique(fold_of)}
    return {MAIN: np.full(len(groups), TRAIN)} | folds


def _folds(
    main: np.ndarray, protocol: Protocol, groups: np.ndarray | None, strata: np.ndarray | None
) -> dict[str, np.ndarray]:
    train = main == TRAIN
    within = [None if values is None else values[train] for values in (groups, strata)]
    fold_of = deal_folds(int(train.sum()), protocol.folds, protocol.seed, *within)
    folds = {}
    for fold in range(protocol.folds):
        folds[f"fold-{fold + 1}"] = parts = np.full(len(main), ABSENT)
        parts[train] = np.where(fold_of == fold, TEST, TRAIN)
    return folds


def _balance(parts: np.ndarray, labels: np.ndarray, balance: Balance, seed: int) -> np.ndarray:
    """Keep at most `int(positives / ratio)` negatives in each named part."""
    parts = parts.copy()
    for name in balance.parts:
        here = parts == PARTS.index(name)
        negatives = np.random.RandomState(seed).permutation(np.flatnonzero(here & (labels == 0)))
        parts[negatives[int((labels[here] == 1).sum() / balance.ratio) :]] = ABSENT
    return parts
