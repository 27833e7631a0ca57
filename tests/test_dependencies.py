"""dvc.yaml must name all the code that a stage can import, or an edit would leave stale results."""

import ast

import pytest
from ruamel.yaml import YAML
from workspaces import ROOT

from reliefbench.pruning import STAGES

PIPELINE = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
# Modules that are imported by name from a table.
BY_NAME = {"reliefbench/models/model.py": ["models", "features"]}
# Lazy imports on paths that a stage never takes: `probe` reads vectors, and only `predict` encodes.
NEVER_TAKEN = {"probe": "reliefbench/neural/"}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def closure(stage):
    found, todo = set(), [ROOT / f"stages/{stage}.py"]
    if stage == "prepare":
        todo += (ROOT / "reliefbench/datasets").glob("*.py")
    while todo:
        name = (file := todo.pop()).relative_to(ROOT).as_posix()
        # The package's own __init__ only lists the public API.
        if name in found or name == "reliefbench/__init__.py" or name.startswith(NEVER_TAKEN.get(stage, " ")):
            continue
        found.add(name)
        places = [ROOT / module.replace(".", "/") for module in imports(file)]
        todo += [
            f for place in places for f in (place.with_suffix(".py"), place / "__init__.py") if f.exists()
        ]
        todo += [f for folder in BY_NAME.get(name, []) for f in (ROOT / "reliefbench" / folder).glob("*.py")]
    return found


@pytest.mark.parametrize("stage", PIPELINE)
def test_a_stage_depends_on_the_code_that_it_imports_and_on_no_other(stage):
    declared = [
        dep
        for dep in PIPELINE[stage].get("do", PIPELINE[stage])["deps"]
        if dep.startswith(("stages", "schemas", "reliefbench"))
    ]
    imported = closure(stage)
    assert [file for file in imported if not any(f"{file}/".startswith(f"{dep}/") for dep in declared)] == []
    assert [dep for dep in declared if not any(f"{file}/".startswith(f"{dep}/") for file in imported)] == []


def test_imports_point_one_way():
    for package, forbidden in (("reliefbench", ("stages", "schemas")), ("schemas", ("stages",))):
        assert not [
            (f, m) for f in (ROOT / package).rglob("*.py") for m in imports(f) if m.startswith(forbidden)
        ]


def test_pruning_knows_every_stage():
    assert {name: stage["foreach"][2:-1] for name, stage in PIPELINE.items() if "foreach" in stage} == STAGES
