"""Choosing the messages that are most worth labelling, and the sheet on which people label them."""

import codecs
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.adapted import log_odds_of, term_features
from reliefbench.models.card import card_of, digests
from reliefbench.models.classifier import Classifier
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.store.files import replacing
from reliefbench.studies.retweets import wording
from reliefbench.tables.cells import as_text, folded
from reliefbench.tables.sources import Source
from reliefbench.tables.writers import Form, writer_for
from reliefbench.triage.inbox import Inbox, ModelOrPath, opened, reading, require_text
from reliefbench.triage.sheets import AT_RANDOM, MOST_LABELS, PICKED, UNCERTAIN, labelled_texts

_SCORED = 10_000  # of a larger inbox, a random sample: its most uncertain rows teach as much
_COMPARED = 2_000
_NEAR_COPY = 0.8  # the likeness of a retweet that was cut short or given a comment


def suggest(
    model: ModelOrPath,
    source: str | Path,
    output: str | Path,
    *,
    count: int = 50,
    labelled: Sequence[str | Path] = (),
    seed: int = 42,
    column: str | Sequence[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    format: str | None = None,
) -> int:
    """Write a sheet of the inbox's rows that are most worth labelling, and return their number.

    `labelled` names earlier sheets, whose labelled messages are passed over. The rest is as in `predict`.
    """
    model, output = opened(model), Path(output)
    require_text(model, "suggest")
    if not 1 <= count <= MOST_LABELS:
        raise ReliefbenchError(f"--count is a number of rows from 1 to {MOST_LABELS:,}. Found {count}.")
    writer_for(output)
    if output.exists() or output.is_symlink():
        raise ReliefbenchError(f"{output} is there already, and may hold labels. Name another --output.")
    with reading(Source(Path(source), encoding, sheet, format), model, column) as inbox:
        chunks = list(inbox.chunks)
    texts = as_inputs(chain.from_iterable(some for _, some in chunks))
    cells = [list(chain.from_iterable(parts)) for parts in zip(*(own for own, _ in chunks), strict=True)]
    earlier = [text for one in labelled for text in labelled_texts(model, one, inbox.column, encoding)]
    rows, at_random = choose(model, texts, count, seed, [*earlier, *texts[_filled(model, inbox, cells)]])
    if not len(rows):
        raise ReliefbenchError(
            f"{inbox.source} has no new message: each row is empty, has a label, or has been learnt from."
        )
    _write_sheet(output, model, inbox, [[one[row] for row in rows] for one in cells], texts[rows], at_random)
    log.info(
        "Wrote %s of the %s messages to %s, %s of them drawn at random.%s\n"
        "Label from the top down, skip none for being hard, and give the sheet to `reliefbench adapt`.",
        *(f"{len(rows):,}", f"{len(texts):,}", output, f"{at_random.sum():,}"),
        " The others are empty, copies of these, or labelled already." * (len(rows) < count),
    )
    return len(rows)


def choose(
    model: Classifier, texts: np.ndarray, count: int, seed: int, labelled: Sequence[str] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of texts to label, and which are drawn at random: every third, so a top part has some."""
    keys = digests(texts)
    distinct = np.sort(np.unique(keys, return_index=True)[1])
    done = np.concatenate([card_of(model).seen, digests([*labelled, ""])])
    pool = np.random.default_rng(seed).permutation(distinct[~np.isin(keys[distinct], done)])[:_SCORED]
    if not len(pool):
        return pool, np.empty(0, bool)
    share, doubt = -(-min(count, len(pool)) // 3), _doubt(model, texts[pool])
    # Twice the share, to draw from: some may be near copies.
    first = min(2 * share, len(pool))
    compared = np.append(np.arange(first), first + np.argsort(-doubt[first:], kind="stable"))
    compared = compared[: max(_COMPARED, count + first)]
    picked, drawn = _cover(_likeness(texts[pool[compared]]), doubt[compared], count, share, first)
    places = np.append(3 * np.arange(drawn), 1.5 * np.arange(len(picked) - drawn) + 0.1)
    order = np.argsort(places)
    return pool[compared[picked[order]]], order < drawn


def _doubt(model: Classifier, texts: np.ndarray) -> np.ndarray:
    """From 0 for a text whose labels are all plain, up by 1 for each target that hangs in the balance."""
    task, leaning = model.task_, log_odds_of(model, model.label(texts)[1])
    if not task.multiclass:
        return 2 * expit(-abs(leaning)).sum(axis=1)
    best = (np.sort(leaning[:, span])[:, -2:] for span in task.spans())
    return 2 * sum((expit(two[:, 0] - two[:, -1]) for two in best), np.zeros(len(texts)))


def _likeness(texts: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each pair of texts, by the words and the pieces of words that they share."""
    corpus = Corpus(as_inputs(map(wording, texts)))
    matrices = [features.fit_transform(corpus).astype(np.float32) for features in term_features()]
    alike = np.mean([(matrix @ matrix.T).toarray() for matrix in matrices], axis=0)
    np.fill_diagonal(alike, 1)
    return alike


def _cover(
    alike: np.ndarray, doubt: np.ndarray, count: int, share: int, first: int
) -> tuple[np.ndarray, int]:
    """The picks, and how many lead them that are random: `share` of the `first` rows, in their order.

    Each later pick is the row most like the doubtful rows that no pick is like yet.
    """
    picked: list[int] = []
    covered = np.zeros(len(doubt), alike.dtype)
    for row in range(first):
        if len(picked) < share and covered[row] < _NEAR_COPY:
            picked.append(row)
            covered = np.maximum(covered, alike[row])
    drawn, gains = len(picked), np.full(len(doubt), np.inf)
    while len(picked) < count and (covered < _NEAR_COPY).any():
        gains[covered >= _NEAR_COPY] = -1
        # A gain can only fall, so the best is found once it stays the best after being worked out anew.
        row = int(gains.argmax())
        gains[row] = (np.maximum(alike[row] - covered, 0) * doubt).sum()
        if row == gains.argmax():
            picked.append(row)
            covered = np.maximum(covered, alike[row])
    return np.array(picked), drawn


def _filled(model: Classifier, inbox: Inbox, cells: list[list[Any]]) -> list[int]:
    """The rows of the inbox that have a label of their own."""
    names = set(map(folded, [*model.task_.targets, *card_of(model).label_columns]))
    columns = [one for name, one in zip(inbox.header, cells, strict=False) if folded(name) in names]
    return [row for row, own in enumerate(zip(*columns, strict=True)) if any(as_text(c).strip() for c in own)]


def _write_sheet(
    output: Path,
    model: Classifier,
    inbox: Inbox,
    cells: list[list[Any]],
    texts: np.ndarray,
    at_random: np.ndarray,
) -> None:
    task, header, columns = model.task_, list(inbox.header), dict(enumerate(cells))

    def place(name: str) -> int:
        """An inbox may have the column already, as a half-labelled one does."""
        if folded(name) not in map(folded, header):
            header.append(name)
        return list(map(folded, header)).index(folded(name))

    choices = {place(target): task.classes.get(target, ["yes", "no"]) for target in task.targets}
    text = place(inbox.column)  # new where it lies inside a column of records
    if text in choices:
        raise ReliefbenchError(f"{inbox.source}: the column of messages has a target's name. Rename it.")
    columns.setdefault(text, list(texts))
    columns |= {position: [None] * len(at_random) for position in choices}
    columns[place(PICKED)] = [AT_RANDOM if one else UNCERTAIN for one in at_random]
    with replacing(output) as draft:
        with draft.open("wb") as file:
            if output.suffix.lower() in (".csv", ".tsv"):
                file.write(codecs.BOM_UTF8)  # or Excel would open it in the computer's own encoding
            writer_for(output, form=Form(text, choices))(
                file, header, [[columns[i] for i in sorted(columns)]]
            )
        output.touch(exist_ok=False)  # it may have appeared meanwhile
