"""The bibliography of a paper that uses some of the studies."""

from collections.abc import Sequence

from reliefbench import __version__
from reliefbench.config.params import Params
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.report.papers import paper_of
from reliefbench.report.references import Reference, source_of

_RELIEFBENCH = Reference(
    "reliefbench",
    {
        "author": "{The reliefbench authors}",
        "title": "reliefbench: A reproducible DVC pipeline for disaster-response classification",
        "year": 2026,
        "note": f"Version {__version__}",
    },
)


def datasets_of(params: Params, study: str) -> list[str]:
    """The names of a study's datasets. A transfer has two."""
    name = params.studies[study].dataset
    transfer = params.transfers.get(name)
    return [transfer.train, transfer.test] if transfer else [name]


def bibliography(params: Params, studies: Sequence[str] = ()) -> str:
    """BibTeX for the papers and data of these studies, or of all studies, and for reliefbench."""
    works: list[Reference | None] = []
    for study in studies or params.studies:
        if study not in params.studies:
            raise ReliefbenchError(f"There is no study {quoted(study)}. {nearest(study, params.studies)}")
        works.append(paper_of(params, study))
        works += [source_of(name, params.datasets[name]) for name in datasets_of(params, study)]
    works.append(_RELIEFBENCH)
    entries = {work.key: work.bibtex() for work in works if work}
    return "\n".join(entries.values())
