"""What a paper that uses some studies should cite."""

from collections.abc import Sequence

from reliefbench import __version__
from reliefbench.config.params import Params
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.report.published import paper_of
from reliefbench.report.references import Reference, source_of

_HEAD = "% Only what reliefbench has on record. Most entries lack first names, and some a title or a venue.\n"
_OURS = {"author": "{The reliefbench authors}", "title": "reliefbench", "note": f"Version {__version__}"}


def datasets_of(params: Params, study: str) -> list[str]:
    name = params.studies[study].dataset
    return [pair.train, pair.test] if (pair := params.transfers.get(name)) else [name]


def bibliography(params: Params, studies: Sequence[str] = ()) -> str:
    works: list[Reference | None] = []
    for study in studies or params.studies:
        if study not in params.studies:
            raise ReliefbenchError(f"There is no study {quoted(study)}. {nearest(study, params.studies)}")
        works.append(paper_of(params, study))
        works += [source_of(name, params.datasets[name]) for name in datasets_of(params, study)]
    entries = {work.key: work.bibtex() for work in (*works, Reference("reliefbench", _OURS)) if work}
    return "\n".join([_HEAD, *entries.values()])
