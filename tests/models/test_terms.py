from random import Random

import numpy as np
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.term_counts import count_terms
from reliefbench.models.features.term_digests import digest_terms
from reliefbench.models.features.text import TextFeatures
from tests.examples import text_training_data


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"stop_words": "english", "ngram_range": (1, 2), "min_df": 2},
        {"token_pattern": r"\w+|[^\w\s]", "max_df": 0.2, "use_idf": False},
        {"analyzer": "char_wb", "ngram_range": (2, 4), "sublinear_tf": True},
        {"binary": True, "norm": None, "smooth_idf": False, "strip_accents": "unicode"},
    ],
)
def test_features_are_scikit_learns_with_or_without_the_cache(settings, tmp_path):
    texts = np.append(text_training_data("binary").inputs, ["Café, unseen WORDS!", ""])
    train, test = np.arange(200), np.arange(200, len(texts))
    expected = TfidfVectorizer(**settings).fit(texts[train]).transform(texts[test]).toarray()
    for inputs in (texts, Corpus(texts, tmp_path), Corpus(texts, tmp_path)):
        assert TextFeatures(**settings).fit(inputs[train]).transform(inputs[test]).toarray() == pytest.approx(
            expected
        )


@pytest.mark.parametrize(
    "tokens",
    [
        {},
        {"ngram_range": (1, 3), "stop_words": ["ab", "ba"], "strip_accents": "unicode"},
        {"ngram_range": (2, 2), "token_pattern": "[a-z]{3,}", "strip_accents": "ascii"},
        {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]", "lowercase": False},
        {"ngram_range": (1, 2), "token_pattern": r"\w \w"},
        *({"analyzer": "char_wb", "ngram_range": sizes} for sizes in [(1, 2), (2, 5), (3, 6), (4, 5)]),
        {"analyzer": "char", "ngram_range": (2, 3)},
    ],
)
def test_counts_are_scikit_learns_on_odd_texts(tokens):
    random, letters = Random(0), "aaabbbAB   \n\t\r\x00\x1c\x85\xa0\u2028.'_1éΣİ¨\u0301ि水😀"
    texts = ["".join(random.choices(letters, k=random.randrange(25))) for _ in range(400)]
    plain = CountVectorizer(**tokens)
    expected, (counts, terms) = plain.fit_transform(texts), count_terms(texts, tokens)
    assert terms.to_pylist() == list(plain.get_feature_names_out())
    assert np.array_equal(counts.toarray(), expected.toarray())
    assert counts.has_canonical_format
    for nothing in ([], [""], [" ", "\n"]):
        assert count_terms(nothing, tokens)[0].shape[0] == len(nothing)


def test_equally_frequent_terms_enter_the_vocabulary_in_alphabetical_order():
    features = TextFeatures(max_features=3).fit(["zz dd cc", "zz bb aa"])
    assert np.array_equal(features.digests_, digest_terms(["aa", "bb", "zz"]))


def test_the_digests_that_saved_models_hold_stay_the_same():
    terms = ["water", "पानी", "a\x00b", "a\x00c"]
    expected = [5655406552136739532, 8504557506477964088, 9592820463078313166, 7587613281445290751]
    assert (
        digest_terms(terms).tolist() == digest_terms(pa.array(terms, pa.large_string())).tolist() == expected
    )


def test_half_an_emoji_costs_a_text_none_of_its_words():
    features = TextFeatures().fit(["we need water", "roads are shut"])
    assert (features.transform(["need water \ud83d"]) != features.transform(["need water"])).nnz == 0
