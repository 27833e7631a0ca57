import datetime
import json

import pandas as pd
import pytest
from openpyxl import Workbook

from reliefbench import ReliefbenchError
from reliefbench.config.columns import Columns
from reliefbench.config.params import Params
from reliefbench.datasets.table import read_files
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.workspace.sample.texts import delimited
from stages import prepare

TEXTS = ["NA", "None", "007", 'two\nlines, "quoted"; here', "=1+1", "café"]
ROWS = [[text, str(i % 2), str(i // 3)] for i, text in enumerate(TEXTS)]
HEADER = ["message", "water", "food"]


def read(tmp_path, content, name="messages.csv", labels=("water", "food"), **settings):
    path = tmp_path / name
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else delimited(content))
    return read_files([path], Columns(text="message", labels=list(labels), ids="rows", **settings))[0]


def spelt(no, yes):
    return [HEADER, *([text, *(yes if cell == "1" else no for cell in cells)] for text, *cells in ROWS)]


def workbook(path, *sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cells in sheet.iter_rows():
            for cell in cells:
                if cell.data_type == "f":  # a message that starts with =, and no formula
                    cell.data_type = "s"
    book.save(path)


def assert_clean(prepared):
    expected = {"id": list("123456"), "text": TEXTS, "water": [0, 1] * 3, "food": [0] * 3 + [1] * 3}
    assert prepared.table.to_dict("list") == expected


FORMS = {
    "clean": delimited([HEADER, *ROWS], lineterminator="\n"),
    "semicolons": delimited([HEADER, *ROWS], delimiter=";"),
    "tabs": delimited([HEADER, *ROWS], delimiter="\t"),
    "a BOM": delimited([HEADER, *ROWS], "utf-8-sig"),
    "CRLF inside quotes too": delimited([HEADER, *ROWS], lineterminator="\n").replace(b"\n", b"\r\n"),
    "empty rows": delimited([[], HEADER, ["", "", ""], *ROWS[:2], [], [" "], *ROWS[2:], []]),
    "a title": delimited([["Messages, week 3; final"], ["message"], [], HEADER, *ROWS], delimiter=";"),
    "spaces and case in headers": delimited([[" Message", "WATER ", "Food\xa0"], *ROWS]),
    "empty columns": delimited([["", *row, "", ""] for row in [HEADER, *ROWS]]),
    "yes and no": delimited(spelt(" No", "YES ")),
    "true and false": delimited(spelt("False", "TRUE")),
    "1.0 and 0.0": delimited(spelt("0.0", "1.0")),
    "exponents and full-width digits": delimited(spelt("0.00E+00", "\uff11")),
    "1,0 and 0,0": delimited(spelt("0,0", "1,0"), delimiter=";"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(form, tmp_path):
    assert_clean(read(tmp_path, FORMS[form]))


def test_excel_json_lines_and_parquet_read_as_the_clean_file(tmp_path):
    header, *rows = spelt(0, True)
    workbook(tmp_path / "m.XLSX", [["notes"]], [["A title"], [], header, *rows])
    assert_clean(read(tmp_path, None, "m.XLSX"))
    assert_clean(
        read(
            tmp_path,
            "\n\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows).encode(),
            "m.jsonl",
        )
    )
    assert_clean(read(tmp_path, pd.DataFrame(spelt(0.0, 1.0)[1:], columns=header).to_parquet(), "m.parquet"))


def test_two_sheets_with_the_columns_need_a_choice(tmp_path):
    workbook(tmp_path / "m.xlsx", [HEADER, ROWS[0]], [HEADER, *ROWS])
    with pytest.raises(ReliefbenchError, match="Sheet1, Sheet2. Choose one with --sheet"):  # noqa: RUF043
        read(tmp_path, None, "m.xlsx")
    assert_clean(read(tmp_path, None, "m.xlsx", sheet="sheet2"))


def test_among_sheets_the_earlier_of_the_usual_names_decides(tmp_path):
    workbook(tmp_path / "m.xlsx", [["text"], ["a note"]], [HEADER, *ROWS])
    assert Table(Source(tmp_path / "m.xlsx"), any_of=["message", "text"]).header == HEADER


def test_several_files_join_by_column_name(tmp_path):
    (tmp_path / "a.csv").write_bytes(delimited([HEADER, *ROWS[:3]]))
    (tmp_path / "b.tsv").write_bytes(delimited([row[::-1] for row in [HEADER, *ROWS[3:]]], delimiter="\t"))
    assert_clean(read_files([tmp_path], Columns(text="message", ids="rows"))[0])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_an_option_that_the_error_names(encoding, tmp_path):
    with pytest.raises(ReliefbenchError, match=r"messages\.csv is not in the encoding utf-8.*--encoding"):
        read(tmp_path, delimited([HEADER, *ROWS], encoding))
    assert_clean(read(tmp_path, None, encoding=encoding))


CLEAN = FORMS["clean"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(b"water", b"watr"), 'messages.csv has no column "water". Did you mean "watr"?'),
        (CLEAN + b"x,maybe,1\n", 'messages.csv, row 8, column "water": found "maybe", expected yes or no'),
        (CLEAN + b"x,2,1\n", 'row 8, column "water": found "2"'),
        (
            CLEAN + b"x,,1\n",
            'row 8, column "water": the cell is empty, expected a label. Fill it in, or add --empty-labels',
        ),
        (CLEAN + b"x, y,0,1\n", 'row 8: found "1" beyond the header\'s 3 columns'),
        (CLEAN + b'"open,0,1\nnext,0,1\n', "row 8: a quotation mark is not closed"),
        (CLEAN + b"x" * 100_001 + b",0,1\n", "row 8: a cell is over the limit of 100,000 characters"),
        (CLEAN.replace(b"food", b"food,Water"), 'columns 2 and 4 are both "water"'),
        (b"message,water,food\n", "has a header, and no row"),
        (b"\n", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_gets_the_file_the_place_and_the_way_out(content, message, tmp_path):
    with pytest.raises(ReliefbenchError) as failure:
        read(tmp_path, content)
    assert message in str(failure.value)


def test_empty_labels_and_texts_are_handled_as_asked_and_counted(tmp_path):
    content = CLEAN + b"x,,1\ny,,\n ,1,1\n"
    skipped, none = (read(tmp_path, content, empty_labels=choice) for choice in ("skip", "none"))
    assert (skipped.table["water"].isna().sum(), len(skipped.table)) == (1, 7)
    assert (skipped.counts["left out: no label"], skipped.counts["left out: no text"]) == (1, 1)
    assert list(none.table["water"][6:]) == [0, 0]


def one_column(tmp_path, cells, **settings):
    return read(
        tmp_path,
        [["message", "Need"], *([f"m{i}", cell] for i, cell in enumerate(cells))],
        labels=["need"],
        **settings,
    )


def test_classes_take_their_most_frequent_spelling(tmp_path):
    prepared = one_column(tmp_path, ["Water", "Water", " water ", "None", "None", "NONE"])
    assert list(prepared.table["need"]) == ["Water"] * 3 + ["None"] * 3
    assert one_column(tmp_path, ["0", "1.0"] * 20 + ["2"] * 3).labels == {"need": ["0", "1", "2"]}


@pytest.mark.parametrize(
    "both", ["water;food", " Food ; WATER;", "water|food", "['water', 'food']", '["water","food"]']
)
def test_a_column_of_lists_gives_a_label_for_each_item(both, tmp_path):
    alone = "['water']" if "[" in both else "water"
    assert one_column(tmp_path, [both, alone] * 3).table[["food", "water"]].to_dict("list") == {
        "food": [1, 0] * 3,
        "water": [1] * 6,
    }


def test_commas_could_be_a_list_or_a_class_so_the_user_says_which(tmp_path):
    cells = ["water, food", "water"] * 3
    with pytest.raises(ReliefbenchError, match="could be one class or a list"):
        one_column(tmp_path, cells)
    assert list(one_column(tmp_path, cells, separator=",").labels) == ["food", "water"]
    assert one_column(tmp_path, cells, form="classes").labels == {"need": ["water", "water, food"]}


def test_a_class_too_rare_to_split_is_named_or_skipped(tmp_path):
    cells = ["water", "food"] * 3 + ["watr"]
    with pytest.raises(
        ReliefbenchError,
        match=r'row 8, column "need": 1 class has fewer than 3 rows: "watr".*--rare-classes skip',
    ):
        one_column(tmp_path, cells)
    assert len(one_column(tmp_path, cells, rare_classes="skip").table) == 6


def test_limits_on_classes_and_size_are_refused(tmp_path, monkeypatch):
    with pytest.raises(ReliefbenchError, match="1,001 classes, over the limit of 1,000"):
        one_column(tmp_path, [f"c{i}" for i in range(1001)])
    monkeypatch.setattr("reliefbench.tables.columns.MAX_TEXT_BYTES", 10)
    with pytest.raises(ReliefbenchError, match="the text read is over the limit"):
        read(tmp_path, CLEAN)
    monkeypatch.setattr("reliefbench.tables.rows.MAX_BYTES", 10)
    with pytest.raises(ReliefbenchError, match="GB is over the limit"):
        read(tmp_path, CLEAN)


def with_column(tmp_path, role, cells, **settings):
    rows = [[*row, cell] for row, cell in zip([HEADER, *ROWS], ["extra", *cells * 3], strict=True)]
    return list(read(tmp_path, rows, **{role: "extra"}, **settings).table[role][:2])


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-03-04", "2025-03-25"],
        ["04/03/2025", "25/03/2025"],
        ["3/4/25", "3/25/25"],
        ["4.3.2025 00:00", "25.3.2025"],
        ["4 March 2025", "Mar 25, 2025"],
        ["2025-03-04T02:00:00+02:00", "20250325"],
    ],
)
def test_dates_read_alike_in_each_spelling(cells, tmp_path):
    assert with_column(tmp_path, "date", cells) == [
        datetime.datetime(2025, 3, 4),
        datetime.datetime(2025, 3, 25),
    ]


@pytest.mark.parametrize(
    ("role", "cells", "message"),
    [
        ("date", ["03/04/2025", "05/06/2025"], 'row 2, column "extra": found "03/04/2025".*--date-order'),
        ("date", ["25/03/2025", "03/25/2025"], "--date-order"),
        ("date", ["2025-03-04", "45720"], 'found "45720".*expected a date'),
        ("date", ["2025-03-04", "March"], 'found "March".*expected a date'),
        ("split", ["train", "tset"], 'found "tset".*expected train, validation or test'),
        ("id", ["a", "b"], 'row 4, column "extra": found "a".*earlier row'),
    ],
)
def test_a_doubtful_date_split_or_id_is_refused(role, cells, message, tmp_path):
    with pytest.raises(ReliefbenchError, match=message):
        with_column(tmp_path, role, cells)


def test_roles_read_in_any_case_and_the_date_order_can_be_stated(tmp_path):
    assert with_column(tmp_path, "split", ["TRAIN", " Dev"]) == ["train", "validation"]
    assert len(set(with_column(tmp_path, "group", ["Haiti ", "haiti"]))) == 1
    assert with_column(tmp_path, "date", ["03/04/2025"] * 2, date_order="day-first")[0].month == 4


@pytest.mark.parametrize(
    ("time", "utc"),
    [
        ("9:00:00 AM GMT+3", "06:00"),
        ("9:00:00\u202fAM UTC-03:30", "12:30"),
        ("09:00 GMT+0545 (Nepal Time)", "03:15"),
        ("9:00:00 AM EST", "14:00"),
        ("1:00:00 PM EAT", "10:00"),
        ("09:00 UTC", "09:00"),
        ("09:00 -0800 (PST)", "17:00"),
    ],
)
def test_a_time_is_read_in_its_zone(time, utc, tmp_path):
    assert f"{with_column(tmp_path, 'date', [f'2026/03/01 {time}'] * 2)[0]:%F %R}" == f"2026-03-01 {utc}"


@pytest.mark.parametrize("zone", ["PST", "CST", "CDT", "MST", "IST", "BST", "AST", "(PST)", "pst"])
def test_a_zone_that_means_several_things_needs_its_offset(zone, tmp_path):
    cells = [f"2026/03/01 9:00 AM {zone}"] * 2
    letters = zone.strip("()").upper()
    with pytest.raises(ReliefbenchError, match=f"{letters} does not name one time zone.*--time-zones"):
        with_column(tmp_path, "date", cells)
    assert with_column(tmp_path, "date", cells, time_zones=f"{letters}=+8")[0].hour == 1
    with pytest.raises(ReliefbenchError, match="expected a zone and its offset"):
        with_column(tmp_path, "date", cells, time_zones="Asia/Manila")


def test_a_column_named_with_a_placeholder_is_written_so_that_dvc_leaves_it():
    written = Columns(text="Does ${name} need it?", labels=["${x}"]).model_dump(exclude_unset=True)
    assert "${" not in str(written)
    assert (Columns(**written).text, Columns(**written).labels) == ("Does ${name} need it?", ["${x}"])


@pytest.mark.parametrize(
    ("last", "settings", "key"),
    [
        (b"x,,1,a", {}, "empty_labels: skip"),
        (b"x,maybe,1,a", {}, "form: classes"),
        (b"x,2,1,a", {"form": "classes"}, "rare_classes: skip"),
        (b"x,1,1,a", {"id": "extra"}, "id"),
        (b"x,1,1,a", {"date": "extra"}, "date_order: day-first"),
        (b"x,1,1,a", {"split_by_file": True}, "split_by_file"),
        (b"caf\xe9,1,1,a", {}, "encoding"),
    ],
)
def test_an_error_in_the_pipeline_names_the_key_and_no_flag(last, settings, key, tmp_path):
    rows = [[*HEADER, "extra"], *([*row, "03/04/2026"] for row in ROWS)]
    (tmp_path / "m.csv").write_bytes(delimited(rows) + last)
    columns = {"text": "message", "labels": ["water", "food"], **settings}
    dataset = {"reader": "table", "path": str(tmp_path / "m.csv"), "columns": columns}
    with pytest.raises(ReliefbenchError) as failure:
        prepare.main(Params.model_validate({"datasets": {"m": dataset}}), "m")
    assert f"`datasets.m.columns.{key}` in params.yaml" in str(failure.value)
    assert " --" not in str(failure.value)
