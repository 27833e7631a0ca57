"""Stamps: small files that stand for all that a stage depends on besides its input tables."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from reliefbench import __version__
from reliefbench.pipeline import source_code
from reliefbench.pipeline.digests import Cache, file_md5, visible_files
from reliefbench.pipeline.packages import ARITHMETIC, version_of
from reliefbench.pipeline.source_code import Module, read_module
from reliefbench.store import paths
from reliefbench.store.files import fingerprint

# These compute nothing. What the downloads bring is held to a checksum, however it is fetched.
_NOT_FOLLOWED = re.compile(
    r"reliefbench|reliefbench\.pipeline(\..*)?|reliefbench\.downloads\.(fetch|medic|transfer)(\..*)?"
)
_DATA_SUFFIXES = (".css", ".csv", ".html", ".js", ".json", ".npz", ".yaml")


class Stamper:
    """Makes stamps, by following imports through the library, stages/, schemas/ and a user's own modules."""

    def __init__(self) -> None:
        self._roots = {"reliefbench": paths.LIBRARY, "stages": Path("stages"), "schemas": Path("schemas")}
        self._modules: dict[str, Module | None] = {}
        self._imports_of = cache(self._follow_imports)  # many stages run the same modules
        self._cache = Cache(paths.SCRATCH / "stamps.json")
        self._parser_md5 = file_md5(Path(source_code.__file__))

    def stamp(self, module_names: Sequence[str], settings: object, files: Iterable[Path] = ()) -> str:
        """The text of the stamp of a stage that runs these modules, and reads `files` beside its inputs.

        The settings are written out in full and in order, because DVC takes 1 and 1.0 for equal, ignores the
        order of keys, and leaves keys named `size` out of its run cache.
        """
        digests, packages = self._imports_of(tuple(module_names))
        content = {
            "settings": settings,
            "code": fingerprint(digests),
            "packages": {package: version_of(package) for package in sorted(packages)},
            "files": {
                file.as_posix(): file_md5(file, self._cache) for path in files for file in visible_files(path)
            },
        }
        return json.dumps(content, indent=2, default=str) + "\n"

    def own_modules(self) -> dict[str, Path]:
        """The file of each of the user's own modules that the stamps so far cover, by its name."""
        modules = self._modules.items()
        return {name: module.file for name, module in modules if module and self._is_own(module)}

    def save_cache(self) -> None:
        """Spare the next `Stamper` the parsing of modules, and the reading of files, that stay the same."""
        self._cache.save()

    def _follow_imports(self, module_names: Sequence[str]) -> tuple[dict[str, list[str]], set[str]]:
        """The digests of these modules and of all that they import, and the packages under them."""
        digests: dict[str, list[str]] = {}
        packages: set[str] = set()
        pending = [(name, True) for name in module_names]
        while pending:
            name, named_by_user = pending.pop()
            if name in digests or (name not in module_names and _NOT_FOLLOWED.fullmatch(name)):
                continue
            module = self._module(name)
            if module is None:
                packages.update(self._packages_behind(name, named_by_user))
                continue
            is_own = self._is_own(module)
            surroundings = __version__ if is_own else _digest_of_data(module.file.parent)
            digests[name] = [module.digest, surroundings]
            parent = name.rpartition(".")[0]
            pending += [(imported, is_own) for imported in (*module.imports, parent) if imported]
        return digests, packages

    def _packages_behind(self, name: str, named_by_user: bool) -> list[str]:
        """Any package that a user's model names or imports may do its arithmetic."""
        top = name.partition(".")[0]
        if top in ARITHMETIC:
            return ARITHMETIC[top]
        if not named_by_user or top in self._roots or top in sys.stdlib_module_names:
            return []
        return _distributions().get(top, [])

    def _is_own(self, module: Module) -> bool:
        return not any(module.file.is_relative_to(root) for root in self._roots.values())

    def _module(self, name: str) -> Module | None:
        if name not in self._modules:
            file = self._source_file(name)
            self._modules[name] = self._read(name, file) if file else None
        return self._modules[name]

    def _read(self, name: str, file: Path) -> Module:
        def parse() -> list[object]:
            module = read_module(name, file)
            return [module.digest, module.imports]

        digest, imports = self._cache.get(f"{name} {file.name} {file_md5(file)} {self._parser_md5}", parse)
        return Module(file, digest, imports)

    def _source_file(self, name: str) -> Path | None:
        top, *steps = name.split(".")
        for root in self._places_of(top):
            place = root.joinpath(*steps)
            for file in (place / "__init__.py", Path(f"{place}.py")):
                if file.is_file():
                    return file
        return None

    def _places_of(self, top: str) -> list[Path]:
        """Where a top-level module lies, less its suffix. An installed package is known by its version."""
        if top in self._roots:
            return [self._roots[top]]
        if not top or top in sys.stdlib_module_names or top in ARITHMETIC:
            return []
        spec = find_spec(top)
        if spec is None:
            return []
        places = spec.submodule_search_locations or [str(spec.origin).removesuffix(".py")]
        return [Path(place) for place in places if not re.search("(site|dist)-packages", place)]


_distributions = cache(metadata.packages_distributions)


@cache
def _digest_of_data(folder: Path) -> str:
    """A digest of the templates and tables in a folder, which its modules may read."""
    return fingerprint(None, *sorted(file for file in folder.iterdir() if file.suffix in _DATA_SUFFIXES))
