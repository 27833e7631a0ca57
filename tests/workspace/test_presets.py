import itertools

import pytest

from reliefbench import ReliefbenchError
from reliefbench.config.params import parse_params
from reliefbench.workspace.presets import disable, enable, presets
from tests.config.test_params import DEFAULT, check


@pytest.mark.slow
@pytest.mark.parametrize(("name", "newline"), [*((name, "\n") for name in presets()), ("deep", "\r\n")])
def test_enabling_and_disabling_gives_back_the_same_bytes(name, newline):
    text = DEFAULT.replace("models:\n", "models:  # mine\n  # a comment\n").replace("\n", newline)
    enabled = enable(text, name)
    assert check(enabled) != check(text)
    assert enable(enabled, name) == enabled
    assert disable(enabled, name) == text


@pytest.mark.slow
@pytest.mark.parametrize(
    "pair", [("medic", "medic-subset"), ("medic", "medic-finetune"), ("deep", "head-ct")]
)
def test_presets_that_share_entries_come_and_go_in_any_order(pair):
    both = enable(enable(DEFAULT, pair[0]), pair[1])
    for first, second in itertools.permutations(pair):
        assert parse_params(disable(both, first)) == parse_params(enable(DEFAULT, second))
        assert disable(disable(both, first), second) == DEFAULT


@pytest.mark.slow
def test_what_the_user_changed_is_never_overwritten_or_taken_out():
    changed = (
        enable(DEFAULT, "medic")
        .replace("local: null", "local: /my/copy")
        .replace("medic-full, model: majority", "medic-full, model: majority, settings: {}")
    )
    assert enable(changed, "medic") == changed
    left = parse_params(disable(changed, "medic"))
    assert left.downloads["medic"].local == "/my/copy"
    assert (left.models_of("medic-full"), left.probes) == (["majority"], {})
    assert disable(changed, "medic", force=True) == DEFAULT


@pytest.mark.slow
def test_a_users_own_entry_of_the_same_name_stays():
    own = DEFAULT.replace("models:\n", "models:\n  lstm:\n    network: {kind: lstm, width: 8}\n")
    assert parse_params(enable(own, "deep")).models["lstm"].network["width"] == 8
    assert disable(enable(own, "deep"), "deep") == own


def test_an_unknown_preset_names_the_nearest():
    with pytest.raises(ReliefbenchError, match='Did you mean "medic"'):
        enable(DEFAULT, "medik")


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.slow
def test_the_users_comments_outlast_the_entries_that_they_stood_in(force):
    noted = (
        enable(enable(DEFAULT, "medic"), "curves")
        .replace("    unpack: medic\n", "    # first note\n    unpack: medic  # second note\n")
        .replace("model: svc}  # preset: curves", "model: svc}  # preset: curves # third note", 1)
        .replace("\ncurves:\n", "\ncurves:\n  # fourth note\n")
    )
    left = disable(disable(noted, "medic", force=force), "curves", force=force)
    assert parse_params(left) == parse_params(DEFAULT)
    added = [line.strip() for line in left.splitlines() if "#" in line and line not in DEFAULT]
    assert added == ["# first note", "# second note", "# fourth note", "# third note"]


def test_a_file_that_lists_its_empty_sections_keeps_them():
    listed = DEFAULT + "curves: {}\nblends: {}\n"
    assert disable(enable(listed, "curves"), "curves") == listed
