"""Display names of metrics and models, such as "Macro F1" and "Linear SVM"."""

import re
from collections import Counter
from pathlib import Path

from reliefbench.config.params import Params, parse_yaml

NAMES = parse_yaml(Path(__file__).with_name("names.yaml").read_bytes())


def plain_name(key: str) -> str:
    """A key as words. One with a capital or a version number is a name already, and stays as it is.

    >>> plain_name("my-forest"), plain_name("dinov2-svc"), plain_name("gpt-4o")
    ('My forest', 'DINOv2 SVM', 'gpt-4o')
    """
    words = re.split(r"[-_]+", key)
    if not all(word in NAMES["words"] or re.fullmatch("[a-z]+", word) for word in words):
        return key
    name = " ".join(NAMES["words"].get(word, word) for word in words)
    return name[0].upper() + name[1:]


def metric_name(metric: str) -> str:
    """The display name of a key of a metric file.

    >>> metric_name("macro_f1")
    'Macro F1'
    """
    return plain_name(metric)


def model_name(params: Params, model: str) -> str:
    """The display name of a model, which need not have an entry in params.yaml."""
    shipped = NAMES["models"].get(model)
    settings = params.models.get(model)
    if not shipped or not settings:
        return plain_name(model)
    kind = "blend" if settings.blend else (settings.estimator or {}).get("kind")
    return shipped["name"] if kind == shipped["kind"] else plain_name(model)


def distinct(names: dict[str, str]) -> dict[str, str]:
    """Display names by key, where keys that would share a name are shown as they are."""
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else key for key, name in names.items()}
