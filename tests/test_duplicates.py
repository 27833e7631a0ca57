import hashlib
from itertools import combinations

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from reliefbench import duplicates
from reliefbench.duplicates import digests, groups, pairs, similarity

ALPHABETS = ["abcdefghijklmnop", "水食物医院道路桥村救援帐篷需要", "ابتثجحخدذرزسشص"]


def edited_copies(alphabet, count=60):
    """Random texts, each with three copies that have lost more or less of their start and gained an end."""
    random = np.random.default_rng(0)
    texts = []
    for _ in range(count):
        text = "".join(random.choice(list(alphabet), 90))
        texts += [text[start : start + 60] for start in (0, *random.integers(1, 25, 3))]
    return list(dict.fromkeys(texts))


def test_an_ordinary_text_keeps_the_digest_that_saved_models_hold():
    expected = hashlib.blake2b(b"need20tentsinjacmel", digest_size=8).digest()
    assert digests(["RT @ana: Need 20 tents in Jacmel! https://t.co/x"]).tobytes() == expected


@pytest.mark.parametrize(
    "texts",
    [
        ["🙏", "🔥", "🌊🌊", "❤️", "⚠️", "", "?", "!!"],
        ["1.5 t", "15 t", "1.2.3 t", "1.23 t", "2-3 t", "23 t"],
        ["https://t.co/a", "https://t.co/b", "@ana", "@bo"],
    ],
)
def test_messages_that_say_different_things_are_not_one(texts):
    assert len(set(digests(texts))) == len(texts)
    assert groups(texts).tolist() == list(range(len(texts)))


@pytest.mark.parametrize(
    "texts", [["🙏", "RT @ana: 🙏"], ["1.5 t", "1,5 T"], ["1,500 t", "1500 t"], ["caf\u00e9", "cafe\u0301"]]
)
def test_copies_share_a_digest(texts):
    assert len(set(digests(texts))) == 1


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_the_pairs_are_those_of_comparing_every_text_with_every_other(alphabet):
    texts = edited_copies(alphabet)
    grams = CountVectorizer(analyzer="char", ngram_range=(5, 5), binary=True).fit_transform(texts)
    cosines = cosine_similarity(grams)
    expected = [pair for pair in combinations(range(len(texts)), 2) if cosines[pair] > 0.8 + 1e-9]
    found = pairs(texts)
    assert len(expected) > 100
    assert list(zip(found.first, found.second, strict=True)) == expected
    assert np.allclose(found.similarity, cosines[found.first, found.second])
    assert (groups(texts)[found.first] == groups(texts)[found.second]).all()


def test_a_pair_is_judged_alike_alone_and_in_company():
    texts = edited_copies(ALPHABETS[0], 10)
    found = pairs(texts)
    for first, second, expected in list(zip(*found, strict=True))[:10]:
        assert pairs([texts[first], texts[second]]).similarity.tolist() == [expected]
        assert similarity([texts[second]], [texts[first]]).tolist() == [expected]


def test_thousands_of_copies_are_one_group_and_give_few_pairs():
    message = "The river has broken through the north dyke and the whole lower town must leave tonight"
    texts = ["We need rice", *[message] * 1000, *(f"{message} {number}" for number in range(1000))]
    assert groups(texts).tolist() == [0] + [1] * 2000
    assert len(pairs(texts).first) < 1000 * (1 + 2 * duplicates.ENOUGH_PARTNERS)


@pytest.mark.parametrize("texts", [[], [""], ["ok"], ["A single longer message"]])
def test_too_few_texts_give_no_pair(texts):
    assert groups(texts).tolist() == list(range(len(texts)))
    assert not len(pairs(texts).first)
    assert similarity(texts, texts).tolist() == [1] * len(texts)


@pytest.mark.parametrize("step", [1, 3, 100])
def test_a_collection_that_grows_has_the_groups_of_the_whole(step):
    texts = [
        "We need drinking water at the school on Rue Capois",
        "ok",
        "",
        "The north bridge is down",
        "OK!",
        "We need drinking water at the school on Rue Capois today please hurry",
        "RT The north bridge is down now",
        "We need drinking water at the school on Rue Capois today",
    ]
    collection = duplicates.GrowingGroups()
    for start in range(0, len(texts), step):
        collection.add(texts[start : start + step])
        assert collection.firsts.tolist() == duplicates.groups(texts[: start + step]).tolist()
    assert collection.firsts.tolist() == [0, 1, 2, 3, 1, 0, 3, 0]
