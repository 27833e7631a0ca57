import datetime
import io
import re
import zipfile

import pytest
from openpyxl import Workbook

from reliefbench import ReliefbenchError
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tables.writers import writer_for
from tests.tables.files import WRITERS, added, ods, rows_of, xlsx, zipped
from tests.tables.test_formats import ROWS


def test_merged_cells_give_each_row_their_value(tmp_path):
    rows = [
        [*row, event] for row, event in zip(ROWS, ["event", "a", *[None] * 5, "b", *[None] * 5], strict=True)
    ]
    table = added(tmp_path / "t.xlsx", xlsx(rows, ["C2:C7", "C8:C13"]), group="event").table
    assert list(table["group"]) == ["a"] * 6 + ["b"] * 6


@pytest.mark.parametrize("merges", [["A1:A2", "B1:C1"], ["B1:C1"]])
def test_a_header_of_two_rows_is_one_header(merges, tmp_path):
    content = xlsx([["text", "Needs"], [None, "water", "food"], ["help", 1, 0]], merges)
    for wanted in (["text"], ["text", "water", "food"]):
        assert rows_of(tmp_path / "t.xlsx", content, *wanted) == [["text", "water", "food"], ["help", 1, 0]]


def test_names_that_repeat_under_two_headings_take_their_heading(tmp_path):
    rows = [
        ["Week 3"],
        ["text", "Ana", None, "Raj"],
        [None, "water", "food", "water", "tents"],
        ["help", 1, 0, 0, 1],
    ]
    found = rows_of(tmp_path / "t.xlsx", xlsx(rows, ["A1:E1", "A2:A3", "B2:C2", "D2:E2"]), "text")
    assert found == [["text", "Ana.water", "food", "Raj.water", "tents"], rows[3]]


def test_a_row_that_is_two_tall_is_one_row(tmp_path):
    content = xlsx([["id", "text"], [7, "help"], [], [8, "more"]], ["A2:A3", "B2:B3"])
    assert rows_of(tmp_path / "t.xlsx", content, "text") == [["id", "text"], [7, "help"], [8, "more"]]


def test_a_column_merged_across_is_one_column(tmp_path):
    content = xlsx([["text", None, "need"], ["help", None, "water"]], ["A1:B1", "A2:B2"])
    assert rows_of(tmp_path / "t.xlsx", content, "text") == [["text", "", "need"], ["help", "help", "water"]]


def test_a_cell_gives_its_saved_value_whatever_its_number_format(tmp_path, caplog):
    cells = ["a_x000D_\nb", 7, 12, "#N/A", "=A1", "=A2", "=A3", 2.5, datetime.datetime(2026, 3, 1, 9)]

    def saved(xml):
        xml = re.sub(rb"><f>A1</f><v ?/>", b' t="str"><f>A1</f><v>water</v>', xml)
        return re.sub(rb"><f>A2</f><v ?/>", b' t="str"><f>A2</f><v></v>', xml)

    content = xlsx(
        [["text", *"bcdefghi"], cells], formats={"B2": "00000", "C2": '"ID-"000'}, edit=saved, formulas=True
    )
    values = ["a\r\nb", 7, 12, None, "water", None, None, *cells[-2:]]
    assert rows_of(tmp_path / "t.xlsx", content, "text")[1] == values
    assert "2 cell(s) hold an error, or a formula with no saved result" in caplog.text


def test_an_ods_sheet_may_have_a_merged_title_but_no_merged_rows(tmp_path):
    cell = b'<table:table-cell office:value-type="string" table:number-rows-spanned="%d"><text:p>a</text:p>'
    end = b"</table:table-cell>"
    assert rows_of(tmp_path / "t.ods", ods([[cell % 1 + end], *ROWS]), "text") == ROWS
    with pytest.raises(ReliefbenchError, match=r"merged over several rows\. Save it as \.xlsx"):
        rows_of(tmp_path / "t.ods", ods([*ROWS, [cell % 2 + end]]), "text")


@pytest.mark.parametrize(
    ("name", "spell"),
    [("t.xlsx", lambda i: (1234567890123 + i) * 10**6), ("t.csv", lambda i: f"1.2{i:02}57E+18")],
)
def test_an_id_that_excel_has_rounded_gets_a_warning(name, spell, tmp_path, caplog):
    added(tmp_path / name, [[*row, spell(i) if i else "id"] for i, row in enumerate(ROWS)], id="id")
    assert re.search('column (3|"id") has numbers of more than 15 digits, which Excel rounds', caplog.text)


@pytest.mark.parametrize("name", ["t.xlsx", "t.ods", "t.xls"])
def test_a_message_keeps_its_lines_after_a_phone_number(name, tmp_path):
    rows = [["text"], ["0700123456\nWe need water"], ["#SOS\nWe need food"]]
    assert rows_of(tmp_path / name, WRITERS[name](rows), "text") == rows


def test_a_table_may_start_anywhere_on_its_sheet(tmp_path):
    content = xlsx([[], [], [None, "text"], [None, "help"]])
    assert rows_of(tmp_path / "t.xlsx", content, "text") == [["", "text"], [None, "help"]]


def test_a_zip_whose_headers_give_a_part_two_times_is_read(tmp_path):
    content = bytearray(xlsx(ROWS))
    part = zipfile.ZipFile(io.BytesIO(content)).getinfo("xl/workbook.xml")
    content[part.header_offset + 10] ^= 1  # the time in the part's own header
    assert rows_of(tmp_path / "t.xlsx", bytes(content), "text") == ROWS


def test_hidden_rows_are_read_and_said_to_be(tmp_path, caplog):
    content = xlsx(ROWS, edit=lambda xml: xml.replace(b'<row r="13"', b'<row hidden="1" r="13"'))
    assert rows_of(tmp_path / "t.xlsx", content, "text") == ROWS
    assert "1 hidden row(s) are read too (row 13)" in caplog.text


def test_a_hidden_sheet_is_said_to_be_read(tmp_path, caplog):
    book = Workbook()
    sheet = book.create_sheet("Old")
    sheet.append(["text"])
    sheet.sheet_state = "hidden"
    book.save(content := io.BytesIO())
    rows_of(tmp_path / "t.xlsx", content.getvalue(), "text")
    assert 'from the hidden sheet "Old"' in caplog.text


def with_stray_cell(place, value="x", number_format="General"):
    sheet = (book := Workbook()).active
    for row in ROWS:
        sheet.append(row)
    sheet[place] = value
    sheet[place].number_format = number_format
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "extent"),
    [
        ("t.xlsx", with_stray_cell("CV499000"), "row 499,000 and column 100"),
        ("t.xlsx", with_stray_cell("Z1048576"), "row 1,048,576 and column 26"),
        ("t.xlsx", with_stray_cell("XFD3000"), "row 3,000 and column 16,384"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_stray_cell_far_from_the_table_is_refused(name, content, extent, tmp_path):
    with pytest.raises(ReliefbenchError, match=f"{extent}, but most of that area is empty"):
        rows_of(tmp_path / name, content, "text")


def test_a_far_cell_that_has_only_a_style_does_no_harm(tmp_path):
    assert rows_of(tmp_path / "t.xlsx", with_stray_cell("CV499000", None, "0.00"), "text") == ROWS


@pytest.mark.parametrize(
    "text", ["help " * 19_000, "🌊" * 17_000, "=\x0b" * 9_000], ids=["long", "emoji", "escapes"]
)
def test_a_text_that_is_too_long_for_a_cell_is_whole_on_another_sheet(text, tmp_path, caplog):
    with (path := tmp_path / "t.xlsx").open("wb") as file:
        writer_for(path)(file, ["text"], [[["short", text, "a" * 32_767]]])
    first, cut, longest = (cells[0] for _, cells in Table(Source(path), ["text"]).rows())
    assert (first, len(longest), cut[:4000]) == ("short", 32_767, text[:4000])
    assert cut.endswith('is whole on the sheet "Long texts", as row 3.]')
    _, (_, (row, *pieces)) = Table(Source(path, sheet="Long texts", has_header=False)).rows()
    assert (row, "".join(pieces)) == (3, text)
    assert "row 3 of the output is too long for Excel" in caplog.text


def with_shared_texts(texts, numbers):
    """A workbook as Excel writes it, whose cells name their texts by number."""
    with zipfile.ZipFile(io.BytesIO(xlsx([["text"], *([number] for number in numbers)]))) as archive:
        parts = {name: archive.read(name).replace(b't="n"', b't="s"') for name in archive.namelist()}
    items = "".join(f"<si><t>{text}</t></si>" for text in texts)
    return zipped(parts | {"xl/sharedStrings.xml": f"<sst>{items}</sst>".encode()})


def test_a_text_that_is_stored_once_counts_for_each_cell_that_has_it(tmp_path, monkeypatch):
    monkeypatch.setattr("reliefbench.tables.compression.MAX_UNPACKED", 100_000)
    texts = ["help", "a" * 1000]
    assert len(rows_of(tmp_path / "t.xlsx", with_shared_texts(texts, [0] * 199 + [1]), "text")) == 201
    with pytest.raises(ReliefbenchError, match="unpacks to more than the limit"):
        rows_of(tmp_path / "t.xlsx", with_shared_texts(texts, [1] * 200), "text")
