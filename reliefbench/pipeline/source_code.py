"""Reading Python code without running it: what a module imports, and a digest of what it does."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Module:
    """`imports` holds every name that could be a module: `from a import b` gives `a` and `a.b`."""

    file: Path
    digest: str
    imports: list[str]


def read_module(name: str, file: Path) -> Module:
    """Parse a module. Its digest ignores layout, comments, docstrings, and the wording of messages."""
    source = file.read_bytes()
    try:
        tree = ast.parse(source)
    except SyntaxError:  # the stage that imports it will say where
        return Module(file, hashlib.sha256(source).hexdigest(), [])
    package = name.split(".")
    if file.name != "__init__.py":
        package.pop()
    imports = sorted(set(_imports(tree, package)) - sys.stdlib_module_names)
    return Module(file, hashlib.sha256(_canonical_text(tree).encode()).hexdigest(), imports)


def _imports(node: ast.AST, package: list[str]) -> Iterator[str]:
    match node:
        case ast.Import(aliases):
            yield from (alias.name for alias in aliases)
        case ast.ImportFrom(module, aliases, level):
            steps = package[: len(package) - level + 1] if level else []
            if module:
                steps.append(module)
            source = ".".join(steps)
            yield source
            yield from (f"{source}.{alias.name}" for alias in aliases)
        case ast.If(test=ast.Name("TYPE_CHECKING"), orelse=statements):
            for statement in statements:
                yield from _imports(statement, package)
        case ast.Call(
            ast.Name("import_module") | ast.Attribute(attr="import_module"), [ast.Constant(str(name))]
        ):
            yield name
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _imports(child, package)


def _canonical_text(node: object) -> str:
    """The parts of a syntax tree that can change a result, written alike on every Python.

    `ast.dump` differs: later versions add empty fields, and put empty strings into f-strings.
    """
    if isinstance(node, list):
        return f"[{','.join(map(_canonical_text, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    match node:
        case ast.Raise(exc=ast.Call(func=error_class)):
            return f"Raise({_canonical_text(error_class)})"
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("log"), "debug" | "info" | "warning"))):
            return "Log()"
    fields = dict(ast.iter_fields(node))
    if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
        fields["body"] = node.body[1:]
    if isinstance(node, ast.JoinedStr):
        fields["values"] = [part for part in node.values if not isinstance(part, ast.Constant) or part.value]
    written = [
        f"{key}={_canonical_text(value)}" for key, value in sorted(fields.items()) if value not in (None, [])
    ]
    return f"{type(node).__name__}({','.join(written)})"
