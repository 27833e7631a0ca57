"""Reading Python code without running it: where a module lies, what it imports, and what it says."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Module:
    """`imports` holds every name that could be a module: `from a import b` gives `a` and `a.b`."""

    file: Path
    digest: str
    imports: frozenset[str]


def read_module(name: str, file: Path) -> Module:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:  # the stage that imports it will say where
        return Module(file, hashlib.sha256(file.read_bytes()).hexdigest(), frozenset())
    package = name.split(".")[: None if file.name == "__init__.py" else -1]
    imports = frozenset(one for one in _imports(tree, package) if one not in sys.stdlib_module_names)
    return Module(file, hashlib.sha256(_spelt(tree).encode()).hexdigest(), imports)


def _imports(node: ast.AST, package: list[str]) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module, names, level):
            start = package[: len(package) - level + 1] if level else []
            yield (source := ".".join([*start, *filter(None, [module])]))
            yield from (f"{source}.{alias.name}" for alias in names)
        case ast.If(test=ast.Name("TYPE_CHECKING"), orelse=others):
            yield from (name for other in others for name in _imports(other, package))
        case ast.Call(
            ast.Name("import_module") | ast.Attribute(attr="import_module"), [ast.Constant(str(name))]
        ):
            yield name
        case _:
            yield from (name for child in ast.iter_child_nodes(node) for name in _imports(child, package))


def _spelt(node: Any) -> str:
    """The tree without its docstrings, alike on every Python.

    `ast.dump` is not: later versions add empty fields, and put empty strings into f-strings.
    """
    if isinstance(node, list):
        return f"[{','.join(map(_spelt, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = dict(ast.iter_fields(node))
    if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
        fields["body"] = node.body[1:]
    if isinstance(node, ast.JoinedStr):
        fields["values"] = [one for one in node.values if not isinstance(one, ast.Constant) or one.value]
    said = (f"{key}={_spelt(value)}" for key, value in sorted(fields.items()) if value not in (None, []))
    return f"{type(node).__name__}({','.join(said)})"
