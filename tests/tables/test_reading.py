import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError
from forest_core.findings import OpenQuestionsError, RefusalError
from forest_core.tables import reading, text_files
from forest_core.tables.answers import FileOptions
from forest_core.tables.reading import read_table

HEADERS = ["Parcela", "Espécie", "DAP (cm)", "Árvores/ha"]
ROWS = [["001", "NA", 12.5, 1250], ["1.10", "Ipê; roxo", 8.25, 980], ["7", 'Pau, "ferro"', 30.0, 12000]]
CLEAN = "plot,dbh,height\n1,12.5,20\n2,14,21.5\n3,9.5,17\n"


def assert_is_the_table(table, rows=ROWS):
    assert table.headers == HEADERS
    assert table.cells.iloc[:, :2].to_numpy().tolist() == [row[:2] for row in rows]
    for position in (2, 3):
        assert list(table.numbers(HEADERS[position]).values) == [row[position] for row in rows]


def refusal_of(content):
    with pytest.raises(RefusalError) as raised:
        read_table(content)
    return raised.value.finding


def left_out(table):
    return {finding.code: finding.rows for finding in table.findings if finding.level == "excluded"}


labels = st.text("abcçãéXYZ0123 ,;|\"'./", min_size=1, max_size=8).map(lambda text: f"e{text}".strip())
more_rows = st.tuples(
    st.from_regex(r"[0-9]{1,3}", fullmatch=True),
    labels,
    st.integers(1, 9999).map(lambda n: n / 100),
    st.integers(1, 30_000),
)


@settings(max_examples=150)
@given(
    more=st.lists(more_rows.map(list), max_size=6),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    quirks=st.sets(
        st.sampled_from(["sep", "title", "units", "totals", "gaps", "margin", "padding", "repeat", "thousands"])
    ),
)
def test_a_table_in_any_dialect_reads_back_equal(more, separator, decimal, encoding, line_end, quoting, quirks):
    def number(value):
        text = f"{value:,}" if "thousands" in quirks else str(value)
        return text if decimal == "." else text.translate(str.maketrans(".,", ",."))

    lines = [[*row[:2], *map(number, row[2:])] for row in ROWS + more]
    lines[1:1] = [HEADERS] * ("repeat" in quirks) + [[], [""] * 4] * ("gaps" in quirks)
    lines = [HEADERS, *[["", "", "cm", "n/ha"]] * ("units" in quirks), *lines]
    lines += [["Total", "", "99", "99"]] * ("totals" in quirks)
    lines = [["Inventário de 2024"], ["Exportado em", "2024-05-01"], []] * ("title" in quirks) + lines
    lines = [[f" {cell}  " if "padding" in quirks else cell for cell in line] for line in lines]
    file = io.StringIO()
    file.write(f"sep={separator}{line_end}" * ("sep" in quirks))
    writer = csv.writer(file, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows(["", *line, ""] if "margin" in quirks and line else line for line in lines)

    assert_is_the_table(read_table(file.getvalue().encode(encoding)), ROWS + more)


@settings(max_examples=200)
@given(st.one_of(st.binary(max_size=200), st.text('ab1,2.;"\n\r\t|-e ', max_size=80).map(str.encode)))
def test_any_bytes_give_a_table_or_a_message(content):
    try:
        table = read_table(content)
        assert all(len(table.numbers(header).values) == len(table.cells) > 0 for header in table.headers)
    except InputError as error:
        assert error.code or error.questions


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    table = read_table(b'My trees\n\nplot,dbh,note\n1,12,"two\nlines"\n\n2,14,\nplot,dbh,note\n3,9,\nTotal,35,\n')
    assert list(table.cells.index) == [4, 6, 8]
    assert left_out(table) == {"repeated_headers": (7,), "summary_row": (9,)}


def test_a_label_that_happens_to_be_a_word_for_a_mean_is_data():
    table = read_table(b"site,dbh\nAlta,10\nMedia,12\nBaixa,9\nAlta,11\nBaixa,8\nMedia,13\n")
    assert len(table.cells) == 6


def test_closing_statistics_and_export_details_with_headers_are_not_data():
    table = read_table(b"Plot,Stand,Site,Species,Date\n1,2,North,Oak,2020\n\ntree,dbh\na,12\nb,14\nMin,12\nMax,14\n")
    assert (table.headers[:2], list(table.cells.index)) == (["tree", "dbh"], [5, 6])
    assert left_out(table) == {"summary_row": (7, 8)}


def test_an_encoding_can_be_picked():
    content = "수종,dbh\n소나무,12.5\n잣나무,14\n".encode("cp949")
    assert list(read_table(content, FileOptions(encoding="cp949")).cells["수종"]) == ["소나무", "잣나무"]


@pytest.mark.parametrize(
    ("content", "code", "rows"),
    [
        (b"", "no_data", ()),
        (b"plot,dbh\n", "no_data", ()),
        (b"1,12.5,20\n2,14,21\n", "no_headers", ()),
        (b"plot,dbh,height\n1,12,20\n2,14,5,21\n3,9,17\n", "overlong_rows", (3,)),
        (b'plot,dbh\n1,"12\n2,14\n', "stray_quote", ()),
        (b'plot,name,dbh\n1,"Oak, red",12\n1,",14\n1,Ash,9\n1,",11\n', "quote_swallows_rows", (3,)),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not_a_table", ()),
        (b"PK\x03\x04broken", "broken_workbook", ()),
        (b"\xd0\xcf\x11\xe0broken", "broken_workbook", ()),
    ],
)
def test_files_that_are_no_tables_say_why(content, code, rows):
    finding = refusal_of(content)
    assert (finding.code, finding.rows) == (code, rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("name", ["Açaí", "Ipê", "Ñire", "Maçaranduba"])
def test_one_accented_name_in_a_plain_file_stays_whole(name, encoding):
    content = ("species,dbh\n" + "Oak,12.5\n" * 300 + f"{name},14\n").encode(encoding)
    assert read_table(content).cells["species"].iloc[-1] == name


def test_ditto_marks_swallow_no_rows():
    table = read_table(b'plot,species,dbh\n1,Oak,12\n1,",14\n1,Ash,9\n1,",11\n')
    assert table.cells["dbh"].to_dict() == {2: "12", 3: "14", 4: "9", 5: "11"}


def workbook(kind, **sheets):
    file = io.BytesIO()
    if kind == "xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for row, cells in enumerate(rows):
                for column, value in enumerate(cells):
                    sheet.write(row, column, value)
        book.save(file)
    else:
        with pd.ExcelWriter(file, engine={"xlsx": "openpyxl", "ods": "odf"}[kind]) as writer:
            for name, rows in sheets.items():
                pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_the_data_is_found_on_a_later_sheet(kind):
    table = read_table(workbook(kind, Cover=[["Inventory"]], Data=[["Title", *[None] * 3], [None] * 4, HEADERS, *ROWS]))
    assert_is_the_table(table)
    assert list(table.cells.index) == [4, 5, 6]
    assert (table.findings[0].code, table.findings[0].values) == ("sheet_read", {"sheet": "Data"})


def test_two_sheets_of_data_are_a_question():
    content = workbook("xlsx", North=[HEADERS, *ROWS[:2]], South=[HEADERS, *ROWS])
    with pytest.raises(OpenQuestionsError) as raised:
        read_table(content)
    (question,) = raised.value.questions
    assert (question.code, question.name) == ("which_sheet", "sheet")
    assert [choice.value for choice in question.choices] == ["North", "South"]
    assert_is_the_table(read_table(content, FileOptions(sheet="South")))


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
@pytest.mark.parametrize("typed", ["12,5", 12])
def test_a_cell_stored_as_a_number_is_never_doubted(kind, typed):
    table = read_table(workbook(kind, Data=[["dbh", "volume"], [typed, 1.234], [14, 2.345]]))
    volumes = table.numbers("volume")
    assert (list(volumes.values), volumes.question) == ([1.234, 2.345], None)


def test_a_stored_number_stays_among_typed_decimal_commas():
    table = read_table(workbook("xlsx", Data=[["dbh", "volume"], [12, "0,5"], [14, 1.234]]))
    assert list(table.numbers("volume").values) == [0.5, 1.234]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def opened(**sheets):
    return openpyxl.load_workbook(io.BytesIO(workbook("xlsx", **sheets)))


def test_a_cell_merged_downward_holds_for_each_of_its_rows():
    book = opened(Data=[["plot", "dbh"], [1, 12], [None, 14], [2, 9], [None, 11], [None, 13]])
    book["Data"].merge_cells("A2:A3")
    book["Data"].merge_cells("A4:A5")
    assert list(read_table(saved(book)).cells["plot"]) == ["1", "1", "2", "2", ""]


def test_a_header_merged_across_names_each_column_below_it():
    book = opened(Data=[["plot", "DBH", None], [None, 2015, 2020], [1, 12, 14], [2, 9, 11]])
    book["Data"].merge_cells("A1:A2")
    book["Data"].merge_cells("B1:C1")
    table = read_table(saved(book))
    assert (table.headers, list(table.cells.index)) == (["plot", "DBH 2015", "DBH 2020"], [3, 4])


def test_a_hidden_sheet_is_named_and_read_only_when_asked_for():
    book = opened(Data=[HEADERS, *ROWS], Old=[HEADERS, *ROWS[:2]])
    book["Old"].sheet_state = "hidden"
    table = read_table(saved(book))

    assert_is_the_table(table)
    assert {finding.code: finding.values for finding in table.findings}["hidden_sheets"] == {"sheets": ("Old",)}
    assert_is_the_table(read_table(saved(book), FileOptions(sheet="Old")), ROWS[:2])


def test_a_frame_keeps_labels_whole_and_numbers_exact():
    table = read_table(pd.DataFrame({"plot": [41, np.nan], "dbh": [1 / 3, 1.234]}, index=[7, 3]))
    assert table.cells["plot"].to_dict() == {2: "41", 3: ""}
    assert list(table.numbers("dbh").values) == [1 / 3, 1.234]


def test_a_small_workbook_that_spans_a_huge_rectangle_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "dbh", 1
    finding = refusal_of(saved(book))
    assert (finding.code, finding.values["row"], finding.values["column"]) == ("workbook_too_wide", 1_048_576, 16_384)


def test_an_ods_with_endlessly_repeated_cells_is_refused():
    source, file = zipfile.ZipFile(io.BytesIO(workbook("ods", Data=[HEADERS, *ROWS]))), io.BytesIO()
    with zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            repeated = b'<table:table-row table:number-rows-repeated="900000">'
            target.writestr(name, source.read(name).replace(b"<table:table-row>", repeated))
    assert refusal_of(file.getvalue()).code == "workbook_too_wide"


def test_a_workbook_that_unpacks_to_far_more_than_its_size_is_refused():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(410):
            part.write(bytes(2**20))
    finding = refusal_of(file.getvalue())
    assert (finding.code, finding.values["size_mb"]) == ("workbook_too_large", 410)


def test_files_past_the_limits_are_refused(monkeypatch):
    wide = refusal_of(b"a," * 600 + b"a\n" + b"1," * 600 + b"1\n")
    assert (wide.code, wide.values["limit"]) == ("too_many_columns", 500)
    long = refusal_of(b"plot,dbh\n" + b"1,2\n" * 2_600_000)
    assert (long.code, long.values["row_limit"]) == ("too_many_cells", text_files.MAX_ROWS_TO_APPLY)
    monkeypatch.setattr(reading, "MAX_FILE_MB", 1)
    large = refusal_of(CLEAN.encode() * 50_000)
    assert (large.code, large.values["limit_mb"]) == ("file_too_large", 1)
