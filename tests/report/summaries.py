"""Small workspaces in memory, with summaries in the shape that the stage `evaluate` writes."""

from reliefbench.config.params import Params, validated
from reliefbench.report.page import Report
from reliefbench.report.scores import Scores

SCRIPT = "<script>document.title='ran'</script>"
MESSAGE = f"Marie Joseph is trapped {SCRIPT}"
LABELS = ["search_and_rescue", SCRIPT, "=1+1"]


def params_of(studies, reader="table"):
    """`studies` has the names of each study's models."""
    dataset = {"reader": reader, "path": "inbox.csv"}
    if reader == "table":
        dataset["columns"] = {"text": "text"}
    study = {"dataset": "inbox", "task": "multilabel", "protocol": {"kind": "holdout"}}
    runs = [(name, model) for name, models in studies.items() for model in models]
    content = {
        "datasets": {"inbox": dataset},
        "studies": dict.fromkeys(studies, study),
        "models": {model: {"estimator": {"kind": model}} for _, model in runs},
        "runs": {f"{name}-{model}": {"study": name, "model": model} for name, model in runs},
    }
    return validated(Params, content)


def run_summary(score, *, verdict=None, events=None):
    scores = {"test": {"micro_f1": score, "micro_f1_low": score - 0.1, "micro_f1_high": score + 0.1}}
    counts = {"support": 5, "missed": 1, "false_alarms": 1, "precision": score, "recall": score, "f1": score}
    mistake = {"id": "7", "input": MESSAGE, "cut": False, "label": LABELS[0], "score": 0.1}
    mistake |= {"actual": "yes", "predicted": "no"}
    test = {"difference": -0.1, "corrected_p_value": 0.5, "verdict": verdict, "worse": verdict == "worse"}
    return {
        "metrics": scores,
        "figures": scores,
        "notes": [],
        "events": [{"event": name, "examples": 9, "score": value} for name, value in (events or {}).items()],
        "labels": [{"label": label} | counts for label in LABELS],
        "held_out": [{"held_out": "main", "examples": 20, "score": score}],
        "precision_recall": [{"recall": 0, "precision": 1}, {"recall": 1, "precision": score}],
        "confusion": [{"target": "all labels", "actual": "yes", "predicted": "no", "count": 3}],
        "calibration": [],
        "mistakes": [mistake],
        "mistakes_by_label": [{"label": LABELS[0], "missed": [mistake], "false_alarms": []}],
        "against_best": test if verdict else None,
    }


def study_summary(runs):
    split = {"examples": 20, "positives": dict.fromkeys(LABELS, 5)}
    return {
        "task": {"kind": "multilabel", "targets": LABELS, "input": "text", "classes": {}},
        "counts": {},
        "caveats": [],
        "confusion_cut": [],
        "best": next(iter(runs)),
        "runs": runs,
        "audit": {
            "parts": {"train": split, "test": split},
            "twins": {"test": {"examples": 20, "exact": 0, "near": 0, "conflicting": 0}},
            "repeats": {"examples": 40, "distinct": 40, "conflicting": 0},
            "no_positive": [],
        },
    }


def study_of(runs, reader="table"):
    return Scores(params_of({"needs": runs}, reader), "needs", study_summary(runs))


def report_of(studies):
    """`studies` has each study's runs, by model."""
    summaries = {name: study_summary(runs) for name, runs in studies.items()}
    return Report(params_of(studies), summaries, {}, {}, {})
