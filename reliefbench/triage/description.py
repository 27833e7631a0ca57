"""A saved model's card, in words."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reliefbench.errors import first_few
from reliefbench.models.card import Card
from reliefbench.models.codebooks.codebook import codebook_of
from reliefbench.models.codebooks.entries import Code
from reliefbench.models.model_file import load_model, read_card
from reliefbench.store.files import sha256
from reliefbench.tasks import Task
from reliefbench.triage.cutoffs import short_names
from reliefbench.triage.first_model import NOT_SCORED, has_codebook, is_unscored, order_of

_TITLE_WIDTH = 10
Line = tuple[str, str]  # a title, and the text beside it


def describe(path: str | Path, trust: Sequence[str] = ()) -> str:
    """Say what a saved model does, what it learnt from, how well it scored and under which licence.

    Parameters
    ----------
    path : The model's .zip file.
    trust : The types from outside scikit-learn that the file may hold.

    Returns
    -------
    The text that `reliefbench describe` prints.

    Examples
    --------
    >>> print(describe("today.zip"))  # doctest: +SKIP
    """
    card, task, notes = read_card(path, trust)
    # Any other model stays unopened, since it may need packages that this computer lacks.
    entries = codebook_of(load_model(path, trust)) if has_codebook(card) else None
    scores = [NOT_SCORED] if is_unscored(card) else card.score_sentences
    lines = [
        ("Model", card.name or "Its file has no record of its training."),
        ("Release", f"reliefbench {card.release or 0.1}"),
        ("SHA-256", f"{sha256(Path(path))} (the file's fingerprint)"),
        *_data(card),
        ("Task", _task(task)),
        *(_codebook(card, task, entries) if entries else _labels(card, task)),
        *(("Scores", sentence) for sentence in scores),
        *_cut_offs(card),
        *(("Notes", note) for note in notes),
    ]
    printed = []
    previous_title = ""
    for title, text in lines:
        margin = "" if title == previous_title else title
        printed.append(margin.ljust(_TITLE_WIDTH) + text)
        previous_title = title
    return "\n".join(printed)


def _task(task: Task) -> str:
    subject = "message" if task.input == "text" else "image"
    if task.multiclass:
        return f"Gives each {subject} one class for {', '.join(task.targets)} ({task.kind})"
    return f"Says yes or no to each label for each {subject} ({task.kind})"


def _data(card: Card) -> Iterator[Line]:
    for source in card.data:
        about = source["about"] or "Not described."
        yield "Data", f"{about} (synthetic)" if source["synthetic"] else about
        yield "Licence", source["licence"] or "Not stated."
        if source["citation"]:
            yield "Cite", source["citation"]
    for step in card.adaptations:
        yield "Adapted", f"to {step['labels']:,} new labels, from the model with SHA-256 {step['parent']}"
        for checksum in step["sheets"]:
            yield "Adapted", f"  and the sheet with SHA-256 {checksum}"


def _labels(card: Card, task: Task) -> Iterator[Line]:
    for name, column in zip(short_names(task), task.columns, strict=True):
        if card.name:
            yield "Labels", f"{name} ({card.positives.get(column, 0):,} of {card.examples:,} examples)"
        else:
            yield "Labels", name


def _codebook(card: Card, task: Task, entries: Sequence[Code]) -> Iterator[Line]:
    for code, column in zip(entries, task.columns, strict=True):
        examples = f" ({card.positives.get(column, 0):,} of {card.examples:,} examples)"
        yield "Labels", code.label + examples if card.examples else code.label
        if code.description:
            yield "Labels", f"  {code.description}"
        if code.words:
            yield "Labels", f"  Words: {first_few(code.words)}"
    order = order_of(entries)
    if order:
        yield "Priority", order


def _cut_offs(card: Card) -> Iterator[Line]:
    for held_out in card.held_out:
        yield (
            "Cut-offs",
            f"for `predict --recall`, from {len(held_out.codes):,} examples in {held_out.about}",
        )
    if not card.held_out:
        yield "Cut-offs", "none, so `predict --recall` cannot be used"
