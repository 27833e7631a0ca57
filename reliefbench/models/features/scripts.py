"""Terms in any script: the analyzer `any-script`.

scikit-learn's words end at a combining mark, which cuts Hindi or Tamil to pieces, and run on where
there are no spaces, which makes one word of a Chinese or Thai sentence.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reliefbench.config.models import ModelSettings

ANY_SCRIPT: Final = "any-script"
# Scripts written without spaces, and Korean, whose words take their particles without one.
UNSPACED = (
    "\u0e01-\u0fff"  # Thai, Lao, Tibetan
    "\u1000-\u109f\u1780-\u17ff"  # Burmese, Khmer
    "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"  # Han, kana
    "\uac00-\ud7a3"  # Hangul
)
_HARD_SCRIPTS = {"have combining marks": r"\pL\pM", "are in a script without spaces": f"[{UNSPACED}]"}
_LONGEST_PIECE = 3
_STRAY_SHARE = 0.01  # of a table's texts: fewer than this do not make it one in another script
# These change how a word is drawn and not which word it is: the soft hyphen, Arabic's stretching line,
# joiners, direction marks and variation selectors.
_UNSEEN = re.compile("[\u00ad\u0640\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]")


@cache
def marks() -> str:
    """The combining marks as ranges of a character class, for which `re` has no name."""
    codes = {code for code in range(0x300, 0x1F000) if unicodedata.category(chr(code))[0] == "M"}
    starts = sorted(code for code in codes if code - 1 not in codes)
    ends = sorted(code for code in codes if code + 1 not in codes)
    return "".join(f"{chr(start)}-{chr(end)}" for start, end in zip(starts, ends, strict=True))


def word_pattern() -> str:
    """A regular expression for a word with its combining marks."""
    return rf"\w[\w{marks()}]*"


def standard(text: str) -> str:
    """One spelling for what keyboards encode in several ways."""
    return text if text.isascii() else unicodedata.normalize("NFKC", _UNSEEN.sub("", text))


def with_pieces(words: Callable[[str], list[str]]) -> Callable[[str], list[str]]:
    """An analyzer: `words` where a script has spaces, and runs of one to three letters where it has none."""
    letter = re.compile(rf"(?=\w)[{UNSPACED}][{marks()}]*")
    stretch = re.compile(f"(?:{letter.pattern})+")

    def analyse(text: str) -> list[str]:
        if text.isascii():
            return words(text)
        text = standard(text)
        terms = words(stretch.sub(" ", text))
        for unspaced_text in stretch.findall(text):
            letters = letter.findall(unspaced_text)
            for size in range(1, _LONGEST_PIECE + 1):
                terms += ["".join(letters[start : start + size]) for start in range(len(letters) - size + 1)]
        return terms

    return analyse


def needs_any_script(texts: Iterable[str]) -> np.ndarray:
    """Whether each text has words that scikit-learn's analyzer would cut apart or run together."""
    column = pa.array(texts, pa.large_string())
    return np.asarray(pc.match_substring_regex(column, "|".join(_HARD_SCRIPTS.values())))


def settings_for_scripts(
    texts: Iterable[str], models: Mapping[str, ModelSettings]
) -> tuple[dict[str, dict[str, Any]], str | None]:
    """The `settings` that runs of these models need to read these texts, by model, and a sentence on it."""
    column = pa.array(texts, pa.large_string())
    counts = {
        description: pc.sum(pc.match_substring_regex(column, pattern), min_count=0).as_py()
        for description, pattern in _HARD_SCRIPTS.items()
    }
    if sum(counts.values()) <= _STRAY_SHARE * len(column):
        return {}, None
    settings: dict[str, dict[str, Any]] = {}
    for name, model in models.items():
        features = model.features or {}
        if features.get("kind") in ("tfidf", "counts") and features.get("analyzer", "word") == "word":
            settings[name] = {"features": {"analyzer": ANY_SCRIPT}}
        elif (model.estimator or {}).get("kind") == "tuned":
            settings[name] = {"estimator": {"any_script": True}}
    if not settings:
        return {}, None
    findings = " and ".join(f"{count:,} {description}" for description, count in counts.items() if count)
    return settings, (
        f"Of {len(column):,} texts, {findings}. So {', '.join(settings)} use the analyzer {ANY_SCRIPT}: "
        "words keep their marks, and scripts without spaces are read a few letters at a time."
    )
