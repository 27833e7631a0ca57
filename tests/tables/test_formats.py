import gzip
import json
import pickle

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reliefbench import ReliefbenchError
from reliefbench.config.datasets import Dataset
from reliefbench.datasets import read_dataset
from reliefbench.tables.advice import NeedsSetting
from reliefbench.tables.sources import Source
from reliefbench.tables.table import MissingColumn, Table, sheets_of
from reliefbench.workspace.sample.texts import delimited
from tests.tables.files import WRITERS, added, json_lines, messages_of, records, rows_of, xlsx, zipped

NEEDS = ["water", "food", "shelter"] * 4
ROWS = [["text", "need"], *([f"Camp {i} asks", need] for i, need in enumerate(NEEDS))]
TEXTS = [text for text, _ in ROWS[1:]]


LETTERS = st.characters(exclude_categories=["Cc", "Cs", "Cn"]) | st.sampled_from('""\',;|\t\n \\पानी水ماء🌊')
LINES = st.text(LETTERS, min_size=1, max_size=8) | st.sampled_from(
    ["0700123456", "#N/A", "a, b", "a\tb", "a;b"]
)
CELLS = st.lists(LINES, min_size=1, max_size=4).map("\n".join).filter(str.strip)


@pytest.mark.slow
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
        {1: '"Help now', 7: 'by tonight"', 9: '"Urgent" help'},
        {4: '"Never closed'},
        {2: '"a', 4: 'b"', 5: '5" nails'},
    ],
)
def test_quotation_marks_in_a_file_without_quoting_stay_text(edits, separator, tmp_path, caplog):
    texts = [edits.get(i, text) for i, text in enumerate(TEXTS)]
    lines = [separator.join(row) for row in [ROWS[0], *zip(texts, NEEDS, strict=True)]]
    assert list(added(tmp_path / "t.tsv", "\r\n".join(lines).encode()).table["text"]) == texts
    assert "each line is read as a row" in caplog.text


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_valid_file_is_read_as_it_is_though_a_cell_looks_like_rows(separator, tmp_path, caplog):
    rows = [ROWS[0], [f"Hill camp{separator}south\nNo water{separator}food\nCall us", "water"], *ROWS[1:]]
    assert rows_of(tmp_path / "t.csv", delimited(rows, delimiter=separator), "text") == rows
    assert "row 2: 3 lines between quotation marks are read as one cell" in caplog.text


def test_stray_quotation_marks_that_pair_up_join_no_rows_of_a_tsv_file(tmp_path):
    rows = [["text", "place"], ['"we need water', "North"], ["no food", "South"], ['a crack of 3"', "East"]]
    assert rows_of(tmp_path / "t.tsv", "\n".join(map("\t".join, rows)).encode(), "text") == rows


def test_hxl_tags_may_come_after_a_second_row_of_names(tmp_path):
    rows = [ROWS[0], ["What people said", "What they need"], ["#description", "#sector"], *ROWS[1:]]
    assert rows_of(tmp_path / "t.csv", delimited(rows), "text") == ROWS


@pytest.mark.parametrize("more", [{"next": "page/2"}, {"links": {"next": "page/2"}}, {"next": None}])
def test_one_page_of_several_gets_a_warning(more, tmp_path, caplog):
    assert rows_of(tmp_path / "t.json", json.dumps({"results": records(ROWS)} | more).encode()) == ROWS
    assert ("there are more pages" in caplog.text) == ("page/2" in str(more))


@pytest.mark.parametrize("name", ["t.csv", "semicolons.csv", "t.xlsx"])
@pytest.mark.parametrize("rows", [[["help, now", "North"], ["no food", "South"]], [["help"], ["no food"]]])
def test_a_file_with_no_header_keeps_its_first_row(name, rows, tmp_path):
    (path := tmp_path / name).write_bytes(WRITERS[name](rows))
    table = Table(Source(path, has_header=False))
    assert (table.header[0], [cells for _, cells in table.rows()]) == ("column 1", rows)


def test_a_table_that_is_not_read_is_named_and_can_be_opened(tmp_path):
    (path := tmp_path / "t.zip").write_bytes(
        zipped({"a.csv": "text\nhelp", "b.csv": "sms\nfood", "c.csv": ""})
    )
    table = Table(Source(path), ["text"])
    list(table.rows())
    assert table.notes == [f'{path}: only "a.csv" is read. Left out, without its columns: "b.csv".']
    assert [Table(sheet).header for sheet in sheets_of(Source(path))] == [["text"], ["sms"]]


def test_an_error_carries_the_setting_that_would_settle_it(tmp_path):
    with pytest.raises(NeedsSetting) as failure:
        rows_of(tmp_path / "t.csv", b"text\ncaf\xe9", "text")
    error = pickle.loads(pickle.dumps(failure.value))
    assert (error.setting, "cp1252" in error.choices) == ("encoding", True)
    assert "--encoding" in str(error) and "--encoding" not in error.problem


def hugging_face_file(path, cells, feature):
    about = {"huggingface": json.dumps({"info": {"features": {"text": {"_type": "Value"}, "need": feature}}})}
    pq.write_table(pa.table({"text": TEXTS, "need": cells}, metadata=about), path)
    return path


def test_a_hugging_face_file_keeps_its_class_names(tmp_path):
    classes = {"names": ["water", "food", "shelter"], "_type": "ClassLabel"}
    path = hugging_face_file(tmp_path / "t.parquet", [0, 1, 2] * 3 + [0, 1, -1], classes)
    assert list(added(path, empty_labels="skip").table["need"]) == NEEDS[:-1]
    for feature in ([classes], {"feature": classes, "_type": "List"}):
        hugging_face_file(path, [[0], [1, 2], [0, 1]] * 4, feature)
        assert list(added(path).table["water"]) == [1, 0, 1] * 4


def test_an_entry_that_was_written_for_the_numbers_still_reads_them(tmp_path):
    path = hugging_face_file(tmp_path / "t.parquet", [0, 1] * 6, {"names": ["a", "b"], "_type": "ClassLabel"})
    columns = {"text": "text", "labels": ["need"], "form": "yes-no"}
    assert (
        list(read_dataset(Dataset(reader="table", path=str(path), columns=columns)).table["need"])
        == [0, 1] * 6
    )


def test_quotation_marks_that_would_join_two_rows_into_a_short_one_stay_text(tmp_path):
    content = b'text\tneed\n"Help\twater\nNails\t5"\n'
    assert rows_of(tmp_path / "t.tsv", content, "text")[1:] == [['"Help', "water"], ["Nails", '5"']]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.ods", "t.jsonl"])
def test_a_repeated_header_is_left_out_and_counted(name, tmp_path, caplog):
    rows = [*ROWS[:4], ROWS[0], *ROWS[4:8], ["Text ", "NEED"], *ROWS[8:]]
    assert rows_of(tmp_path / name, WRITERS[name](rows), "text") == ROWS
    assert "left out the repeats of the header in row" in caplog.text


def test_files_joined_byte_for_byte_lose_their_boms_headers_and_tags(tmp_path):
    export = '\ufeff"text","need"\r\n#description,#sector\r\nhelp,water\r\n'.encode()
    assert rows_of(tmp_path / "t.csv", export * 3, "text")[1:] == [["help", "water"]] * 3


def test_rows_above_the_header_are_counted(tmp_path, caplog):
    assert rows_of(tmp_path / "t.csv", delimited([["Week 3"], [], ["North"], *ROWS]), "text") == ROWS
    assert "row 4 is read as the header, and the 2 rows above it are left out" in caplog.text


def test_a_second_header_in_another_order_is_refused(tmp_path):
    with pytest.raises(ReliefbenchError, match="row 14: a second header starts here"):
        rows_of(tmp_path / "t.csv", delimited([*ROWS, *(row[::-1] for row in ROWS)]), "text")


def test_a_row_that_shares_only_some_words_with_the_header_is_data(tmp_path):
    rows = [["text", "water", "food"], ["help", "water", "food"], ["text", "water", ""]]
    assert rows_of(tmp_path / "t.csv", delimited(rows), "text") == rows


@pytest.mark.parametrize("line", ["Text", "text", "text, please", "Message; urgent"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_line_of_a_text_file_is_not_taken_for_a_header(line, gap, tmp_path):
    (path := tmp_path / "inbox.txt").write_text(gap.join(["no rice", line, "send tents", "no bread"]))
    with pytest.raises(MissingColumn):
        Table(Source(path), any_of=["text", "message"])
    lines = Table(Source(path, format="lines"), ["text"])
    assert [text for _, (text,) in lines.rows()] == ["no rice", line, "send tents", "no bread"]


@pytest.mark.parametrize("content", [b"text\nhelp\n", b"Week 3\n\nid\ttext\n1\thelp\n"])
def test_a_text_file_may_hold_a_table(content, tmp_path):
    assert messages_of(tmp_path / "inbox.txt", content) == ["help"]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_the_message_is_the_first_filled_cell_of_several_columns(name, tmp_path):
    rows = [["title", "Description", "Description"], ["a", "b", "c"], ["d", " ", "e"], ["f", "", ""]]
    content = WRITERS[name](rows)
    assert messages_of(tmp_path / name, content, ["description", "title"]) == ["b", "e", "f"]
    with pytest.raises(MissingColumn, match='no column "titel"'):
        messages_of(tmp_path / name, content, ["description", "titel"])


PIECES = ["We need ", {"type": "bold", "text": "water"}, ", now"]


@pytest.mark.parametrize("spell", [lambda value: value, json.dumps, str], ids=["nested", "JSON", "pandas"])
@pytest.mark.parametrize(
    "value", [PIECES, ["We need", "water,", "now"], {"id": 7, "text": "We need water, now"}]
)
def test_a_nested_message_is_flattened(value, spell, tmp_path):
    name = "t.csv" if isinstance(spell(value), str) else "t.jsonl"
    content = WRITERS[name]([["id", "text"], [1, spell(value)]])
    assert messages_of(tmp_path / name, content) == ["We need water, now"]


@pytest.mark.parametrize(
    ("name", "spell"),
    [("t.csv", json.dumps), ("t.xlsx", str), ("t.jsonl", json.dumps), ("t.jsonl", dict), ("t.parquet", dict)],
)
def test_a_message_that_cannot_be_flattened_is_refused_with_a_way_out_that_works(name, spell, tmp_path):
    value = spell({"to": "desk", "sms": {"body": "We need water"}})
    content = WRITERS[name]([["id", "text"], [1, value]])
    with pytest.raises(ReliefbenchError, match=r'nested data and not a message.*--text "text\.sms\.body"'):
        messages_of(tmp_path / name, content)
    assert messages_of(tmp_path / name, content, ["text.sms.body"]) == ["We need water"]


def test_brackets_that_people_type_stay_text(tmp_path):
    texts = ["[urgent]", "[1]", "{help}", '["urgent"] we need water', "['tis dry]"]
    assert messages_of(tmp_path / "t.csv", delimited([["text"], *zip(texts)])) == texts


def test_json_with_a_list_for_each_column_has_a_row_for_each_item(tmp_path):
    content = json.dumps({"text": TEXTS, "need": NEEDS}).encode()
    assert rows_of(tmp_path / "t.json", content, "text") == ROWS


def test_a_chunk_ends_at_its_rows_or_its_characters(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(delimited([["text"], *[["a" * 100]] * 3, *[["b"]] * 7]))
    chunks = Table(Source(path), ["text"]).chunks(5, characters=200)
    assert [len(numbers) for numbers, _ in chunks] == [2, 5, 3]


@pytest.mark.parametrize(
    "nest", [lambda texts: texts, lambda texts: pa.StructArray.from_arrays([texts], ["body"])]
)
def test_parquet_that_repeats_a_long_text_is_never_unpacked_whole(nest, tmp_path):
    texts = pa.DictionaryArray.from_arrays([0] * 4000, ["a" * 99_000])
    pq.write_table(pa.table({"text": nest(texts)}), tmp_path / "t.parquet", store_schema=False)
    before = pa.total_allocated_bytes()
    chunks = Table(Source(tmp_path / "t.parquet"), ["text"]).chunks(characters=10**6)
    numbers, _ = next(chunks)
    assert len(numbers) == 11
    assert pa.total_allocated_bytes() - before < 40_000_000  # of 396 MB


def test_the_longer_a_repeated_text_the_fewer_rows_of_parquet_are_unpacked_at_once(tmp_path):
    texts = pa.DictionaryArray.from_arrays([0] * 100, ["a" * 2_000_000])
    pq.write_table(pa.table({"text": texts}), tmp_path / "t.parquet", store_schema=False)
    before = pa.total_allocated_bytes()
    chunks = Table(Source(tmp_path / "t.parquet"), ["text"]).chunks(characters=10**6)
    assert next(chunks)[0] == [1]
    assert pa.total_allocated_bytes() - before < 80_000_000  # of 200 MB


def test_parquet_keeps_its_values_and_types(tmp_path):
    table = pa.table(
        {
            "text": pa.array(["a", None, "b"], pa.large_string()),
            "kind": pa.array(["x", "y", "x"]).dictionary_encode(),
            "tags": [["a", "b"], [], None],
            "user": [{"name": "n", "tags": ["t"]}, None, {"name": None, "tags": []}],
            "pairs": pa.array([[("k", "v")], [], None], pa.map_(pa.string(), pa.string())),
            "bytes": [b"1", b"2", None],
            "json": pa.array(["1", "2", None], pa.json_()),
        }
    )
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=2)
    read = Table(Source(tmp_path / "t.parquet"), ["text"])
    assert [cells for _, cells in read.rows()] == [list(row.values()) for row in table.to_pylist()]
    assert read.types == table.schema.types


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("tags", [["#description", "#sector"], ["", "#sector +cluster"], [" #X_a+b", "#y"]])
def test_a_row_of_hxl_tags_is_no_message(tags, name, tmp_path):
    assert list(added(tmp_path / name, [ROWS[0], tags, *ROWS[1:]]).table["text"]) == TEXTS


def test_a_space_after_each_comma_is_no_part_of_a_cell(tmp_path):
    content = b'id, text, need\n1,"help, now", "water"\n2, help, food'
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


def test_label_studios_export_gives_a_row_for_each_annotation_that_counts(tmp_path):
    annotations = [
        [annotation("water", completed_by=1), annotation("shelter", "food", completed_by={"id": 2})],
        [annotation("food", was_cancelled=True)],
        [annotation("food", completed_by=1), annotation("water", completed_by=2, ground_truth=True)],
    ]
    tasks = [
        {"data": {"text": text}, "annotations": done} for text, done in zip("abc", annotations, strict=True)
    ]
    header, *rows = rows_of(tmp_path / "t.json", json.dumps(tasks).encode(), "text")
    assert header[2:] == ["text", "annotator", "need"]
    expected = [["a", 1, "water"], ["a", 2, ["food", "shelter"]], ["b", None, None], ["c", 2, "water"]]
    assert [row[2:] for row in rows] == expected


def test_half_an_emoji_becomes_the_replacement_character(tmp_path):
    rows = [*ROWS, ["cut \ud83d", "food"], ["\udc00 whole 🌊 \\ud83d \uffff", "food"]]
    texts = added(tmp_path / "t.jsonl", rows).table["text"]
    assert list(texts[-2:]) == ["cut \ufffd", "\ufffd whole 🌊 \\ud83d \uffff"]


def test_a_zip_of_several_tables_goes_by_the_header_and_then_by_the_name(tmp_path):
    members = {"notes.csv": b"a,b\n1,2", "one.csv": delimited(ROWS)}
    assert rows_of(tmp_path / "t.zip", zipped(members), "text") == ROWS
    with pytest.raises(ReliefbenchError, match=r"one\.csv, two\.csv\. Choose one with --sheet"):
        rows_of(tmp_path / "t.zip", zipped(members | {"two.csv": delimited(ROWS[:10])}), "text")
    assert len(list(Table(Source(tmp_path / "t.zip", sheet="two.csv"), ["text"]).rows())) == 9


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.xlsx", xlsx(ROWS)[:2000], "cannot be read as a workbook"),
        ("t.xlsx", xlsx(ROWS, edit=lambda xml: xml[:900]), "cannot be read as a workbook"),
        ("t.xls", WRITERS["t.xls"](ROWS)[:1100], "cannot be read as a workbook"),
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
