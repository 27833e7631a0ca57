"""The protocols: how a study's examples are assigned to training, validation and test sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reliefbench import duplicates
from reliefbench.config.studies import Balance, Protocol, Study
from reliefbench.errors import first_few, nearest, quoted
from reliefbench.studies import timeline
from reliefbench.studies.examples import Labels, select_examples
from reliefbench.studies.experiment import MAIN, PARTS, Experiment
from reliefbench.studies.row_selection import Counts, StudyError
from reliefbench.studies.sampling import deal_folds, folds_by_lot, hold_out, hold_out_by_lot, lots, portion
from reliefbench.tables.cells import folded
from reliefbench.tasks import Task

# A partition is an array of these, one for each example.
TRAIN, VALIDATION, TEST, ABSENT = range(4)
Partitions = dict[str, np.ndarray]
NO_GROUP = "(no group)"
# Every example is predicted once for each group, and a larger matrix cannot be read.
MOST_GROUPS_IN_A_MATRIX = 30
_SET_NAMES = {TRAIN: "training", TEST: "test"}


@dataclass(frozen=True)
class _Pack:
    """What a random deal needs to know of each example.

    `keys` are shared by the examples that stay together, and decide their lot under `by_hash`. `groups`
    names those examples, if any stay together. `indicators` marks the labels, under `stratify`.
    """

    keys: pd.Series
    groups: np.ndarray | None
    indicators: np.ndarray | None
    strata: np.ndarray | None

    def subset(self, is_kept: np.ndarray) -> "_Pack":
        groups, indicators, strata = (
            None if values is None else values[is_kept]
            for values in (self.groups, self.indicators, self.strata)
        )
        return _Pack(self.keys[is_kept], groups, indicators, strata)

    @property
    def classes(self) -> np.ndarray | None:
        """`indicators` with a column for having no label, since that is a class too."""
        if self.indicators is None:
            return None
        return np.column_stack([self.indicators, ~self.indicators.any(axis=1)])


def experiment_of(table: pd.DataFrame, labels: Labels, study: Study) -> Experiment:
    """Select a study's examples from a prepared dataset's `table` and `labels`, and split them.

    Raises `StudyError` if the study's settings do not fit the dataset.
    """
    protocol = study.protocol
    examples, task, counts = select_examples(table, labels, study)
    pack = _pack(examples, task, protocol)
    partitions = _partitions(examples, pack, protocol)
    if protocol.balance:
        # After the folds are cut, so that each is tested on the same mix of labels as main is.
        answers = task.encode(examples)[:, 0]
        partitions = {
            name: _balanced(parts, answers, protocol.balance, protocol.seed)
            for name, parts in partitions.items()
        }
    counts |= _split_counts(examples, pack, partitions[MAIN], protocol)
    splits = _splits_table(examples, partitions, protocol)

    input_columns = ["image", "digest"] if task.input == "image" else ["text"]
    kept = examples[["id", *input_columns, *task.targets]]
    if "group" in examples:
        kept = kept.assign(source_group=examples["group"].fillna(NO_GROUP))
    if pack.groups is not None:
        kept = kept.assign(group=pack.groups)
    # A fold of a small table may have a handful of positives, too few for a score of its own.
    pools_folds = protocol.kind == "cross-validation"
    return Experiment(task, study.metric, kept, splits, counts, pools_folds, protocol.kind == "each-group")


def _pack(examples: pd.DataFrame, task: Task, protocol: Protocol) -> _Pack:
    if protocol.grouping is None:
        keys = examples["id"]
        groups = None
    elif protocol.grouping == "group":
        keys = _column(examples, "group").fillna(NO_GROUP)
        groups = keys.to_numpy(dtype=object)
    else:
        keys = _duplicate_keys(examples, task, protocol)
        numbers = [keys.factorize()[0]]
        if protocol.kind == "each-group":  # a copy in another group is never in the same training set
            numbers.append(_column(examples, "group").factorize()[0])
        groups = examples["id"].groupby(numbers).transform("first").to_numpy(dtype=object)
    if not protocol.stratify:
        return _Pack(keys, groups, None, None)
    indicators = task.indicators(task.encode(examples))
    return _Pack(keys, groups, indicators, _strata(indicators))


def _duplicate_keys(examples: pd.DataFrame, task: Task, protocol: Protocol) -> pd.Series:
    if task.input == "image":
        return examples["digest"]
    if protocol.grouping == "text":
        return examples["text"]
    # A group's key is its lowest digest. That does not depend on the order of the rows, a retweet never
    # changes it, and a new wording changes it only once in as many times as the group has wordings.
    texts = examples["text"].tolist()
    return pd.Series(duplicates.group_digests(texts))


def _strata(indicators: np.ndarray) -> np.ndarray:
    """An example's stratum is the rarest label or class that it has."""
    rarest = np.where(indicators, indicators.sum(axis=0), len(indicators) + 1).argmin(axis=1)
    return np.where(indicators.any(axis=1), rarest, -1)


def _column(examples: pd.DataFrame, name: str) -> pd.Series:
    if name not in examples:
        raise StudyError(f"protocol: it needs a {name} for each example, and the dataset has no such column.")
    return examples[name]


def _partitions(examples: pd.DataFrame, pack: _Pack, protocol: Protocol) -> Partitions:
    match protocol.kind:
        case "cross-validation":
            return _each_fold_tested(_cross_validation_folds(pack, protocol))
        case "leave-one-group-out":
            return _each_fold_tested(_group_folds(pack, protocol))
        case "each-group":
            return _each_group_trained(examples["group"].fillna(NO_GROUP), pack, protocol)
        case "date":
            dates = timeline.first_dates(_column(examples, "date"), pack.groups)
            main = _latest_dates(dates, protocol)
            return {MAIN: main} | _forward_folds(dates, main == TRAIN, protocol.folds)
        case "later-groups":
            ranks = _group_ranks(examples, protocol, np.asarray(pack.groups))
            main = _latest_groups(ranks, protocol)
            return {MAIN: main} | _forward_folds(ranks, main == TRAIN, protocol.folds)
        case "official":
            partitions = {MAIN: _official(examples, protocol)}
        case "holdout":
            partitions = _holdouts(pack, protocol)
    return partitions | _inner_folds(pack, partitions[MAIN] == TRAIN, protocol)


def _official(examples: pd.DataFrame, protocol: Protocol) -> np.ndarray:
    parts = pd.Index(PARTS).get_indexer(_column(examples, "split"))
    if protocol.train_on_validation:
        parts[parts == VALIDATION] = TRAIN
    return parts


def _holdouts(pack: _Pack, protocol: Protocol) -> Partitions:
    names = [MAIN, *(f"repeat-{number}" for number in range(1, protocol.repeats))]
    shares = (protocol.test, protocol.validation)
    random = np.random.RandomState(protocol.seed)
    partitions = {}
    for name in names:
        if protocol.by_hash:
            share_of = hold_out_by_lot(_holdout_lots(pack, protocol, name), shares, pack.classes)
        else:
            share_of = hold_out(len(pack.keys), shares, random, pack.groups, pack.strata)
        partitions[name] = np.array([TEST, VALIDATION, TRAIN])[share_of]
    return partitions


def _holdout_lots(pack: _Pack, protocol: Protocol, partition: str) -> np.ndarray:
    lot = lots(pack.keys, f"{protocol.seed}/{partition}")
    if protocol.grouping == "near-duplicates":
        # One message with more copies than the test set has room for would be most of what is scored.
        sizes = pack.keys.groupby(pack.keys).transform("size").to_numpy()
        held_out_share = protocol.test + protocol.validation
        is_huge = sizes > portion(protocol.test, len(lot))
        lot[is_huge] = held_out_share + (1 - held_out_share) * lot[is_huge]
    return lot


def _cross_validation_folds(pack: _Pack, protocol: Protocol) -> np.ndarray:
    fold_of = _deal(pack, protocol, pack.classes)
    if len(np.unique(fold_of)) < 2:
        raise StudyError(
            "protocol: the examples all fall into one fold, as there are too few that differ. Add examples."
        )
    return fold_of


def _group_folds(pack: _Pack, protocol: Protocol) -> np.ndarray:
    fold_of, names = pd.factorize(pack.groups, sort=True)
    if len(names) < 2:
        raise StudyError(f"protocol: it needs two groups or more, and the only one is {first_few(names)}.")
    return _deal(pack, protocol) if protocol.folds else fold_of


def _each_fold_tested(fold_of: np.ndarray) -> Partitions:
    partitions = {MAIN: np.full(len(fold_of), TRAIN)}
    for number, fold in enumerate(np.unique(fold_of), 1):  # the hash can leave a fold empty
        partitions[f"fold-{number}"] = np.where(fold_of == fold, TEST, TRAIN)
    return partitions


def _each_group_trained(events: pd.Series, pack: _Pack, protocol: Protocol) -> Partitions:
    """A partition for each group. It divides that group as a hold-out does, and tests on all the others."""
    names = _main_group_first(events, protocol)
    partitions = {}
    for number, name in enumerate(names, 1):
        is_member = (events == name).to_numpy()
        own_parts = _holdouts(pack.subset(is_member), protocol)[MAIN]
        if TRAIN not in own_parts or TEST not in own_parts:
            raise StudyError(
                f"protocol: the group {quoted(name)} has too few different examples to train on some and "
                f"hold out others ({len(own_parts):,} in all). Take its rows out, or leave it out of the "
                f"study with `drop: {{group: [{name}]}}`."
            )
        parts = np.full(len(events), TEST)
        parts[is_member] = own_parts
        partitions[MAIN if number == 1 else f"group-{number}"] = parts
    return partitions


def _main_group_first(events: pd.Series, protocol: Protocol) -> list[str]:
    """The groups by name, after the one whose model is saved: `main_group`, or else the largest."""
    sizes = events.value_counts().sort_index()
    if not 2 <= len(sizes) <= MOST_GROUPS_IN_A_MATRIX:
        raise StudyError(
            f"protocol: each-group needs 2 to {MOST_GROUPS_IN_A_MATRIX} groups, and there are "
            f"{len(sizes):,}: {first_few(sizes.index)}. `keep: {{group: [...]}}` in the study chooses some."
        )
    main = sizes.idxmax()
    if protocol.main_group is not None:
        main = {folded(name): name for name in sizes.index}.get(folded(protocol.main_group))
        if main is None:
            hint = nearest(protocol.main_group, sizes.index)
            raise StudyError(f"protocol.main_group: there is no group {quoted(protocol.main_group)}. {hint}")
    return [main, *sizes.index.drop(main)]


def _deal(pack: _Pack, protocol: Protocol, classes: np.ndarray | None = None) -> np.ndarray:
    """The fold, from 0, that holds out each example. `classes` is as in `folds_by_lot`."""
    if protocol.by_hash:
        return folds_by_lot(lots(pack.keys, f"{protocol.seed}/folds"), protocol.folds, classes)
    return deal_folds(len(pack.keys), protocol.folds, protocol.seed, pack.groups, pack.strata)


def _inner_folds(pack: _Pack, is_train: np.ndarray, protocol: Protocol) -> Partitions:
    """Folds inside `main`'s training set."""
    if not protocol.folds:
        return {}
    fold_of = np.full(len(is_train), -1)
    fold_of[is_train] = _deal(pack.subset(is_train), protocol)
    return {
        f"fold-{fold + 1}": np.select([fold_of == fold, is_train], [TEST, TRAIN], ABSENT)
        for fold in range(protocol.folds)
    }


def _forward_folds(times: np.ndarray, is_train: np.ndarray, folds: int) -> Partitions:
    """Each fold tests on one period of the training set, and trains on the periods before it."""
    if not folds:
        return {}
    period = np.full(len(is_train), folds + 1)
    period[is_train] = timeline.periods(times[is_train], folds)
    return {
        f"fold-{fold}": np.select([period == fold, period < fold], [TEST, TRAIN], ABSENT)
        for fold in range(1, folds + 1)
    }


def _latest_dates(dates: np.ndarray, protocol: Protocol) -> np.ndarray:
    """The latest examples are the test set, and those just before them the validation set."""
    parts = np.full(len(dates), TRAIN)
    for part, share in ((TEST, protocol.test), (VALIDATION, protocol.validation)):
        unassigned = np.sort(dates[parts == TRAIN])
        if part == TEST and protocol.test_from:
            parts[dates >= np.datetime64(protocol.test_from)] = TEST
        elif share and len(unassigned):
            size = min(portion(share, len(dates)), len(unassigned))
            parts[(parts == TRAIN) & (dates >= unassigned[-size])] = part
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


def _balanced(parts: np.ndarray, answers: np.ndarray, balance: Balance, seed: int) -> np.ndarray:
    """Keep at most `int(positives / ratio)` negatives in each named set."""
    parts = parts.copy()
    for name in balance.parts:
        is_in_set = parts == PARTS.index(name)
        negatives = np.random.RandomState(seed).permutation(np.flatnonzero(is_in_set & (answers == 0)))
        most = int((answers[is_in_set] == 1).sum() / balance.ratio)
        parts[negatives[most:]] = ABSENT
    return parts


def _splits_table(examples: pd.DataFrame, partitions: Partitions, protocol: Protocol) -> pd.DataFrame:
    pieces = []
    for name, parts in partitions.items():
        needed = [TRAIN] if name == MAIN and protocol.tests_on_folds else [TRAIN, TEST]
        for part in needed:
            if part not in parts:
                raise StudyError(f"protocol: it leaves the {_SET_NAMES[part]} set of {name} empty.")
        is_used = parts != ABSENT
        part_names = pd.array(PARTS, "str").take(parts[is_used])
        pieces.append(examples.loc[is_used, ["id"]].assign(partition=name, part=part_names))
    return pd.concat(pieces, ignore_index=True)


def _split_counts(examples: pd.DataFrame, pack: _Pack, main: np.ndarray, protocol: Protocol) -> Counts:
    """The examples that the protocol treats in a way that a reader may not expect."""
    counts = {"left out of main: a negative beyond the balance": (main == ABSENT).sum()}
    if protocol.promises["forward"] and "date" in examples:
        is_late = examples["date"][main == TRAIN] >= examples["date"][main == TEST].min()
        counts["kept in training with its group: dated after the test set begins"] = is_late.sum()
    if protocol.kind == "official" and protocol.grouping:
        sets_per_group = pd.Series(main).mask(main == ABSENT).groupby(pack.keys).transform("nunique")
        what = "group" if protocol.grouping == "group" else "text"
        counts[f"kept in the dataset's own set: its {what} is in another too"] = (sets_per_group > 1).sum()
    elif protocol.grouping == "near-duplicates":
        copies = pd.Index(pack.groups).duplicated().sum()
        counts["near-duplicates, each kept on the same side of the split as its original"] = copies
    return {reason: int(count) for reason, count in counts.items() if count}
