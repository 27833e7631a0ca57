"""Commands that make and change a workspace."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reliefbench.cli.app import app
from reliefbench.store import paths
from reliefbench.store.files import locked, write_text

_PRESETS = ", ".join(sorted(file.stem for file in paths.PRESETS.glob("[!_]*.yaml")))


@app.command(epilog="Example: reliefbench init my-study --empty")
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    sample: Annotated[bool, Option("--sample", help="With synthetic data, which needs no download.")] = False,
    empty: Annotated[
        bool, Option("--empty", help="With the models and no study, for your own data.")
    ] = False,
) -> None:
    """Make a workspace: a folder with the pipeline and its settings, under Git and DVC."""
    from reliefbench.workspace import layout

    layout.init(folder, sample=sample, empty=empty)
    next_command = "reliefbench add --help" if empty else "dvc repro"
    print(f"Made {folder}. Next, in that folder: {next_command}")


@app.command(epilog="Example: reliefbench enable medic-subset")
def enable(
    preset: Annotated[str, Argument(help=f"One of {_PRESETS}.")],
) -> None:
    """Add a preset, a ready-made set of studies and models, to params.yaml."""
    from reliefbench.config.params import parse_params
    from reliefbench.workspace import params_text, presets

    with params_text.editing_params():
        text = presets.enable(_params_text(), preset)
        write_text(paths.PARAMS, text)
    print(f"Enabled {preset}. {presets.presets()[preset]}")
    for dataset in parse_params(text).datasets.values():
        if not (Path(dataset.path).exists() or Path(dataset.path).is_relative_to(paths.raw(""))):
            print(f"{dataset.path} is not there yet. {dataset.about}")
    print("Next: dvc repro")


@app.command(epilog="Example: reliefbench disable medic-subset")
def disable(
    preset: Annotated[str, Argument(help="A preset that is enabled.")],
    force: Annotated[
        bool, Option("--force", help="Take out even the entries that you have changed.")
    ] = False,
) -> None:
    """Take a preset out of params.yaml, with its results. Its downloads stay."""
    from reliefbench.config.params import parse_params
    from reliefbench.pipeline.stale_files import prune
    from reliefbench.workspace import params_text, presets

    with params_text.editing_params():
        text = presets.disable(_params_text(), preset, force=force)
        write_text(paths.PARAMS, text)
        prune(parse_params(text))
    print("Next: dvc repro")


@app.command(epilog="Example: reliefbench upgrade --dry-run")
def upgrade(
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would change, and write nothing.")] = False,
) -> None:
    """Bring this workspace to the installed release. A file that you have edited is kept or set aside."""
    from reliefbench.workspace.upgrade import apply, describe, plan_upgrade

    with locked(Path()):
        plan = plan_upgrade()
        print(describe(plan), flush=True)
        if not dry_run:
            apply(plan)
    print("Nothing was written." if dry_run else "Next: dvc repro")


def _params_text() -> str:
    from reliefbench.config.params import load_params

    load_params()
    return paths.PARAMS.read_bytes().decode()
