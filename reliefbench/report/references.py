"""The papers and datasets that reliefbench knows, in words and as BibTeX."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reliefbench.config.datasets import Dataset
from reliefbench.config.params import parse_yaml
from reliefbench.report.latex import escaped

_AS_THEY_ARE = ("author", "key", "doi", "url", "eprint")


@dataclass(frozen=True)
class Reference:
    key: str
    fields: dict[str, Any]
    type: str = "misc"
    readers: dict[str, str | None] = field(default_factory=dict)

    @property
    def short(self) -> str:
        """Such as "Alam et al. 2021"."""
        names = [name.strip("{}").partition(",")[0] for name in self.fields["author"].split(" and ")]
        who = f"{names[0]} et al." if names[2:] or "others" in names else " and ".join(names)
        return f"{who} {self.fields.get('year', '')}".strip()

    @property
    def address(self) -> str:
        if "eprint" in self.fields:
            return f"https://arxiv.org/abs/{self.fields['eprint']}"
        return f"https://doi.org/{self.fields['doi']}" if "doi" in self.fields else ""

    def bibtex(self) -> str:
        fields = {k: str(v) if k in _AS_THEY_ARE else _words(str(v)) for k, v in self.fields.items()}
        if "title" in fields:  # the braces keep its capitals
            fields["title"] = f"{{{fields['title']}}}"
        if "eprint" in fields:  # the standard styles print only the second
            fields |= {"archiveprefix": "arXiv", "howpublished": f"arXiv:{fields['eprint']}"}
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items()]
        return "\n".join([f"@{self.type}{{{self.key},", *lines, "}", ""])


def _words(text: str) -> str:
    """BibTeX counts braces even after a backslash."""
    return escaped(text.replace("{", "(").replace("}", ")"))


REFERENCES = {
    key: Reference(key, **entry)
    for key, entry in parse_yaml(Path(__file__).with_name("references.yaml").read_bytes()).items()
}


def source_of(name: str, dataset: Dataset) -> Reference | None:
    """What to cite for a dataset: the work that its reader is for, or else its own `citation`."""
    if dataset.synthetic:
        return None
    known = next((one for one in REFERENCES.values() if dataset.reader in one.readers), None)
    own = Reference(f"data-{name}", {"key": name, "note": dataset.citation}) if dataset.citation else None
    return known or own
