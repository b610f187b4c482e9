import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from engine.analysis.bands import errors_by_band
from engine.data.split import Part
from engine.optimisers.curve import Point
from engine.study.recipe import Period, Range, Rule
from pages.clean import charts as clean
from pages.data.tag_views import trend_chart
from pages.leaderboard import charts as leaderboard
from pages.model import charts as model
from pages.overview.sensor_card import glance_chart
from pages.sensors.tabs import drift_chart
from pages.shared import charts
from pages.shared.answers import shift_chart
from pages.shifts.charts import comparison_chart
from stoker import ROOT
from stoker.reports import palette

ROWS = 60_000
ALARM = Range(tag="nox", low=-2, high=2)
MINUTES = pd.date_range("2024-03-01", periods=ROWS, freq="min")


def frame(timed=True, shuffled=False, blank=0.0):
    """Every column that any chart draws."""
    rng = np.random.default_rng(0)
    order = rng.permutation(ROWS) if shuffled else np.arange(ROWS)
    value = np.where(rng.random(ROWS) < blank, np.nan, np.sin(order / 500))
    alike = ("predicted", "cleaned", "residual", "bias", "unfamiliar")
    columns = dict.fromkeys(alike, value) | {
        "measured": value + rng.normal(0, 0.1, ROWS),
        "raw": value + 0.1,
        "low": value - 0.2,
        "high": value + 0.2,
        "cusum": rng.uniform(0, 20, ROWS),
        "rule": rng.integers(len(Rule), size=ROWS),
        "part": np.digitize(order / ROWS, [0.7, 0.85]),
        "status": np.where(np.isnan(value), "no prediction", rng.choice(["ok", "caution"], ROWS)),
    }
    return pd.DataFrame(columns, MINUTES if timed else None)


def every_chart(rows):
    names = [f"tag {number}" for number in range(2000)]
    scores = {f"{part.key}_{metric}": 1.0 for part in Part for metric in ("rmse", "spread")}
    curve = [Point(phase, 1 / (1 + n)) for phase in ("search", "refine") for n in range(10_000)]
    return {
        trend_chart: (rows["measured"], "nox"),
        clean.cleaning_chart: (rows, "nox", [(rows.index[5], 12.0)]),
        clean.correlation_chart: (pd.Series(0.5, names), "nox"),
        model.history_chart: (rows, "nox"),
        model.parity_chart: (rows, ""),
        model.residual_trend: (rows, ""),
        model.residual_cloud: (rows, "predicted", "nox", ""),
        model.band_chart: (
            errors_by_band(*rows[["measured", "residual"]].to_numpy().T),
            "load",
            "",
        ),
        model.residual_histogram: (rows, ""),
        leaderboard.standings_chart: (pd.DataFrame({"run": names[:13], **scores}), "RMSE"),
        leaderboard.overlay_chart: ({"a": rows, "b": rows}, "nox"),
        charts.convergence_chart: ({"a": curve},),
        shift_chart: (rows, "nox", ALARM, False),
        glance_chart: (rows, ALARM),
        comparison_chart: ({"a": rows, "b": rows}, "nox"),
        drift_chart: (rows.assign(end=MINUTES), "", 1.0),
        model.curve_chart: (rows["predicted"], "air", "nox"),
        charts.bar_chart: (pd.Series(1.0, names[:15]), "Effect", palette.PREDICTED),
    }


def test_every_chart_is_tried():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "pages").rglob("*.py"))
    drawn = set(re.findall(r"def ([a-z]\w*)\((?:[^()]|\(\))*\) -> go\.Figure", source))
    tried = {draw.__name__ for draw in every_chart(frame())}
    assert drawn - {"figure", "time_figure", "with_alarm"} == tried


@pytest.mark.parametrize(
    "rows", [{}, {"blank": 0.3}, {"blank": 0.9}, {"timed": False, "shuffled": True}], ids=str
)
def test_charts_send_few_points_in_colours_that_keep_their_meaning(rows):
    meanings = {part.label: colour for part, colour in palette.PARTS.items()} | {
        "Measured": palette.MEASURED,
        "Predicted": palette.PREDICTED,
        "No prediction": palette.REMOVED,
        **{rule.label: palette.REMOVED for rule in Rule if rule != Rule.KEPT},
    }
    for draw, arguments in every_chart(frame(**rows)).items():
        traces = draw(*arguments).data
        assert 0 < max(len(trace.x) for trace in traces) <= 3200, draw.__name__
        for trace in traces:
            if trace.name in meanings:
                assert (trace.marker.color or trace.line.color) == meanings[trace.name]


@pytest.mark.parametrize(
    ("rows", "independent", "ranked"),
    [
        ({"timed": False, "shuffled": True}, False, True),
        ({"shuffled": True, "blank": 0.1}, True, True),
        ({"shuffled": True}, False, False),
        ({"timed": False}, True, False),
    ],
)
def test_only_separate_samples_that_jump_about_are_ranked(rows, independent, ranked):
    chart = shift_chart(frame(**rows), "nox", ALARM, independent)
    [line] = chart.select_traces({"name": "Predicted"})
    assert pd.Series(line.y).dropna().is_monotonic_increasing == ranked


# Machado, Oliveira and Fernandes (2009), on linear RGB.
SIGHTS = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]


def as_seen(colour, sight):
    """In CIELAB, where a distance of 2 can just be told apart."""
    linear = (np.array(list(bytes.fromhex(colour[1:]))) / 255) ** 2.2
    x, y, z = np.cbrt(TO_XYZ @ (SIGHTS[sight] @ linear).clip(0, 1))
    return np.array([116 * y, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHTS)
def test_colours_that_share_a_chart_can_be_told_apart(sight):
    for together in (
        palette.PARTS.values(),
        {*palette.LINES.values(), palette.CAUTION, palette.REMOVED},
        (palette.MEASURED, *palette.RIVALS),
        (palette.MEASURED, palette.RAW, palette.REMOVED),
    ):
        for one, other in combinations(together, 2):
            assert np.linalg.norm(as_seen(one, sight) - as_seen(other, sight)) > 15, (one, other)


def test_a_line_is_cut_where_the_history_has_an_outage():
    times = MINUTES[:100].append(MINUTES[5000:5100])
    charts.add_line(chart := charts.figure(), pd.Series(np.arange(200.0), times), "", "black")
    np.testing.assert_array_equal(chart.data[0].y, np.insert(np.arange(200.0), 100, np.nan))


def test_toolbars_stand_in_the_margin_and_low_charts_have_none(monkeypatch):
    monkeypatch.setattr(charts.st, "plotly_chart", lambda _chart, config: config)
    without = set()
    for draw, arguments in every_chart(frame()).items():
        chart = draw(*arguments)
        assert chart.layout.modebar.orientation == "v" and chart.layout.margin.r >= 40
        if charts.show(chart).get("displayModeBar") is False:
            without.add(draw)
    assert without == {glance_chart}


def with_outages():
    """Three stretches of 20,000 minutes: one is 12 hours late, and the last a year."""
    late = np.repeat(pd.to_timedelta(["0h", "12h", "365D"]), ROWS // 3)
    return frame().set_axis(MINUTES + late)


def test_long_outages_become_stripes_and_no_row_or_tick_is_hidden():
    rows = with_outages()
    chart = model.history_chart(rows, "nox")
    [(start, end)] = [one.bounds for one in chart.layout.xaxis.rangebreaks]
    [stripe] = chart.select_shapes({"name": "Outage, shortened"})
    assert (stripe.x0, stripe.x1) == tuple(rows.index[[39_999, 40_000]])
    assert stripe.x0 < start < stripe.x0 + pd.Timedelta(hours=12) and end == stripe.x1
    ticks = rows.index.get_indexer(chart.layout.xaxis.tickvals)
    np.testing.assert_allclose(ticks, [6_000, 18_000, 30_000, 42_000, 54_000], atol=1440)
    assert not model.history_chart(rows[:40_000], "nox").layout.xaxis.rangebreaks


def test_neither_a_line_nor_its_band_crosses_an_outage_that_a_longer_one_dwarfs():
    chart = shift_chart(with_outages(), "nox", ALARM, False)
    blanks = {trace.name: pd.isna(np.array(trace.y, float)).sum() for trace in chart.data}
    assert (blanks["Predicted"], blanks["90% interval"]) == (2, 3)


@pytest.mark.parametrize("times", [[], ["NaT"], ["2024"] * 5, ["2024", "NaT", "2025"]], ids=str)
def test_an_axis_of_next_to_no_times_is_left_alone(times):
    assert not charts.time_figure(pd.DatetimeIndex(times), "").layout.shapes


@pytest.mark.parametrize("timed", [True, False])
def test_excluded_periods_are_shaded_as_far_as_the_rows_go(timed):
    rows = frame(timed)
    start = rows.index[100].timestamp() * 1000 if timed else 100
    periods = [Period(start=start, end=4e12), Period(start=-9, end=-5)]
    chart = clean.cleaning_chart(rows, "nox", [], periods)
    [shade] = chart.select_shapes({"fillcolor": palette.REMOVED})
    assert (shade.x0, shade.x1) == (rows.index[100], rows.index[-1])
