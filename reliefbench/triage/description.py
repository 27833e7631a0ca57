"""A saved model's card, in words."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reliefbench.errors import first_few
from reliefbench.models.card import Card
from reliefbench.models.codebooks.codebook import codebook_of
from reliefbench.models.codebooks.entries import GROUP_SEPARATOR, Code
from reliefbench.models.codebooks.needs import EVIDENCE, NEEDS, built_in_label
from reliefbench.models.model_file import load_model, read_card
from reliefbench.store.files import read_json, sha256
from reliefbench.tasks import Task
from reliefbench.triage.cutoffs import short_names
from reliefbench.triage.first_model import has_codebook, is_unscored, order_of, what_is_known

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
    >>> model = reliefbench.start("needs", "today.zip", words_only=True)
    >>> print(describe("today.zip"))
    Model     From the codebook needs
    ...
    """
    card, task, notes = read_card(path, trust)
    # Any other model stays unopened, since it may need packages that this computer lacks.
    model = load_model(path, trust) if has_codebook(card) else None
    entries = (model and codebook_of(model)) or []
    scores = card.score_sentences
    if model and is_unscored(card):
        scores = _evidence(entries, has_encoder=model.encoder_name is not None)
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
        if code.examples or code.counter_examples:
            yield (
                "Labels",
                f"  Examples: {len(code.examples):,} for, and {len(code.counter_examples):,} against",
            )
        if code.groups:
            yield "Labels", f"  Group: {GROUP_SEPARATOR.join(code.groups)}"
        if code.sensitive:
            yield "Labels", "  Sensitive: left out of copies for sharing"
    order = order_of(entries)
    if order:
        yield "Priority", order


def _evidence(entries: Sequence[Code], has_encoder: bool) -> list[str]:
    """What the stage `evidence` found, for a model that has kept some of `needs`."""
    if not any(map(built_in_label, entries)):
        return [what_is_known(entries)]
    evidence = read_json(EVIDENCE)
    counts = evidence["counts"]
    sentences = [
        f"It has not been scored yet on your messages. The unedited codebook {NEEDS} was scored on "
        f"{counts['messages']:,} text messages from Haiti in 2010 that it had not learnt from."
    ]
    if not has_encoder:
        sentences.append('This model uses the words alone, so go by the scores of "its words as filters".')
    for language, name in (("english", "In English"), ("as_sent", "As sent, mostly in Creole")):
        model, words = evidence["model"][language], evidence["words"][language]
        sentences += [
            f"{name}: it found {model['micro_recall']:.0%} of the needs for rescue, medical care, water, "
            f"food and shelter, and {model['micro_precision']:.0%} of its labels were right (its words as "
            f"filters: {words['micro_recall']:.0%} and {words['micro_precision']:.0%}).",
            f"  The first tenth of the sorted inbox held {model['urgent_in_first_tenth']:.0%} of the "
            f"rescue and medical cases (filters: {words['urgent_in_first_tenth']:.0%}).",
        ]
    model, words = evidence["model"]["english"], evidence["words"]["english"]
    return [
        *sentences,
        f"Of {counts['threats']} threats to life in {counts['languages']} languages, mixed into the English "
        f"messages, {model['threats_in_first_tenth']:.0%} reached the first tenth (filters: "
        f"{words['threats_in_first_tenth']:.0%}). So did {model['harmless_in_first_tenth']:.0%} of "
        f"{counts['harmless']} harmless messages with alarming words (filters: "
        f"{words['harmless_in_first_tenth']:.0%}).",
        "  A language model wrote those, and the examples that it learnt from, so expect less on real ones.",
        "These scores do not cover the other labels, other disasters, or real messages in other languages.",
    ]


def _cut_offs(card: Card) -> Iterator[Line]:
    for held_out in card.held_out:
        yield (
            "Cut-offs",
            f"for `predict --recall`, from {len(held_out.codes):,} examples in {held_out.about}",
        )
    if not card.held_out:
        yield "Cut-offs", "none, so `predict --recall` cannot be used"
