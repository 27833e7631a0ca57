"""Which words of a message a codebook's stem matches."""
# ruff: noqa: RUF001

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reliefbench.models.codebooks.stems import Stems, plain_spellings, split_words

# A stem, the texts that it matches, and those that it must not.
CASES = [
    ("eau", ["Pas d'eau", "L\u2019EAU!", "les eaux", "#eau", "besoin_eau"], ["Merci beaucoup", "un bateau"]),
    ("injur", ["2injured", "Injuries:", "#ManyInjured"], ["uninjured", "http://x.org/injur", "@injury_law"]),
    ("injur*", ["injured"], ["uninjured"]),
    ('"tent"', ["a tent.", "TENT"], ["tentative", "tents", "content"]),
    ("\u201ctent\u201d", ["a tent"], ["tentative"]),
    ("*wasser", ["kein Trinkwasser", "Wasserrohr"], ["was serviert"]),
    ("médecin", ["MEDECINS", "me\u0301decin", "méde\u00adcin"], ["médaille"]),
    ("dokte", ["doktè"], ["adokte"]),
    ("nước", ["can nuoc", "NƯỚC"], ["nuot"]),
    ("ilaç", ["İLAÇ", "ILAC"], ["bilaç"]),
    ("вод", ["Нет ВОДЫ"], ["завод"]),
    ("collaps build", ["Collapsed\n buildings"], ["collapsed near a building"]),
    ("no food", ["No food!", "no  foods"], ["northern food", "piano food"]),
    ("a fire", ["A fire!", "a fires"], ["Sono a Firenze", "a firewall"]),
    ("no bed", ["no bed", "no beds"], ["no bedouins"]),
    ("no water", ["no water", "no waters"], ["no watermelon"]),
    ("a fire*", ["a firefighter"], []),
    ("1,000 people", ["1,000 people", "1000 people", "1.000 People"], ["1 person", "21,000 people"]),
    ("112", ["call 112."], ["call 1123", "4112"]),
    ("ماء", ["نحتاج الماء", "وبالماء", "للماء", "مَاءٌ", "مـــاء"], ["السماء", "مساء"]),
    ("الماء", ["ماء"], ["أسماء"]),
    ("إسعاف", ["الاسعاف", "أسعافات"], ["سعاف"]),
    ("مستشفى", ["المستشفي"], ["مستشار"]),
    ("خيمة", ["خيمه", "خيمتنا", "الخيمات"], ["مخيم", "خيمي"]),
    ("ألم", ["الألم", "المه"], ["المدينة"]),
    ("دم", ["الدم", "دمها"], ["دمشق", "قدم"]),
    ("מים", ["אין המים", "ולמים"], ["ימים"]),
    ("पानी", ["हमें पानी चाहिए"], ["जापानी", "पान"]),
    ("饮用水", ["我们需要饮用水和食物"], ["饮用酒"]),
    ("water", ["需要water", "Ｗａｔｅｒ"], ["backwater"]),
    ("น้ำ", ["ต้องการน้ำดื่ม"], ["นำ"]),
    ("ガス", ["ガス漏れ", "ｶﾞｽ"], ["カス"]),
    ("물", ["물이 필요해요"], ["건물"]),
    ("🆘", ["help🆘🆘"], ["help 🙂"]),
    ("c++ (a.b", ["c a b"], ["c axb"]),
]


@pytest.mark.parametrize(("stem", "matching", "others"), CASES, ids=[ascii(case[0]) for case in CASES])
def test_a_stem_matches_as_a_person_would_expect(stem, matching, others):
    texts = [*matching, *others]
    counts = Stems([stem]).counts(plain_spellings(texts))
    assert [text for text, count in zip(texts, counts, strict=True) if count] == matching


def test_a_stem_with_no_letter_matches_nothing():
    assert Stems(["*", "?", '""', "* *", "-"]).counts(plain_spellings(["Any ? text - *"])).tolist() == [0]


def test_a_number_is_not_split_at_its_comma():
    assert split_words("1,000 people, 24/7,crowd,9") == ["1,000 people", "24/7", "crowd", "9"]


def test_words_are_split_at_whatever_people_put_between_them():
    cell = "water, eau;; dlo\nماء\u061b agua/água | 水\uff1bclean   water; water"
    assert split_words(cell) == ["water", "eau", "dlo", "ماء", "agua", "água", "水", "clean water"]


@given(st.text(max_size=12))
def test_any_stem_that_is_kept_matches_its_own_text(stem):
    stems = Stems([stem])
    text = stem.replace("*", "x")
    assert stems.counts(plain_spellings([text]))[0] >= len(stems.patterns)
