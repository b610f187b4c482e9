"""Oversized input on the command line: `python -m benchmarks.limits [WORD]`.

Each command gets 3 GB of address space, except on Windows and macOS, which have no such cap.
"""

import io
import json
import struct
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.tables import table

ADDRESS_SPACE, PATIENCE = 3 * 2**30, 30
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PAIRS = [(400 + row, 40 + row % 7) for row in range(200)]
_ROWS: tuple[tuple[str | int, str | int], ...] = (("Load", "NOx"), *_PAIRS)
_CSV = "Load,NOx\n" + "".join(f"{load},{nox}\n" for load, nox in _PAIRS)


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip_:
        for name, member in members.items():
            zip_.writestr(name, member)
    return file.getvalue()


def understated(content: bytes) -> bytes:
    """The zip's largest member claims to have 1,000 bytes."""
    size = max(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
    return content.replace(struct.pack("<I", size), struct.pack("<I", 1000))


def _links(target: str, kind: str) -> str:
    link = f'<Relationship Id="rId1" Type="{_OFFICE}/{kind}" Target="{target}"/>'
    return f"<Relationships>{link}</Relationships>"


def xlsx(more: str = "", strings: str = "", styles: str = "") -> bytes:
    """200 rows of Load and NOx, and then more XML."""
    cells = '<c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c>'
    rows = f'<row r="1">{cells}</row>' + "".join(
        f'<row r="{at}"><c r="A{at}"><v>{load}</v></c><c r="B{at}"><v>{nox}</v></c></row>'
        for at, (load, nox) in enumerate(_PAIRS, 2)
    )
    data = f"<sheetData>{rows}{more}</sheetData>"
    sheets = '<sheets><sheet name="Data" sheetId="1" r:id="rId1"/></sheets>'
    return zipped(
        {
            "_rels/.rels": _links("xl/workbook.xml", "officeDocument"),
            "xl/workbook.xml": f'<workbook xmlns:r="{_OFFICE}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": _links("worksheets/sheet1.xml", "worksheet"),
            "xl/worksheets/sheet1.xml": f"<worksheet>{data}</worksheet>",
            "xl/sharedStrings.xml": f"<sst><si><t>Load</t></si><si><t>NOx</t></si>{strings}</sst>",
            "xl/styles.xml": f"<styleSheet><cellXfs><xf/>{styles}</cellXfs></styleSheet>",
        }
    )


def stray_xlsx(column: str) -> bytes:
    return xlsx(f'<row r="1048576"><c r="{column}1048576"><v>7</v></c></row>')


def ods_row(*cells: str, times: int = 1) -> str:
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'
    )


def ods_cell(value: str | int | None, times: int = 1) -> str:
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    if isinstance(value, str):
        return f'{start} office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
    return start + (
        "/>" if value is None else f' office:value-type="float" office:value="{value}"/>'
    )


def ods(more: str = "", rows: Iterable[tuple[str | int, ...]] = _ROWS) -> bytes:
    above = "".join(ods_row(*map(ods_cell, row)) for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{above}{more}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def stray_ods(column: int) -> bytes:
    gap = ods_row(ods_cell(None, 2), times=1_048_374)
    return ods(gap + ods_row(ods_cell(None, column - 1) * (column > 1), ods_cell(7)))


def _biff12(kind: int, body: bytes = b"") -> bytes:
    head = bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
    return head + bytes([len(body)]) + body


def stray_xlsb(column: int, row: int = 1_048_576) -> bytes:
    def wide(text: str) -> bytes:
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def cell(at: int, value: str | int) -> bytes:
        if isinstance(value, str):
            return _biff12(6, struct.pack("<II", at, 0) + wide(value))
        return _biff12(5, struct.pack("<IId", at, 0, value))

    def line(at: int, *cells: bytes) -> bytes:
        return _biff12(0, struct.pack("<I13x", at)) + b"".join(cells)

    lines = [line(at, cell(0, a), cell(1, b)) for at, (a, b) in enumerate(_ROWS)]
    size = _biff12(148, struct.pack("<4I", 0, row - 1, 0, max(column - 1, 1)))
    cells = [_biff12(145), *lines, line(row - 1, cell(column - 1, 7)), _biff12(146)]
    sheet = _biff12(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Data"))
    return zipped(
        {
            "_rels/.rels": _links("xl/workbook.bin", "officeDocument"),
            "xl/workbook.bin": b"".join(
                [sheet, _biff12(144), _biff12(157, bytes(26)), _biff12(132)]
            ),
            "xl/_rels/workbook.bin.rels": _links("worksheets/sheet1.bin", "worksheet"),
            "xl/worksheets/sheet1.bin": b"".join([_biff12(129), size, *cells, _biff12(130)]),
        }
    )


def stray_xml(column: int) -> bytes:
    rows = "".join(f"<Row><Cell>{a}</Cell><Cell>{b}</Cell></Row>" for a, b in _ROWS)
    stray = f'<Row ss:Index="1048576"><Cell ss:Index="{column}">7</Cell></Row>'
    return f"<Workbook><Table>{rows}{stray}</Table></Workbook>".encode()


def stray_csv(column: int, rows: int = 1_048_576) -> bytes:
    """As Excel saves it, with every line as long as the longest."""
    filled, commas = _CSV.replace("\n", "," * (column - 2) + "\n"), "," * (column - 1)
    return (filled + f"{commas}\n" * (rows - len(_ROWS) - 1) + f"{commas}7\n").encode()


def ones(rows: int, columns: int, prefix: str = "Tag") -> bytes:
    names = ",".join(f"{prefix} {number}" for number in range(columns))
    return f"{names}\n".encode() + (b"1," * (columns - 1) + b"1\n") * rows


def timed(rows: int, columns: int, prefix: str) -> bytes:
    names, values = ones(1, columns, prefix).decode().splitlines()
    return (f"Time,{names}\n" + "".join(f"{_moment(at)},{values}\n" for at in range(rows))).encode()


def long_table(rows: int, tags: int) -> bytes:
    """No two readings share a time."""
    lines = (f"{_moment(at)},Tag {at % tags},1\n" for at in range(rows))
    return ("Time,Tag,Value\n" + "".join(lines)).encode()


def _moment(row: int) -> int:
    return 1_700_000_000 + 60 * row


def dense_xlsx(rows: int, columns: int) -> bytes:
    """With a member that does not pack, so that it passes for an honest export."""
    row = '<row r="{}">' + "<c><v>1</v></c>" * columns + "</row>"
    file = io.BytesIO(xlsx("".join(row.format(202 + at) for at in range(rows))))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("photo", np.random.default_rng(0).bytes(rows * columns // 5))
    return file.getvalue()


def model_claiming(shape: tuple[int, ...]) -> bytes:
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(array := io.BytesIO(), header)
    return zipped({"model.json": json.dumps({"format": 1}), "array_0.npy": array.getvalue()})


Files = Callable[[], bytes | list[bytes]]
_LONG_TEXT = f"<si><t>{'a' * 32_000}</t></si>"
_STRAYS = {"A": 1, "CQ": 95, "XFD": 16_384}
TABLES: dict[str, Files] = {
    "xlsx: 300 MB of sheet": lambda: xlsx(" " * 300_000_000),
    "xlsx: 300 MB of shared text": lambda: xlsx(strings=_LONG_TEXT * 10_000),
    "xlsx: 300 MB of styles": lambda: xlsx(styles="<xf/>" * 60_000_000),
    "xlsx: one long text in 200,000 cells": lambda: xlsx(
        '<row><c t="s"><v>2</v></c></row>' * 200_000, _LONG_TEXT
    ),
    "xlsx: 300 MB declared as 1 kB": lambda: understated(xlsx(" " * 300_000_000)),
    "ods: a row repeated to 90,000,000 cells": lambda: ods(ods_row(ods_cell(1, 90), times=10**6)),
    **{f"xlsx: stray {name}1048576": partial(stray_xlsx, name) for name in _STRAYS},
    **{
        f"{kind}: stray {name}1048576": partial(make, _STRAYS[name])
        for kind, make in {"xlsb": stray_xlsb, "ods": stray_ods, "xml": stray_xml}.items()
        for name in ("CQ", "XFD")
    },
    "csv: stray CQ1048576": lambda: stray_csv(95),
    "csv: 5,000 columns": lambda: ones(9000, 5000),
    "xlsx: 5,000 columns": lambda: dense_xlsx(1000, 5000),
    "csv: 2,100,000 rows": lambda: ones(2_100_000, 20),
    "html: 2,100,000 rows": lambda: b"<table>" + b"<tr><td>1</td><td>1</td></tr>" * 2_100_000,
    "csv: 60,000,000 cells": lambda: ones(1_000_000, 60),
    "csv: 60,000,000 cells below a narrow top": lambda: ones(500, 2) + ones(1_000_000, 60),
    "xlsx: 51,000,000 cells": lambda: dense_xlsx(510_000, 100),
    "csv: 210 MB": lambda: b"1" * 210 * 2**20,
    "csv: one line of 190 MB": lambda: b"1," * 95 * 2**20,
    "csv: one cell of 190 MB": lambda: _CSV.encode() + b"1," + b"a" * 190 * 2**20,
    "Three files of 40,000,000 cells": lambda: [ones(1_000_000, 40)] * 3,
    "Three files of 800,000 rows": lambda: [ones(800_000, 5)] * 3,
    "A join to 200,000 x 1,500": lambda: [timed(200_000, 1, "A"), timed(10, 1500, "B")],
    "A pivot to 200,000 x 1,500": lambda: long_table(200_000, 1500),
}
MODELS: dict[str, Files] = {
    "Model: an array that claims 8 TB": lambda: model_claiming((10**6, 10**6)),
    "Model: an array that claims 2 GB": lambda: model_claiming((250_000_000,)),
    "Model: 150 MB of JSON": lambda: zipped({"model.json": "[" + "[]," * 50_000_000 + "1]"}),
    "Model: 500 MB declared as 1 kB": lambda: understated(zipped({"model.json": " " * 5 * 10**8})),
}


def run(*arguments: str | Path) -> list[str]:
    """The outcome, the seconds and the peak of resident memory."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        command = [sys.executable, "-X", "utf8", "-m", "stoker", *map(str, arguments)]
        process = psutil.Popen(command, stdout=output, stderr=output)
        if sys.platform == "linux":
            process.rlimit(psutil.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        while (code := process.poll()) is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
                if time.perf_counter() - start > PATIENCE:
                    process.kill()
            time.sleep(0.01)
        output.seek(0)
        said = output.read().strip()
    if code == 0:
        found = json.loads(said)
        outcome = f"Read as {found['rows']:,} x {len(found['columns'])}"
    elif code == 2 and "\n" not in said:
        outcome = "Refused: " + said.rpartition(": ")[2].partition(". ")[0]
    else:
        outcome = f"FAILED with {code}: {said[-100:]!r}"
    return [outcome, f"{time.perf_counter() - start:.1f}", f"{peak / 2**20:,.0f}"]


def main() -> None:
    rows, word = [], "".join(sys.argv[1:])
    for name, make in (TABLES | MODELS).items():
        if word not in name:
            continue
        with tempfile.TemporaryDirectory() as folder:
            made = make()
            contents = made if isinstance(made, list) else [made]
            paths = [Path(folder, f"file {at}") for at in range(1, len(contents) + 1)]
            for path, content in zip(paths, contents, strict=True):
                path.write_bytes(content)
            if name in MODELS:
                found = run("predict", *paths, *paths, "--out", Path(folder, "result.csv"))
            else:
                found = run("inspect", "--json", *paths)
            rows.append([name, f"{sum(map(len, contents)) / 2**20:,.2f}", *found])
    print(table(["Input", "MB", "Outcome", "Seconds", "Peak MB"], rows))


if __name__ == "__main__":
    main()
