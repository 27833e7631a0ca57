from itertools import product

import numpy as np
import pytest

from reliefbench import Model, load_model, save_model
from reliefbench.config.models import ModelSettings
from reliefbench.models.blend import Blend
from reliefbench.models.features.scripts import settings_for_scripts
from reliefbench.models.features.term_counts import analyser

MODELS = {
    "majority": ModelSettings(estimator={"kind": "majority"}),
    "lr": ModelSettings(estimator={"kind": "lr"}, features={"kind": "tfidf"}),
    "svc": ModelSettings(
        estimator={"kind": "svc", "gamma": 1},
        features={"kind": "tfidf", "stop_words": "english", "ngram_range": [1, 2]},
    ),
    "tuned": ModelSettings(estimator={"kind": "tuned"}),
    "new-event": ModelSettings(estimator={"kind": "new-event"}),
}
# For each language four ways to ask, and water, food and medicine.
LANGUAGES = {
    "hindi": (["हमें {} चाहिए", "यहाँ {} नहीं है", "कृपया {} भेजें", "गाँव को {} दो"], ["पानी", "खाना", "दवाई"]),
    "tamil": (["{} வேண்டும்", "இங்கே {} இல்லை", "{} அனுப்புங்கள்", "ஊரில் {} தேவை"], ["நீர்", "உணவு", "மருந்து"]),
    "chinese": (["我们需要{}", "这里没有{}了", "请送{}来", "村里急缺{}啊"], ["水", "食物", "药品"]),
    "thai": (["เราต้องการ{}", "ที่นี่ไม่มี{}", "กรุณาส่ง{}มา", "หมู่บ้านขาด{}มาก"], ["น้ำ", "อาหาร", "ยา"]),
    "english": (
        ["we need {}", "no {} here", "please send {}", "village lacks {}"],
        ["water", "food", "drugs"],
    ),
}
terms = analyser({"analyzer": "any-script"})


def messages(languages, ways):
    rows = [
        (way.format(word), need)
        for language in languages
        for way, (need, word) in product(LANGUAGES[language][0][ways], enumerate(LANGUAGES[language][1]))
    ]
    return [text for text, _ in rows], [need for _, need in rows]


@pytest.mark.parametrize("languages", [["hindi"], ["tamil"], ["chinese"], ["thai"], list(LANGUAGES)])
@pytest.mark.parametrize("name", ["lr", "svc", "tuned", "new-event"])
def test_one_word_tells_needs_apart_in_an_unseen_sentence(name, languages, tmp_path):
    texts, needs = messages(languages, slice(3))
    blocks = MODELS[name].model_dump(exclude_none=True)
    for block, keys in settings_for_scripts(texts, MODELS)[0].get(name, {}).items():
        blocks[block] |= keys
    save_model(Model(**blocks).fit(texts * 3, needs * 3), tmp_path / "model.zip")
    assert load_model(tmp_path / "model.zip").score(*messages(languages, slice(3, 4))) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("हमें पानी चाहिए।", ["हमें", "पानी", "चाहिए"]),
        ("জল দরকার", ["জল", "দরকার"]),
        ("نَحْتَاجُ مـــاء", ["نَحْتَاجُ", "ماء"]),
        ("Cafe\u0301 \uff33\uff2f\uff33", ["café", "sos"]),
        ("SOS急需水。ok", ["sos", "ok", "急", "需", "水", "急需", "需水", "急需水"]),
        ("น้ำ", ["น้ํ", "า", "น้ํา"]),
        ("ရေလို", ["ရေ", "လို", "ရေလို"]),
    ],
)
def test_words_keep_their_marks_and_unspaced_scripts_give_pieces(text, expected):
    assert terms(text) == expected


def test_only_a_table_in_such_a_script_changes_the_baselines():
    english = ["Café's shut ❤️", "Нужна вода"] * 100
    assert settings_for_scripts([*english, "急需水"], MODELS) == ({}, None)
    settings, sentence = settings_for_scripts(english + ["急需水"] * 5, MODELS)
    assert list(settings) == ["lr", "svc", "tuned"]
    assert sentence.startswith("Of 205 texts, 5 are in a script without spaces. So lr, svc, tuned ")


def test_training_texts_that_give_no_term_get_a_warning(caplog):
    model = Model({"kind": "lr"}, {"kind": "tfidf"})
    model.fit(["need water", "need food"] * 2, [1, 0] * 2)
    assert not caplog.text
    model.fit(["need water", "need food", "पानी", "खाना"], [1, 0] * 2)
    assert "50% of the training texts give no term" in caplog.text


def test_short_english_texts_with_no_pair_of_words_get_no_warning(caplog):
    model = Model({"kind": "lr"}, {"kind": "tfidf", "ngram_range": [2, 2]})
    model.fit(["need water", "need food", "Water", "Food"], [1, 0] * 2)
    assert not caplog.text


def test_a_model_says_which_texts_hold_no_term_that_it_knows():
    models = {
        name: Model(settings.estimator, settings.features).fit(*messages(["english"], slice(4)))
        for name, settings in MODELS.items()
    }
    texts = np.array(["Water!", "нужна вода 42", ""], object)
    assert models.pop("majority").unknown(texts) is None
    for model in [*models.values(), Blend(models["lr"], models["tuned"])]:
        assert list(model.unknown(texts)) == [False, True, True]
