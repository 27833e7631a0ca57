"""params.yaml as a bundle holds it: no comments, no `runtime`, and no path of the author's machine."""

import io
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from reliefbench.config.params import parse_yaml

Content = dict[str, Any]


def portable_settings(file: Path, moved: Mapping[str, str], *, with_texts: bool) -> Content:
    """The content of a params.yaml, with the `moved` paths replaced. A prompt may quote messages."""
    content = _with_paths(parse_yaml(file.read_bytes()), moved)
    content.pop("runtime", None)
    for download in content.get("downloads", {}).values():
        download.pop("local", None)
    if not with_texts:
        for external in content.get("externals", {}).values():
            external.pop("prompt", None)
    return content


def with_only(content: Content, used: Mapping[str, Collection[str]]) -> Content:
    """An entry that is not `used` may name code or files that the bundle lacks."""
    return content | {
        section: {name: entry for name, entry in content[section].items() if name in names}
        for section, names in used.items()
        if section in content
    }


def as_yaml(content: Content) -> bytes:
    yaml = YAML()
    yaml.default_flow_style = None
    yaml.width = 1000
    file = io.BytesIO()
    yaml.dump(content, file)
    return file.getvalue()


def texts_in(value: object) -> Iterator[str]:
    """Every key and value that is a text."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for inner in value:
            yield from texts_in(inner)
    elif isinstance(value, str):
        yield value


def _with_paths(value: Any, moved: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_paths(inner, moved) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_paths(inner, moved) for inner in value]
    return moved.get(str(Path(value)), value) if isinstance(value, str) else value
