"""What labels teach, through the public commands, on MDRM's translated text messages and on CrisisLex.

Labels come from training messages, and scores from MDRM's validation and test sets together. For CrisisLex
both come from its validation events. It needs the text encoder.
"""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.bench import defaults, stage, workspace
from benchmarks.unseen import PRESET, STUDY
from reliefbench import Classifier, Code, Model, adapt, predict, start
from reliefbench.config.datasets import Dataset
from reliefbench.datasets import read_dataset
from reliefbench.models.codebooks.needs import needs
from reliefbench.runs.partition_fits import training_data_of
from reliefbench.studies import MAIN
from reliefbench.studies.protocols import experiment_of
from reliefbench.triage.predictions import predict_file
from reliefbench.triage.selection import choose

INBOX, CORRECTIONS, SUGGESTED, URGENT, DRAWS = 1_500, 40, 200, 15, 3
READERS: dict[str, Any] = {"in English": "mdrm-translated", "as sent": "mdrm-sent"}
RENAMED = {"medical_help": "medical", "search_and_rescue": "rescue"}
MAIN_WORDS = {"water": "water|dlo|eau", "food": "food|manj|nourrit"}
# A model-written codebook such as a team might write in a few minutes.
SHORT = [
    Code("water", "We need drinking water.", "water; thirst"),
    Code("food", "We need food.", "food; hungry"),
    Code("shelter", "We need a tent or a place to sleep.", "tent; shelter"),
    Code("medical", "Someone is sick or injured.", "doctor; medicine; injured"),
    Code("rescue", "People are trapped and need rescue.", "trapped; rescue"),
]
LABELS = [code.label for code in SHORT]
URGENT_CLASSES = ["Affected individuals", "Caution and advice", "Infrastructure and utilities"]


def corrections(work: Path) -> None:
    logging.getLogger("reliefbench").setLevel(logging.ERROR)
    downloads = defaults("downloads", "mdrm") | {"crisislex": PRESET["downloads", "crisislex"]}
    folder = workspace(work / "corrections", downloads=downloads)
    for name in downloads:
        stage(folder, "download", name)
    for language, reader in READERS.items():
        table = read_dataset(Dataset(reader=reader, path=str(folder / "data/raw/mdrm"))).table
        table = table.rename(columns=RENAMED)
        training = table[table["split"] == "train"]
        new = table[table["split"] != "train"]
        inboxes = [training.sample(INBOX, random_state=seed).reset_index() for seed in range(DRAWS)]
        for words_only in (False, True):
            print(f"{language}{', words only' if words_only else ''}")
            for label in MAIN_WORDS:
                _missing_word(folder, label, words_only, inboxes, new)
            _short_codebooks(folder, words_only, inboxes, new)
        _urgent_needs(folder, training, new)
    _urgent_tweets(folder)


def _missing_word(
    folder: Path, label: str, words_only: bool, inboxes: list[pd.DataFrame], new: pd.DataFrame
) -> None:
    def without_it(entry: Code) -> Code:
        words = [word for word in entry.words if not re.search(MAIN_WORDS[label], word)]
        return replace(entry, words=words) if entry.label == label else entry

    def recall_and_precision(model: Classifier) -> list[float]:
        is_flagged = predict(model, new["text"])[f"predicted_{label}"].to_numpy() == 1
        has_label = new[label].to_numpy() == 1
        return [is_flagged[has_label].mean(), has_label[is_flagged].mean()]

    model = start([*map(without_it, needs())], words_only=words_only)
    results = [recall_and_precision(model)]
    for whole_output in (True, False):
        draws = []
        for inbox in inboxes:
            is_missed = (inbox[label] == 1) & (predict(model, inbox["text"])[f"predicted_{label}"] == 0)
            answers = inbox.loc[is_missed, [label]][:CORRECTIONS]
            draws.append(recall_and_precision(_corrected(folder, model, inbox, answers, whole_output)))
        results.append(np.mean(draws, axis=0))
    before, output, sheet = (f"{recall:.2f} / {precision:.2f}" for recall, precision in results)
    print(f"  {label}, recall / precision: {before}, corrected output {output}, sheet of yeses {sheet}")


def _short_codebooks(folder: Path, words_only: bool, inboxes: list[pd.DataFrame], new: pd.DataFrame) -> None:
    def ranking(model: Classifier) -> float:
        return average_precision_score(new[LABELS].to_numpy(int), model.predict_scores(new["text"]))

    one_word = [replace(entry, words=entry.words[:1]) for entry in SHORT]
    for name, entries in {"one word a label": one_word, "two or three words": SHORT}.items():
        model = start(entries, words_only=words_only)
        scores = []
        for seed, inbox in enumerate(inboxes):
            rows, is_random = choose(model, inbox["text"].to_numpy(object), SUGGESTED, seed)
            sheet = inbox.loc[rows, ["text", *LABELS]]
            sheet["picked_as"] = np.where(is_random, "random", "uncertain")
            sheet.to_csv(folder / "sheet.csv", index=False)
            scores.append(ranking(adapt(model, folder / "sheet.csv").model))
        print(f"  {name}, mean average precision: {ranking(model):.3f}, with labels {np.mean(scores):.3f}")


def _urgent_needs(folder: Path, training: pd.DataFrame, new: pd.DataFrame) -> None:
    model = Model({"kind": "new-event"}).fit(training["text"], training[LABELS])
    inbox, scored = new[::2].reset_index(), new[1::2]
    answers = inbox.loc[(inbox["medical"] == 1) | (inbox["rescue"] == 1), LABELS][:URGENT]
    print(
        f"  {URGENT} urgent labels for new-event: {_accuracy_changes(folder, model, inbox, answers, scored)}"
    )


def _urgent_tweets(folder: Path) -> None:
    prepared = read_dataset(Dataset(reader="crisislex", path=str(folder / "data/raw/crisislex")))
    experiment = experiment_of(prepared.table, prepared.labels, STUDY)
    assert experiment.events is not None
    model = Model({"kind": "new-event"}).learn(training_data_of(experiment, experiment.inputs, MAIN))
    (target,) = experiment.task.targets
    table = experiment.task.decode(experiment.codes).assign(text=experiment.inputs, event=experiment.events)
    for event, tweets in table.iloc[experiment.rows(MAIN, "validation")].groupby("event"):
        tweets = tweets.sample(frac=1, random_state=0)
        inbox, scored = tweets[::2].reset_index(), tweets[1::2]
        answers = inbox.loc[inbox[target].isin(URGENT_CLASSES), [target]][:URGENT]
        print(f"{event}, {URGENT} urgent labels: {_accuracy_changes(folder, model, inbox, answers, scored)}")


def _accuracy_changes(
    folder: Path, model: Classifier, inbox: pd.DataFrame, answers: pd.DataFrame, scored: pd.DataFrame
) -> str:
    def accuracy(model: Classifier) -> float:
        return model.score(scored["text"], scored[list(answers)])

    before = accuracy(model)
    output, sheet = (accuracy(_corrected(folder, model, inbox, answers, whole)) for whole in (True, False))
    return f"accuracy {before:.3f}, corrected output {output - before:+.3f}, sheet {sheet - before:+.3f}"


def _corrected(
    folder: Path, model: Classifier, inbox: pd.DataFrame, answers: pd.DataFrame, whole_output: bool
) -> Classifier:
    """Adapt a model to some rows' answers: typed into its output, or on a sheet of those rows alone."""
    sheet = answers.assign(text=inbox["text"])
    if whole_output:
        inbox[["text"]].to_csv(folder / "inbox.csv", index=False)
        predict_file(model, folder / "inbox.csv", folder / "output.csv", force=True)
        sheet = pd.read_csv(folder / "output.csv")
        for target in answers:
            sheet.loc[answers.index, f"predicted_{target}"] = answers[target]
        if answers.shape[1] == len(model.task_.targets):
            sheet.loc[answers.index, "checked"] = "yes"
    sheet.to_csv(folder / "sheet.csv", index=False)
    return adapt(model, folder / "sheet.csv").model
