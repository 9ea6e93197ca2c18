import gzip
import io
import unicodedata
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seaml_lib import limits, load_table
from seaml_lib.datasets import load_dataset

NAMES = ["length", "width", "mass"]
X = np.array(
    [
        [5.1, 3.5, 1400.5],
        [4.9, -3, 1250],
        [6.25, 0.002, 980],
        [7, 3.2, 12000],
        [6.3, 3.3, 2100.75],
        [5.8, 2.7, 1999],
    ]
)
Y = ["rosé", "rosé", "dry red", "dry red", "None", "None"]
FRAME = pd.DataFrame(X, columns=NAMES).assign(species=Y)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",")
ROWS = [list(FRAME.columns), *FRAME.to_numpy().tolist()]


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def edited(content, member, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(stream, "w") as copy:
        assert old in source.read(member)
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new) if name == member else source.read(name))
    return stream.getvalue()


SAME = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "thousands points": GERMAN.replace("1400,5", "1.400,5").replace("1250,0", "1.250"),
    "thousands commas": CLEAN.replace("1400.5", '"1,400.5"').replace("1250.0", '"1,250"'),
    "thousands spaces": GERMAN.replace("1400,5", "1\u00a0400,5"),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "bars": FRAME.to_csv(index=False, sep="|"),
    "spaces": FRAME.to_csv(index=False, sep=" ").replace(".5 ", ".5    "),
    "space after the comma": CLEAN.replace(",", ", "),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "sep line": "sep=;\r\n" + GERMAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decomposed accent": CLEAN.replace("é", unicodedata.normalize("NFD", "é"), 1),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "title": "Wines of 2020\n\n" + CLEAN,
    "padded title": "Wines,,,\n,,,\n" + CLEAN,
    "title with commas": "Red, white, and others\n" + CLEAN,
    "export details": "Exported,2020-01-31\nRows,6\n" + CLEAN,
    "group names": "size,size,weight,kind\n" + CLEAN,
    "merged heading": "size,,weight,species\nlength,width,mass,\n" + BODY,
    "units": f"{HEADER}\ncm,mm,g,-\n{BODY}",
    "no units": f"{HEADER}\n-,-,-,\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "comment": CLEAN.replace("7.0,", "# second day, after rain\n7.0,"),
    "footnote": CLEAN + "Source: our cellar\n",
    "total": CLEAN + "35.35,9.7,19730,Total\n",
    "mean": CLEAN + "5.89,1.62,3288,Mean\n",
    "total of one column": CLEAN + "Total,,19730,\n",
    "repeated header": CLEAN.replace("7.0,", f"{HEADER}\n7.0,"),
    "numpy's header": "# " + CLEAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "pandas' index": FRAME.to_csv(),
    "pandas' index read back": "Unnamed: 0" + FRAME.to_csv(),
    "pandas' index twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "a long preamble": "an instrument setting\n" * 5 + CLEAN,
    "R's row names": FRAME.to_csv(index_label=False),
    "label first": FRAME[["species", *NAMES]].to_csv(index=False),
    "xlsx": workbook(data=ROWS),
    "xlsx with a title and margins": workbook(data=[["Wines"], [], *([None, *row] for row in ROWS)]),
    "xlsx with an empty fill": edited(workbook(data=ROWS), "xl/styles.xml", b"</fills>", b"<fill/></fills>"),
    "xlsx with a wrong size": edited(workbook(data=ROWS), "xl/worksheets/sheet1.xml", b"A1:D7", b"A1:B2"),
    "R's rownames column": FRAME.to_csv(index_label="rownames"),
    "xlsx after notes": workbook(notes=[["About"], ["version", 2]], data=ROWS),
    "xlsx numbers as text": workbook(data=[line.split(";") for line in GERMAN.splitlines()]),
}


@pytest.mark.parametrize("spelling", SAME)
def test_a_respelling_gives_the_clean_arrays(write, spelling):
    table = load_table(write(SAME[spelling]), label="species")
    np.testing.assert_array_equal(table.X, X)
    assert (table.y.tolist(), table.feature_names) == (Y, NAMES)


@pytest.mark.parametrize("label", [" Species ", "SPECIES", 3, -1, "3", "last"])
def test_ways_to_name_the_label(write, label):
    assert load_table(write(CLEAN), label=label).y.tolist() == Y


@pytest.mark.parametrize("title", ["", "Wines\n\n"])
def test_no_header(write, title):
    table = load_table(write(title + BODY), label=-1)
    np.testing.assert_array_equal(table.X, X)
    with pytest.raises(ValueError, match=r"no column 'species'\. The file has no header"):
        load_table(write(title + BODY), label="species")


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("400,410,420,species", {"label": "species"}),
        ("0,1,2,3", {"label": -1}),
        ("0,1,2,kind", {"label": -1}),
        ("400,410,420,kind", {"label": -1, "header": True}),
    ],
)
def test_headings_that_are_numbers(write, header, options):
    np.testing.assert_array_equal(load_table(write(f"{header}\n{BODY}"), **options).X, X)


REFUSED = {
    "empty cell": (CLEAN.replace("4.9", ""), "row 3, column 'length'.*missing='drop'.*impute"),
    "NA": (CLEAN.replace("3.2", "NA"), "row 5, column 'width'"),
    "?": (CLEAN.replace("5.1", "?"), "row 2, column 'length'"),
    "first row all missing": (CLEAN.replace("5.1,3.5,1400.5", "NA,NA,NA"), "row 2, column 'length'"),
    "last row all missing": (CLEAN + ",,,None\n", "row 8, column 'length'"),
    "row counted with blank lines": ("Title\n\n" + CLEAN.replace("4.9", ""), "row 5, column 'length'"),
    "no label": (CLEAN.replace("dry red", "", 1), "label is missing in row 4"),
    "word in a number": (CLEAN.replace("5.1", "about 5"), "'about 5' in row 2, column 'length'"),
    "underscore": (CLEAN.replace("5.1", "5_1"), "row 2, column 'length'"),
    "overflow": (CLEAN.replace("5.1", "1e999"), "not a finite number"),
    "free text": (FRAME.assign(note=list("abcdea")).to_csv(index=False), "row 2, column 'note'.*ignore="),
    "typo": (CLEAN.replace("4.9", "12a"), "'12a' in row 3, column 'length'"),
    "repeated ids": (
        FRAME.assign(user_id=list("aabbcc")).to_csv(index=False),
        "'user_id' is named like an id.*--group",
    ),
    "empty category": (FRAME.assign(cask=[*"aaab", "", "b"]).to_csv(index=False), "row 6, column 'cask'"),
    "dates": (FRAME.assign(day="2020-01-31").to_csv(index=False), "column 'day' is text"),
    "empty column": (FRAME.assign(depth="").to_csv(index=False), r"\['depth'\] have no values"),
    "1,234": (CLEAN.replace("1250.0", '"1,250"'), "'1,250' in row 3, column 'mass' is ambiguous"),
    "1.234 among semicolons": ("a;species\n1.250;x\n12;y\n", "ambiguous"),
    "both marks": (GERMAN.replace("4,9", "4.9"), "decimal point, but .* decimal comma"),
    "unquoted comma": (CLEAN.replace("1250.0", "1,250"), "row 3 has 5 cells"),
    "unquoted decimal commas": ("a,species\n5,1,x\n5,2,x\n6,5,y\n", "row 2 has 3 cells"),
    "cut off": (CLEAN[:-10], "row 7 has 3 cells.*cut off"),
    "open quote": (CLEAN.replace("rosé", '"rosé', 1), "row 2 opens a quotation mark"),
    "other label": (CLEAN.replace("species", "kind"), "no column 'species'.*'kind'"),
    "label twice": (CLEAN.replace("mass", "species"), "all named 'species'"),
    "header only": (HEADER, "no data rows"),
    "empty": ("", "empty"),
    "binary": (bytes(range(256)) * 4, "is not UTF.* text.*save the table as xlsx"),
    "Windows-1252": (CLEAN.encode("cp1252"), "row 2 is not UTF-8.*--encoding.*cp1252"),
    "one row in Windows-1252": (CLEAN.encode() + "1,2,3,rosé\n".encode("cp1252"), "row 8 is not UTF-8"),
    "huge cell": (
        CLEAN.replace("dry red", "x" * 140_000, 1),
        "row 4 exceeds the limit of 131,072 characters",
    ),
    "open quote before much text": (CLEAN.replace("rosé", '"rosé', 1) + BODY * 1000, "row 2 opens a quot"),
    "label cut off": (CLEAN + BODY + "1,2,3,dry", "'dry' in row 14.*cut off"),
    "total that does not add up": (CLEAN + BODY + "1,2,3,Total", "'Total' in row 14.*end in a total"),
    "row of errors": (workbook(data=[*ROWS[:3], ["#N/A"] * 4, *ROWS[3:]]), "label is missing in row 4"),
    "PDF": (b"%PDF-1.4\n1 0 obj\n", "not a text table"),
    "cut-off xlsx": (SAME["xlsx"][:-200], "cut off"),
    "cut-off gzip": (SAME["gzip"][:-20], "cut off"),
    "two tables": (workbook(a=ROWS, b=ROWS), r"\['a', 'b'\].*sheet="),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_fault_is_named(write, fault):
    content, message = REFUSED[fault]
    with pytest.raises(ValueError, match=f"tablé.*{message}"):
        load_table(write(content), label="species")


@pytest.mark.parametrize("first_row", ["?,?,1400.5", "NA,NA,NA", "abc,3.5,1400.5"])
def test_a_faulty_first_row_is_not_taken_for_a_header(write, first_row):
    with pytest.raises(ValueError, match="row 1, column 'column_0'"):
        load_table(write(BODY.replace("5.1,3.5,1400.5", first_row)), label=-1)


def test_rules_for_missing_cells(write):
    path = write(CLEAN.replace("4.9", "?"))
    dropped = load_table(path, "species", missing="drop")
    np.testing.assert_array_equal(dropped.X, np.delete(X, 1, axis=0))
    assert len(dropped.y) == len(dropped.other_columns) == 5
    assert "Dropped for missing cells: row 3." in dropped.notes
    assert load_table(path, "species", missing="impute").X[1, 0] == 6.25
    assert np.isnan(load_table(path, "species", missing="keep").X[1, 0])


def test_options_settle_what_the_file_does_not(write):
    path = write("a;species\n1,250;x\n12;y\n")
    assert [load_table(path, "species", decimal=mark).X[0, 0] for mark in ".,"] == [1250, 1.25]
    assert len(load_table(write(workbook(a=ROWS, b=ROWS[:4])), "species", sheet="B").X) == 3
    assert load_table(write("a,b\n1,да\n2,нет\n".encode("cp1251")), "b", encoding="cp1251").y[0] == "да"


def test_choosing_columns(write):
    path = write(FRAME.assign(note="ok", cellar=[1, 1, 2, 2, 3, 3]).to_csv(index=False))
    table = load_table(path, "species", group="cellar", ignore="note")
    assert (table.feature_names, table.groups.tolist()) == (NAMES, [1, 1, 2, 2, 3, 3])
    np.testing.assert_array_equal(load_table(path, features=["Mass", "length"]).X, X[:, [2, 0]])


def test_a_class_named_like_a_heading_is_data(write):
    table = load_table(write(CLEAN.replace("rosé", "species", 1)), "species")
    np.testing.assert_array_equal(table.X, X)


def test_a_first_row_that_may_be_a_header_must_be_explained(write):
    path = write("2019,2020,2021,kind\n" + BODY * 2)
    with pytest.raises(ValueError, match=r"only the first row has the class 'kind'.*--header"):
        load_table(path, -1)
    assert [len(load_table(path, -1, header=header).X) for header in (True, False)] == [12, 13]


@pytest.mark.parametrize("name", ["Average", "Total", "# 3"])
def test_a_sample_is_kept_whatever_its_name(write, name):
    path = write(f"name,length,mass\nAda,25,240\nBo,19,90\n{name},31,410\n")
    assert load_table(path, id_column="name").ids.tolist() == ["Ada", "Bo", name]


@pytest.mark.parametrize("position", [0, 2])
def test_a_named_sample_with_nothing_measured_is_kept(write, position):
    rows = ["Ada,25,240", "Bo,19,90"]
    rows.insert(position, "Cy,NA,NA")
    table = load_table(write("\n".join(["name,length,mass", *rows])), id_column="name", missing="keep")
    assert table.ids[position] == "Cy" and np.isnan(table.X[position]).all()


@pytest.mark.parametrize("position", [1, 3, 7])
def test_a_workbooks_row_of_errors_is_a_row_of_gaps(write, position):
    path = write(workbook(data=[*ROWS[:position], ["#N/A"] * 4, *ROWS[position:]]))
    assert np.isnan(load_table(path, ignore="species", missing="keep").X[position - 1]).all()
    assert (
        f"Dropped for missing cells: row {position + 1}." in load_table(path, "species", missing="drop").notes
    )


@pytest.mark.parametrize("style", ["yyyy-mm-dd", "[h]:mm:ss"])
def test_an_impossible_date_in_an_ignored_column_does_no_harm(write, capfd, style):
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=[[*ROWS[0], "day"], *ROWS[1:]])))
    book.active["E2"] = -1e15
    book.active["E2"].number_format = style
    stream = io.BytesIO()
    book.save(stream)
    np.testing.assert_array_equal(load_table(write(stream.getvalue()), "species", ignore="day").X, X)
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("limit", "size", "spelling"),
    [
        ("MAX_TABLE_BYTES", 100, "clean"),
        ("MAX_TABLE_BYTES", len(CLEAN), "gzip"),
        ("MAX_WORKBOOK_BYTES", 1000, "xlsx"),
        ("MAX_TABLE_CELLS", 20, "clean"),
        ("MAX_TABLE_CELLS", 20, "xlsx"),
    ],
)
def test_limits(write, monkeypatch, limit, size, spelling):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(ValueError, match="limit"):
        load_table(write(SAME[spelling]), "species")


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(ValueError, match="cannot be opened"):
            load_table(path, "species")


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=200)
@given(
    text=st.lists(
        st.sampled_from([*'12,,;\t\n\n ".#-', "a", "NA", "total", "1.5", "species"]), max_size=30
    ).map("".join),
    label=st.sampled_from(["species", -1, None]),
)
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, text, label):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        table = load_table(path, label)
    except ValueError as error:
        assert str(error).endswith(".")  # ours are sentences; those of numpy and Python are not
    else:
        assert np.isfinite(table.X).all() and table.X.size


@settings(max_examples=80)
@given(
    shape=st.tuples(st.integers(2, 9), st.integers(1, 4)),
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    index=st.booleans(),
    title=st.booleans(),
    text_labels=st.booleans(),
    label_first=st.booleans(),
)
def test_what_pandas_writes_is_read_back(
    tmp_path_factory, shape, separator, decimal, index, title, text_labels, label_first
):
    values = np.random.default_rng(0).normal(size=shape)
    labels = [f"class {i % 2}" if text_labels else i % 2 for i in range(shape[0])]
    frame = pd.DataFrame(values).add_prefix("x")
    frame.insert(0 if label_first else shape[1], "kind", labels)
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text("My data\n" * title + frame.to_csv(sep=separator, decimal=decimal, index=index))
    table = load_table(path, "kind")
    np.testing.assert_array_equal(table.X, values)
    assert table.y.tolist() == labels


@pytest.mark.parametrize(
    ("file", "label", "shape", "classes"),
    [
        ("wine/wine.data", 0, (178, 13), 3),
        ("iris/iris.data", -1, (150, 4), 3),
        ("segmentation/segmentation.data", 0, (210, 19), 7),
        ("optdigits/optdigits.tes", -1, (1797, 64), 10),
        ("letter/letter-recognition.data", 0, (20000, 16), 26),
        ("sonar/sonar.all-data", -1, (208, 60), 2),
        ("waveform/waveform.data", -1, (5000, 21), 3),
        ("pima/pima-indians-diabetes.data", -1, (768, 8), 2),
        ("ionosphere/ionosphere.data", -1, (351, 34), 2),
        ("wdbc/wdbc.data", 1, (569, 30), 2),
        ("usps/zip.test.gz", 0, (2007, 256), 10),
    ],
)
def test_upstream_files_as_a_users_own(data_dir, file, label, shape, classes):
    if not (data_dir / file).is_file():
        pytest.skip(f"{file} is not in SEAML_DATA")
    table = load_table(data_dir / file, label)
    assert (table.X.shape, len(set(table.y))) == (shape, classes)


def test_the_cardiotocography_workbook_as_a_users_own(data_dir):
    table = load_table(
        data_dir / "cardiotocography/CTG.xls", "class", sheet="Data", features=range(9, 30), missing="drop"
    )
    np.testing.assert_array_equal(table.X, load_dataset("cardiotocography", data_dir, download=False).X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": ["mass", "width"], "ignore": ["mass"]}, "'mass' is both a feature and ignored"),
        ({"features": ["mass", "Mass"]}, "'mass' is among the features twice"),
        ({"sheet": 0, "ignore": None}, r"no sheet '0'. .* one of \['only'\]"),
    ],
)
def test_options_that_cannot_be_met(write, options, message):
    with pytest.raises(ValueError, match=message):
        load_table(write(workbook(only=ROWS)), "species", **options)


def test_excels_plain_csv_is_read_with_its_encoding(write):
    assert load_table(write(CLEAN.encode("cp1252")), "species", encoding="cp1252").y.tolist() == Y


def test_plain_ascii_is_called_utf_8(write):
    table = load_table(write("<i>a</i>;$^$;kind\n0,5;-0,1;<b>\n1,5;2;=1+1\n"), "kind")
    assert table.notes[0].startswith("Read as UTF-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_that_is_mostly_in_another_script(write, encoding):
    table = load_table(write(("产地,种类\n" + "北京市,苹果\n上海市,香蕉\n" * 2).encode(encoding)), "种类")
    assert (table.feature_names, table.y[1]) == (["产地=上海市", "产地=北京市"], "香蕉")


def test_the_kinds_of_cell_in_a_workbook(write):
    rows = [["a", "b", "day"], [True, "#DIV/0!", datetime(2020, 1, 31)], [False, 2, datetime(2020, 2, 1)]]
    table = load_table(write(workbook(data=rows)), "day", missing="keep")
    np.testing.assert_array_equal(table.X, [[1, np.nan], [0, 2]])
    assert table.y[0] == "2020-01-31 00:00:00"


def test_categories(write):
    path = write(FRAME.assign(cask=["oak", "None", "oak", "NA", "oak", "None"]).to_csv(index=False))
    table = load_table(path, "species", missing="impute")
    assert table.feature_names == [*NAMES, "cask=None", "cask=oak"]
    np.testing.assert_array_equal(table.X, np.column_stack([X, [0, 1, 0, 0, 0, 1], [1, 0, 1, 1, 1, 0]]))
    assert "Column 'cask' holds categories: 'None', 'oak'." in table.notes
    assert load_table(path, "species", missing="keep").frame.cask.isna().tolist() == [0, 0, 0, 1, 0, 0]
    assert len(load_table(path, "species", missing="drop").frame) == 5
    with pytest.raises(ValueError, match="'oak' in row 2, column 'cask' is text"):
        load_table(path, "species", categories=[])


def test_only_files_are_read():
    with pytest.raises(ValueError, match="must name a file, but is a DataFrame"):
        load_table(FRAME, "species")
