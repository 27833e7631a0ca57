"""Which paper a study follows, and where its settings have left that paper's."""

from pathlib import Path
from typing import Any

from reliefbench.config.models import ModelSettings
from reliefbench.config.params import Params, parse_yaml, validated
from reliefbench.config.runs import flat_settings
from reliefbench.config.studies import Study
from reliefbench.report.references import REFERENCES, Reference
from reliefbench.store import paths

PUBLISHED = parse_yaml(Path(__file__).with_name("published.yaml").read_bytes())


def paper_of(params: Params, study: str) -> Reference | None:
    """The paper that a study is named for. A study of a user's table or of synthetic data has none."""
    entry = PUBLISHED["studies"].get(study)
    if not entry:
        return None
    sources = params.sources_of(params.studies[study].dataset)
    is_own_table = all(source.reader == "table" for source in sources) and entry.get("reader") != "table"
    if is_own_table or any(source.synthetic for source in sources):
        return None
    return REFERENCES[entry["paper"]]


def follows_its_paper(params: Params, study: str) -> bool:
    return paper_of(params, study) is not None and not study_changes(params, study)


def study_changes(params: Params, study: str) -> list[str]:
    """The keys of params.yaml in which a study differs from its paper's data, targets or protocol."""
    entry = PUBLISHED["studies"][study]
    ours = params.studies[study]
    theirs = validated(Study, entry["settings"]) if "settings" in entry else None
    reader = theirs.dataset if theirs else entry["reader"]
    dataset = params.datasets.get(ours.dataset)
    if not dataset or dataset.reader != reader:
        return [f"studies.{study}.dataset"]
    if not theirs:
        return []
    changes = _differences(_scored_settings(theirs), _scored_settings(ours), f"studies.{study}")
    if _checksums(params, Path(dataset.path)) != set(PUBLISHED["data"][reader]):
        changes.insert(0, f"the files of datasets.{ours.dataset}")
    return changes


def model_changes(params: Params, study: str, model: str, published_settings: str) -> list[str]:
    """The keys in which a run's model differs from an entry under `models` in published.yaml."""
    theirs = validated(ModelSettings, PUBLISHED["models"][published_settings]).model_dump()
    for section, name, run in params.all_runs():
        if run.study == study and run.model == model:
            if section != "runs":
                return [f"{section}.{name}"]
            return _differences(theirs, params.model_for(run).model_dump(), model)
    return []


def _checksums(params: Params, folder: Path) -> set[str | None]:
    for name, download in params.downloads.items():
        if paths.raw(name) == folder:
            return set(download.files.values())
    return set()


def _scored_settings(study: Study) -> dict[str, Any]:
    """A study's settings, without those that cannot move a baseline's test score."""
    content = study.model_dump(
        exclude={"dataset": True, "headline": True, "slices": True, "protocol": {"folds"}}
    )
    return content | {"targets": sorted(study.targets or [])}


def _differences(theirs: dict[str, Any], ours: dict[str, Any], key: str) -> list[str]:
    theirs, ours = flat_settings(theirs), flat_settings(ours)
    return [f"{key}.{path}" for path in theirs | ours if theirs.get(path) != ours.get(path)]
