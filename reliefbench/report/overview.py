"""The short answer: each study's best model, and how many published scores were reproduced."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reliefbench.report.descriptions import question
from reliefbench.report.formats import Cell, Mark, Table
from reliefbench.report.published import (
    NOT_COMPARABLE,
    NOT_REPRODUCED,
    OUT_OF_DATE,
    REPRODUCED,
    TOLERANCE,
    reproductions,
)
from reliefbench.report.scores import BASELINE, STALE, Scores, metric_cell

_QUESTION = "question"


def overview_table(studies: Sequence[Scores], *, questions: bool = True) -> Table:
    """A row for each study that has results: its question, its best model, and that model's score."""
    studies = [replace(study, fractions=True) for study in studies if study.runs]
    rows = [_row(study) for study in studies]
    header = ["study", _QUESTION, "best model", "metric", "score", "baseline"]
    if not questions:
        header.remove(_QUESTION)
    notes = []
    if any(row["baseline"] for row in rows):
        notes.append("The baseline always gives the commonest answer. Scores run from 0 to 1, and 1 is best.")
    else:
        header.remove("baseline")
    caption = "The best model of each study, on the test set"
    if any(study.synthetic for study in studies):
        caption += " (synthetic data)"
    cells = [[row[column] for column in header] for row in rows]
    # A study's own files are named for it, and no study's name holds a dot.
    return Table("studies.best", caption, header, cells, notes)


def _row(study: Scores) -> dict[str, str]:
    best = next(iter(study.runs))
    marks = [Mark(warning) for warning in _warnings(study, best)]
    if study.stale:  # any of its models may be the best once it is built again
        marks.insert(0, STALE)
    return {
        "study": study.name_cell(),
        _QUESTION: question(study),
        "best model": Cell(best, display=study.model_names[best]),
        "metric": metric_cell(study.metric),
        "score": Cell(study.text(study.value(best, study.metric)), marks),
        "baseline": study.text(study.value(BASELINE, study.metric)),
    }


def _warnings(study: Scores, model: str) -> list[str]:
    """Only what would change a reader's mind about the score. The study's own table has the other notes."""
    warnings = [note for note in study.runs[model].get("notes", ()) if "unlabelled" in note]
    if study.duplicates_warning:
        warnings.append(study.duplicates_warning)
    elif "audit" not in study.summary and "caution" in study.shipped_words:
        warnings.append(study.shipped_words["caution"])
    labels = study.runs[model].get("labels")
    if labels and not any(label["support"] for label in labels):
        warnings.append("The test set has no positive, so this score tells nothing.")
    return warnings


def reproduction_summary(studies: Sequence[Scores]) -> str:
    """How many published scores were reproduced. It is empty where the studies have none."""
    attempts = reproductions(studies)
    verdicts = Counter(attempt.verdict for attempt in attempts)
    if verdicts[OUT_OF_DATE]:
        return "The comparison with the published scores is out of date."
    comparable = verdicts[REPRODUCED] + verdicts[NOT_REPRODUCED]
    if not comparable:
        return "No published score can be compared with these runs." if verdicts[NOT_COMPARABLE] else ""
    summary = f"Published scores reproduced to within {TOLERANCE}: {verdicts[REPRODUCED]} of {comparable}"
    matched = sum(a.verdict == REPRODUCED and a.published.caveat == "matched" for a in attempts)
    if matched:
        summary += f" ({matched} of them with settings chosen to match)"
    if len(attempts) > comparable:
        return f"{summary}. Another {len(attempts) - comparable} cannot be compared or were not run."
    return f"{summary}."
