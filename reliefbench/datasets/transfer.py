"""Training on one dataset and testing on another."""

from dataclasses import replace

import pandas as pd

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
    columns = ["id", *(["image", "digest"] if "image" in train.table else ["text"]), *shared]
    sides = {"train": train.table[columns].copy(), "test": test.table[columns].copy()}
    if "group" in train.table or "group" in test.table:
        for split, source in (("train", train), ("test", test)):
            sides[split]["group"] = source.table.get("group", f"(the {split} dataset)")
    labels: dict[str, list[str] | None] = {}
    counts = {}
    for name in shared:
        known, unseen = train.labels[name], test.labels[name]
        if (known is None) != (unseen is None):
            raise ReliefbenchError(f"{name} is yes/no in one dataset, and has classes in the other.")
        labels[name] = None
        if known is not None and unseen is not None:
            spelling = {one.casefold(): one for one in [*unseen, *known]}
            sides["test"][name] = sides["test"][name].str.casefold().map(spelling)
            labels[name] = [spelling[key] for key in sorted(spelling)]
            counts[f"kept: a class of {name} that the training dataset lacks"] = (
                ~sides["test"][name].dropna().isin(known)
            ).sum()
    if unshared := sorted(train.labels.keys() ^ test.labels.keys()):
        log.info("Left out, as only one dataset has them: the labels %s", first_few(unshared))
    pieces = [table.assign(id=f"{split}/" + table["id"], split=split) for split, table in sides.items()]
    return Prepared(pd.concat(pieces, ignore_index=True), labels, counts, train.highest | test.highest)


def _spelt_as(model: Prepared, other: Prepared) -> Prepared:
    """A user's labels are in lower case, and a publisher's need not be."""
    spellings = {folded(name): name for name in model.labels}
    names = {name: spellings.get(folded(name), name) for name in other.labels}
    labels = {names[name]: classes for name, classes in other.labels.items()}
    return replace(other, table=other.table.rename(columns=names), labels=labels)
