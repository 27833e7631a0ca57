"""`compare` on validation, and its ablation table, on revisions in memory."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from reliefbench import ReliefbenchError
from reliefbench.config.params import parse_params
from reliefbench.evaluation.comparison import compare_models, compare_revisions, variants_to_compare
from reliefbench.evaluation.metric_files import metric_file
from reliefbench.evaluation.revisions import Revision
from reliefbench.evaluation.sections import how_to_choose
from reliefbench.report.comparison import Sides, ablation_table, as_json, pairs_table
from reliefbench.report.formats import as_csv, as_markdown, as_plain
from reliefbench.report.latex import as_latex
from reliefbench.runs.result import Result
from reliefbench.studies.protocols import experiment_of
from reliefbench.tasks import UNLABELLED

PARAMS = """\
datasets:
  inbox: {reader: table, path: inbox.csv, columns: {text: text}}
studies:
  needs: {dataset: inbox, task: binary, protocol: {PROTOCOL}}
models:
  lr: {features: {kind: tfidf}, estimator: {kind: lr, C: 1}}
runs:
  needs-lr: {study: needs, model: lr}
"""
WITH_VALIDATION = "kind: holdout, validation: 0.2"
TABLE = pd.DataFrame({"id": [f"m{n}" for n in range(500)], "water": np.arange(500) % 2})
TABLE["text"] = "message " + TABLE["id"]


class Built(Revision):
    """A revision whose runs get wrong every nth example of a section, as `errors[model][section]` says."""

    def __init__(self, name, errors, edit=("", ""), protocol=WITH_VALIDATION, tuned=(), stale=()):
        super().__init__(None, lambda params: stale)
        self.name = name
        self.params = parse_params(PARAMS.replace("PROTOCOL", protocol).replace(*edit))
        experiment = experiment_of(TABLE, {"water": None}, self.params.studies["needs"])
        self._experiments["needs"] = experiment
        self._recorded = {}
        self.metrics = {}
        for model, every in errors.items():
            codes = experiment.codes[experiment.scored["row"]]
            for section, rows in experiment.scored.groupby("section"):
                if section in every:
                    codes[rows.index[:: every[section]]] ^= 1
                else:
                    codes[rows.index] = UNLABELLED
            result = Result(codes, chose_on_validation=model in tuned)
            self._results["needs", model] = result
            self.metrics["needs", model] = metric_file(experiment, result, intervals=False)

    def f1_by_partition(self, section):
        experiment = self.experiment("needs")
        predicted = self.result("needs", "lr").codes
        partitions = experiment.section(section).groupby("partition")
        return [f1_score(experiment.codes[rows["row"]], predicted[rows.index]) for _, rows in partitions]


def lr(validation, test):
    return {"lr": {"validation": validation, "cv": validation, "test": test}}


def every_format(table):
    return [render(table) for render in (as_plain, as_markdown, as_latex, as_csv)]


@pytest.mark.parametrize(
    ("protocol", "section"),
    [
        (WITH_VALIDATION, "validation"),
        (f"{WITH_VALIDATION}, folds: 3", "validation"),
        (f"{WITH_VALIDATION}, repeats: 2", "validation"),
        ("kind: holdout, folds: 3", "cv"),
    ],
)
def test_validation_can_choose_what_the_test_set_would_not(protocol, section):
    main = Built("main", lr(3, 20), protocol=protocol)
    branch = Built("branch", lr(20, 3), protocol=protocol)
    (row,) = compare_revisions(main, branch, part="validation")
    assert (row.part, row.verdict) == (section, "better")
    expected = [np.mean(revision.f1_by_partition(section)) for revision in (main, branch)]
    assert [row.first, row.second] == pytest.approx(expected, abs=1e-4)
    assert 0 < row.low < row.difference < row.high
    assert compare_revisions(main, branch)[0].verdict == "worse"


def test_nothing_that_validation_shows_depends_on_the_test_set():
    def shown(*test_errors):
        errors = [lr(validation, test) for validation, test in zip((4, 4, 9), test_errors, strict=True)]
        revisions = [Built(name, own) for name, own in zip("abc", errors, strict=True)]
        rows = compare_revisions(*revisions, part="validation")
        sides = Sides("abc")
        both = Built("w", {"lr": errors[0]["lr"], "other": errors[2]["lr"]})
        pairs = compare_models(both, "needs", part="validation")
        texts = every_format(ablation_table(rows, sides))
        return [*texts, json.dumps(as_json(rows + pairs, sides))]

    assert shown(2, 2, 30) == shown(30, 5, 2)


@pytest.mark.parametrize(("repeats", "overlaps"), [(1, False), (3, True)])
def test_validation_examples_that_another_partition_tests_are_pointed_out(repeats, overlaps):
    protocol = f"{WITH_VALIDATION}, repeats: {repeats}"
    revisions = [Built(name, lr(errors, errors), protocol=protocol) for name, errors in (("a", 3), ("b", 9))]
    table = pairs_table(compare_revisions(*revisions, part="validation"), Sides("ab"))
    assert ("can flatter the test score" in as_markdown(table)) == overlaps
    assert "flatter" not in compare_revisions(*revisions)[0].resampling


@pytest.mark.parametrize(
    ("protocol", "advice"),
    [
        (WITH_VALIDATION, "add --part validation"),
        ("kind: holdout", "Add `folds: 5`"),
        ("kind: cross-validation, folds: 3", "give the model a search"),
    ],
)
def test_the_advice_on_choosing_suits_the_protocol(protocol, advice):
    assert advice in how_to_choose(["needs"], [Built("main", lr(3, 3), protocol=protocol)])


def test_a_score_is_marked_where_the_model_chose_on_those_rows():
    main = Built("main", lr(3, 3))
    tuned = Built("tuned", lr(9, 9), tuned=["lr"])
    table = pairs_table(compare_revisions(main, tuned, part="validation"), Sides(["main", "tuned"]))
    assert [table.signs(cell) for cell in table.rows[0][3:5]] == ["", "‡"]
    assert all("Optimistic" in text for text in every_format(table))
    assert compare_revisions(main, tuned)[0].optimistic == []


def test_the_advice_for_a_study_with_only_a_test_set_works_and_keeps_that_set():
    bare = [Built(name, lr(3, errors), protocol="kind: holdout") for name, errors in (("a", 3), ("b", 9))]
    with pytest.raises(ReliefbenchError, match=r"Add `folds: 5` to studies\.needs\.protocol"):
        compare_revisions(*bare, study="needs", part="validation")
    (row,) = compare_revisions(*bare, part="validation")
    assert (row.first, row.second, row.verdict) == (None, None, "not tested")
    assert "`folds: 5`" in row.reason

    with_folds = Built("c", lr(3, 3), protocol="kind: holdout, folds: 5")
    assert compare_revisions(bare[0], with_folds)[0].verdict == "unchanged"
    assert "`folds: 5`" in compare_revisions(bare[0], with_folds, part="validation")[0].reason


def test_folds_that_are_the_test_set_do_not_stand_in_for_validation():
    runs = lr(3, 3) | {"other": {"test": 9}}
    with pytest.raises(ReliefbenchError, match="give the model a search"):
        compare_models(
            Built("w", runs, protocol="kind: cross-validation, folds: 3"), "needs", part="validation"
        )


def test_outside_predictions_for_the_test_set_get_no_validation_score():
    revision = Built("w", lr(3, 3) | {"llm": {"test": 9}})
    (row,) = compare_models(revision, "needs", ["lr", "llm"], "validation")
    assert (row.second, row.reason) == (None, "the predictions of llm are for the test set alone")


@pytest.fixture(scope="module")
def ablation():
    revisions = [
        Built("main", lr(5, 5)),
        Built("strong", lr(50, 5), ("C: 1", "C: 10")),
        Built("bigrams", lr(2, 5), ("kind: tfidf", "kind: tfidf, ngram_range: [1, 2]")),
        Built("float", lr(5, 5), ("C: 1", "C: 1.0"), stale=[("needs", "lr")]),
        Built("resplit", lr(500, 5), protocol=f"{WITH_VALIDATION}, seed: 1"),
    ]
    return compare_revisions(*revisions, part="validation"), [revision.name for revision in revisions]


def test_an_ablation_has_a_row_for_each_revision_and_a_column_for_each_setting(ablation):
    rows, names = ablation
    table = ablation_table(rows, Sides(names, for_a_program=True))
    columns = ["revision", "estimator.C", "features.ngram_range", "study.protocol.seed", "verdict"]
    lines = list(csv.DictReader(as_csv(table).splitlines()))
    assert [[line[column] for column in columns] for line in lines] == [
        ["main", "1", "not set", "not set", ""],
        ["strong", "10", "not set", "not set", "better"],
        ["bigrams", "1", "[1, 2]", "not set", "worse"],
        ["float", "1.0", "not set", "not set", "unchanged"],
        ["resplit", "1", "not set", "1", "not tested"],
    ]
    assert "out of date" in lines[3]["notes"]
    assert "the validation sets differ" in lines[4]["notes"]
    assert float(lines[1]["low"]) > 0
    assert max(row.corrected_p_value / row.p_value for row in rows[:2]) == 2


def test_an_ablation_for_readers_has_display_names_and_its_best_comparable_score_in_bold(ablation):
    rows, names = ablation
    own_names = "display_names: {studies: {needs: Haiti}, metrics: {f1: F-score}, revisions: {main: Full}}"
    params = parse_params(PARAMS.replace("PROTOCOL", WITH_VALIDATION) + own_names)
    text = as_markdown(ablation_table(rows, Sides(names, params=params)))
    assert text.startswith("**Haiti, Logistic regression: Differences from Full, on the validation set**")
    assert "| Revision | C | ngram_range | seed | F-score | Difference | 95% interval | p | Verdict |" in text
    assert rows[3].second > rows[0].second
    assert [line.split(" | ")[0] for line in text.splitlines() if "| **" in line] == ["| strong"]


def test_a_run_that_only_one_revision_has_gets_no_row_for_the_others():
    revisions = [Built("a", lr(5, 5)), Built("b", lr(5, 5)), Built("c", lr(5, 5) | {"new": {"test": 3}})]
    table = ablation_table(compare_revisions(*revisions), Sides("abc"))
    assert [(row[0], bool(row[1])) for row in table.rows] == [("a", False), ("c", True)]
    assert "only c has this run" in as_plain(table)


def test_a_models_variants_make_an_ablation():
    variant = "  sharp: {study: needs, model: sharp, variant_of: lr, settings: {estimator: {C: 10}}}\n"
    edit = ("runs:\n", f"runs:\n{variant}")
    revision = Built("w", lr(3, 3) | {"sharp": lr(30, 2)["lr"]}, edit)
    names = variants_to_compare(revision, "needs", "lr")
    rows = compare_models(revision, "needs", names, "validation")
    table = ablation_table(rows, Sides(names, True, revision.params))
    assert [[*row[:2], row[-1]] for row in table.rows] == [["lr", "1", ""], ["sharp", "10", "better"]]
    assert "Logistic regression (C = 10)" in as_markdown(table)
    with pytest.raises(ReliefbenchError, match="no results yet for sharp"):
        variants_to_compare(Built("w", lr(3, 3), edit), "needs", "lr")
    with pytest.raises(ReliefbenchError, match="variant_of: lr"):
        variants_to_compare(Built("w", lr(3, 3)), "needs", "lr")
