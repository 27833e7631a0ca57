import re

import pytest

from reliefbench import ReliefbenchError
from reliefbench.config.params import parse_params
from reliefbench.runs.model_checks import check_models
from reliefbench.workspace.presets import disable, enable, presets
from tests.workspaces import ROOT

DEFAULT = (ROOT / "params.yaml").read_text()
for preset in presets():
    if re.search(rf"# preset:.* {preset}(,|$)", DEFAULT, re.MULTILINE):  # the checkout may have some enabled
        DEFAULT = disable(DEFAULT, preset, force=True)


def check(text):
    check_models(params := parse_params(text))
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
        ("runtime:", "curves:\nruntime:", 'curves: found "None", expected keys and values'),
        ("runs:\n", "runs:\n  MDRM-official-lr: {study: mdrm-66-33, model: bow-nb}\n", "differ only in case"),
        (
            "studies:\n",
            "transfers:\n  MDRM: {train: tweets, test: floods}\nstudies:\n",
            '"MDRM" and "mdrm" differ',
        ),
        ("runs:", "runs: [", "params.yaml is not valid YAML"),
    ],
)
def test_a_wrong_key_gets_one_message_with_its_path(old, new, message):
    assert old in DEFAULT
    with pytest.raises(ReliefbenchError) as failure:
        check(DEFAULT.replace(old, new, 1))
    assert message in str(failure.value)


def test_a_model_that_cannot_read_its_studys_input_is_refused():
    with pytest.raises(ReliefbenchError, match="the model tuned reads text input, and the study has image"):
        check(enable(DEFAULT, "medic").replace("medic-full, model: majority", "medic-full, model: tuned"))
