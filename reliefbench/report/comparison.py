"""Comparisons as tables, and as JSON.

Two sides get a row for each pair. More get an ablation table, which has a row for each side.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field

from reliefbench.config.params import Params
from reliefbench.config.runs import setting_text
from reliefbench.evaluation.comparison import Comparison
from reliefbench.evaluation.paired_tests import LEVEL
from reliefbench.evaluation.run_settings import Differences
from reliefbench.evaluation.stored_scores import sign_of
from reliefbench.report.formats import Cell, Mark, Table
from reliefbench.report.names import metric_name, model_name, plain_name, setting_names
from reliefbench.report.score_tables import NARROW_VERDICTS, TUNED
from reliefbench.report.scores import Scores

EVERY_PAIR = ("first", "second")
_STALE = Mark("This score may be out of date. Run `dvc repro` in its revision.", "(stale)")
_SETS = {"test": "the test set", "validation": "the validation set", "cv": "the folds of the training set"}
# A table's row, by the keys of its columns.
Line = dict[str, Cell]


@dataclass(frozen=True)
class Sides:
    """What was compared, and how to show it.

    `names` are revisions or, if `are_models`, models. The first is the reference. `params` has the display
    names. A table `for_a_program` keeps the columns that are the same in every row, with one number a cell.
    """

    names: Sequence[str]
    are_models: bool = False
    params: Params = field(default_factory=Params)
    for_a_program: bool = False

    def cell(self, name: str) -> Cell:
        """The name of a side."""
        if self.are_models:
            return Cell(name, display=model_name(self.params, name))
        return Cell(name, display=self.params.display_names.revisions.get(name, name))


def as_json(rows: list[Comparison], sides: Sides) -> dict[str, object]:
    first, *others = sides.names
    named = {"second": others[0]} if len(others) == 1 else {"others": others}
    return {"first": first, **named, "comparisons": [asdict(row) for row in rows]}


def pairs_table(rows: list[Comparison], sides: Sides) -> Table:
    """A row for each pair that differs."""
    shown = [row for row in rows if _differs(row)]
    has_settings = any(row.settings for row in shown)
    lines = []
    for row in shown:
        line = _subject(row, sides)
        line |= {"first": _score(row, "first"), "second": _score(row, "second")}
        line |= _outcome(row, sides)
        if has_settings:
            line["settings"] = _changes(row.settings)
        lines.append(line)

    first, second = map(sides.cell, sides.names)
    caption = (
        "Every pair of models" if sides.names == EVERY_PAIR else f"{second.display} against {first.display}"
    )
    caption += _scored_on(shown or rows)
    # In a CSV file, two branches' names would make headings that no program can rely on.
    header, cells = _grid(lines, {} if sides.for_a_program else {"first": first, "second": second})
    return Table("comparison", caption, header, cells, _notes(rows, shown, sides), keys=2)


def ablation_table(rows: list[Comparison], sides: Sides) -> Table:
    """For each run that differs anywhere, a row for each side, with a column for each setting that does."""
    groups = _groups(rows, sides)
    shown = [row for group in groups for row in group]
    settings = setting_names(path for row in shown for path in row.settings)
    lines = [line for group in groups for line in _ablation_lines(group, settings, sides)]
    keys = 2 if sides.are_models else 3

    # What is the same in every row is said once, in the caption or a heading.
    headings = {path: Cell(path, display=name) for path, name in settings.items()}
    subjects: list[Cell] = []
    if not sides.for_a_program:
        common = [_take_common(lines, key) for key in ("study", "model")]
        subjects = [cell for cell in common if cell]
        headings["score"] = _take_common(lines, "metric") or Cell("score", display="Score")

    header, cells = _grid(lines, headings)
    caption = f"Differences from {sides.cell(sides.names[0]).display}{_scored_on(shown or rows)}"
    name = "-".join([*subjects, "ablation"])
    subject = ", ".join(cell.display for cell in subjects)
    return Table(name, caption, header, cells, _notes(rows, shown, sides), keys - len(subjects), subject)


def _differs(row: Comparison) -> bool:
    """A setting that changed no prediction is a finding too."""
    return row.verdict != "unchanged" or bool(row.settings)


def _groups(rows: list[Comparison], sides: Sides) -> list[list[Comparison]]:
    """The rows that share a reference score, where any of them differs from it."""
    groups = defaultdict(list)
    for row in rows:
        run = "" if sides.are_models else row.model
        groups[row.study, run, row.metric].append(row)
    return [group for group in groups.values() if sides.are_models or any(map(_differs, group))]


def _ablation_lines(group: list[Comparison], paths: Iterable[str], sides: Sides) -> list[Line]:
    """The reference, and then each other side. Only scores on the reference's examples can be the best."""
    paired = [row for row in group if not row.reason]
    scores = {score for row in paired for score in (row.first, row.second) if score is not None}
    best = max(scores, key=lambda score: sign_of(group[0].metric) * score) if len(scores) > 1 else None
    changed = {path: values for row in group for path, values in row.settings.items()}

    def line_of(row: Comparison, side: str, name: str) -> Line:
        line = _subject(row, sides)
        metric = line.pop("metric")
        line["model" if sides.are_models else "revision"] = sides.cell(name)
        for path in paths:
            if path in row.settings:
                line[path] = Cell(_value(row.settings[path], side))
            else:
                is_known = path in changed and getattr(row, side) is not None
                line[path] = Cell(_value(changed[path], "first") if is_known else "")
        line["metric"] = metric
        line["score"] = _score(row, side, None if row.reason else best)
        return line

    reference = line_of((paired or group)[0], "first", sides.names[0])
    return [reference] + [line_of(row, "second", row.second_name) | _outcome(row, sides) for row in group]


def _take_common(lines: list[Line], key: str) -> Cell | None:
    """If a column says the same in every line, take it out and return that."""
    if len({line[key] for line in lines}) != 1:
        return None
    common = lines[0][key]
    for line in lines:
        del line[key]
    return common


def _grid(lines: list[Line], headings: dict[str, Cell]) -> tuple[list[str], list[list[str]]]:
    """A table's header and rows. A column that is not in `headings` is headed by its key."""
    headings = headings | {"p": Cell("p")}
    keys = list(dict.fromkeys(key for line in lines for key in line)) or ["study", "model"]
    header: list[str] = [headings.get(key, key) for key in keys]
    return header, [[line.get(key, "") for key in keys] for line in lines]


def _subject(row: Comparison, sides: Sides) -> Line:
    params = sides.params
    study = plain_name(row.study)
    if row.study in params.studies:
        study = Scores(params, row.study, {"runs": {}}).subject
    models = " to ".join(model_name(params, model) for model in row.model.split(" to "))
    line = {"study": Cell(row.study, display=study), "model": Cell(row.model, display=models)}
    if sides.for_a_program:
        line["part"] = Cell(row.part)
    return line | {"metric": Cell(row.metric, display=metric_name(params, row.metric))}


def _score(row: Comparison, side: str, best: float | None = None) -> Cell:
    score = getattr(row, side)
    marks = [TUNED] if side in row.optimistic else []
    if side in row.unanswered:
        marks.append(Mark(f"{row.unanswered[side]:.1%} of the examples are unanswered, and count as errors."))
    if side in row.stale:
        marks.append(_STALE)
    return Cell(_number(score), marks, best=score is not None and score == best)


def _outcome(row: Comparison, sides: Sides) -> Line:
    line = {"difference": Cell(_number(row.difference, "+"))}
    low = _number(row.low, "+")
    high = _number(row.high, "+")
    if sides.for_a_program:
        line |= {"low": Cell(low), "high": Cell(high)}
    else:
        line["95% interval"] = Cell(low and f"{low} to {high}")
    line["p"] = Cell(_number(row.corrected_p_value))
    line["verdict"] = Cell(row.verdict, [Mark(f"No paired test: {row.reason}.")] if row.reason else [])
    return line


def _number(value: float | None, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}.4f}"


def _value(values: dict[str, object], side: str) -> str:
    return setting_text(values[side]) if side in values else "not set"


def _changes(settings: Differences) -> Cell:
    names = setting_names(settings)
    changes = {
        path: f"{_value(values, 'first')} to {_value(values, 'second')}" for path, values in settings.items()
    }
    return Cell("; ".join(f"{names[path]}: {change}" for path, change in changes.items()))


def _scored_on(rows: list[Comparison]) -> str:
    scored = [row for row in rows if row.first is not None or row.second is not None]
    sets = " or ".join(dict.fromkeys(_SETS[row.part] for row in scored))
    return f", on {sets}" if sets else ""


def _notes(rows: list[Comparison], shown: list[Comparison], sides: Sides) -> list[str]:
    has_one_study = len({row.study for row in shown}) == 1
    notes = []
    for row in shown:
        if row.resampling:
            study = _subject(row, sides)["study"].display
            notes.append(row.resampling if has_one_study else f"{study}: {row.resampling}")
    notes += [row.method for row in shown if row.method]
    if any(row.narrow for row in rows):
        notes.append(NARROW_VERDICTS)
    tested = sum(row.p_value is not None for row in rows)
    verdict = "any other verdict" if any(row.narrow for row in rows) else "a verdict"
    if tested > 1:
        notes.append(
            f"p has Holm's correction for {tested} comparisons, and {verdict} needs p below {LEVEL}."
        )
    elif tested:
        notes.append(f"{verdict.capitalize()} needs p below {LEVEL}.")
    return list(dict.fromkeys(notes))


def about_unchanged(rows: list[Comparison]) -> str:
    """How many runs a table leaves out. It is no note of the table's, since a paper has no use for it."""
    runs = {(row.study, row.model) for row in rows}
    unchanged = runs - {(row.study, row.model) for row in rows if _differs(row)}
    if not unchanged:
        return ""
    sentence = f"{len(unchanged)} run(s) have the same predictions on every side."
    stale = unchanged & {(row.study, row.model) for row in rows if row.stale}
    return f"{sentence} {len(stale)} of them may be out of date: run `dvc repro`." if stale else sentence
