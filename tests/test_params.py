import itertools

import pytest
from workspaces import ROOT

from reliefbench import ReliefbenchError
from reliefbench.frame.params import parse_params
from reliefbench.models.configured import check_estimators
from reliefbench.neural.recipes import check_networks
from reliefbench.workspace.presets import disable, enable, presets

DEFAULT = (ROOT / "params.yaml").read_text()
for preset in presets():  # the checkout may have some enabled
    DEFAULT = disable(DEFAULT, preset, force=True)


def check(text):
    check_estimators(params := parse_params(text))
    check_networks(params)
    return params


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("test: 0.33", "tset: 0.33", 'studies.mdrm-66-33.protocol.tset: unknown key. Did you mean "test"?'),
        (
            "folds: 5",
            "folds: five",
            'studies.mdrm-66-33.protocol.folds: found "five". Input should be a valid integer',
        ),
        ("kind: official", "kind: oficial", 'protocol.kind: found "oficial". Did you mean "official"?'),
        ("kind: official", "kind: official, test: 0.5", "test does not apply to the kind official"),
        (
            "{study: mdrm-66-33, model: svc}",
            "{study: mdrm-66-34, model: svc}",
            'runs.mdrm-66-33-svc.study: there is no study "mdrm-66-34". Did you mean "mdrm-66-33"?',
        ),
        ("{study: mdrm-66-33, model: svc}", "{model: svc}", "runs.mdrm-66-33-svc.study: this key is missing"),
        (
            "{study: mdrm-66-33, model: svc}",
            "{study: mdrm-66-33, model: lr}",
            "runs the same model on the same study",
        ),
        ("gamma: 1", "gama: 1", 'models.svc.estimator.gama: unknown key. Did you mean "gamma"?'),
        ("kind: lr, C: 1", "kind: lr, C: high", "models.lr.estimator.C: The 'C' parameter"),
        ("kind: lr,", "kind: sklearn.linear_model.Ridge}\n#", "is not a scikit-learn classifier"),
        ("max_df: 0.5", "max_df: 1", "runs.mdrm-official-bernoulli-nb.settings.features.max_df"),
        ("curves: {}", "", "curves: this key is missing. Write {}"),
        ("runs:", "runs: [", "params.yaml is not valid YAML"),
    ],
)
def test_a_wrong_key_gets_one_message_with_its_path(old, new, message):
    assert old in DEFAULT
    with pytest.raises(ReliefbenchError) as failure:
        check(DEFAULT.replace(old, new, 1))
    assert message in str(failure.value)


@pytest.mark.parametrize("name", presets())
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_enabling_and_disabling_gives_back_the_same_bytes(name, newline):
    text = DEFAULT.replace("models:\n", "models:  # mine\n  # a comment\n").replace("\n", newline)
    enabled = enable(text, name)
    assert check(enabled) != check(text)
    assert enable(enabled, name) == enabled
    assert disable(enabled, name) == text


@pytest.mark.parametrize(
    "pair", [("medic", "medic-subset"), ("medic", "medic-finetune"), ("deep", "head-ct")]
)
def test_presets_that_share_entries_come_and_go_in_any_order(pair):
    both = enable(enable(DEFAULT, pair[0]), pair[1])
    for first, second in itertools.permutations(pair):
        assert parse_params(disable(both, first)) == parse_params(enable(DEFAULT, second))
        assert disable(disable(both, first), second) == DEFAULT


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


def test_a_users_own_entry_of_the_same_name_stays():
    own = DEFAULT.replace("models:\n", "models:\n  lstm:\n    network: {kind: lstm, width: 8}\n")
    assert parse_params(enable(own, "deep")).models["lstm"].network["width"] == 8
    assert disable(enable(own, "deep"), "deep") == own


def test_an_unknown_preset_names_the_nearest():
    with pytest.raises(ReliefbenchError, match='Did you mean "medic"'):
        enable(DEFAULT, "medik")
