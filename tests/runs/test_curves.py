import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from reliefbench.config.models import ModelSettings
from reliefbench.config.params import ParamsError, validated
from reliefbench.config.runs import Curve
from reliefbench.errors import ReliefbenchError
from reliefbench.models.kinds import model_of
from reliefbench.report.curves import curves_of
from reliefbench.report.scores import Scores
from reliefbench.runs.curves import learning_curve
from tests.examples import text_experiment
from tests.report.summaries import params_of

REFERENCES = {"multinomial-nb": MultinomialNB(), "lr": LogisticRegression()}


def curve_of(model="lr", **settings):
    return validated(Curve, {"run": f"needs-{model}", "study": "needs", "model": model} | settings)


def points_of(experiment, curve):
    settings = ModelSettings(features={"kind": "tfidf"}, estimator={"kind": curve.model})
    return learning_curve(lambda: model_of(settings), experiment, experiment.inputs, curve)


def documented_draw(labels, shots, seed):
    shuffled = labels.iloc[np.random.RandomState(seed).permutation(len(labels))]
    return sorted({row for target in labels for row in shuffled.groupby(target).head(shots).index})


@pytest.mark.parametrize("model", REFERENCES)
@pytest.mark.parametrize("kind", ["binary", "multilabel"])
def test_few_shot_scores_are_scikit_learns_on_the_same_draws(kind, model):
    experiment = text_experiment(kind)
    train, test = (experiment.examples.iloc[experiment.rows("main", part)] for part in ("train", "test"))
    targets = experiment.task.targets
    points = pd.DataFrame(points_of(experiment, curve_of(model, shots=[8, 2], seeds=3, part="test")))
    points = points.query(f"part == 'held-out' and metric == '{experiment.metric}'")
    assert list(points["shots"]) == [2, 8]

    for point in points.itertuples():
        expected = []
        for seed in (42, 43, 44):
            drawn = train.loc[documented_draw(train[targets], point.shots, seed)]
            reference = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(REFERENCES[model]))
            predicted = reference.fit(drawn["text"], drawn[targets].to_numpy(int)).predict(test["text"])
            expected.append(f1_score(test[targets].to_numpy(int).ravel(), predicted.ravel()))
        assert point.by_seed == pytest.approx(expected, abs=1e-4)
        assert (point.score, point.sd) == pytest.approx(
            (np.mean(expected), np.std(expected, ddof=1)), abs=1e-4
        )


def test_a_curve_of_shares_grows_to_the_whole_training_set_of_the_first_fold():
    points = pd.DataFrame(points_of(text_experiment("multilabel", folds=4), curve_of(shares=[0.1, 1.0])))
    held_out = points.query("part == 'held-out' and metric == 'micro_f1'")
    assert (list(held_out["size"]), set(held_out["held_out"])) == ([15, 144], {"fold-1"})
    assert held_out["score"].iloc[0] < held_out["score"].iloc[1]
    assert set(points["metric"]) == {"subset_accuracy", "micro_f1"}


def test_a_curve_that_cannot_be_drawn_is_refused():
    with pytest.raises(ParamsError, match="not both"):
        curve_of(shots=[1], shares=[0.5])
    with pytest.raises(ReliefbenchError, match="no validation set"):
        points_of(text_experiment("binary", validation=0), curve_of(shots=[1], part="validation"))


def test_the_models_of_a_study_share_a_table_and_a_plot_of_mean_and_spread():
    experiment = text_experiment("multiclass")
    entries = {model: curve_of(model, shots=[1, 1000], part="test") for model in REFERENCES}
    points = {model: points_of(experiment, entry) for model, entry in entries.items()}
    params = params_of({"needs": list(REFERENCES)}).model_copy(update={"curves": entries})
    accuracy, _ = curves_of(Scores(params, "needs", {"runs": {}}), points)

    table = accuracy.table
    assert (table.name, table.header) == ("needs-shots-test-accuracy", ["model", "1", "1000"])
    first = next(point for point in points["lr"] if point["part"] == "held-out")
    shown = [float(number) for number in table.rows[1][1].split(" ± ")]
    assert shown == pytest.approx([first["score"], first["sd"]], abs=6e-4)
    assert "5 draws" in table.notes[0] and "rarest class has only" in table.notes[1]
    assert [series.deviations[0] > 0 for series in accuracy.plot.chart.series] == [True, True]
