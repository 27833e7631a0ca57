"""Import paths of release 0.1, which params.yaml, saved models and users' own code may name."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any


def _each(old: str, new: str, names: str) -> dict[str, str]:
    return {f"{old}{name}": f"{new}{name}" for name in names.split()}


# Each old module, and the modules that hold its names now.
_MOVED = {
    **dict.fromkeys(["comparing", "encoding", "features", "frame", "learning", "neural"], ""),
    **_each("comparing.", "evaluation.", "revisions"),
    **_each("encoding.", "models.features.", "encoders frozen pixels"),
    **_each("features.", "models.features.", "corpus text"),
    **_each("frame.", "", "errors parallel tasks"),
    **_each("frame.", "store.", "files paths"),
    **_each("learning.", "models.", "blending saving thresholds"),
    **_each("models.", "models.classical.", "kernel logistic majority naive_bayes nystroem per_target"),
    **_each("models.", "models.classical.", "smo svc tuned"),
    **_each("neural.", "models.neural.", "batches finetuned frozen loop networks pretrained"),
    **_each("", "runs.", "curves external"),
    **_each("", "workspace.", "sample sample.pictures sample.texts"),
    "audit": "studies.audit",
    "comparing.comparison": "evaluation.comparison report.comparison",
    "frame.cluster": "parallel.cluster",
    "frame.params": "config.params",
    "frame.settings": "config.settings config.columns config.datasets config.studies config.models "
    "config.networks config.runs tasks",
    "frame.storage": "store.tables",
    "images": "datasets.images",
    "learning.classifier": "models.classifier errors",
    "learning.runs": "runs.fitting",
    "models.configured": "models.kinds",
    "neural.recipes": "config.networks",
    "predicting": "labelling.predicting",
    "pruning": "store.pruning",
    "studies.result": "runs.result",
}
_RENAMED = {
    "labelling.predicting": "triage.predictions",
    "store.pruning": "pipeline.stale_files",
    "models.blending": "models.blend",
    "models.saving": "models.model_file",
    "runs.fitting": "runs.partition_fits",
}
MOVED = {
    f"reliefbench.{old}": [f"reliefbench.{_RENAMED.get(one, one)}" for one in new.split()]
    for old, new in _MOVED.items()
}


class _Finder(MetaPathFinder, Loader):
    """Asked last, so only for modules that the installed library does not have."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in MOVED:
            return ModuleSpec(name, self, is_package=True)
        if name.startswith("reliefbench."):  # a user's own, in the workspace's reliefbench/models/
            return PathFinder.find_spec(name, [str(Path.cwd().joinpath(*name.split(".")[:-1]))])
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED[module.__name__]:
            vars(module).update({k: v for k, v in vars(import_module(home)).items() if k[:2] != "__"})


def install() -> None:
    sys.meta_path.append(_Finder())
