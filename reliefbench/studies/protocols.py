"""The protocols: how a study's examples are assigned to parts."""

import numpy as np
import pandas as pd

from reliefbench.config.studies import Balance, Protocol, Study
from reliefbench.errors import first_few
from reliefbench.studies import timeline
from reliefbench.studies.examples import Labels, select_examples
from reliefbench.studies.experiment import MAIN, PARTS, Experiment
from reliefbench.studies.row_selection import Counts, StudyError
from reliefbench.studies.sampling import deal_folds, hold_out, hold_out_by_lot, lots, portion
from reliefbench.tasks import Task

# A partition is an array of these, one for each example.
TRAIN, VALIDATION, TEST, ABSENT = range(4)
Partitions = dict[str, np.ndarray]
NO_GROUP = "(no group)"


def experiment_of(table: pd.DataFrame, labels: Labels, study: Study) -> Experiment:
    examples, task, counts = select_examples(table, labels, study)
    groups = _groups(examples, study.protocol)
    partitions = _partitions(examples, task, study.protocol, groups)
    counts |= _oddities(examples, partitions[MAIN], study.protocol)
    splits = _splits(examples, partitions, study.protocol)

    kept = examples[["id", task.input, *(["digest"] if task.input == "image" else []), *task.targets]]
    if "group" in examples:
        kept = kept.assign(source_group=examples["group"].fillna(NO_GROUP))
    return Experiment(
        task, study.metric, kept if groups is None else kept.assign(group=groups), splits, counts
    )


def _partitions(
    examples: pd.DataFrame, task: Task, protocol: Protocol, groups: np.ndarray | None
) -> Partitions:
    codes, times = task.encode(examples), None
    has = task.indicators(codes) if protocol.stratify else None
    match protocol.kind:
        case "official":
            partitions = {MAIN: _official(examples, protocol)}
        case "holdout":
            partitions = _holdouts(examples, protocol, groups, has)
        case "date":
            times = timeline.first_dates(_column(examples, "date"), groups)
            partitions = {MAIN: _latest_dates(times, protocol)}
        case "later-groups":
            times = _group_ranks(examples, protocol, np.asarray(groups))
            partitions = {MAIN: _latest_groups(times, protocol)}
        case _:
            partitions = _each_group(examples, protocol, np.asarray(groups))
    if protocol.folds and protocol.kind != "leave-one-group-out":
        train = partitions[MAIN] == TRAIN
        if times is None:
            partitions |= _folds(examples, train, protocol, groups, has)
        else:
            partitions |= _forward_folds(times, train, protocol.folds)
    if balance := protocol.balance:
        # After the folds are cut, so that each is tested on the same mix of labels as main is.
        return {
            name: _balance(parts, codes[:, 0], balance, protocol.seed) for name, parts in partitions.items()
        }
    return partitions


def _splits(examples: pd.DataFrame, partitions: Partitions, protocol: Protocol) -> pd.DataFrame:
    pieces = []
    for name, parts in partitions.items():
        unscored = name == MAIN and protocol.kind == "leave-one-group-out"
        for needed in (TRAIN,) if unscored else (TRAIN, TEST):
            if needed not in parts:
                raise StudyError(f"protocol: it leaves the {PARTS[needed]} part of {name} empty.")
        there = parts != ABSENT
        names = pd.array(PARTS, "str").take(parts[there])
        pieces.append(examples.loc[there, ["id"]].assign(partition=name, part=names))
    return pd.concat(pieces, ignore_index=True)


def _oddities(examples: pd.DataFrame, main: np.ndarray, protocol: Protocol) -> Counts:
    counts = {"left out of main: a negative beyond the balance": int((main == ABSENT).sum())}
    if protocol.promises["forward"] and "date" in examples:
        late = examples["date"][main == TRAIN] >= examples["date"][main == TEST].min()
        counts["kept in training with its group: dated after the test part begins"] = int(late.sum())
    if protocol.kind == "official" and protocol.grouping:
        divided = (
            pd.Series(main).mask(main == ABSENT).groupby(_keys(examples, protocol)).transform("nunique") > 1
        )
        counts[f"kept in the dataset's own part: its {protocol.grouping} is in another too"] = int(
            divided.sum()
        )
    return {reason: count for reason, count in counts.items() if count}


def _column(examples: pd.DataFrame, name: str) -> pd.Series:
    if name not in examples:
        raise StudyError(f"protocol: it needs a {name} for each example, and the dataset has no such column.")
    return examples[name]


def _keys(examples: pd.DataFrame, protocol: Protocol) -> pd.Series:
    """What the examples that stay together have in common."""
    if protocol.grouping == "group":
        return _column(examples, "group").fillna(NO_GROUP)
    if protocol.grouping == "text":
        return examples["digest" if "digest" in examples else "text"]
    return examples["id"]


def _groups(examples: pd.DataFrame, protocol: Protocol) -> np.ndarray | None:
    keys = _keys(examples, protocol)
    if protocol.grouping == "text":
        _, firsts, places = np.unique(keys.factorize()[0], return_index=True, return_inverse=True)
        keys = examples["id"].take(firsts[places])
    return keys.to_numpy(dtype=object) if protocol.grouping else None


def _strata(has: np.ndarray | None) -> np.ndarray | None:
    """An example's stratum is the rarest label or class that it has."""
    if has is None:
        return None
    rarest = np.where(has, has.sum(axis=0), len(has) + 1).argmin(axis=1)
    return np.where(has.any(axis=1), rarest, -1)


def _official(examples: pd.DataFrame, protocol: Protocol) -> np.ndarray:
    parts = pd.Index(PARTS).get_indexer(_column(examples, "split"))
    if protocol.train_on_validation:
        parts[parts == VALIDATION] = TRAIN
    return parts


def _holdouts(
    examples: pd.DataFrame, protocol: Protocol, groups: np.ndarray | None, has: np.ndarray | None
) -> Partitions:
    names = [MAIN, *(f"repeat-{number}" for number in range(1, protocol.repeats))]
    shares, parts = (protocol.test, protocol.validation), np.array([TEST, VALIDATION, TRAIN])
    if protocol.by_hash:
        keys = _keys(examples, protocol)
        has = None if has is None else np.column_stack([has, ~has.any(axis=1)])  # "no" is a class too
        return {
            name: parts[hold_out_by_lot(lots(keys, f"{protocol.seed}/{name}"), shares, has)] for name in names
        }
    random, strata = np.random.RandomState(protocol.seed), _strata(has)
    return {name: parts[hold_out(len(examples), shares, random, groups, strata)] for name in names}


def _latest_dates(dates: np.ndarray, protocol: Protocol) -> np.ndarray:
    """The latest examples are the test part, and those just before them the validation part."""
    parts = np.full(len(dates), TRAIN)
    for part, share in ((TEST, protocol.test), (VALIDATION, protocol.validation)):
        open_dates = np.sort(dates[parts == TRAIN])
        if part == TEST and protocol.test_from:
            parts[dates >= np.datetime64(protocol.test_from)] = TEST
        elif share and len(open_dates):
            start = open_dates[-min(portion(share, len(dates)), len(open_dates))]
            parts[(parts == TRAIN) & (dates >= start)] = part
    return parts


def _group_ranks(examples: pd.DataFrame, protocol: Protocol, groups: np.ndarray) -> np.ndarray:
    times = _column(examples, "date") if protocol.order == "date" else timeline.times_of_ids(examples, groups)
    return timeline.group_ranks(times, groups)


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


def _each_group(examples: pd.DataFrame, protocol: Protocol, groups: np.ndarray) -> Partitions:
    fold_of, names = pd.factorize(groups, sort=True)
    if len(names) < 2:
        raise StudyError(f"protocol: it needs two groups or more, and the only one is {first_few(names)}.")
    if protocol.folds:
        fold_of = _deal(examples, protocol, groups, None)
    filled = enumerate(np.unique(fold_of), 1)  # the hash can leave a fold empty
    folds = {f"fold-{number}": np.where(fold_of == fold, TEST, TRAIN) for number, fold in filled}
    return {MAIN: np.full(len(groups), TRAIN)} | folds


def _deal(
    examples: pd.DataFrame, protocol: Protocol, groups: np.ndarray | None, strata: np.ndarray | None
) -> np.ndarray:
    if protocol.by_hash:
        return (lots(_keys(examples, protocol), f"{protocol.seed}/folds") * protocol.folds).astype(int)
    return deal_folds(len(examples), protocol.folds, protocol.seed, groups, strata)


def _folds(
    examples: pd.DataFrame,
    train: np.ndarray,
    protocol: Protocol,
    groups: np.ndarray | None,
    has: np.ndarray | None,
) -> Partitions:
    within = [None if values is None else values[train] for values in (groups, _strata(has))]
    fold_of = np.full(len(train), -1)
    fold_of[train] = _deal(examples[train], protocol, *within)
    return {
        f"fold-{fold + 1}": np.select([fold_of == fold, train], [TEST, TRAIN], ABSENT)
        for fold in range(protocol.folds)
    }


def _forward_folds(times: np.ndarray, train: np.ndarray, folds: int) -> Partitions:
    """Each fold tests on one period of the training part, and trains on the periods before it."""
    period = np.full(len(train), folds + 1)
    period[train] = timeline.periods(times[train], folds)
    return {
        f"fold-{fold}": np.select([period == fold, period < fold], [TEST, TRAIN], ABSENT)
        for fold in range(1, folds + 1)
    }


def _balance(parts: np.ndarray, labels: np.ndarray, balance: Balance, seed: int) -> np.ndarray:
    """Keep at most `int(positives / ratio)` negatives in each named part."""
    parts = parts.copy()
    for name in balance.parts:
        here = parts == PARTS.index(name)
        negatives = np.random.RandomState(seed).permutation(np.flatnonzero(here & (labels == 0)))
        parts[negatives[int((labels[here] == 1).sum() / balance.ratio) :]] = ABSENT
    return parts
