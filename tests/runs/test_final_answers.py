import pytest

from reliefbench.config.params import ParamsError, validated
from reliefbench.config.runs import External
from reliefbench.runs.answer_matching import AnswerMatcher
from reliefbench.tasks import UNLABELLED, Task

CLASSES = Task("multiclass", ["need"], {"need": ["food", "water", "medical_help", "A-"]})
MARKS = [
    "<think>It could be food.\n\nFinal answer: food? No.</think>\n\n{}",
    "It could be food, so let me see.</think>{}",
    "<think>" + "Food? " * 9_000 + "</think>**Answer:** {}.",
    "They do not ask for food. Final answer: {}",
    "Not food.\n\n**Final Answer:** {}\n\nI hope that this helps with the food.",
    "Not food.\n### Final Answer\n{}",
    "Reasoning: not food.\nAnswer: {}",
    "Not food. <answer>{}</answer> That is all.",
    "<ANSWER>\nFinal answer: {}\n</ANSWER>",
    "The final answer is $\\boxed{{}}$.",
    "\\boxed{food}? No. Final answer: \\boxed{\\text{{}}}",
    "{}\nExplanation: it is not about food.",
    "Label: {} (Reason: no food is named)",
    "{}\n\n**Explanation:** no food.",
]


@pytest.mark.parametrize("mark", MARKS, ids=lambda mark: mark[-40:])
def test_a_marked_final_answer_counts_in_every_kind_of_task(mark):
    def reply(answer):
        return mark.replace("{}", answer)

    classes = AnswerMatcher(CLASSES, {})
    assert [classes.code(reply(name), "need") for name in CLASSES.classes["need"][1:]] == [1, 2, 3]
    assert AnswerMatcher(Task("binary", ["urgent"]), {}).listed(reply("Yes")) == [1]
    labels = AnswerMatcher(Task("multilabel", ["food", "water", "shelter"]), {})
    assert labels.listed(reply("water, shelter")) == [0, 1, 1]
    assert labels.listed(reply("none")) == [0, 0, 0]


@pytest.mark.parametrize(
    "reply",
    [
        "I think that this is about water.",
        "<think>Final answer: water",
        "<think>water</think>",
        "<answer>water</answer> or <answer>food</answer>",
        "Final answer: it is not about water",
        "I would not give this answer: water",
        "Explanation: water",
    ],
)
def test_prose_and_unfinished_reasoning_are_never_searched(reply):
    assert AnswerMatcher(CLASSES, {}).code(reply, "need") == UNLABELLED


def test_no_label_of_a_marked_list_is_lost():
    labels = AnswerMatcher(Task("multilabel", ["food", "water", "medical_help"]), {})
    assert labels.listed("Final answer:\n\n- food\n\n- water\n\nThat is all.") == [1, 1, 0]
    assert labels.listed("So \\boxed{food} and \\boxed{medical\\_help}.") == [1, 0, 1]


def test_extract_takes_its_last_match_and_leaves_the_other_marks_working():
    matcher = AnswerMatcher(CLASSES, {}, extract=r"I choose (\w+)")
    replies = ["I choose food. No, I choose water today.", "Final answer: food", "Water is it."]
    assert [matcher.code(reply, "need") for reply in replies] == [1, 0, UNLABELLED]


def test_a_wrong_pattern_is_refused_by_name():
    with pytest.raises(ParamsError, match="`extract` is not a regular expression"):
        validated(External, {"study": "s", "model": "m", "file": "f.csv", "extract": "(water"}, "externals.m")
