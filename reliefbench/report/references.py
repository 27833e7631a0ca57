"""The papers and datasets that reliefbench knows, in words and as BibTeX."""

from dataclasses import dataclass, field
from pathlib import Path

from reliefbench.config.datasets import Dataset
from reliefbench.config.params import parse_yaml
from reliefbench.report.latex import escaped

_VERBATIM_FIELDS = ("author", "key", "pages", "doi", "url", "eprint")


@dataclass(frozen=True)
class Reference:
    """A work to cite. `readers` maps each dataset reader whose data it describes to that data's URL."""

    key: str
    fields: dict[str, str | int]
    type: str = "misc"
    readers: dict[str, str | None] = field(default_factory=dict)

    @property
    def short(self) -> str:
        """Such as "Alam et al. 2021"."""
        authors = str(self.fields["author"]).split(" and ")
        surnames = [author.strip("{}").partition(",")[0] for author in authors]
        is_long = len(surnames) > 2 or "others" in surnames
        who = f"{surnames[0]} et al." if is_long else " and ".join(surnames)
        return f"{who} {self.fields.get('year', '')}".strip()

    @property
    def address(self) -> str:
        """The work's URL, if it has an arXiv number or a DOI."""
        if "eprint" in self.fields:
            return f"https://arxiv.org/abs/{self.fields['eprint']}"
        return f"https://doi.org/{self.fields['doi']}" if "doi" in self.fields else ""

    def bibtex(self) -> str:
        fields = {name: _field_text(name, str(value)) for name, value in self.fields.items()}
        if "title" in fields:  # the braces keep its capitals
            fields["title"] = f"{{{fields['title']}}}"
        if "eprint" in fields:
            fields["archiveprefix"] = "arXiv"
            if self.type == "misc":  # the standard styles ignore `eprint`
                fields["howpublished"] = f"arXiv:{fields['eprint']}"
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items()]
        return "\n".join([f"@{self.type}{{{self.key},", *lines, "}", ""])


def _field_text(name: str, text: str) -> str:
    if name in _VERBATIM_FIELDS:
        return text
    # BibTeX counts braces even after a backslash.
    return escaped(text.replace("{", "(").replace("}", ")"))


REFERENCES = {
    key: Reference(key, **entry)
    for key, entry in parse_yaml(Path(__file__).with_name("references.yaml").read_bytes()).items()
}


def source_of(name: str, dataset: Dataset) -> Reference | None:
    """What to cite for a dataset: the work that its reader is for, or else its own `citation`."""
    if dataset.synthetic:
        return None
    for reference in REFERENCES.values():
        if dataset.reader in reference.readers:
            return reference
    if dataset.citation:
        return Reference(f"data-{name}", {"key": name, "note": dataset.citation})
    return None
