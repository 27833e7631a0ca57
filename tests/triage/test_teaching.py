"""Corrections that all say yes teach a label's missing word, and do not flag the whole inbox."""

import subprocess
import sys
from random import Random

import numpy as np
import pandas as pd
import pytest

from reliefbench import Code, adapt, predict, start
from reliefbench.models.classifier import TrainingData
from reliefbench.models.codebooks.adapted import Adapted
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.background import background_for
from reliefbench.triage.predictions import predict_file

ENGLISH = (
    ["Please, we need", "We have no", "I need", "Send us", "There is no"],
    ["water", "food", "tents", "medicine", "work", "news", "soap", "light"],
    ["in the camp", "for the children", "near the church", "in our area", "since Tuesday"],
)
SWAHILI = (
    ["Tafadhali, tunahitaji", "Hatuna", "Nahitaji", "Tutumieni", "Hakuna"],
    ["maji", "chakula", "mahema", "dawa", "kazi", "habari", "sabuni", "umeme"],
    ["kambini", "kwa watoto", "karibu na kanisa", "katika eneo letu", "tangu Jumanne"],
)


def inbox_in(language, count=400, seed=0):
    """Its messages, and whether each asks for water. Only one word tells."""
    random = Random(seed)
    rows = [[*map(random.choice, language), str(random.randrange(10**6))] for _ in range(count)]
    return np.array([" ".join(row) for row in rows]), np.array([row[1] == language[1][0] for row in rows])


def without_its_word(**options):
    return start([Code("water", words="thirst"), Code("cash", words="money")], words_only=True, **options)


def flagged(model, language):
    texts, is_water = inbox_in(language, seed=1)
    return (predict(model, texts)["predicted_water"] == 1).to_numpy(), is_water


def sheet_of_yeses(folder, language):
    texts, is_water = inbox_in(language)
    pd.DataFrame({"text": texts[is_water][:20], "water": "yes"}).to_csv(folder / "yeses.csv", index=False)
    return folder / "yeses.csv"


@pytest.mark.parametrize("language", [ENGLISH, SWAHILI])
def test_a_corrected_output_teaches_in_any_language(language, tmp_path):
    model = without_its_word()
    texts, is_water = inbox_in(language)
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "inbox.csv", index=False)
    predict_file(model, tmp_path / "inbox.csv", tmp_path / "sorted.csv")
    output = pd.read_csv(tmp_path / "sorted.csv")
    output.loc[np.flatnonzero(is_water)[:20], "predicted_water"] = 1
    output.to_csv(tmp_path / "corrected.csv", index=False)

    adapted = adapt(model, tmp_path / "corrected.csv").model
    assert np.array_equal(*flagged(adapted, language))
    water, food = language[1][:2]
    assert adapted.unknown(as_inputs([water, food])).tolist() == [False, True]
    alone = np.vstack([adapted.label(as_inputs([text]))[1] for text in texts[:5]])
    assert np.array_equal(alone, adapted.label(as_inputs(texts))[1][:5])


def test_a_sheet_of_yeses_alone_is_set_against_ordinary_messages(tmp_path):
    adapted = adapt(without_its_word(), sheet_of_yeses(tmp_path, ENGLISH)).model
    assert np.array_equal(*flagged(adapted, ENGLISH))


def test_a_sheet_of_yeses_in_another_language_flags_no_other_request(tmp_path):
    adapted = adapt(without_its_word(), sheet_of_yeses(tmp_path, SWAHILI)).model
    is_flagged, is_water = flagged(adapted, SWAHILI)
    assert not is_flagged[~is_water].any()


@pytest.mark.parametrize(("language", "is_taught"), [(ENGLISH, True), (SWAHILI, False)])
def test_one_class_on_a_sheet_does_not_take_the_messages_with_no_word(language, is_taught, tmp_path):
    model = start([Code("water", words="thirst"), Code("other")], one_of="need", words_only=True)
    sheet = pd.read_csv(sheet_of_yeses(tmp_path, language))
    sheet[["text"]].assign(need="water").to_csv(tmp_path / "class.csv", index=False)
    texts, is_water = inbox_in(language, seed=1)
    is_flagged = (
        predict(adapt(model, tmp_path / "class.csv").model, texts)["predicted_need"] == "water"
    ).values
    assert not is_flagged[~is_water].any()
    assert (is_flagged[is_water].mean() > 0.8) == is_taught


def test_the_background_ignores_the_order_and_holds_no_copy_of_a_labelled_message():
    texts = inbox_in(SWAHILI, 1500)[0].tolist()
    labelled = as_inputs([f"RT @relief: {text}!" for text in texts[:600]])
    background = background_for(without_its_word(), labelled, [*texts, ""])
    assert set(background) == set(texts[600:])
    assert list(background) == list(background_for(without_its_word(), labelled, texts[::-1]))


def test_rows_with_no_word_of_a_codebook_do_not_make_its_words_certain():
    model = without_its_word(one_of="need")
    texts = as_inputs([f"hello {letter}" for letter in "abcdef"])
    rows = TrainingData(model.task_, texts, np.array([[0], [1]] * 3, np.int16), "macro_f1")
    assert Adapted(model).learn(rows).trust_ == pytest.approx(1, abs=0.5)


def test_triage_loads_no_numba(tmp_path):
    program = (
        "import sys, reliefbench, reliefbench.cli.triage, reliefbench.triage.learner\n"
        "model = reliefbench.start('needs', words_only=True)\n"
        "reliefbench.adapt(model, sys.argv[1], sys.argv[2])\n"
        "reliefbench.predict(sys.argv[2], ['We need water'], explain=True)\n"
        "print('numba' in sys.modules)"
    )
    command = [sys.executable, "-c", program, sheet_of_yeses(tmp_path, ENGLISH), tmp_path / "adapted.zip"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "False\n"
