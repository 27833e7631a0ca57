"""Stamps: small files that stand for the code that a stage runs, and for the packages under it."""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reliefbench import __version__
from reliefbench.errors import ReliefbenchError
from reliefbench.moved import MOVED
from reliefbench.pipeline.source_code import Module, read_module
from reliefbench.store import paths
from reliefbench.store.files import fingerprint, read_json, remove

Stamp = dict[str, Any]
# The packages whose version can change a result, by the name under which they are imported.
_ARITHMETIC = {
    "PIL": ["pillow"],
    "numba": ["numba"],
    "numpy": ["numpy"],
    "openpyxl": ["openpyxl"],
    "pandas": ["numpy", "pandas"],
    "pyarrow": ["pyarrow"],
    "python_calamine": ["python-calamine"],
    "scipy": ["scipy"],
    "sklearn": ["scikit-learn", "scipy"],
    "tokenizers": ["tokenizers"],
    "torch": ["torch"],
    "transformers": ["transformers"],
}
# Every stage imports these, and they compute nothing.
_BYSTANDERS = {"reliefbench", "reliefbench.pipeline.manifest", "reliefbench.pipeline.startup", __name__}


class Stamper:
    """Follows imports through the library, the pipeline's two packages and a user's own modules."""

    def __init__(self, pipeline: Path = Path()) -> None:
        self._ours = {"reliefbench": paths.LIBRARY} | {
            name: pipeline / name for name in ("stages", "schemas")
        }
        self._modules: dict[str, Module | None] = {}

    def stamp(self, names: Iterable[str], settings: Any = None) -> Stamp:
        """The stamp of these modules with all that they import, and of any settings."""
        modules: dict[str, list[str]] = {}
        packages: set[str] = set()
        todo = [(name, True) for name in names]
        while todo:
            name, chosen = todo.pop()
            if not (module := None if name in _BYSTANDERS else self._module(name)):
                top = name.partition(".")[0]
                # Any package that a user's model names or imports may do its arithmetic.
                packages.update(_ARITHMETIC.get(top) or (self._providers(top) if chosen else ()))
                todo += [(home, False) for home in MOVED.get(name, ())]
            elif name not in modules:
                own = self._is_own(module)
                modules[name] = [module.digest, *([__version__] if own else _data_beside(module.file))]
                todo += [(one, own) for one in (*module.imports, name.rpartition(".")[0]) if one]
        versions = {package: version_of(package) for package in sorted(packages)}
        return {"code": fingerprint([modules, settings]), "packages": versions}

    def own_files(self) -> dict[str, Path]:
        """The user's own modules among those that the stamps so far have read."""
        return {name: one.file for name, one in self._modules.items() if one and self._is_own(one)}

    def _is_own(self, module: Module) -> bool:
        return not any(module.file.is_relative_to(folder) for folder in self._ours.values())

    def _providers(self, top: str) -> list[str]:
        return [] if top in (*self._ours, *sys.stdlib_module_names) else _distributions().get(top, [])

    def _module(self, name: str) -> Module | None:
        if name not in self._modules:
            top, *inner = name.split(".")
            places = [root.joinpath(*inner) for root in self._roots(top)]
            files = (file for one in places for file in (one / "__init__.py", Path(f"{one}.py")))
            self._modules[name] = next((read_module(name, file) for file in files if file.is_file()), None)
        return self._modules[name]

    def _roots(self, top: str) -> list[Path]:
        """Where a top-level module lies, less its suffix. An installed package goes by its version."""
        if top in self._ours:
            return [self._ours[top], Path(top).absolute()]
        if not top or top in sys.stdlib_module_names or not (spec := find_spec(top)):
            return []
        places = spec.submodule_search_locations or [str(spec.origin).removesuffix(".py")]
        return [Path(place) for place in places if not re.search("(site|dist)-packages", place)]


_distributions = cache(metadata.packages_distributions)


@cache
def _data_beside(file: Path) -> list[str]:
    """The templates and tables in a module's folder, which it may read."""
    data = sorted(one for one in file.parent.iterdir() if one.suffix in (".html", ".css", ".js", ".yaml"))
    return [fingerprint(None, *data)] if data else []


@cache
def version_of(package: str) -> str:
    """As installed or else as pinned, so that pulled results of networks stay fresh without torch."""
    try:
        return metadata.version(package).partition("+")[0]  # torch names its build after the plus
    except metadata.PackageNotFoundError:
        pinned = re.search(rf"^{re.escape(package)}==(\S+)", paths.EXTRA_PINS.read_text(), re.MULTILINE)
        return pinned[1] if pinned else ""


def stored(stage: str, entry: str = "") -> Stamp:
    """The stamp that `check` wrote. A stage of the user's own has none."""
    return read_json(file) if (file := paths.stamp(stage, entry)).is_file() else {}


def require_current(stage: str, entry: str = "") -> None:
    """DVC cannot see a package change under the same pins, so the next stage that runs looks for it."""
    packages: Mapping[str, str] = stored(stage, entry).get("packages", {})
    for package, stamped in packages.items():
        if version_of(package) != stamped:
            remove(paths.stamp(stage, entry))  # which makes `check` run
            raise ReliefbenchError(
                f"{package} {version_of(package)} is installed, and the results so far come from {stamped}. "
                "Run `dvc repro` again to rebuild what it affects, or install the pins to keep them."
            )
