"""Finding the final answer in a language model's reply, by the marks that set it apart from the reasoning."""

import re

_REASONING_END = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_REASONING_START = re.compile(r"<(?:think|thinking|reasoning)>", re.IGNORECASE)
# "Final answer:" may be anywhere. A bare "Answer:" must start a line, since prose can hold the word.
_ANNOUNCEMENT = re.compile(
    r"(?:\bfinal answer(?: is)?[ *_]*[:\uff1a]|^[ #*_]*(?:final answer[ *_]*$|answer[ *_]*[:\uff1a]))[*_]*",
    re.IGNORECASE | re.MULTILINE,
)
_TAGGED = re.compile(r"<(?:final_)?answer>(.*?)</(?:final_)?answer>", re.IGNORECASE | re.DOTALL)
_BOXED = re.compile(r"\\boxed\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_LATEX_MARKUP = re.compile(r"\\(?:text|math)[a-z]*|[\\{}]")
_EXPLANATION = re.compile(
    r"(?:^|\s)[-\u2013\u2014(#*_ ]{0,9}(?:explanation|reason(?:ing)?|rationale|justification)[ *_]*[:\uff1a]",
    re.IGNORECASE,
)
# An empty line ends an announced answer, unless a list goes on after it.
_NEXT_PARAGRAPH = re.compile(r"\n\s*\n(?=\s*[^\W\d])")


def final_answer(reply: str, extract: re.Pattern[str] | None = None) -> str:
    r"""The part of a reply that is marked as its answer. A reply with no mark is its own answer.

    Parameters
    ----------
    reply : What the model wrote.
    extract : A pattern for other marks. Its last match counts, or the first group of that match.

    Examples
    --------
    >>> final_answer("<think>Food? No.</think> Final answer: water\nExplanation: they are thirsty.")
    'water'
    >>> final_answer("So I choose [[water]].", re.compile(r"\[\[(.*?)\]\]"))
    'water'
    """
    reply = _REASONING_END.split(reply)[-1]
    if _REASONING_START.search(reply):  # it was cut off while it was still making up its mind
        return ""
    matches = list(extract.finditer(reply)) if extract else []
    if matches:
        last = matches[-1]
        return (last[1] if last.re.groups else last[0]) or ""

    *earlier, announced = _ANNOUNCEMENT.split(reply)
    enclosed = _enclosed(announced) or _enclosed(reply)
    if enclosed:
        # Several different ones make a list. Where one class was asked for, that matches none.
        return "\n".join(dict.fromkeys(map(final_answer, enclosed)))
    if earlier:
        reply = _NEXT_PARAGRAPH.split(announced.strip())[0]
    return _EXPLANATION.split(reply)[0].strip()


def _enclosed(text: str) -> list[str]:
    return _TAGGED.findall(text) or [_LATEX_MARKUP.sub("", boxed) for boxed in _BOXED.findall(text)]
