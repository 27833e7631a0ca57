import datetime
import gzip
import json
import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reliefbench import ReliefbenchError
from reliefbench.tables.sources import Source
from reliefbench.tables.table import MissingColumn, Table
from reliefbench.workspace.sample.texts import delimited
from tests.tables.files import WRITERS, added, json_lines, ods, records, xlsx, zipped

NEEDS = ["water", "food", "shelter"] * 4
ROWS = [["text", "need"], *([f"Camp {i} asks", need] for i, need in enumerate(NEEDS))]
TEXTS = [text for text, _ in ROWS[1:]]


def rows_of(path, content, *wanted):
    path.write_bytes(content)
    table = Table(Source(path), wanted)
    return [table.header, *(cells for _, cells in table.rows())]


LETTERS = st.characters(exclude_categories=["Cc", "Cs", "Cn"]) | st.sampled_from('""\',;|\t\n \\पानी水ماء🌊')
CELLS = st.text(LETTERS, min_size=1, max_size=12).filter(str.strip)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    body=st.integers(2, 4).flatmap(
        lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n), min_size=1, max_size=6)
    )
)
def test_any_table_reads_back_from_any_format(name, body, tmp_path_factory):
    header = ["text", "need", "संदेश", 'a, "b"'][: len(body[0])]
    path = tmp_path_factory.getbasetemp() / name
    assert rows_of(path, WRITERS[name]([header, *body]), "text", "need") == [header, *body]


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "edits",
    [
        {0: '"Urgent" help'},
        {1: '"Help now', 7: 'by tonight"'},
        {4: '"Never closed'},
        {2: '"a', 4: 'b"', 5: '5" nails'},
    ],
)
def test_quotation_marks_in_a_file_without_quoting_stay_text(edits, separator, tmp_path, caplog):
    texts = [edits.get(i, text) for i, text in enumerate(TEXTS)]
    lines = [separator.join(row) for row in [ROWS[0], *zip(texts, NEEDS, strict=True)]]
    assert list(added(tmp_path / "t.tsv", "\r\n".join(lines).encode()).table["text"]) == texts
    assert "each line is read as a row" in caplog.text


def test_a_cell_that_may_have_swallowed_rows_is_named_where_the_lines_do_not_settle_it(tmp_path, caplog):
    rows = [*ROWS, ["one, two", "food"], ["a,water\nb,food\nc", "water"]]
    assert len(added(tmp_path / "t.csv", rows).table) == 14
    assert "row 15: one cell in quotation marks holds 3 lines that look like rows" in caplog.text


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("tags", [["#description", "#sector"], ["", "#sector +cluster"], [" #X_a+b", "#y"]])
def test_a_row_of_hxl_tags_is_no_message(tags, name, tmp_path):
    assert list(added(tmp_path / name, [ROWS[0], tags, *ROWS[1:]]).table["text"]) == TEXTS


def test_a_space_after_each_comma_is_no_part_of_a_cell(tmp_path):
    content = b'id, text, need\n1, "help, now", "water"\n2, help, food'
    assert rows_of(tmp_path / "t.csv", content, "text")[1:] == [
        ["1", "help, now", "water"],
        ["2", "help", "food"],
    ]


def test_a_first_message_that_is_a_hashtag_stays(tmp_path):
    assert rows_of(tmp_path / "t.csv", b"text\n#flood\nhelp\n", "text") == [["text"], ["#flood"], ["help"]]


def test_a_cell_that_says_text_is_not_taken_for_the_header(tmp_path):
    body = "\n".join(f"{i},help {i},{kind}" for i, kind in enumerate(["sms", "sms", "text", "sms"]))
    (path := tmp_path / "inbox.csv").write_text(f"id,message,type\n{body}")
    table = Table(Source(path), any_of=["text", "message"])
    assert (table.found, len(list(table.rows()))) == ("message", 4)
    path.write_text(f"id,body,type\n{body}")
    with pytest.raises(MissingColumn, match='no column "text" or "message"'):
        Table(Source(path), any_of=["text", "message"])


NESTED = [{"data": {"id": i, "sms": {"text": text}}, "need": need} for i, (text, need) in enumerate(ROWS[1:])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", json_lines(NESTED)),
        ("lines.json", json_lines(NESTED)),
        ("answer.json", json.dumps({"count": 12, "next": None, "results": NESTED}).encode()),
        ("t.parquet", pd.DataFrame(NESTED).to_parquet()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nested_fields_are_named_by_their_path_and_the_columns_stay_whole(name, content, tmp_path):
    table = added(tmp_path / name, content, text="data.sms.text", id="data.id").table
    assert (list(table["text"]), table["id"][11]) == (TEXTS, "11")
    assert Table(Source(tmp_path / name), ["need"]).header == ["data", "need"]


def annotation(*choices, **more):
    return {"result": [{"from_name": "need", "type": "choices", "value": {"choices": list(choices)}}]} | more


def test_label_studios_export_gives_a_column_for_each_question(tmp_path, caplog):
    tasks = [
        {"id": i, "data": {"text": t}, "annotations": [annotation(n)]} for i, (t, n) in enumerate(ROWS[1:])
    ]
    tasks[0]["annotations"].append(annotation("food", was_cancelled=True))
    tasks[1]["annotations"] = []
    prepared = added(tmp_path / "t.json", json.dumps(tasks).encode(), empty_labels="skip")
    assert (list(prepared.table["need"]), caplog.text) == (NEEDS[:1] + NEEDS[2:], "")
    tasks[1]["annotations"] = [annotation("water"), annotation("food", "shelter")]
    table = added(tmp_path / "t.json", json.dumps(tasks).encode(), text="data.text").table
    assert list(table[["food", "shelter", "water"]].sum()) == [4, 5, 4]
    assert "annotations disagree" in caplog.text


def test_half_an_emoji_becomes_the_replacement_character(tmp_path):
    rows = [*ROWS, ["cut \ud83d", "food"], ["\udc00 whole 🌊 \\ud83d \uffff", "food"]]
    texts = added(tmp_path / "t.jsonl", rows).table["text"]
    assert list(texts[-2:]) == ["cut \ufffd", "\ufffd whole 🌊 \\ud83d \uffff"]


def test_a_zip_of_several_tables_goes_by_the_header_and_then_by_the_name(tmp_path):
    members = {"notes.csv": b"a,b\n1,2", "one.csv": delimited(ROWS)}
    assert len(added(tmp_path / "t.zip", zipped(members)).table) == 12
    with pytest.raises(ReliefbenchError, match=r"one\.csv, two\.csv\. Choose one with --sheet"):
        added(tmp_path / "t.zip", zipped(members | {"two.csv": delimited(ROWS[:10])}))
    assert len(added(tmp_path / "t.zip", sheet="two.csv").table) == 9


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


def test_a_sheet_reads_as_it_is_shown(tmp_path, caplog):
    cells = ["a_x000D_\nb", 7, 12, "#N/A", "=A1", "=A2", "=A3", 2.5, datetime.datetime(2026, 3, 1, 9)]

    def saved(xml):
        xml = re.sub(rb"><f>A1</f><v ?/>", b' t="str"><f>A1</f><v>water</v>', xml)
        return re.sub(rb"><f>A2</f><v ?/>", b' t="str"><f>A2</f><v></v>', xml)

    content = xlsx([["text", *"bcdefghi"], cells], formats={"B2": "00000", "C2": '"ID-"000'}, edit=saved)
    shown = ["a\r\nb", "00007", "ID-012", "#N/A", "water", None, "=A3", *cells[-2:]]
    assert rows_of(tmp_path / "t.xlsx", content, "text")[1] == shown
    assert "formulas with no saved result (1)" in caplog.text


def test_an_ods_sheet_shows_its_merged_cells_and_its_zeros(tmp_path):
    merged = b'<table:table-cell office:value-type="string" table:number-rows-spanned="2" '
    merged += b'table:number-columns-spanned="0"><text:p>a</text:p>'
    padded = b'<table:table-cell office:value-type="float" office:value="7"><text:p>007</text:p>'
    end, covered = b"</table:table-cell>", b"<table:covered-table-cell/>"
    content = ods([["event", "text"], [merged + end, padded + end], [covered, "help"]])
    assert rows_of(tmp_path / "t.ods", content, "text")[1:] == [["a", "007"], ["a", "help"]]


@pytest.mark.parametrize(
    ("name", "spell"),
    [("t.xlsx", lambda i: (1234567890123 + i) * 10**6), ("t.csv", lambda i: f"1.2{i:02}57E+18")],
)
def test_an_id_that_excel_has_rounded_gets_a_warning(name, spell, tmp_path, caplog):
    added(tmp_path / name, [[*row, spell(i) if i else "id"] for i, row in enumerate(ROWS)], id="id")
    assert 'column "id" has numbers of more than 15 digits, which Excel rounds' in caplog.text


def far(cell):
    return xlsx(ROWS, edit=lambda xml: xml.replace(b'r="B13"', b'r="%s"' % cell))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.xlsx", xlsx(ROWS)[:2000], "cannot be read as a workbook"),
        ("t.xlsx", xlsx(ROWS, edit=lambda xml: xml[:900]), "cannot be read as a workbook"),
        ("t.xls", WRITERS["t.xls"](ROWS)[:1100], "cannot be read as a workbook"),
        ("t.xlsx", far(b"ZZZ13"), "beyond the rows and columns that Excel holds"),
        ("t.xlsx", far(b"CA1048576"), "its filled cells span more than the limit"),
        ("t.csv.gz", gzip.compress(delimited(ROWS))[:-20], "cannot be unpacked"),
        ("t.zip", b"PK", "cannot be unpacked"),
        ("t.zip", zipped({"a.jpg": b""}), "holds no table"),
        ("t.tar.gz", gzip.compress(b""), "has none of the suffixes"),
        ("t.json", json.dumps(records(ROWS)).encode()[:-9], "is not JSON"),
        ("t.json", b"[" * 10**5, "deeper than the limit of 50"),
        ("t.jsonl", b'{"text": ' + b"[" * 60 + b"]" * 60 + b"}", "deeper than the limit of 50"),
        ("t.jsonl", json_lines([dict.fromkeys(range(20_000))]), "20,000 fields, over the limit of 16,384"),
        ("t.csv", b"text,need\ncaf\xe9,water", "cp1252 for .* utf-16 for .* cp850 for .* does not say which"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, content, message, tmp_path):
    with pytest.raises(ReliefbenchError, match=message):
        added(tmp_path / name, content)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.zip", "t.xlsx", "t.ods", "t.parquet"])
def test_each_compressed_form_is_held_to_the_limit_on_its_unpacked_size(name, tmp_path, monkeypatch):
    monkeypatch.setattr("reliefbench.tables.compression.MAX_UNPACKED", 50_000)
    with pytest.raises(ReliefbenchError, match="unpacks to more than the limit"):
        added(tmp_path / name, [*ROWS, *([letter * 30_000, "food"] for letter in "ab")])
