"""Known tables, written in random mixes of forms, come back the same or raise a question."""

import csv
import io
from dataclasses import dataclass

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.table import ReadOptions, Source
from engine.reading import Question, read_shift, read_table, remember

TAGS = {
    "Load": ("MW", 300, 660),
    "Feedwater": ("t/h", 900, 1100),
    "Pump (A) draft": ("Pa", -250, 50),
    "O2": ("%", 0, 6),
    "Heat rate": ("kJ/kWh", 7800, 10500),
}
MISSING = ["", "Bad", "I/O Timeout", "#N/A", "Calc Failed", "Shutdown", -9999, 1e30]
DAY_FIRST = {"%d/%m/%Y %H:%M": True, "%m/%d/%Y %I:%M:%S %p": False}
TIMES = [*DAY_FIRST, "%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M", "%d-%b-%y %H:%M", "serial", "apart"]


@dataclass
class Form:
    file: str
    layout: str
    time: str | None
    comma: bool
    grouped: bool
    units: str
    title: bool
    footer: bool
    margin: bool
    encoding: str


@st.composite
def forms(draw):
    layout = draw(st.sampled_from(["wide", "wide", "long", "transposed"]))
    times = {"wide": [*TIMES, None], "long": TIMES, "transposed": TIMES[:-2]}[layout]
    file, comma = draw(st.sampled_from(["xlsx", "html", ",", ";", "\t", "|"])), draw(st.booleans())
    return Form(
        file=file,
        layout=layout,
        time=draw(st.sampled_from(times)),
        comma=comma,
        # Only a semicolon warns that the point in 8.715 may group thousands.
        grouped=draw(st.booleans()) and (file == ";" or not comma),
        units=draw(st.sampled_from(["name", "row"])),
        title=draw(st.booleans()),
        footer=draw(st.booleans()),
        margin=draw(st.booleans()),
        encoding=draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])),
    )


@st.composite
def tables(draw, fewest=2):
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    names = draw(st.lists(st.sampled_from(list(TAGS)), min_size=2, unique=True))
    rows, digits = draw(st.integers(fewest, 30)), draw(st.integers(0, 3))
    start = pd.Timestamp("2024-01-01") + pd.Timedelta(hours=draw(st.integers(0, 8000)))
    step = draw(st.sampled_from(["1min", "1h", "8h", "1D"]))
    frame = pd.DataFrame(
        {name: random.uniform(*TAGS[name][1:], rows).round(digits) for name in names},
        pd.date_range(start, periods=rows, freq=step),
    )
    holes = random.random(frame.shape) < draw(st.sampled_from([0, 0.2]))
    holes[holes.all(axis=1), 0] = holes[0, holes.all(axis=0)] = False
    return frame.mask(holes)[:: draw(st.sampled_from([1, -1]))]


def cells_of(frame, form):
    def number(value, at):
        if np.isnan(value):
            return MISSING[at % len(MISSING)]
        if form.file == "xlsx":
            return value
        text = f"{value:,g}" if form.grouped and value == float(f"{value:g}") else repr(value)
        return text.translate(str.maketrans(",.", ".,")) if form.comma else text

    def when(time):
        if form.time == "serial":
            return [number((time - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1), 0)]
        if form.time == "apart":
            return [f"{time:%Y/%m/%d}", f"{time:%H:%M}"]
        return [time.strftime(form.time)] if form.time else []

    clock = {"apart": ["Date", "Time"], None: []}.get(form.time, ["Time"])
    units = [TAGS[tag][0] for tag in frame]
    names = [f"{tag} ({unit})" for tag, unit in zip(frame, units, strict=True)]
    body = [
        (when(time), [number(value, row + at) for at, value in enumerate(values)])
        for row, (time, *values) in enumerate(frame.itertuples())
    ]
    if form.layout == "long":
        rows = [["Tag", *clock, "Value"]]
        rows += [[n, *time, v] for time, values in body for n, v in zip(names, values, strict=True)]
    else:
        rows = (
            [clock + names]
            if form.units == "name"
            else [[*clock, *frame], [""] * len(clock) + units]
        )
        rows += [time + values for time, values in body]
        if form.footer:
            rows.append(["Average"] + [1] * (len(rows[0]) - 1))
    if form.layout == "transposed":
        rows = [list(row) for row in zip(*rows, strict=True)]
    if form.title:
        rows = [["Unit 1, history export"], [], *rows]
    return [["", *row] for row in rows] if form.margin else rows


def written(frame, form, workbook):
    rows = cells_of(frame, form)
    if form.file == "xlsx":
        return workbook(rows)
    if form.file == "html":
        text = "<table>" + "".join("<tr>" + "".join(f"<td>{c}" for c in row) for row in rows)
        text += "</table>"
    else:
        csv.writer(buffer := io.StringIO(), delimiter=form.file).writerows(rows)
        text = buffer.getvalue()
    return Source("export", text.encode(form.encoding))


def answering(read, form):
    answers = {"day_first": DAY_FIRST.get(form.time), "decimal": "comma" if form.comma else "point"}
    given = {}
    while True:
        try:
            return read(ReadOptions(**given))
        except Question as question:
            assert question.option not in given
            given[question.option] = answers[question.option]


def check(table, frame, form):
    assert table.units == {tag: TAGS[tag][0] for tag in frame}
    pd.testing.assert_frame_equal(table.values, frame.reset_index(drop=True))
    assert (table.time is None) if form.time is None else (list(table.time) == list(frame.index))


@settings(max_examples=100)
@given(tables(), forms())
def test_a_table_comes_back(workbook, frame, form):
    sources = [written(frame, form, workbook)]
    table = answering(lambda options: read_table(sources, options), form)
    check(table, frame, form)
    check(read_table(sources, table.decided), frame, form)


@given(tables(fewest=5), forms(), st.integers(1, 4))
def test_the_first_rows_of_a_shift_read_as_they_do_in_the_whole(workbook, frame, form, rows):
    history = [written(frame, form, workbook)]
    remembered = remember(answering(lambda options: read_table(history, options), form))
    check(read_shift([written(frame[:rows], form, workbook)], remembered), frame[:rows], form)
