"""Writing the same rows in every format that is read."""

import gzip
import io
import json
import struct
import zipfile
from xml.sax.saxutils import escape

import pandas as pd
from openpyxl import Workbook

from reliefbench.config.columns import Columns
from reliefbench.datasets.table import read_files
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.workspace.sample.texts import delimited


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def json_lines(objects):
    return "\n".join(map(json.dumps, objects)).encode()


def xlsx(rows, merges=(), formats=(), edit=lambda xml: xml, formulas=False):
    """`edit` changes the sheet's XML, to give what only Excel itself would write."""
    sheet = (book := Workbook()).active
    for row in rows:
        sheet.append(row)
    for cell in (cell for cells in sheet.iter_rows() for cell in cells):
        if isinstance(cell.value, str) and not formulas:  # openpyxl takes "=1" and "#N/A" for more than text
            cell.data_type = "s"
    for cells in merges:
        sheet.merge_cells(cells)
    for cell, code in dict(formats).items():
        sheet[cell].number_format = code
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped({name: edit(xml) if "worksheets/" in name else xml for name, xml in parts.items()})


def ods(rows):
    """A cell is a text, or its own XML as bytes."""

    def cell(text):
        if isinstance(text, bytes):
            return text.decode()
        spelt = escape(text).replace(" ", "<text:s/>").replace("\t", "<text:tab/>")
        paragraphs = "".join(f"<text:p>{line}</text:p>" for line in spelt.split("\n"))
        return f'<table:table-cell office:value-type="string">{paragraphs}</table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Sheet">'
        f"{body}</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def xls(rows):
    """Excel 97's records for a sheet of texts, as the one stream of a compound file of up to 60 kB."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def start(kind):
        return record(0x809, struct.pack("<HHHHII", 0x600, kind, 0, 0, 0, 0))

    def label(row, column, text):
        units = text.encode("utf-16-le")
        return record(0x204, struct.pack("<HHHHB", row, column, 0, len(units) // 2, 1) + units)

    def entry(name, kind, child, sector, size):
        units = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBiii36xiQ", units, len(units), kind, 1, -1, -1, child, sector, size)

    book = start(5) + record(0x85, struct.pack("<IHBB", 37, 0, 1, 0) + b"S") + record(10) + start(16)
    book += b"".join(label(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row)) + record(
        10
    )
    sectors = max(8, -(-len(book) // 512))
    chain = [-3, -2, *range(3, sectors + 2), -2]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x3I", 62, 3, 0xFFFE, 9, 6, 1, 1, 0)
    header += struct.pack("<I5i", 4096, -2, 0, -2, 0, 0)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 512 * sectors)
    table = struct.pack(f"<{len(chain)}i", *chain)
    return b"".join(
        [
            header.ljust(512, b"\xff"),
            table.ljust(512, b"\xff"),
            folder.ljust(512, b"\0"),
            book.ljust(512 * sectors, b"\0"),
        ]
    )


WRITERS = {
    "t.csv": delimited,
    "semicolons.csv": lambda rows: delimited(rows, delimiter=";"),
    "t.tsv": lambda rows: delimited(rows, delimiter="\t"),
    "t.csv.gz": lambda rows: gzip.compress(delimited(rows)),
    "t.zip": lambda rows: zipped(
        {"a/t.csv": delimited(rows), "__MACOSX/a/._t.csv": b"\0", "README.md": "Hi"}
    ),
    "t.json": lambda rows: json.dumps(records(rows), ensure_ascii=False).encode(),
    "t.jsonl": lambda rows: json_lines(records(rows)),
    "t.jsonl.gz": lambda rows: gzip.compress(json_lines(records(rows))),
    "t.parquet": lambda rows: pd.DataFrame(records(rows)).to_parquet(),
    "t.xlsx": xlsx,
    "t.xlsx.zip": lambda rows: zipped({"t.xlsx": xlsx(rows)}),
    "t.ods": ods,
    "t.xls": xls,
}


def rows_of(path, content, *wanted):
    """The header and the rows that are read from a file with this content."""
    path.write_bytes(content)
    table = Table(Source(path), wanted)
    return [table.header, *(cells for _, cells in table.rows())]


def messages_of(path, content, names=("text",)):
    path.write_bytes(content)
    table = Table(Source(path), names)
    return [text for numbers, columns in table.chunks() for text in table.messages(numbers, columns, names)]


def added(path, content=None, **settings):
    """The prepared table, which `add` and the pipeline, given what `add` wrote, must read alike."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else WRITERS[path.name](content))
    prepared, found = read_files([path], Columns(**{"text": "text", "labels": ["need"]} | settings))
    again, _ = read_files([path], Columns(**found.model_dump()))
    assert again.table.equals(prepared.table)
    return prepared
