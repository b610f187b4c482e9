import pytest

from engine.base.errors import InputError
from engine.reading import find_tag, match_tags
from engine.reading.units import split_unit


@pytest.mark.parametrize(
    ("written", "name", "unit"),
    [
        ("Load (MW)", "Load", "MW"),
        ("Load[MW]", "Load", "MW"),
        ("主汽压力（MPa）", "主汽压力", "MPa"),
        ("温度/℃", "温度", "℃"),
        ("硫含量,μg/g", "硫含量", "μg/g"),
        ("Heat rate (kJ/(kW·h))", "Heat rate", "kJ/(kW·h)"),
        ("NOx (mg/Nm3 @ 6% O2)", "NOx", "mg/Nm3 @ 6% O2"),
        ("Pump (A) current (A)", "Pump (A) current", "A"),
        ("Steam temp (deg C)", "Steam temp", "deg C"),
        ("Level (m)", "Level", "m"),
        ("Tilt (°)", "Tilt", "°"),
        ("Ratio [-]", "Ratio", ""),
    ],
)
def test_a_unit_is_split_off(written, name, unit):
    assert split_unit(written) == (name, unit)


@pytest.mark.parametrize(
    "name",
    [
        *("CO(GT)", "PT08.S1(CO)", "Pump (A)", "Mill (C)", "Spray (L)", "Fan [2]", "Temp (min)"),
        *("Pressure (HP)", "Flow (A/B)", "Flow (PA fan)", "A/B", "Air/fuel", "密度(20℃)", "(MW)"),
        *("Valve (in service)", "Power kWh/m3", "Temp (A side)", "Load (PV)"),
    ],
)
def test_other_brackets_stay(name):
    assert split_unit(name) == (name, "")


def test_find_tag(read):
    table = read("Load (MW),Main steam（A）,T,t,Flow (t/h),Flow (%)\n1,2,3,4,5,6")
    assert find_tag(table, " load(mw)") == find_tag(table, "LOAD") == "Load"
    assert find_tag(table, "mainsteam (a)") == "Main steam（A）"
    assert (find_tag(table, "T"), find_tag(table, "t")) == ("T", "t")
    assert find_tag(table, "flow [%]") == "Flow (%)"
    assert find_tag(table, "Flow") is find_tag(table, "NOx") is None


def test_match_tags(read):
    table = read("load,Temp (℃),Flow (t/h),T\n1,2,3,4")
    wanted = {"Load": "MW", "Temp": "degC", "Flow (%)": "%", "Flow (t/h)": "t/h", "t": "", "T": ""}
    expected = {"Load": "load", "Temp": "Temp", "Flow (t/h)": "Flow", "T": "T"}
    assert match_tags(table, wanted) == expected
    with pytest.raises(InputError, match="“Temp” is in ℃ here, but was in °F"):
        match_tags(table, {"Temp": "°F"})
