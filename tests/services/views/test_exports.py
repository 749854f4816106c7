import io
import zipfile
from datetime import date
from xml.etree import ElementTree

import fastexcel
import pandas as pd
import polars as pl
import pytest

from services.views import exports
from services.views.exports import file_stem, to_csv, to_excel

NAMES = ["=1+1", "+x", "-x", "@x", "{=1+1}", "http://example.com", "tv"]
TABLE = pd.DataFrame({"=name": NAMES, "watts": -1.5})


def test_csv_disarms_formulas_and_leaves_numbers():
    lines = to_csv(TABLE).splitlines()
    assert lines[:5] == ["'=name,watts", "'=1+1,-1.5", "'+x,-1.5", "'-x,-1.5", "'@x,-1.5"]
    assert lines[-1] == "tv,-1.5"


def test_excel_holds_names_as_plain_strings():
    book = to_excel(TABLE, {"house_name": "=1+1", "settings": {"hour": "21"}})
    assert fastexcel.read_excel(book).load_sheet(0).to_polars()["=name"].to_list() == NAMES
    about = dict(fastexcel.read_excel(book).load_sheet("About").to_polars().rows())
    assert (about["house_name"], about["setting: hour"]) == ("=1+1", "21")
    for number in (1, 2):
        sheet = zipfile.ZipFile(io.BytesIO(book)).read(f"xl/worksheets/sheet{number}.xml")
        assert b"<f" not in sheet and b"hyperlink" not in sheet


@pytest.mark.parametrize(
    ("title", "stem"), [('a"\r\n../B', "a-b"), ("Küche 2", "küche-2"), ("?", "coload")]
)
def test_file_names_are_plain(title, stem):
    assert file_stem(title) == stem


def test_rows_past_a_sheets_limit_go_on_further_sheets(monkeypatch):
    monkeypatch.setattr(exports, "_SHEET_ROWS", 2)
    book = io.BytesIO(exports.to_excel(pd.DataFrame({"n": range(5)}), {}))
    sheets = pl.read_excel(book, sheet_id=0)
    assert list(sheets) == ["Coload", "Coload 2", "Coload 3", "About"]
    assert [each["n"].to_list() for each in list(sheets.values())[:3]] == [[0, 1], [2, 3], [4]]


def test_excel_cells_have_formats_and_room():
    table = pd.DataFrame(
        {
            "appliance": ["The dishwasher in the utility room", "2024-01-01"],
            "first_day": ["2024-01-31", None],
            "days": [1735, 2],
            "confidence": [0.75, None],
            "gain": [0.1, float("inf")],
            "kw": [1 / 3, 2],
            "q_value": [1e-9, 0.5],
        }
    )
    book = to_excel(table, {}, shares=["gain"])
    assert pl.read_excel(io.BytesIO(book)).row(0)[1:4] == (date(2024, 1, 31), 1735, 0.75)
    files = zipfile.ZipFile(io.BytesIO(book))
    sheet, styles = (
        ElementTree.fromstring(files.read(f"xl/{each}.xml"))
        for each in ("worksheets/sheet1", "styles")
    )
    codes = {"0": "General", "3": "#,##0"}  # built in
    codes |= {each.get("numFmtId"): each.get("formatCode") for each in styles.find("{*}numFmts")}
    looks = [codes[each.get("numFmtId")] for each in styles.find("{*}cellXfs")]
    assert [looks[int(each.get("s", 0))] for each in sheet.find("{*}sheetData")[1]] == [
        *("General", "yyyy-mm-dd", "#,##0", "0.0%", "0.0%", "#,##0.000", "[<0.001]0.0E+00;0.000")
    ]
    assert float(sheet.find("{*}cols")[0].get("width")) > len(table["appliance"][0])
    assert sheet.find(".//{*}pane").get("state") == "frozen"
