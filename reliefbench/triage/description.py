"""A saved model's card, in words."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reliefbench.models.card import Card
from reliefbench.models.model_file import read_card
from reliefbench.store.files import sha256
from reliefbench.tasks import Task
from reliefbench.triage.cutoffs import short_names


def describe(path: str | Path, trust: Sequence[str] = ()) -> str:
    """A model file's data, licence, labels, held-out scores and release."""
    card, task, notes = read_card(path, trust)
    lines = [
        ("Model", card.name or "no card of its training: it was saved by release 0.1, or from Python"),
        ("Release", f"reliefbench {card.release or 0.1}"),
        ("SHA-256", sha256(Path(path))),
        *_data(card),
        (
            "Task",
            f"{task.kind}, on {task.input}: {', '.join(task.targets) if task.multiclass else 'yes or no'}",
        ),
        *_labels(card, task),
        *(("Scores", figure) for figure in card.figures),
        *(("Cut-offs", f"from {len(one.codes):,} examples in {one.about}") for one in card.held_out),
        ("Cut-offs", "none, so `predict --recall` cannot be used" * (not card.held_out)),
        *(("Notes", note) for note in notes),
    ]
    lines = [(title, text) for title, text in lines if text]
    above = ["", *(title for title, _ in lines)]
    return "\n".join(
        f"{title * (title != last):10}{text}" for (title, text), last in zip(lines, above, strict=False)
    )


def _data(card: Card) -> Iterator[tuple[str, str]]:
    for source in card.data:
        yield "Data", (source["about"] or "Not described.") + " (synthetic)" * source["synthetic"]
        yield "Licence", source["licence"] or "Not stated."
        yield "Cite", source["citation"]
    for step in card.adaptations:
        yield "Adapted", f"to {step['labels']:,} new labels, from the model with SHA-256 {step['parent']}"
        yield from (("Adapted", f"  and the sheet with SHA-256 {one}") for one in step["sheets"])


def _labels(card: Card, task: Task) -> Iterator[tuple[str, str]]:
    for name, column in zip(short_names(task), task.columns, strict=True):
        counted = f" ({card.positives.get(column, 0):,} of {card.examples:,} examples)"
        yield "Labels", name + counted * bool(card.name)
