"""Tables of spectra and boxes as spreadsheets save them."""

import numpy as np
import openpyxl
import pytest

from beltsort.captures.labels import normalise_label
from beltsort.captures.tables import (
    Box,
    holds_boxes,
    is_table,
    read_boxes,
    read_spectra,
    read_table,
    table,
    workbook,
)
from beltsort.errors import TableError

BOX_HEADINGS = "capture,first_line,last_line,first_sample,last_sample,label\n"
ROWS = [["label", 904, 1200.5], ["good", 0.25, 0.5], ["café", 1.125, 1500]]
EXPECTED = ((904, 1200.5), [("good", [[0.25, 0.5]]), ("café", [[1.125, 1500]])])


@pytest.fixture
def text_table(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "table.csv")

    return read


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    return book


def saved(book, tmp_path):
    book.save(tmp_path / "table.xlsx")
    return read_table(tmp_path / "table.xlsx")


def content(found):
    spectra = read_spectra(found)
    return spectra.wavelengths_nm, [(o.label, o.spectra.tolist()) for o in spectra.objects]


@pytest.mark.parametrize(
    "text",
    [
        "label;904;1200,5\r\ngood;0,25;0,5\r\ncafé;1,125;1.500,0\r\n",
        'label,904,"1200,5"\ngood,"0,25","0,5"\ncafé,"1,125",1 500\n',
        'label,904,"1,200.5"\ngood,.25,5e-1\ncafé,1.125,"1,500.00"',
        "sep=;\nlabel;904;1200.5\ngood;0.25;0.5\ncafé;1.125;1500\n",
        'Lot 7, "trial" of 3 May\n900,1700\n\n Label , X904 , X1200.5\n,,\n'
        "GOOD ,0.25,0.5\n# rescanned\n\ncafé,1.125,1500,\n",
        ",Lot 2019,1200.5 nm,rep1,LABEL,904nm\n0,a,0.5,1,good,0.25\n1,b,1500,1,café,1.125",
        "label\t0.904 µm\t1.2005\rgood\t0.25\t0.5\rcafé\t1.125\t1500\r",
        "label,9.04E+02,x1200_5\ngood,0.25,0.5\nlabel,9.04E+02,x1200_5\ncafé,1.125,1500\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_table_saved_many_ways_reads_the_same(text_table, text, encoding):
    assert content(text_table(text, encoding)) == EXPECTED


def test_rows_gather_into_objects_in_order_of_first_appearance(text_table):
    rows = "b,Bad,G1,1,2\n,,,3,4\nA,good,g2,5,6\nB ,bad,g1,7,8\n,good,,9,10\n"
    objects = read_spectra(text_table("object,label,group,900,950\n" + rows)).objects
    assert [(o.name, o.label, o.group, o.line, o.spectra[:, 0].tolist()) for o in objects] == [
        ("b", "bad", "g1", 2, [1, 7]),
        (None, None, None, 3, [3]),
        ("a", "good", "g2", 4, [5]),
        (None, "good", None, 6, [9]),
    ]


def test_a_table_of_wavelengths_alone_has_unlabelled_objects(text_table):
    assert content(text_table("900;950;990\n1,5;2;3\n")) == (
        (900, 950, 990),
        [(None, [[1.5, 2, 3]])],
    )


def test_a_spectrum_that_rises_throughout_is_not_taken_for_the_headings(text_table):
    assert content(text_table("id,900,950,990\n0,0.25,0.5,0.75\n"))[0] == (900, 950, 990)


def test_labels_that_differ_in_case_or_spacing_are_one():
    spellings = ["Light Roast", " light  roast ", "LIGHT\u00a0ROAST", "light\troast\u200b"]
    assert set(map(normalise_label, spellings)) == {"light roast"}
    assert normalise_label("cafe\u0301") == "café"


def test_a_grade_called_average_is_no_summary_row(text_table):
    assert len(content(text_table("label,900,950\nAverage,1,2\naverage,3,4\n"))[1]) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("label;900;950\ngood;987;1.234\n", "line 2: '1.234' under `950` is ambiguous"),
        ("label\t900\t950\ngood\t987\t1,234\n", "line 2: .* could be 1.234 or 1234"),
        ("label;900;950\na;0,5;0,5\nb;1.234;0,5\n", "line 3: '1.234' .* ambiguous"),
        ("label;900;950\na;0,5;0,5\nb;0.25;0,5\n", "line 3: '0.25' .* decimal comma"),
        ("label,900,950\ngood,0,25,0,5\n", "line 2: the row has 5 cells under 3 headings"),
        ("title\n\nlabel,900,950\ngood,0.5\n", "line 4: '' under `950` is not a finite number"),
        ("label,900,950\ngood,0.5,NaN\n", "line 2: 'NaN' .* not a finite number"),
        ("label,900,950\ngood,0.5,1e39\n", "line 2: '1e39' .* not a finite number"),
        ("label,900,950\ngood,0.5,1_0\n", "line 2: '1_0' .* not a finite number"),
        ('label,900,950\na,1,2\n"b,1,2\nc,1,2\n', "line 3: .* Check its quotes"),
        ("label,900,950\na,1,2\nTotal,1,2\n", "line 3: .* summary"),
        ("label,object,900,950\na,1,1,2\nb,1,1,2\n", "line 3: .* 'b' here but 'a' on line 2"),
        ("group,object,900,950\na,1,1,2\n,1,1,2\n", "line 3: .* group '' here"),
        ("label,Label,900,950\na,b,1,2\n", "2 columns are headed `label`"),
        ("label,900,900.0\na,1,2\n", "2 columns are headed 900 nm"),
        ("label,900,9SO,990\na,1,2,3\n", "column 3 lies among the bands"),
        ("label,900,,990\na,1,2,3\n", "column 3 lies among the bands"),
        ("label,raw_900,raw_950,snv_900,snv_950\na,1,2,3,4\n", "`raw_900` and .* `snv_900`"),
        (f"label,2019,{','.join(map(str, range(900, 920)))}\na{',1' * 21}", "2019 lies far from"),
        ("label,V1,V2,V3\na,1,2,3\n", "a band's number"),
        ("label,1,900,950\na,1,2,3\n", "a band's number"),
        ("label,10000,8000,6000\na,1,2,3\n", "wavenumbers"),
        ("label,2500 cm⁻¹,2400 cm⁻¹\na,1,2\n", "wavenumbers"),
        ("label,40.5,41.5\na,1,2\n", "not wavelengths of light"),
        ("label,group,mass\na,b,1\n", "no headings are wavelengths"),
        ("label,900,950\n\n", "no rows"),
        ("good,612,640,598\ngood,611,642,590\n", "holds the headings"),
        ("", "holds the headings"),
    ],
)
def test_spectra_that_could_be_misread_are_refused_by_line(text_table, text, cause):
    with pytest.raises(TableError, match=rf"table\.csv.*{cause}"):
        read_spectra(text_table(text))


def test_boxes_name_their_captures_relative_to_the_table(text_table, tmp_path):
    headings = "Label;Capture;First Line;Last Line;first-sample;last_sample;note\n"
    found = text_table(headings + "Good;lot 1\\capture\\a.hdr;0;9,0;20;1 200;dusty\n")
    edges = {"first_line": 0, "last_line": 9, "first_sample": 20, "last_sample": 1200}
    capture = tmp_path / "lot 1" / "capture" / "a.hdr"
    assert holds_boxes(found)
    assert not holds_boxes(text_table("capture,label,900,950\na,b,1,2\n"))
    assert read_boxes(found) == [Box(capture=capture, label="good", group=None, line=2, **edges)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOX_HEADINGS + "a,0,9.5,0,9,good", "line 2: .* whole numbers"),
        (BOX_HEADINGS + "a,-1,9,0,9,good", "line 2: .* from 0 up"),
        (BOX_HEADINGS + "a,0,9,9,0,good", "line 2: .* ends before it starts"),
        (BOX_HEADINGS + ",0,9,0,9,good", "line 2: .* no path"),
        (BOX_HEADINGS.replace("last_line", "end") + "a,0,9,0,9,good", "line 1: .* `last_line`"),
    ],
)
def test_a_wrong_box_is_refused_by_line(text_table, text, cause):
    with pytest.raises(TableError, match=cause):
        read_boxes(text_table(text))


def test_a_workbook_s_table_is_found_among_notes_and_below_a_title(book, tmp_path):
    book.active.move_range("A1:C3", rows=3, cols=1)
    book.active["B2"] = "Lot 7"
    book.active["XFD900000"].number_format = "0.00"
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.create_sheet("notes", 0).append(["label", "the grade"])
    book.create_sheet("empty")
    found = saved(book, tmp_path)
    assert content(found) == EXPECTED
    assert found.headings.line == 4


def test_a_label_merged_over_rows_is_each_row_s(book, tmp_path):
    book.active["A2"] = 20
    book.active.merge_cells("A2:A3")
    assert [label for label, _ in content(saved(book, tmp_path))[1]] == ["20", "20"]


def test_a_workbook_with_two_tables_is_refused(book, tmp_path):
    book.copy_worksheet(book.active).title = "more"
    with pytest.raises(TableError, match="'Sheet' and 'more' hold a table"):
        saved(book, tmp_path)


def test_a_stray_far_cell_is_refused_before_the_sheet_is_allocated(book, tmp_path):
    book.active["XFD1048576"] = 1
    with pytest.raises(TableError, match="span 17,179,869,184 cells"):
        saved(book, tmp_path)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(table, "MAX_TABLE_BYTES"), (table, "MAX_ROWS"), (workbook, "MAX_EXPANDED_BYTES")],
)
def test_a_table_over_a_limit_is_refused(book, tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(TableError, match="the limit of"):
        content(saved(book, tmp_path))


@pytest.mark.parametrize(("name", "cause"), [("a.XLS", "Save it as xlsx"), ("a.csv", "No such")])
def test_a_table_that_cannot_be_opened_is_still_known_for_a_table(tmp_path, name, cause):
    assert is_table(tmp_path / name)
    assert not is_table(tmp_path / "a.hdr")
    with pytest.raises(TableError, match=cause):
        read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "first_band", "objects", "labels", "groups"),
    [
        ("fx17-fabrics", 3, 481, 5, 15),
        ("seed-quality", 0, 300, 3, 1),
        ("coffee-grade", 2, 192, 2, 64),
        ("usgs-materials", 2, 104, 4, 1),
    ],
)
def test_a_real_table_reads_as_in_numpy(samples, name, first_band, objects, labels, groups):
    path = samples / "tables" / f"{name}.csv"
    spectra = read_spectra(read_table(path))
    columns = range(first_band, first_band + len(spectra.wavelengths_nm))
    headings, *rows = np.loadtxt(path, delimiter=",", usecols=columns, comments=None)
    ours = np.concatenate([found.spectra for found in spectra.objects])
    assert spectra.wavelengths_nm == tuple(headings)
    np.testing.assert_array_equal(np.sort(ours, axis=0), np.sort(np.float32(rows), axis=0))
    assert len(spectra.objects) == objects
    assert len({found.label for found in spectra.objects}) == labels
    assert len({found.group for found in spectra.objects}) == groups
