"""What goes into a bundle. Each file is taken because the results need it, and never a whole folder."""

import json
import textwrap
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from reliefbench import __version__
from reliefbench.config.datasets import Dataset
from reliefbench.config.params import Params, load_params
from reliefbench.errors import ReliefbenchError, first_few
from reliefbench.pipeline.manifest import Manifest, require_release
from reliefbench.store import paths
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.workspace.bundle import settings, submitted
from reliefbench.workspace.bundle.archives import Members, write_zip
from reliefbench.workspace.bundle.inputs import Inputs
from reliefbench.workspace.bundle.traces import Traces
from reliefbench.workspace.bundle.wheel import DVC_CONFIG, WHEEL_NAME, wheel
from reliefbench.workspace.layout import PATTERN_FILES, digest, release_files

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
    """Write a bundle of the workspace in the current folder, and change nothing there.

    Parameters
    ----------
    output
        The zip to write. Its files lie in a folder of the same name.
    with_texts
        Whether it holds the data and the code that train the models, or only ids, labels and predictions.
    with_downloads
        Whether it also holds the datasets that a rebuild would download.
    allowed
        Names, addresses and paths that may stay in it.
    force
        Whether to replace a file that someone else wrote or changed.

    Returns
    -------
    A list of what the bundle holds.

    Examples
    --------
    >>> print(write_bundle(Path("review.zip"), with_texts=False))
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
    content = settings.without_unused(content, params)
    members: Members = {str(paths.PARAMS): settings.as_yaml(content), str(paths.PINS): paths.PINS}
    members |= _installation(inputs, with_texts) | submitted.submitted_members(params)
    downloads = _downloads(params) if with_downloads else {}
    if with_texts:
        members |= inputs.members() | downloads
    else:
        submitted.require_no_message(params, list(settings.texts_in(content)))
    listing = _listing(params, inputs if with_texts else None, downloads)
    readme = _README.format(rebuild=_REBUILD if with_texts else _NO_REBUILD, listing=listing)
    members["README.md"] = readme.encode()

    Traces(params, inputs.outside, allowed).require_none_in(members, [str(paths.PARAMS), *inputs.code])
    with writing_output(output, inputs=inputs.data.values(), force=force) as draft, draft.open("wb") as file:
        write_zip(file, {f"{output.stem}/{name}": members[name] for name in sorted(members)})
    return listing


def _installation(inputs: Inputs, with_texts: bool) -> Members:
    """The wheel and what installs it. The files that configure Git and DVC are the release's."""
    release = release_files()
    defaults = settings.portable_settings(paths.TEMPLATE / paths.PARAMS, inputs.moved, with_texts=False)
    manifest = Manifest(__version__, WHEEL_NAME, {name: digest(file) for name, file in release.items()})
    environment = ".deep" if with_texts and inputs.needs_torch else ".pinned"
    members: Members = {
        WHEEL_NAME: wheel(settings.as_yaml(defaults)),
        str(paths.MANIFEST): json.dumps(asdict(manifest), indent=2).encode(),
        "Makefile": release["Makefile"] + _VERIFY_TARGET.format(environment=environment).encode(),
    }
    if with_texts:
        members |= {name: release[name] for name in PATTERN_FILES}
        members[".dvc/config"] = DVC_CONFIG + b"    no_scm = true\n"
    return members


def _downloads(params: Params) -> Members:
    """An archive that is unpacked is too large, and what is left of it could not rebuild anything."""
    return {
        (paths.raw(name) / file).as_posix(): paths.raw(name) / file
        for name, download in params.downloads.items()
        if not download.unpack
        for file in download.files
    }


def _listing(params: Params, inputs: Inputs | None, downloads: Members) -> str:
    runs = submitted.runs_of(params)
    items = [
        f"The scores, ids, labels and predictions of {len(runs)} run(s), on {first_few(params.studies)}.",
        f"The settings, and reliefbench {__version__} as a wheel.",
    ]
    if inputs:
        own_code = [name for name in inputs.code if name.endswith(".py") and name not in release_files()]
        items.append(f"The pipeline, with {first_few(own_code)}." if own_code else "The pipeline.")
    if inputs and inputs.data:
        items.append(f"{len(inputs.data):,} input file(s), with all their columns: {first_few(inputs.data)}.")
    for name, dataset in params.datasets.items():
        share = _share_of(dataset, downloads) if inputs else "ids and labels, and no text or image."
        items.append(f"Of the dataset {name}: {share} Licence: {dataset.licence or 'none is stated.'}")
    wrapper = textwrap.TextWrapper(110, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, items))


def _share_of(dataset: Dataset, downloads: Members) -> str:
    is_download = Path(dataset.path).is_relative_to(paths.raw(""))
    if is_download and not any(Path(name).is_relative_to(dataset.path) for name in downloads):
        return "ids and labels. A rebuild gets the rest from the sources in params.yaml."
    return "all that the pipeline reads."
