"""`start`: a model from a codebook, with no labelled message."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.models.card import Card
from reliefbench.models.codebooks.codebook import CodebookModel
from reliefbench.models.codebooks.entries import Code
from reliefbench.models.codebooks.needs import NEEDS, UNCHECKED, built_in_label
from reliefbench.models.model_file import save_model
from reliefbench.tables.cells import name_key, tidy
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.triage.codebooks import Codebook, is_needs, read_codebook
from reliefbench.triage.sheets import PICK_NUMBER, PICKED
from reliefbench.triage.ticks import NONE_OF_THESE

MOST_LABELS = 200
MOST_WORDS = 2_000  # of one label
MOST_EXAMPLES = 5_000  # of all labels
_CITATION = "Munro 2012 for MDRM, and Olteanu, Vieweg and Castillo 2015 for CrisisLex."
_COLUMNS_OF_A_SHEET = ("text", "message", PICKED, PICK_NUMBER, NONE_OF_THESE)


def start(
    codebook: Codebook,
    output: str | Path | None = None,
    *,
    one_of: str | None = None,
    words_only: bool = False,
    encoding: str = "utf-8",
    sheet: str | None = None,
    force: bool = False,
) -> CodebookModel:
    """Make a model from a codebook. It raises `EncoderUnreachable` if it needs a download that fails.

    Parameters
    ----------
    codebook : `needs`, the path of a table, or a list of `Code`.
    output : The .zip file in which to save the model, if any.
    one_of : The name of a target, such as `need`, if each message has exactly one of the labels.
        By default a message may have any number of them.
    words_only : Whether to go by the words alone, and not by meaning. That needs no download.
    encoding, sheet : How to read the table, as the command's options of those names say.
    force : Whether to replace an output that someone else wrote or changed.

    Returns
    -------
    The model, which `predict`, `suggest` and `adapt` take like any other.

    Examples
    --------
    >>> model = start([Code("water", words="water; dlo"), Code("food", words="food")], words_only=True)
    >>> model.predict(["Nou bezwen dlo"]).to_dict("records")
    [{'water': 1, 'food': 0}]
    """
    if isinstance(codebook, str | Path):
        entries = read_codebook(codebook, encoding=encoding, sheet=sheet)
        _require_words_or_descriptions(entries, one_of, codebook)
    else:
        entries = list(codebook)
    _require_usable(entries, one_of)
    if output:
        if Path(output).suffix.lower() != ".zip":
            raise ReliefbenchError(f"{output}: the name of a model's file must end in .zip.")
        inputs = [Path(codebook)] if isinstance(codebook, str | Path) else []
        require_replaceable(Path(output), inputs=inputs, force=force)

    model = CodebookModel(entries, tidy(one_of) or None, words_only).prepare()
    model.card_ = _card(entries)
    if output:
        with writing_output(Path(output), force=force) as draft:
            save_model(model, draft)
        _report(model, Path(output))
    return model


def has_codebook(card: Card) -> bool:
    """Whether the card is of a model that `start` made, or of one that was adapted from such a model."""
    return any(source.get("codebook") for source in card.data)


def is_unscored(card: Card) -> bool:
    """Whether it is a codebook's model that has not yet met enough random labelled rows for a score."""
    return has_codebook(card) and card.score is None


def what_is_known(entries: Sequence[Code]) -> str:
    """What to say of an unscored model."""
    if any(map(built_in_label, entries)):
        return "This model has not been scored yet on your messages. `describe` says how it did on others."
    return "This model has not been scored yet, so nobody knows how often it is right."


def order_of(entries: Sequence[Code]) -> str | None:
    """The labels from the most urgent down, in words. None if they all have the same priority."""
    by_priority = sorted(entries, key=lambda code: -code.priority)
    levels = [
        ", ".join(code.label for code in equals)
        for _, equals in groupby(by_priority, key=lambda code: code.priority)
    ]
    return "; then ".join(levels) if len(levels) > 1 else None


def _require_words_or_descriptions(entries: Sequence[Code], one_of: str | None, file: str | Path) -> None:
    """Among classes, one may have nothing but a name. It takes the messages that fit no other."""
    bare = [quoted(code.label) for code in entries if not (code.words or code.description or code.examples)]
    if len(bare) > (1 if one_of else 0):
        raise ReliefbenchError(
            f"{file}: there are no words, description or examples for {first_few(bare)}. "
            "Give each label at least one of those, or delete its row."
        )


def _require_usable(entries: Sequence[Code], one_of: str | None) -> None:
    if one_of is not None and not tidy(one_of):
        raise ReliefbenchError("--one-of needs a name for the column of answers, such as --one-of need.")
    if one_of and len(entries) < 2:
        raise ReliefbenchError("--one-of needs two labels or more. Add a label, or leave the option out.")
    if not 1 <= len(entries) <= MOST_LABELS:
        raise ReliefbenchError(f"A codebook has from 1 to {MOST_LABELS} labels. Found {len(entries):,}.")
    examples = sum(len(code.examples) + len(code.counter_examples) for code in entries)
    if examples > MOST_EXAMPLES:
        raise ReliefbenchError(
            f"The codebook has {examples:,} examples, over the limit of {MOST_EXAMPLES:,}. Keep the most "
            "typical, and teach the model the rest with `reliefbench adapt`."
        )
    for name in [one_of] if one_of else [code.label for code in entries]:
        if name_key(name) in map(name_key, _COLUMNS_OF_A_SHEET):
            raise ReliefbenchError(f"A sheet already has a column {quoted(name)}. Choose another name.")
    times_named = Counter(name_key(code.label) for code in entries)
    for code in entries:
        if not tidy(code.label) or times_named[name_key(code.label)] > 1:
            raise ReliefbenchError(f"Each label needs a name of its own. Found {quoted(code.label)}.")
        if len(code.words) > MOST_WORDS:
            raise ReliefbenchError(
                f"{quoted(code.label)} has {len(code.words):,} words, over the limit of {MOST_WORDS:,}. "
                "A word also finds the longer words that start with it, so leave those out."
            )
        if isinstance(code.priority, str) or not math.isfinite(code.priority):
            raise ReliefbenchError(
                f"The priority of {quoted(code.label)} is {quoted(code.priority)}. Expected a number that is "
                "higher for a more urgent label."
            )


def _card(entries: Sequence[Code]) -> Card:
    source = {"about": "A team's own codebook.", "licence": "", "citation": "", "synthetic": False}
    name = "From a codebook"
    if is_needs(entries):
        about = f"The built-in codebook {NEEDS}, which also learnt from MDRM and CrisisLex T26. {UNCHECKED}"
        source |= {"about": about, "licence": "MIT. MDRM's 2021 release is CC BY 4.0.", "citation": _CITATION}
        name = f"From the codebook {NEEDS}"
    return Card(name=name, data=[source | {"codebook": True}])


def _report(model: CodebookModel, output: Path) -> None:
    entries = model.entries
    labels = ", ".join(code.label for code in entries)
    if model.one_of:
        log.info("Wrote %s, which gives each message exactly one of: %s.", output, labels)
    else:
        log.info("Wrote %s, which says yes or no to each of: %s.", output, labels)
    if order_of(entries):
        log.info(
            "`predict --sort` puts likely threats to life first. Then it gives the most weight to %s.",
            order_of(entries),
        )
    trained = [code.label for code in entries if built_in_label(code)]
    if is_needs(entries):
        log.info("The codebook %s is a starting point. %s", NEEDS, UNCHECKED)
    elif trained:
        log.info("These labels keep what the codebook %s has learnt: %s.", NEEDS, ", ".join(trained))

    wordless = [quoted(code.label) for code in entries if not code.words]
    if model.words_only and len(wordless) > (1 if model.one_of else 0):
        log.warning(
            "warning: there are no words for %s, and --words-only ignores the rest. So the model cannot "
            "find those messages until you add words or label some.",
            first_few(wordless),
        )
    if model.one_of and not wordless:
        log.info('A message that fits no label still gets one. To catch those, add a row with just "other".')
    log.info(
        "%s To score it and improve it, label some messages with `reliefbench suggest`.",
        what_is_known(entries),
    )
