"""Finding the imports in a user's own code that an upgrade breaks, and what to write in their place."""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

import reliefbench
from reliefbench.store import paths
from reliefbench.store.programs import output_of
from reliefbench.workspace.upgrade_plan import SET_ASIDE, Plan

_OUR_PACKAGES = ("reliefbench", "schemas", "stages")


def broken_imports(plan: Plan) -> list[str]:
    """A line for each import that will fail after the upgrade, with its file, its line and its replacement.

    Examples
    --------
    >>> broken_imports(plan)
    ['mine.py, line 3: change `from reliefbench.frame.tasks import Task` to `from reliefbench import Task`']
    """
    modules = _Modules(plan)
    lines = []
    for file in _own_code(plan):
        tree = _parse(plan.content_of(file))
        for statement in ast.walk(tree):
            if isinstance(statement, ast.Import | ast.ImportFrom):
                advice = _advice(statement, modules)
                lines += [f"{file}, line {statement.lineno}: {sentence}" for sentence in advice]
    return lines


def _own_code(plan: Plan) -> list[Path]:
    listing = output_of(Path(), "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.py")
    files = {
        *map(Path, listing.split("\0")),
        *Path().glob("*.py"),
        *Path("stages").glob("*.py"),
        *plan.writes,
    }
    return [
        file
        for file in sorted(files)
        if file.suffix == ".py"
        and not file.is_relative_to(SET_ASIDE)
        and plan.content_of(file) not in (None, plan.release_files.get(file.as_posix()))
    ]


def _parse(source: bytes | None) -> ast.Module:
    try:
        return ast.parse(source or b"")
    except SyntaxError:
        return ast.parse(b"")


def _advice(statement: ast.Import | ast.ImportFrom, modules: "_Modules") -> Iterator[str]:
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            if modules.is_ours(alias.name) and not modules.exists(alias.name):
                home = modules.new_name_of(alias.name)
                yield _sentence(f"import {alias.name}", f"import {home}" if home else None)
            continue
        module = statement.module or ""
        if statement.level or not modules.is_ours(module) or modules.provides(module, alias.name):
            continue
        home = modules.home_of(module, alias.name)
        imported = ast.unparse(alias)
        yield _sentence(
            f"from {module} import {imported}", f"from {home} import {imported}" if home else None
        )


def _sentence(old: str, new: str | None) -> str:
    if new is None:
        return f"`{old}` has nothing of that name in this release. docs/own-model.md lists what is public."
    return f"change `{old}` to `{new}`"


class _Modules:
    """The modules of the library, stages/ and schemas/, as they will be after the upgrade."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def is_ours(self, module: str) -> bool:
        return module.partition(".")[0] in _OUR_PACKAGES

    def exists(self, module: str) -> bool:
        return module in self._trees and module not in self._plan.renamed_modules

    def provides(self, module: str, name: str) -> bool:
        if not self.exists(module):
            return False
        if (
            name == "*"
            or self.exists(f"{module}.{name}")
            or (module == "reliefbench" and name in reliefbench.__all__)
        ):
            return True
        return name in _defined_names(self._trees[module]) | _imported_names(self._trees[module])

    def new_name_of(self, module: str) -> str | None:
        """The module's import path now, judged by its last word."""
        if module in self._plan.renamed_modules:
            return self._plan.renamed_modules[module]
        last_word = module.rpartition(".")[2]
        return _most_alike(module, [other for other in self._trees if other.endswith(f".{last_word}")])

    def home_of(self, module: str, name: str) -> str | None:
        """The module from which a name, once imported from another, can be imported now."""
        renamed = self._plan.renamed_modules
        if module in renamed:
            return renamed[module]
        if f"{module}.{name}" in renamed:
            return renamed[f"{module}.{name}"].rpartition(".")[0]
        if name in reliefbench.__all__:
            return "reliefbench"
        homes = [other for other, tree in self._trees.items() if name in _defined_names(tree)]
        homes += [other for other in self._trees if f"{other}.{name}" in self._trees]
        return _most_alike(module, homes)

    @cached_property
    def _trees(self) -> dict[str, ast.Module]:
        sources: dict[Path, bytes | None] = {}
        for file in paths.LIBRARY.rglob("*.py"):
            if "_template" not in file.parts:
                sources[file.relative_to(paths.LIBRARY.parent)] = file.read_bytes()
        for file in {*Path("stages").rglob("*.py"), *Path("schemas").rglob("*.py"), *self._plan.writes}:
            if file.parts[0] in ("stages", "schemas") and file.suffix == ".py":
                sources[file] = self._plan.content_of(file)
        return {
            ".".join(file.with_suffix("").parts).removesuffix(".__init__"): _parse(source)
            for file, source in sources.items()
            if source is not None
        }


def _most_alike(module: str, candidates: list[str]) -> str | None:
    return max(sorted(candidates), key=lambda other: SequenceMatcher(a=module, b=other).ratio(), default=None)


def _defined_names(tree: ast.Module) -> set[str]:
    names = set()
    for statement in tree.body:
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            names.update(node.id for node in targets if isinstance(node.ctx, ast.Store))
    return names


def _imported_names(tree: ast.Module) -> set[str]:
    imports = (statement for statement in tree.body if isinstance(statement, ast.Import | ast.ImportFrom))
    return {alias.asname or alias.name for statement in imports for alias in statement.names}
