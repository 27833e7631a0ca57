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
from reliefbench.report.scores import BASELINE, STALE, Scores

_QUESTION = "question"
_MANY_DUPLICATES = "Many test examples have a near-duplicate in the training set, which can raise a score."
_WITHIN_NOISE = "Within noise of the baseline: a paired test does not find this score significantly higher."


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
        "metric": study.metric_cell(study.metric),
        "score": Cell(study.text(study.value(best, study.metric)), marks),
        "baseline": study.text(study.value(BASELINE, study.metric)),
    }


def _warnings(study: Scores, model: str) -> list[str]:
    """Only what would change a reader's mind about the score. The study's own table has the other notes."""
    warnings = study.unanswered_notes(model)
    if "caveat" in study.shipped_words:
        warnings.append(study.shipped_words["caveat"])
    if study.duplicates_warning:
        warnings.append(_MANY_DUPLICATES)
    against_baseline = study.runs.get(BASELINE, {}).get("against_best")
    if against_baseline and not against_baseline["worse"]:
        warnings.append(_WITHIN_NOISE)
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
    summary = f"These runs reproduce {verdicts[REPRODUCED]} of {comparable} comparable published scores"
    summary += f" to within {TOLERANCE}."
    caveats = [attempt.published.caveat for attempt in attempts if attempt.verdict == REPRODUCED]
    if "matched" in caveats:
        summary += f" For {caveats.count('matched')} of them, the features were chosen to match."
    return summary
