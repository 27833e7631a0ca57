import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from reliefbench import Model, ReliefbenchError, compare, evaluate, load_study
from reliefbench.api.sources import source_of
from reliefbench.evaluation.stored_scores import read_metrics
from reliefbench.workspace.layout import init
from tests.datasets.test_real_data import mirrored
from tests.released import HERE
from tests.workspaces import ROOT, Workspace

NEEDS = "synthetic-mdrm-official"
FLOODS = "synthetic-floods"
BOW_NB = make_pipeline(CountVectorizer(token_pattern="[a-z]{3,}", ngram_range=(2, 2)), MultinomialNB())
LR = make_pipeline(TfidfVectorizer(), LogisticRegression())
LINEAR_SVC = make_pipeline(TfidfVectorizer(), LinearSVC(dual=True))
MAJORITY = Model({"kind": "majority"})


@pytest.fixture(scope="module")
def unbuilt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api") / "sample"
    init(folder, sample=True)
    (folder / "notebooks").mkdir()
    return Workspace(folder)


@pytest.fixture(autouse=True)
def _in_a_subfolder(unbuilt, monkeypatch):
    monkeypatch.chdir(unbuilt / "notebooks")


def flat(metrics):
    return pd.json_normalize(metrics).iloc[0].to_dict()


@pytest.mark.parametrize(
    ("study", "name", "model"),
    [
        (NEEDS, "lr", LR),
        (FLOODS, "bow-nb", BOW_NB),
        ("synthetic-tweets", "linear-svc", LINEAR_SVC),
        ("synthetic-openi", "tuned", Model({"kind": "tuned", "longest_phrase": 1})),
        ("synthetic-medic", "majority", MAJORITY),
    ],
)
def test_it_gives_every_score_that_the_stages_wrote(study, name, model):
    written = flat(json.loads((HERE / f"format_3/sample-metrics/{study}/{name}.json").read_text()))
    scores = flat(evaluate(model, study).metrics)
    assert {key: scores[key] for key in written} == written


@pytest.mark.parametrize(
    ("study", "name", "model"),
    [
        ("mdrm-disaster", "linear-svc", make_pipeline(TfidfVectorizer(), LinearSVC())),
        ("floods-severity", "bow-nb", BOW_NB),
    ],
)
def test_in_an_empty_folder_it_gives_the_committed_scores(
    study, name, model, tmp_path, monkeypatch, user_cache
):
    params = source_of(study).params
    files = [mirrored(file) for file in params.downloads[params.studies[study].dataset].files]
    monkeypatch.setenv("RELIEFBENCH_MIRROR", str(files[0].parent))
    monkeypatch.chdir(tmp_path)
    result = evaluate(model, study)
    committed = read_metrics(study, name, ROOT / "metrics")["test"]
    assert {key: result.metrics["test"][key] for key in committed} == pytest.approx(committed, abs=0.002)
    assert list(tmp_path.iterdir()) == []
    assert list(user_cache.rglob(files[0].name))
    assert all(word in repr(result) for word in ("(yours)", "majority", "tuned"))
    assert ("published" in result._repr_markdown_()) == (study == "floods-severity")


def test_the_sets_are_frames_whose_images_open_from_any_folder():
    study = load_study("synthetic-medic")
    assert set(study.train["id"]).isdisjoint(study.test["id"])
    assert {"id", "image", *study.targets} <= set(study.test)
    assert all(Path(image).is_file() for image in study.test["image"])
    assert len(load_study(FLOODS).sets("fold-1")["test"]) > 0


def test_a_users_own_module_named_schemas_stays_theirs(tmp_path, monkeypatch):
    init(tmp_path / "other", sample=True)
    monkeypatch.chdir(tmp_path / "other")
    monkeypatch.setitem(sys.modules, "schemas", json)
    assert len(load_study(FLOODS).test) > 0
    assert sys.modules["schemas"] is json


def test_the_workspaces_contracts_hold(tmp_path, monkeypatch):
    init(tmp_path / "strict", sample=True)
    with (tmp_path / "strict/schemas/__init__.py").open("a") as file:
        file.write("import pandera.pandas as pa\n")
        file.write("examples_schema = lambda task: pa.DataFrameSchema({'consent': pa.Column()})\n")
    monkeypatch.chdir(tmp_path / "strict")
    with pytest.raises(ReliefbenchError, match="breaks its contract"):
        load_study(FLOODS)


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(TfidfVectorizer(), ClassifierChain(LogisticRegression(C=10))),
        make_pipeline(TfidfVectorizer(), MultiOutputClassifier(LogisticRegression(C=10))),
        make_pipeline(
            TfidfVectorizer(tokenizer=str.split, token_pattern=None), OneVsRestClassifier(LinearSVC())
        ),
        make_pipeline(TfidfVectorizer(), OneVsRestClassifier(SVC(C=2))),
        make_pipeline(TfidfVectorizer(), OneVsRestClassifier(SVC(kernel="poly"))),
        make_pipeline(CountVectorizer(), OneVsRestClassifier(BernoulliNB(alpha=0.3))),
        make_pipeline(CountVectorizer(min_df=2), OneVsRestClassifier(MultinomialNB(alpha=0.3))),
        make_pipeline(HashingVectorizer(n_features=512), OneVsRestClassifier(LinearSVC())),
    ],
)
def test_other_estimators_score_as_in_scikit_learn(estimator):
    study = load_study(NEEDS)
    predicted = estimator.fit(study.train["text"], study.train[study.targets].astype(int)).predict(
        study.test["text"]
    )
    expected = f1_score(study.test[study.targets].astype(int), predicted, average="micro")
    assert evaluate(estimator, study).metrics["test"]["micro_f1"] == round(expected, 4)
    assert evaluate(predicted, study).metrics["test"]["micro_f1"] == round(expected, 4)


def test_steps_that_read_the_labels_and_searches_work():
    study = load_study(FLOODS)
    selecting = make_pipeline(CountVectorizer(), SelectKBest(chi2, k=5), MultinomialNB())
    for estimator in (selecting, GridSearchCV(selecting, {"multinomialnb__alpha": [0.1, 1]}, cv=2)):
        predicted = estimator.fit(study.train["text"], study.train["severe"].astype(int)).predict(
            study.test["text"]
        )
        result = evaluate(estimator, study)
        assert result.metrics["test"]["f1"] == round(f1_score(study.test["severe"].astype(int), predicted), 4)
        assert result.model.predict(study.test["text"])["severe"].tolist() == predicted.tolist()


def test_ready_predictions_count_in_any_shape(tmp_path):
    study = load_study(NEEDS)
    truth = study.test[["id", *study.targets]]
    names = [[name for name in study.targets if row[name]] for _, row in truth.iterrows()]
    truth.to_csv(tmp_path / "answers.csv", index=False)
    shuffled = truth.sample(frac=1, random_state=0)
    shapes = [shuffled, shuffled.set_index("id"), shuffled[study.targets], names, tmp_path / "answers.csv"]
    shapes += [truth[study.targets].to_numpy(int).tolist(), truth[study.targets].to_numpy(bool)]
    assert [evaluate(shape, study).metrics["test"]["micro_f1"] for shape in shapes] == [1] * len(shapes)


def test_a_language_models_replies_are_read_as_the_stage_reads_them():
    study = load_study(FLOODS)
    replies = study.test["severe"].map({1: "<think>Hm.</think> Yes", 0: "I cannot say."})
    scores = evaluate(replies, study, unanswered="wrong").metrics["test"]
    assert (scores["f1"], scores["unanswered_rate"]) == (1, round((study.test["severe"] == 0).mean(), 4))


def test_seeds_give_a_mean_and_a_deviation():
    study = load_study(NEEDS)

    def score(**seeds):
        estimator = make_pipeline(TfidfVectorizer(), SGDClassifier(max_iter=1, tol=None))
        return evaluate(estimator, study, **seeds).metrics["test"]

    each = [score(seeds=[seed])["micro_f1"] for seed in (42, 43, 44)]
    together = score(seeds=3)
    assert (together["seed_count"], together["micro_f1"]) == (3, pytest.approx(np.mean(each), abs=1e-4))
    assert together["micro_f1_sd"] == pytest.approx(np.std(each, ddof=1), abs=1e-4)


def test_compare_tests_the_second_against_the_first():
    majority = evaluate(MAJORITY, NEEDS)
    learnt = evaluate(LR, NEEDS)
    for metric, part in (("macro_f1", "test"), ("micro_f1", "validation")):
        found = compare(majority, learnt, metric, part)
        gap = learnt.metrics[part][metric] - majority.metrics[part][metric]
        assert (found.verdict, found.difference) == ("better", pytest.approx(gap, abs=2e-4))
        assert found.low < gap < found.high
    assert compare(learnt, majority).verdict == "worse"
    with pytest.raises(ReliefbenchError, match="not of the same examples"):
        compare(learnt, evaluate(MAJORITY, FLOODS))
    with pytest.raises(ReliefbenchError, match="no validation set"):
        compare(evaluate(MAJORITY, FLOODS), evaluate(BOW_NB, FLOODS), part="validation")


@pytest.mark.parametrize(
    ("model", "study", "options", "message"),
    [
        (LR, "mdrm-desaster", {}, 'Did you mean "mdrm-disaster"'),
        (LinearRegression(), FLOODS, {}, "Expected a classifier"),
        (LinearSVC, FLOODS, {}, "Expected a classifier"),
        (LinearSVC(), FLOODS, {}, "vectorizer"),
        (MultinomialNB(), FLOODS, {}, "vectorizer"),
        ([1, 0], FLOODS, {}, "There are 2 predictions"),
        ([1, 0], "synthetic-tweets", {}, "several test sets"),
        (LR, FLOODS, {"seed": 3}, "takes no seed"),
        (LR, FLOODS, {"seeds": 0}, "seeds"),
    ],
)
def test_a_mistake_is_named(model, study, options, message):
    with pytest.raises(ReliefbenchError, match=message):
        evaluate(model, study, **options)


def test_a_presets_study_is_built_in():
    assert source_of("crisislex-later-events").is_built_in
    assert not source_of(FLOODS).is_built_in
