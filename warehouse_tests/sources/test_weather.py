import json
from datetime import UTC, date, datetime

import pytest

from warehouse_tests.sources.samples import Read, refusal, workbook

PLACE = {"latitude": 40.74, "longitude": -74.04, "utc_offset_seconds": -14400}
ABOVE = "latitude,longitude,elevation,utc_offset_seconds\n40.74,-74.04,51.0,-14400\n\n"
HOURLY = "time,temperature_2m (°C),precipitation (mm)\n2024-01-15T09:00,1.5,0.2\n2024-01-15T10:00,2.5,0.0\n"
CURRENT = "time,temperature_2m (°C)\n2024-01-15T09:00,30\n\n"
QUARTERS = "time,temperature_2m (°C)\n2024-01-15T09:00,30\n2024-01-15T09:15,30\n\n"
DAILY = "\ntime,temperature_2m_max (°C),sunrise (iso8601),a,b,c,d\n2024-01-15,9,2024-01-15T07:18,1,2,3,4\n"


def reply(times=("2024-01-15T09:00",), place=PLACE, **variables):
    """Each variable is its unit, followed by its values."""
    units = {name: unit for name, (unit, *_) in variables.items()}
    hourly = {"time": times} | {name: values for name, (_, *values) in variables.items()}
    return json.dumps(place | {"hourly_units": units, "hourly": hourly})


@pytest.mark.parametrize(
    ("variable", "unit", "sent", "measure", "value"),
    [
        ("temperature_2m", "°F", 23, "temperature_c", -5),
        ("temperature_2m", "°C", -5, "temperature_c", -5),
        ("precipitation", "inch", 0.5, "precipitation_mm", 12.7),
        ("relativehumidity_2m", "%", 74, "humidity_pct", 74),
        ("windspeed_10m", "mp/h", 10, "wind_kmh", 16.09344),
        ("wind_speed_10m", "m/s", 10, "wind_kmh", 36),
        ("wind_speed_10m", "kn", 10, "wind_kmh", 18.52),
    ],
)
def test_each_measure_has_one_unit(variable, unit, sent, measure, value):
    assert Read("weather", reply(**{variable: (unit, sent)}))["measure", "value"] == [(measure, value)]


def test_labels_have_one_offset_and_precipitation_fell_in_the_hour_before():
    # Summer's offset on a winter's day: 01:00 is New York's midnight.
    rows = Read("weather", reply(["2024-02-01T01:00"], temperature_2m=("°C", 1), precipitation=("mm", 2)))
    assert rows["measure", "date", "hour"] == [
        ("precipitation_mm", date(2024, 1, 31), 23),
        ("temperature_c", date(2024, 2, 1), 0),
    ]
    assert rows.index == {"2024-01": 1, "2024-02": 1}


VALUES = {"temperature_2m": ("°C", 1.5, 2.5), "precipitation": ("mm", 0.2, 0)}
TIMES = ["2024-01-15T09:00", "2024-01-15T10:00"]
FORMS = {
    "json": reply(TIMES, **VALUES),
    "list of one": f"[{reply(TIMES, **VALUES)}]",
    "unixtime": reply([1705323600, 1705327200], **VALUES),
    "models": reply(TIMES, temperature_2m_era5=("°C", 9, 9), **{f"{k}_best_match": v for k, v in VALUES.items()}),
    "model without wind": reply(TIMES, **VALUES, wind_speed_10m=("undefined", None, None)),
    "csv": ABOVE + HOURLY,
    "csv in unixtime": ABOVE + HOURLY.replace(TIMES[0], "1705323600").replace(TIMES[1], "1705327200"),
    "csv with days": ABOVE + HOURLY + DAILY,
    "csv with everything": ABOVE + CURRENT + QUARTERS + HOURLY + DAILY,
    "csv saved in Germany": (ABOVE + HOURLY).replace(",", ";").replace(".", ",").encode("cp1252"),
    "xlsx": workbook(
        [
            list(PLACE),
            list(PLACE.values()),
            [],
            ["time", "temperature_2m (°C)", "precipitation (mm)"],
            [datetime(2024, 1, 15, 9), 1.5, 0.2],
            [datetime(2024, 1, 15, 9, 59, 59, 997_000), 2.5, 0],
            [],
            ["time", "temperature_2m_max (°C)"],
            [datetime(2024, 1, 15), 9],
        ]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_values(form):
    assert Read("weather", FORMS[form])["source_row", "measure", "hour_start", "value"] == [
        (row, measure, datetime(2024, 1, 15, hour, tzinfo=UTC), value)
        for row, measure, hour, value in [
            (1, "precipitation_mm", 12, 0.2),
            (1, "temperature_c", 13, 1.5),
            (2, "precipitation_mm", 13, 0),
            (2, "temperature_c", 14, 2.5),
        ]
    ]


def test_a_row_as_sent_has_the_files_own_header():
    assert list(Read("weather", FORMS["csv"]).first_sent) == ["time", "temperature_2m (°C)", "precipitation (mm)"]


def test_each_rejection_has_its_reason():
    cases = {0: None, 100: None, 101: "value_out_of_range", -999: "value_out_of_range"}
    cases |= {None: "missing_value", "NaN": "missing_value", "damp": "unreadable_value"}
    times = [f"2024-01-15T{hour:02}:00" for hour in range(len(cases))]
    assert Read("weather", reply(times, relative_humidity_2m=("%", *cases))).reasons == list(cases.values())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (reply(TIMES, PLACE | {"latitude": 51.5, "longitude": -0.12}, **VALUES), r"51.5, -0.12, which is 5,571 km"),
        (reply(temperature_2m=("K", 280)), "the unit of temperature_2m is 'K'"),
        (reply(TIMES, temperature_2m=("°C", 1)), "cut short"),
        (reply(temperature_2m_era5=("°C", 1), temperature_2m_gfs=("°C", 2)), "of several models, ask for one"),
        (reply([f"2024-01-15T0{hour}:00" for hour in (0, 3, 6)], precipitation=("mm", 1, 2, 3)), "every three or six"),
        (f"[{FORMS['json']}, {FORMS['json']}]", "2 places"),
        (FORMS["json"][:-5] + "Unexpected error while streaming data", "cut short"),
        (HOURLY, "does not say its utc_offset_seconds"),
        (ABOVE + QUARTERS, "not whole hours"),
        (ABOVE + HOURLY + HOURLY, "2 tables of hourly values"),
        (ABOVE + HOURLY[:-8], "cut short"),
    ],
    ids=range(11),
)
def test_what_cannot_be_this_places_hours_is_refused_with_its_cause(content, cause):
    assert cause in refusal("weather", content)


def test_every_sign_of_a_forecast_counts():
    warm = {"temperature_2m": ("°C", 1)}
    assert Read("weather", reply(**warm))["is_observation"] == [True]
    assert Read("weather", reply(**warm), "forecast.json")["is_observation"] == [False]
    assert Read("weather", reply(**warm, showers=("mm", 0)))["is_observation"] == [False]
    assert Read("weather", reply(["2026-12-02T09:00"], **warm))["is_observation"] == [False]


def test_files_merge_measure_by_measure_and_by_precedence(warehouse):
    arrivals = {
        "first.json": reply(temperature_2m=("°C", 1), wind_speed_10m=("km/h", 10)),
        "revised.json": reply(temperature_2m=("°C", 2), wind_speed_10m=("km/h", None)),
        "forecast-new.json": reply(temperature_2m=("°C", 3), relative_humidity_2m=("%", 50)),
        "forecast-old.json": reply(["2024-01-14T09:00", TIMES[0]], relative_humidity_2m=("%", 60, 60)),
    }
    for name, content in arrivals.items():
        warehouse.drop("weather", name, content)
        assert warehouse.take_inbox() == []
    assert warehouse.load() == []
    assert warehouse.sql("select measure, value from silver.weather where date = '2024-01-15' order by 1") == [
        ("humidity_pct", 50),
        ("temperature_c", 2),
        ("wind_kmh", 10),
    ]
