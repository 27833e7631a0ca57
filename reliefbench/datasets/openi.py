"""The Open-i chest X-ray reports, labelled by their major MeSH headings."""

import tarfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import ReliefbenchError

FILE = "NLMCXR_reports.tgz"
# The most frequent headings that are not anatomy.
HEADINGS = [
    "normal",
    "Opacity",
    "Cardiomegaly",
    "Pulmonary Atelectasis",
    "Calcinosis",
    "Calcified Granuloma",
    "Cicatrix",
    "Markings",
    "Pleural Effusion",
    "Atherosclerosis",
    "Airspace Disease",
    "Catheters, Indwelling",
    "Density",
]


def read(dataset: Dataset) -> Prepared:
    reports = _read_archive(Path(dataset.path, FILE))
    rows = []
    counts = Counter[str]()
    for name in sorted(reports, key=lambda name: (len(name), name)):  # by number
        text, headings = reports[name]
        if not text:
            counts["left out: no findings and no impression"] += 1
        elif "No Indexing" in headings:
            counts["left out: not indexed"] += 1
        else:
            rows.append([name, text, *(heading in headings for heading in HEADINGS)])
    table = pd.DataFrame(rows, columns=["id", "text", *HEADINGS]).astype(dict.fromkeys(HEADINGS, "Int8"))
    counts["kept: repeats a text"] = table["text"].duplicated().sum()
    return Prepared(table, dict.fromkeys(HEADINGS), dict(counts))


def _read_archive(path: Path) -> dict[str, tuple[str, set[str]]]:
    """Each report's text and headings, by the name of its file."""
    reports = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                file = archive.extractfile(member) if member.name.endswith(".xml") else None
                if file:
                    reports[Path(member.name).stem] = _parse(ElementTree.parse(file).getroot())
    except (OSError, EOFError, tarfile.TarError, ElementTree.ParseError) as error:
        raise ReliefbenchError(f"{path} cannot be read: {error}") from None
    return reports


def _parse(report: ElementTree.Element) -> tuple[str, set[str]]:
    sections = [
        (node.text or "").strip()
        for node in report.iter("AbstractText")
        if node.get("Label") in ("FINDINGS", "IMPRESSION")
    ]
    text = " ".join(section for section in sections if section)
    headings = {(node.text or "").partition("/")[0].strip() for node in report.iter("major")}
    return text, headings
