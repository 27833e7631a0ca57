"""What goes into a bundle. Each file is taken because the results need it, and never a whole folder."""

import json
import shlex
import textwrap
from collections.abc import Collection
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

from reliefbench import __version__
from reliefbench.config.datasets import Dataset
from reliefbench.config.params import Params, load_params
from reliefbench.errors import ReliefbenchError, first_few
from reliefbench.pipeline.digests import visible_files
from reliefbench.pipeline.manifest import Manifest, require_release
from reliefbench.store import paths
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.workspace.bundle import settings, submitted
from reliefbench.workspace.bundle.archives import Members, write_zip
from reliefbench.workspace.bundle.inputs import Inputs
from reliefbench.workspace.bundle.traces import Traces
from reliefbench.workspace.layout import PATTERN_FILES, digest, release_files

_LIBRARY = "library"
_LIBRARY_SUFFIXES = (".css", ".csv", ".html", ".js", ".json", ".md", ".npz", ".py", ".svg", ".yaml", ".zip")
_PYPROJECT = f"""\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "reliefbench"
version = "{__version__}"
scripts = {{reliefbench = "reliefbench.cli:main"}}

[tool.hatch.build]
ignore-vcs = true
"""
_DVC_CONFIG = b"[core]\n    analytics = false\n    check_update = false\n    no_scm = true\n"
_WORKBOOKS = (".ods", ".xls", ".xlsb", ".xlsm", ".xlsx")
_VERIFY_TARGET = """
.DEFAULT_GOAL := verify
.PHONY: verify
verify: $(VENV)/{environment}
\t$(BIN)/reliefbench verify
"""
_README = """\
# Results for review

To check them, run this in a terminal. It needs Python 3.11 or later, and installs its packages in .venv.

```sh
make verify
```

It computes every score again from the submitted predictions. {rebuild}
It ends by saying whether the results match, and fails if they do not.

`params.yaml` holds the settings, and `submitted/metrics/` the scores. The bundle holds:

{listing}
"""
_REBUILD = "It then trains every model again,\nand writes the report `reports/index.html`."
_NO_REBUILD = "No model can be trained again,\nsince the data may not be shared."


def write_bundle(
    output: Path,
    *,
    with_texts: bool = True,
    with_downloads: bool = False,
    allowed: Collection[str] = (),
    force: bool = False,
) -> str:
    """Write a bundle of the workspace in the current folder, change nothing there, and list what it holds.

    The options are those of `reliefbench bundle`. The files lie in a folder that is named after the zip.
    """
    if output.suffix.lower() != ".zip":
        raise ReliefbenchError(f"{output}: the bundle's name must end in .zip.")
    if with_downloads and not with_texts:
        raise ReliefbenchError("Downloads hold texts. Choose either --with-downloads or --without-texts.")
    params = load_params()
    require_release()
    require_replaceable(output, force=force)
    submitted.require_current(params)
    inputs = Inputs(params)

    content = settings.portable_settings(paths.PARAMS, inputs.moved, with_texts=with_texts)
    content = settings.with_only(content, inputs.used)
    for (section, name), keys in inputs.entries.items():
        content[section][name] = content[section][name] | keys
    members: Members = {str(paths.PARAMS): settings.as_yaml(content), str(paths.PINS): paths.PINS}
    members |= _installation(inputs, with_texts) | submitted.submitted_members(params)
    downloads = _downloads(params) if with_downloads else {}
    if with_texts:
        _require_no_workbook(inputs, allowed)
        members |= inputs.tables | inputs.files | inputs.code | downloads
    else:
        submitted.require_no_message(params, list(settings.texts_in(content)))
    datasets = {name: params.datasets[name] for name in content["datasets"]}
    listing = _listing(params, datasets, inputs if with_texts else None, downloads)
    readme = _README.format(rebuild=_REBUILD if with_texts else _NO_REBUILD, listing=listing)
    members["README.md"] = readme.encode()

    Traces(params, inputs.outside, allowed).require_none_in(members, [str(paths.PARAMS), *inputs.code])
    sources = [*inputs.sources, *inputs.files.values()]
    with writing_output(output, inputs=sources, force=force) as draft, draft.open("wb") as file:
        write_zip(file, {f"{output.stem}/{name}": members[name] for name in sorted(members)})
    return listing


def _require_no_workbook(inputs: Inputs, allowed: Collection[str]) -> None:
    """Nothing says which cells a user's own code reads."""
    for name in inputs.files.keys() - set(allowed):
        if Path(name).suffix.lower() in _WORKBOOKS:
            raise ReliefbenchError(
                f"Your own stage or a model's setting reads the workbook {name}. It would go into the bundle "
                "whole, with any hidden sheets and its authors' names. Save the cells that are needed as CSV "
                f"and read that, or add --allow {shlex.quote(name)}"
            )


def _installation(inputs: Inputs, with_texts: bool) -> Members:
    """The library and what installs it. The files that configure Git and DVC are the release's."""
    release = release_files()
    manifest = Manifest(__version__, f"./{_LIBRARY}", {name: digest(file) for name, file in release.items()})
    environment = ".deep" if with_texts and inputs.needs_torch else ".pinned"
    members: Members = {f"{_LIBRARY}/{name}": member for name, member in library_files().items()}
    members[str(paths.MANIFEST)] = json.dumps(asdict(manifest), indent=2).encode()
    members["Makefile"] = release["Makefile"] + _VERIFY_TARGET.format(environment=environment).encode()
    if with_texts:
        members |= {name: release[name] for name in PATTERN_FILES}
        members[".dvc/config"] = _DVC_CONFIG
    return members


def library_files() -> Members:
    """The running library as a folder that pip installs. A reviewer needs no template for new workspaces."""
    licence = metadata.distribution("reliefbench").read_text("licenses/LICENSE") or ""
    files: Members = {"pyproject.toml": _PYPROJECT.encode(), "LICENSE": licence.encode()}
    for file in visible_files(paths.LIBRARY):
        if file.suffix in _LIBRARY_SUFFIXES and not file.is_relative_to(paths.LIBRARY / "_template"):
            files[f"reliefbench/{file.relative_to(paths.LIBRARY).as_posix()}"] = file
    return files


def _downloads(params: Params) -> Members:
    """An archive that is unpacked is too large, and what is left of it could not rebuild anything."""
    return {
        (paths.raw(name) / file).as_posix(): paths.raw(name) / file
        for name, download in params.downloads.items()
        if not download.unpack
        for file in download.files
    }


def _listing(params: Params, datasets: dict[str, Dataset], inputs: Inputs | None, downloads: Members) -> str:
    runs = submitted.runs_of(params)
    items = [
        f"The scores, ids, labels and predictions of {len(runs)} run(s), on {first_few(params.studies)}.",
        f"The settings, and reliefbench {__version__} under {_LIBRARY}/.",
    ]
    if inputs:
        own_code = [name for name in inputs.code if name.endswith(".py") and name not in release_files()]
        items.append(f"The pipeline, with {first_few(own_code)}." if own_code else "The pipeline.")
        items += [f"{table}, with the columns {', '.join(names)}." for table, names in inputs.columns.items()]
    if inputs and inputs.files:
        items.append(f"{len(inputs.files):,} file(s), copied as they are: {first_few(inputs.files)}.")
    for name, dataset in datasets.items():
        share = _share_of(dataset, downloads) if inputs else "ids and labels, and no text or image."
        items.append(f"Of the dataset {name}: {share} Licence: {dataset.licence or 'none is stated.'}")
    wrapper = textwrap.TextWrapper(110, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, items))


def _share_of(dataset: Dataset, downloads: Members) -> str:
    is_download = Path(dataset.path).is_relative_to(paths.raw(""))
    if is_download and not any(Path(name).is_relative_to(dataset.path) for name in downloads):
        return "ids and labels. A rebuild gets the rest from the sources in params.yaml."
    return "all that the studies read."
