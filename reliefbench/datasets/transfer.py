"""Training on one dataset and testing on another."""

from dataclasses import replace

import pandas as pd

from reliefbench.config.columns import SLICE_PREFIX
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.tables.cells import folded


def join(train: Prepared, test: Prepared) -> Prepared:
    """One table of the labels that both have, whose `split` says which dataset a row came from."""
    test = _spelt_as(train, test)
    shared = [name for name in train.labels if name in test.labels]
    if not shared:
        raise ReliefbenchError(
            f"The two datasets share no label: one has {first_few(train.labels)}, and the other "
            f"{first_few(test.labels)}. Give their label columns the same names."
        )
    if ("image" in train.table) != ("image" in test.table):
        raise ReliefbenchError("One dataset holds texts and the other images.")
    inputs = ["image", "digest"] if "image" in train.table else ["text"]
    has_groups = "group" in train.table or "group" in test.table
    tables = {}
    for split, source in (("train", train), ("test", test)):
        table = source.table[["id", *inputs, *shared]].copy()
        if has_groups:
            table["group"] = source.table.get("group", f"(the {split} dataset)")
        tables[split] = table.assign(id=f"{split}/" + table["id"], split=split)
    # Only the test set is sliced.
    for name in test.table:
        if name == "genre" or name.startswith(SLICE_PREFIX):
            tables["test"][SLICE_PREFIX + name.removeprefix(SLICE_PREFIX)] = test.table[name]

    labels: dict[str, list[str] | None] = dict.fromkeys(shared)
    counts = {}
    for name in shared:
        train_classes = train.labels[name]
        test_classes = test.labels[name]
        if train_classes is None and test_classes is None:
            continue
        if train_classes is None or test_classes is None:
            raise ReliefbenchError(f"{name} is yes/no in one dataset, and has classes in the other.")
        # Where both datasets have a class, the training dataset's spelling wins.
        spellings = {spelling.casefold(): spelling for spelling in [*test_classes, *train_classes]}
        labels[name] = [spellings[key] for key in sorted(spellings)]
        test_labels = tables["test"][name].str.casefold().map(spellings)
        tables["test"][name] = test_labels
        is_unseen = ~test_labels.dropna().isin(train_classes)
        counts[f"kept: a class of {name} that the training dataset lacks"] = is_unseen.sum()

    unshared = sorted(train.labels.keys() ^ test.labels.keys())
    if unshared:
        log.info("Left out, as only one dataset has them: the labels %s", first_few(unshared))
    joined = pd.concat(tables.values(), ignore_index=True)
    return Prepared(joined, labels, counts, train.highest | test.highest)


def _spelt_as(reference: Prepared, other: Prepared) -> Prepared:
    """`other` with its label columns spelt as in `reference`. A user's are in lower case."""
    spellings = {folded(name): name for name in reference.labels}
    names = {name: spellings.get(folded(name), name) for name in other.labels}
    labels = {names[name]: classes for name, classes in other.labels.items()}
    return replace(other, table=other.table.rename(columns=names), labels=labels)
