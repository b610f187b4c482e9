"""Whole exports, written as the systems that plants use write them."""

from datetime import date, datetime, time, timedelta

import pytest

from benchmarks.limits import ods
from engine.data.table import Source
from engine.reading.formats import delimited


def test_pi_datalink_sampled_data(read, workbook, content, times):
    rows = [
        ["Start time", datetime(2024, 3, 1)],
        ["End time", datetime(2024, 3, 2)],
        ["Interval", "1h"],
        [],
        [None, "U1:MW.PV", "U1:NOX.PV", "U1:MILL_A.ST"],
        [None, "Gross load", "Stack NOx", "Mill A"],
        [None, "MW", "mg/Nm3", None],
        ["01-Mar-24 00:00:00", "Pt Created", "Pt Created", "Pt Created"],
        ["01-Mar-24 01:00:00", 412.5, "I/O Timeout", "Running"],
        ["01-Mar-24 02:00:00", 0, "[-11059] No Good Data For Calculation", "Shutdown"],
        ["01-Mar-24 03:00:00", "#N/A", 41.5, "Bad Input"],
    ]
    table = read(workbook(rows))
    assert content(table) == {
        "U1:MW.PV": [None, 412.5, 0, None],
        "U1:NOX.PV": [None, None, None, 41.5],
        "U1:MILL_A.ST": [None, "Running", "Shutdown", None],
    }
    assert table.units == {"U1:MW.PV": "MW", "U1:NOX.PV": "mg/Nm3"}
    assert table.missing["U1:MW.PV"] == {"Pt Created": 1, "#N/A": 1}
    assert times(table)[1] == "2024-03-01 01:00"


def test_pi_datalink_raw_points_with_a_time_column_per_tag(read, workbook, content, times):
    at = [datetime(2024, 3, 1, 8, minute) for minute in range(4)]
    rows = [
        ["Load", None, "NOx", None],
        [at[0], 400, at[1], 40],
        [at[1], 410, at[3], 43],
        [at[2], 420],
    ]
    table = read(workbook(rows))
    assert content(table) == {"Load": [400, 410, 420, None], "NOx": [None, 40, None, 43]}
    assert times(table)[-1] == "2024-03-01 08:03"


def test_chinese_daily_report(read, workbook, content, times):
    rows = [
        ["1号机组运行日报"],
        ["日期：2024年3月1日", None, None, None, "值别：甲", None, None],
        ["序号", "时间", "负荷", "主蒸汽", None, "再热蒸汽", None],
        [None, None, None, "压力", "温度", "压力", "温度"],
        [None, None, "MW", "MPa", "℃", "MPa", "℃"],
        [1, time(8), 410, 16.5, 538, 3.2, 537],
        [2, time(16), "４２０．５", "坏点", 539, 3.3, 536],
        ["小计", None, 830.5, 16.5, 1077, 6.5, 1073],
        [3, timedelta(hours=24), 430, 16.7, -9999, 3.4, 535],
        ["合 计", None, 1260.5, 33.2, 1077, 9.9, 1608],
        [None, "平均值", 420.2, 16.6, 538.5, 3.3, 536],
        ["制表人：", None, None, "审核："],
    ]

    def merge(sheet):
        for cells in ("A1:G1", "A3:A5", "B3:B5", "C3:C4", "D3:E3", "F3:G3"):
            sheet.merge_cells(cells)

    table = read(workbook(rows, edit=merge))
    assert content(table) == {
        "序号": [1, 2, 3],
        "负荷": [410, 420.5, 430],
        "主蒸汽 压力": [16.5, None, 16.7],
        "主蒸汽 温度": [538, 539, None],
        "再热蒸汽 压力": [3.2, 3.3, 3.4],
        "再热蒸汽 温度": [537, 536, 535],
    }
    assert times(table) == ["2024-03-01 08:00", "2024-03-01 16:00", "2024-03-02 00:00"]
    assert table.counters == ("序号",)
    assert table.units["再热蒸汽 温度"] == "℃"


def test_report_that_gives_each_date_once(read, workbook, content, times):
    rows = [
        ["Date", "Hour", "Load"],
        [date(2024, 3, 1), 12, 400],
        [None, 24, 410],
        [None, "Daily average", 405],
        [date(2024, 3, 2), 12, 420],
    ]
    table = read(workbook(rows))
    assert content(table) == {"Load": [400, 410, 420]}
    assert times(table) == ["2024-03-01 12:00", "2024-03-02 00:00", "2024-03-02 12:00"]


def test_german_csv(read, text, content, times):
    export = """
        Kraftwerk Süd, Block 2;;;;
        Exportiert am: 02.03.2024;;;;

        Datum;Uhrzeit;Wärmeverbrauch [kJ/kWh];Temperatur [°C];O2
        01.03.2024;08:00;8.123;538,5;3,5 %
        01.03.2024;08:15;8.240;-1,25;3,75 %
        01.03.2024;08:30;#NV;1.038,5;4 %
        Mittelwert;;8.181,5;525,25;3,75 %
    """
    table = read(text(export, encoding="cp1252"))
    assert content(table) == {
        "Wärmeverbrauch": [8123, 8240, None],
        "Temperatur": [538.5, -1.25, 1038.5],
        "O2": [3.5, 3.75, 4],
    }
    assert table.units == {"Wärmeverbrauch": "kJ/kWh", "Temperatur": "°C", "O2": "%"}
    assert times(table)[0] == "2024-03-01 08:00"


def test_wincc_trend_export_in_utf_16(read, text, content):
    export = """
        "Load Time";"Load ValueY";"NOx Time";"NOx ValueY"
        01.03.2024 08:01:00;410,5;01.03.2024 08:01:00;41
        01.03.2024 08:00:00;400;01.03.2024 08:00:00;40
    """
    table = read(text(export, encoding="utf-16"))
    assert content(table) == {"Load ValueY": [410.5, 400], "NOx ValueY": [41, 40]}


def test_html_report_named_xls(read, content):
    page = """<html><head><style>td {color: red}</style></head><body><h1>Report</h1><table>
        <tr><th rowspan=2>Time<th colspan=2>Side A<th colspan=2>Side B
        <tr><th>O2<br>(%)<th>NOx<th>O2 (%)<th>NOx
        <tr><td>2024-03-01 08:00<td>3.5<td>&nbsp;<td><b>3.6</b><td>1,040.5
        </table></body></html>"""
    assert content(read(Source("report.xls", page.encode()))) == {
        "Side A O2": [3.5],
        "Side A NOx": [None],
        "Side B O2": [3.6],
        "Side B NOx": [1040.5],
    }


def test_excel_2003_xml_named_xls(read, content):
    page = """<?xml version="1.0"?><Workbook><Worksheet><Table>
        <Row><Cell><Data>Load</Data></Cell><Cell><Data>NOx</Data></Cell></Row>
        <Row><Cell ss:Index="2"><Data>40</Data></Cell></Row>
        <Row><Cell><Data>410</Data></Cell><Cell/></Row>
        </Table></Worksheet></Workbook>"""
    table = read(Source("report.xls", page.encode()))
    assert content(table) == {"Load": [None, 410], "NOx": [40, None]}


def test_logger_print_out_aligned_with_spaces(read, content, times):
    table = read("""
        Boiler log of March
        Date and time        Load (MW)  Main steam
        2024-03-01 08:00:00      400.0       538.5
        2024-03-01 08:01:00      410.0         Bad
    """)
    assert content(table) == {"Load": [400, 410], "Main steam": [538.5, None]}
    assert times(table) == ["2024-03-01 08:00", "2024-03-01 08:01"]


def test_tabs_that_keep_excel_from_converting_cells(read, content):
    assert content(read("时间,a,b\n2024-03-01 08:00\t,1\t,2")) == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("负荷,主汽压力（MPa）,电耗(kW·h)", "gbk"),
        ("Load,T(℃),NOx", "gbk"),
        ("負荷,主蒸汽溫度(℃),NOx(㎎/Nm3)", "gbk"),
        ("负荷,㶲效率(%),NOx(mg/m³)", "gb18030"),
        ("Load,Débit (m³/h),Kühlung [°C]", "cp1252"),
        ("Load,Steam,NOx", "utf-16-le"),
        ("Load,Temp (°C),NOx", "cp1252"),
        ("负荷,Größe,−", "utf-8"),
        ("负荷,Größe,NOx", "utf-16"),
    ],
)
def test_encodings(read, text, header, encoding):
    table, plain = read(text(header + "\n1,2,3", encoding=encoding)), read(header + "\n1,2,3")
    assert (table.tags, table.units) == (plain.tags, plain.units)
    assert table.tags[0] == header.split(",")[0]


def test_open_document_spreadsheet(read, content):
    cell = '<table:table-cell office:value-type="{}" office:{}="{}"/>'.format
    rows = [
        cell("string", "string-value", "Time") + cell("string", "string-value", "Load"),
        cell("date", "date-value", "2024-03-01T08:00:00") + cell("float", "value", 400),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    table = read(Source("export.ods", ods(body, rows=())))
    assert (content(table), table.time[0]) == ({"Load": [400]}, datetime(2024, 3, 1, 8))


def test_short_rows_keep_their_place_in_a_long_file(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(delimited, "COLUMN_BYTES", 0)
    rows = [f"{n},1,2" if n % 7 else f"{n},1" for n in range(2000)]
    table = read('Title\n"Gross\nload",a,b\n\n' + "\n".join(rows) + "\nEnd")
    assert list(table.values["Gross load"]) == list(range(2000))
