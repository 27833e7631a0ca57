"""The tables of what lies behind a study's scores. These need the study's whole summary."""

import re
from collections import Counter, defaultdict

from reliefbench.errors import first_few
from reliefbench.report.formats import Cell, Table
from reliefbench.report.scores import CALIBRATION_NOTE, Scores

_MOST_GAPS = 10
MATRIX_CORNER = "actual \N{DOWNWARDS ARROW} predicted \N{RIGHTWARDS ARROW}"


def labels_table(study: Scores) -> Table:
    """Each label's F1 under every model."""
    rows = []
    for of_label in zip(*(run["labels"] for run in study.runs.values()), strict=True):
        scores = [study.text(row["f1"]) for row in of_label]
        rows.append([of_label[0]["label"], str(of_label[0]["support"]), *scores])
    header = ["label", "support", *study.model_headings]
    return study.table("labels", "F1 of each label", header, rows, study.first_seed_notes(study.runs))


def model_labels_table(study: Scores, model: str) -> Table:
    """One model's counts and scores for each label."""
    counts = ["support", "missed", "false_alarms"]
    metrics = ["precision", "recall", "f1"]
    rows = []
    for row in study.runs[model]["labels"]:
        cells = [str(row[count]) for count in counts] + [study.text(row[metric]) for metric in metrics]
        rows.append([row["label"], *cells])
    header = ["label", *map(study.metric_cell, counts + metrics)]
    caption = f"Each label under {study.model_names[model]}"
    return study.table(None, caption, header, rows, study.first_seed_notes([model]))


def held_out_table(study: Scores) -> Table:
    """The main metric on each held-out set. It is empty if there is only one."""
    rows = []
    for of_set in zip(*(run["held_out"] for run in study.runs.values()), strict=True):
        scores = [study.text(row["score"]) for row in of_set]
        rows.append([of_set[0]["held_out"], str(of_set[0]["examples"]), *scores])
    caption = f"{study.metric_name(study.metric)} of each held-out set"
    header = ["held out", "examples", *study.model_headings]
    return study.table(
        "held-out", caption, header, rows if len(rows) > 1 else [], study.first_seed_notes(study.runs)
    )


def holds_out_its_events(study: Scores) -> bool:
    """Whether the table of held-out sets would only repeat that of events."""
    run = next(iter(study.runs.values()))
    return {row["held_out"] for row in run["held_out"]} == {row["event"] for row in run["events"]}


def calibration_table(study: Scores) -> Table:
    errors = {model: study.text(study.value(model, "calibration_error")) for model in study.runs}
    rows: list[list[str]] = [[study.model_cell(model), error] for model, error in errors.items() if error]
    header = ["model", "expected calibration error"]
    return study.table("calibration", "Calibration error", header, rows, [CALIBRATION_NOTE])


def splits_table(study: Scores) -> Table:
    """Each label's positives in each split, with the audit's findings as notes."""
    splits = study.summary["audit"]["parts"]
    rows = [["(all examples)", *(str(split["examples"]) for split in splits.values())]]
    for label in splits["train"]["positives"]:
        rows.append([label, *(str(split["positives"][label]) for split in splits.values())])
    header = ["label", *splits]
    return study.table("audit", "Positives in each split", header, rows, findings(study), has_scores=False)


def findings(study: Scores) -> list[str]:
    """The audit as sentences."""
    audit = study.summary["audit"]
    sentences = []
    for split, duplicates in audit["twins"].items():
        name = split.replace("_", "-")
        sentence = f"Of {duplicates['examples']:,} {name} examples, {duplicates['exact']:,} have an exact "
        sentence += "duplicate in the training set"
        if study.summary["task"]["input"] == "text":
            sentence += f", and {duplicates['near']:,} have an exact or near-duplicate"
        sentences.append(f"{sentence}. For {duplicates['conflicting']:,}, a duplicate has other labels.")
    repeats = audit["repeats"]
    sentences.append(
        f"The {repeats['examples']:,} examples hold {repeats['distinct']:,} distinct inputs, "
        f"{repeats['conflicting']:,} of them with conflicting labels."
    )
    gaps = audit["no_positive"]
    for gap in gaps[:_MOST_GAPS]:
        where = f"The {gap['part']} set of the partition {gap['partition']}"
        sentences.append(f"{where} has no positive for {first_few(map(study.label_name, gap['labels']))}.")
    if len(gaps) > _MOST_GAPS:
        sentences.append(f"{len(gaps) - _MOST_GAPS:,} more sets have no positive for some label.")
    for reason, count in study.summary["counts"].items():
        # The reader keeps rows that the study may then leave out, so "kept" would be untrue of them.
        sentences.append(f"Rows {re.sub('^kept', 'read', reason)} ({count:,}).")
    return sentences


def confusion_tables(study: Scores, model: str) -> list[Table]:
    """A matrix for each target, or a list of the commonest confusions if it has many classes."""
    counts_by_target: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for row in study.runs[model]["confusion"]:
        counts_by_target[row["target"]][row["actual"], row["predicted"]] = row["count"]
    tables = []
    for target, counts in counts_by_target.items():
        if target in study.summary["confusion_cut"]:
            rows = [[*map(study.label_cell, pair), str(count)] for pair, count in counts.most_common()]
            header = ["actual", "predicted", "examples"]
            tables.append(
                Table("", f"Commonest confusions: {study.label_name(target)}", header, rows, keys=2)
            )
        else:
            classes = study.summary["task"]["classes"].get(target, ["no", "yes"])
            classes = list(map(study.label_cell, classes))
            # Only a model that may leave examples unanswered has a guess that is no class.
            guesses = list(dict.fromkeys([*classes, *(Cell(guess) for _, guess in counts)]))
            rows = [[actual, *(str(counts[actual, guess]) for guess in guesses)] for actual in classes]
            header = [Cell(MATRIX_CORNER), *guesses]
            tables.append(Table("", f"Confusion matrix: {study.label_name(target)}", header, rows))
    return tables
