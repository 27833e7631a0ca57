"""What the tables and descriptions say."""

import re
from dataclasses import replace

import pytest

from reliefbench.config.display_names import DisplayNames
from reliefbench.config.params import Params, load_params
from reliefbench.report.descriptions import about, question
from reliefbench.report.detail_tables import findings, labels_table
from reliefbench.report.formats import as_csv, as_markdown
from reliefbench.report.names import metric_name, plain_name
from reliefbench.report.paper_tables import long_table, paper_table
from reliefbench.report.plots import main_scores, score_curves
from reliefbench.report.replays import replays_of
from reliefbench.report.score_tables import NARROW_VERDICTS, against_best_table, events_table, ranking_table
from reliefbench.report.scores import INTERVAL_METHOD, Scores
from tests.report.summaries import report_of, run_summary, study_of
from tests.workspaces import ROOT, Workspace


@pytest.mark.parametrize(
    ("verdict", "sign", "answer"),
    [("within noise", "†", "yes"), ("worse", "", "no"), ("too few events to tell", "", "")],
)
def test_a_dagger_needs_a_test_that_could_have_found_a_difference(verdict, sign, answer):
    study = study_of({"svc": run_summary(0.581), "lr": run_summary(0.447, verdict=verdict)})
    table = ranking_table(study)
    assert table.signs(table.rows[1][1]) == sign
    rows = long_table([study], [])
    assert rows.rows[1][rows.header.index("not_significantly_worse")] == answer


def test_no_event_is_the_worst_among_ties():
    tied = run_summary(0.6, events={"fire": 0.0, "flood": 0.0, "storm": 0.5, "quake": None})
    clear = run_summary(0.5, events={"fire": 0.3, "flood": 0.1, "storm": 0.5, "quake": None})
    assert events_table(study_of({"svc": tied, "lr": clear})).notes == [
        "2 events tie for the lowest score, 0.000, for SVC.",
        "The worst event is flood for Logistic regression.",
    ]


def test_the_groups_of_the_tweets_are_search_keywords():
    table = events_table(study_of({"lr": run_summary(0.5, events={"fire": 0.3, "wreck": 0.1})}, "tweets"))
    assert table.caption == "Micro F1 of each search keyword"
    assert table.notes == ["The worst search keyword is wreck for Logistic regression."]


def test_keys_become_plain_names():
    assert [metric_name(Params(), key) for key in ("macro_f1", "roc_auc")] == ["Macro F1", "ROC AUC"]
    keys = ["my-forest", "bow-nb", "gpt-4o", "BERTweet"]
    assert list(map(plain_name, keys)) == ["My forest", "Bag-of-words NB", "gpt-4o", "BERTweet"]


def test_two_models_never_share_a_name():
    study = study_of({"my-forest": run_summary(0.6), "my_forest": run_summary(0.5)})
    assert set(study.model_names.values()) == {"my-forest", "my_forest"}


def test_a_changed_study_or_model_loses_the_words_that_no_longer_hold(project):
    runs = {"runs": {"lr": run_summary(0.5)}}
    shipped = Scores(load_params(), "mdrm-66-33", runs)
    assert (shipped.display_name, shipped.model_names["lr"]) == (
        "Messages, 66/33 split",
        "Logistic regression",
    )
    Workspace(project).edit("[related, request, offer,", "[related,")
    Workspace(project).edit("{kind: lr, C: 1}", "{kind: linear-svc}")
    changed = Scores(load_params(), "mdrm-66-33", runs)
    assert (changed.display_name, changed.model_names["lr"]) == ("mdrm-66-33", "LR")
    assert question(changed) == "Which of 33 labels, such as related and aid_related, apply to a text?"


def test_studies_never_share_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = report_of({name: {"lr": run_summary(0.5)} for name in ("a", "a-labels", "published")}).files()
    titles = {file.stem: text.splitlines()[0] for file, text in files.items() if file.suffix == ".md"}
    assert titles["a.labels"] == b"**A: F1 of each label**"
    assert titles["a-labels"] == b"**A labels: Models on the test set**"
    assert titles["published"] == b"**Published: Models on the test set**"


def test_a_study_is_described_by_its_settings():
    task = {"kind": "binary", "targets": ["medical"], "input": "text"}
    text = about(Scores(load_params(ROOT / "params.yaml"), "mdrm-medical", {"task": task}))
    assert "yes where aid_related, medical_products, other_aid, hospitals or aid_centers is 1" in text
    assert "only the rows where related is 1" in text
    assert "follows Ponce-López and Spataru 2022" in text
    assert "not MDRM's label medical_help" in text


def test_the_audit_calls_no_row_kept_that_the_study_left_out():
    study = study_of({"lr": run_summary(0.5)})
    study.summary["counts"] = {
        "kept: related is 2 (unsure)": 193,
        "kept, as 0: no impact": 3,
        "left out: related is 2": 188,
    }
    assert findings(study)[-3:] == [
        "Rows read: related is 2 (unsure) (193).",
        "Rows read, as 0: no impact (3).",
        "Rows left out: related is 2 (188).",
    ]


def test_a_replay_of_one_set_speaks_of_no_events_and_shows_its_ranking_too():
    def points(score):
        return [{"method": "adapt", "labels": 10, "score": score, "deviation": None}]

    summary = {"study": "needs", "model": "lr", "part": "validation", "metric": "micro_f1", "notes": []}
    summary |= {"events": ["the validation set"], "points": points(0.5), "ranking": points(0.75)}
    main, ranking = replays_of(study_of({"lr": run_summary(0.5)}), {"loop": summary})
    assert main.table.caption.endswith("on the validation set, by the number of new labels")
    assert (main.table.rows, ranking.table.rows) == ([["adapt", "0.500"]], [["adapt", "0.750"]])
    assert (ranking.plot.name, ranking.plot.chart.y.title) == ("loop.ranking", "Mean average precision")


def test_a_papers_table_has_only_the_notes_on_its_own_columns():
    seeded = run_summary(0.6)
    seeded["figures"]["test"] |= {"macro_f1": 0.4, "seed_count": 3, "micro_f1_sd": 0.01}
    rival = run_summary(0.5, verdict="worse on these events")
    rival["against_best"]["narrow"] = True
    study = study_of({"svc": seeded, "lr": rival})
    study.summary["caveats_by_metric"] = {"macro_f1": "A label has no positive."}
    assert paper_table(study, []).notes == [INTERVAL_METHOD, "The best is in bold."]
    assert "A label has no positive." in paper_table(study, ["macro_f1"]).notes
    assert NARROW_VERDICTS in against_best_table(study).notes
    assert labels_table(study).footnotes == ["This shows the first seed alone of SVC."]


def test_a_users_display_names_reach_every_table_and_plot(tmp_path, monkeypatch):
    report = report_of({"needs": {"svc": run_summary(0.6), "lr": run_summary(0.5, verdict="worse")}})
    names = DisplayNames(
        studies={"needs": "Haiti"},
        models={"lr": "Ours"},
        metrics={"micro_f1": "F-score"},
        labels={"search_and_rescue": "Rescue"},
    )
    report = replace(report, params=report.params.model_copy(update={"display_names": names}))
    monkeypatch.chdir(tmp_path)
    shown = [text.decode() for file, text in report.files().items() if file.suffix in (".md", ".tex")]
    study = Scores(report.params, "needs", report.summaries["needs"])
    shown.append(as_markdown(paper_table(study, [])))
    shown += [
        repr([plot.subject, plot.caption, plot.chart]) for plot in (main_scores(study), *score_curves(study))
    ]
    text = "\n".join(line for line in "\n".join(shown).splitlines() if not re.search("tab:|usepackage", line))
    assert all(name in text for name in ("Haiti", "Ours", "F-score", "Rescue"))
    assert re.findall(r"\blr\b|Logistic|[Mm]icro.{1,2}[Ff]1|\bNeeds\b|and\\?_rescue", text) == []
    assert "search_and_rescue" in as_csv(labels_table(study))
