"""Runs with a name of their own, and display names."""

import logging

import pytest

from reliefbench import ReliefbenchError
from reliefbench.config.params import parse_params
from reliefbench.pipeline.stage_stamps import dependencies_of
from reliefbench.report.descriptions import model_descriptions
from reliefbench.report.names import model_name, warn_of_unused_names
from reliefbench.store import paths
from reliefbench.workspace.presets import disable, enable
from tests.workspaces import ROOT, SMALL_PARAMS

VARIANT = "  sharp: {study: needs, model: nb-sharp, variant_of: nb, settings: {estimator: {alpha: 0.1}}}\n"
PARAMS = SMALL_PARAMS + VARIANT


def changed_stamps(old, new):
    before, after = (dependencies_of(parse_params(text)) for text in (old, new))
    return {stamp for stamp in before if before[stamp] != after[stamp]}


def test_a_variant_starts_from_its_models_entry():
    params = parse_params(PARAMS)
    settings = params.model_for(params.runs["sharp"])
    assert settings.estimator == {"kind": "multinomial-nb", "alpha": 0.1}
    assert settings.features == params.models["nb"].features
    assert params.models_of("needs") == ["majority", "nb", "nb-sharp"]
    assert model_descriptions(params)["nb-sharp"] == model_descriptions(params)["nb"]


def test_an_edit_of_the_model_reaches_its_variants_unless_they_set_that_key():
    report, plain, sharp = (
        paths.stamp("report"),
        paths.stamp("train", "needs-nb"),
        paths.stamp("train", "sharp"),
    )
    assert changed_stamps(PARAMS, PARAMS.replace("max_features: 50", "max_features: 9")) == {
        report,
        plain,
        sharp,
    }
    assert changed_stamps(PARAMS, PARAMS.replace("alpha: 1}", "alpha: 2}")) == {report, plain}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("model: nb", "Give this run a name of its own, as in `model: nb-2, variant_of: nb`"),
        ("model: nb, name: sharp", "write `model: sharp, variant_of: nb`"),
        ("model: sharp", "name its model with `variant_of`"),
        ("model: sharp, variant_of: nbb", 'runs.new.variant_of: there is no model "nbb". Did you mean "nb"?'),
        ("model: spare, variant_of: nb", '"spare" is another model\'s name'),
    ],
)
def test_a_wrong_variant_is_told_the_way_out(entry, message):
    text = SMALL_PARAMS.replace("models:\n", "models:\n  spare: {estimator: {kind: majority}}\n")
    with pytest.raises(ReliefbenchError) as failure:
        parse_params(f"{text}  new: {{study: needs, {entry}}}\n")
    assert message in str(failure.value)


def test_disabling_a_preset_keeps_the_model_that_a_variant_needs():
    text = enable((ROOT / "params.yaml").read_text(), "authors")
    variant = "  mine: {study: tweets-disaster, model: mine, variant_of: authors-bow-nb}\n"
    text = text.replace("\nruns:\n", f"\nruns:\n{variant}") + "display_names:\n  models: {mine: Mine}\n"
    params = parse_params(disable(text, "authors"))
    assert "authors-bow-nb" in params.models
    assert "authors-tfidf-nb" not in params.models


def test_a_variant_is_named_by_its_settings_unless_it_has_a_display_name():
    assert model_name(parse_params(PARAMS), "nb-sharp") == "NB (alpha = 0.1)"
    other_kind = PARAMS.replace("{alpha: 0.1}", "{kind: lr}")
    assert model_name(parse_params(other_kind), "nb-sharp") == "NB sharp"
    named = PARAMS + "display_names: {models: {nb: Naive Bayes}}\n"
    assert model_name(parse_params(named), "nb-sharp") == "Naive Bayes (alpha = 0.1)"


def test_a_display_name_reruns_only_the_report_and_a_misspelt_key_is_pointed_out(caplog):
    named = PARAMS + "display_names: {studies: {neds: Needs}, models: {nb-sharp: Ours}}\n"
    assert changed_stamps(PARAMS, named) == {paths.stamp("report")}
    with caplog.at_level(logging.WARNING):
        warn_of_unused_names(parse_params(named))
    (warning,) = caplog.messages
    assert '"neds" is not among the studies. Did you mean "needs"?' in warning
