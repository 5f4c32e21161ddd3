"""TLC's monthly trip files, with the column names and types of each service and era."""

import io
from collections.abc import Sequence

import numpy as np
import polars as pl

from warehouse.demo import clock, noise
from warehouse.demo.demand import FIRST_MONTH, trip_count
from warehouse.demo.dirt import soil
from warehouse.demo.rides import rides
from warehouse.demo.world import World
from warehouse.demo.zone_shapes import centres

_NEW_WRITER = "2023-02"  # TLC changed its types and its codec with this month
_ROW_GROUP = 1_048_576
_NULL = pl.lit(None)  # Parquet's Null type, which TLC's files have where a whole column is empty

col = pl.col
Columns = dict[str, pl.Expr]


def trips(world: World, service: str, month: str, rows: int | None = None) -> pl.DataFrame:
    """One month (YYYY-MM) of one service, whether or not TLC has published it yet."""
    if service not in FIRST_MONTH:
        raise ValueError(f"Unknown service {service!r}: choose from {', '.join(FIRST_MONTH)}.")
    rng = np.random.default_rng(noise.key(world.seed, f"{service} {month}"))
    ride = rides(world, service, month, trip_count(world, service, month) if rows is None else rows, rng)
    soil(ride, month, rng)
    ride["seconds"] = ride["dropoff"] - ride["pickup"]
    if service == "fhvhv":
        ride["request"] = ride["pickup"] - 120 - ride["lot"] % 401
        ride["on_scene"] = ride["pickup"] - ride["lot"] % 113
    for name in ride.keys() & {"request", "on_scene", "pickup", "dropoff"}:
        wall_clock = ride[name] + 3600 * clock.utc_offset(ride[name] // 3600)
        ride[name] = (wall_clock * 1_000_000).view("datetime64[us]")

    if service == "yellow":
        columns = _yellow(month) if month >= "2011-01" else _early_yellow(month)
    else:
        columns = {"green": _green, "fhv": _fhv, "fhvhv": _fhvhv}[service](month)
    if month >= "2025-01" and service != "fhv":
        columns["cbd_congestion_fee"] = col("cbd")
    if month >= "2026-06" and service in ("yellow", "green"):
        sources = ("HV0003", "HV0005", "A", "CC", "EH0004", "EH0010")
        columns["request_source"] = pl.when(col("lot") < 2700).then(_one_of(sources))
    return pl.DataFrame(ride).select(**columns)


def parquet_bytes(world: World, service: str, month: str, rows: int | None = None) -> bytes:
    file = io.BytesIO()
    trips(world, service, month, rows).write_parquet(
        file, compression="zstd" if month >= _NEW_WRITER else "gzip", row_group_size=_ROW_GROUP
    )
    return file.getvalue()


def _yellow(month: str) -> Columns:
    ids, codes = _id_type(month), _code_type(month)
    airport_fee = "Airport_fee" if month >= _NEW_WRITER else "airport_fee"
    return {
        "VendorID": col("vendor").cast(ids),
        "tpep_pickup_datetime": col("pickup"),
        "tpep_dropoff_datetime": col("dropoff"),
        "passenger_count": _detail(col("passengers")).cast(codes),
        "trip_distance": col("miles"),
        "RatecodeID": _detail(col("rate")).cast(codes),
        "store_and_fwd_flag": _detail(_flag(0.004)),
        "PULocationID": col("origin").cast(ids),
        "DOLocationID": col("destination").cast(ids),
        "payment_type": _detail(col("payment")).fill_null(0).cast(pl.Int64),
        **_meter_charges(),
        "improvement_surcharge": col("improvement"),
        "total_amount": col("total"),
        "congestion_surcharge": _detail(col("congestion")) if month >= "2019-01" else _NULL,
        airport_fee: _detail(col("airport")) if month >= "2021-01" else _NULL,
    }


def _green(month: str) -> Columns:
    ids, codes = _id_type(month), _code_type(month)
    return {
        "VendorID": col("vendor").cast(ids),
        "lpep_pickup_datetime": col("pickup"),
        "lpep_dropoff_datetime": col("dropoff"),
        "store_and_fwd_flag": _detail(_flag(0.004)),
        "RatecodeID": _detail(col("rate")).cast(codes),
        "PULocationID": col("origin").cast(ids),
        "DOLocationID": col("destination").cast(ids),
        "passenger_count": _detail(col("passengers")).cast(codes),
        "trip_distance": col("miles"),
        **_meter_charges(),
        "ehail_fee": _NULL.cast(pl.Float64) if month >= _NEW_WRITER else _NULL,
        "improvement_surcharge": col("improvement"),
        "total_amount": col("total"),
        "payment_type": _detail(col("payment")).cast(codes),
        "trip_type": _detail(1 + (col("lot") % 25 == 0)).cast(codes),
        "congestion_surcharge": _detail(col("congestion")) if month >= "2019-01" else _NULL,
    }


def _early_yellow(month: str) -> Columns:
    """2009 and 2010: times and codes as text, and coordinates in place of zones."""
    in_2009 = month < "2010-01"
    payments = ("Credit", "CASH", "No Charge", "Dispute") if in_2009 else ("CRD", "CSH", "Noc", "Dis")
    variants = ("CREDIT", "Cash", "No Charge", "Dispute") if in_2009 else ("Cre", "Cas", "No ", "Dis")
    both_years = [
        ("vendor_name", "vendor_id", _one_of(("CMT", "VTS") * 8 + ("DDS",))),
        ("Trip_Pickup_DateTime", "pickup_datetime", col("pickup").dt.strftime("%F %T")),
        ("Trip_Dropoff_DateTime", "dropoff_datetime", col("dropoff").dt.strftime("%F %T")),
        ("Passenger_Count", "passenger_count", _detail(col("passengers")).cast(pl.Int64)),
        ("Trip_Distance", "trip_distance", col("miles")),
        ("Start_Lon", "pickup_longitude", _coordinate("origin", 0)),
        ("Start_Lat", "pickup_latitude", _coordinate("origin", 1)),
        ("Rate_Code", "rate_code", _NULL.cast(pl.Float64) if in_2009 else col("rate").cast(pl.String)),
        ("store_and_forward", "store_and_fwd_flag", _NULL.cast(pl.Float64) if in_2009 else _flag(0.004)),
        ("End_Lon", "dropoff_longitude", _coordinate("destination", 0)),
        ("End_Lat", "dropoff_latitude", _coordinate("destination", 1)),
        ("Payment_Type", "payment_type", _pick(payments + variants, col("payment") - 1 + col("lot") % 2 * 4)),
        ("Fare_Amt", "fare_amount", col("fare")),
        ("surcharge", "surcharge", col("extra")),
        ("mta_tax", "mta_tax", col("mta_tax")),
        ("Tip_Amt", "tip_amount", col("tip")),
        ("Tolls_Amt", "tolls_amount", col("tolls")),
        ("Total_Amt", "total_amount", col("total")),
    ]
    columns = {old if in_2009 else new: values for old, new, values in both_years}
    if month in ("2010-02", "2010-03"):
        columns["__index_level_0__"] = pl.int_range(pl.len())
    return columns


def _fhv(month: str) -> Columns:
    ids = pl.Int64 if month >= _NEW_WRITER else pl.Float64
    base = _one_of([f"B{number:05}" for number in range(9001, 9300, 7)])

    def zone(name: str, share: float) -> pl.Expr:
        """Most bases report no zone."""
        return pl.when((col("lot") < share * 10_000) | (col(name) > 263)).then(name).cast(ids)

    return {
        "dispatching_base_num": base,
        "pickup_datetime": col("pickup"),
        "dropOff_datetime": col("dropoff"),
        "PUlocationID": zone("origin", 0.2),
        "DOlocationID": zone("destination", 0.8),
        "SR_Flag": _NULL.cast(ids),
        "Affiliated_base_number": _detail(base),
    }


def _fhvhv(month: str) -> Columns:
    uber = col("lot") % 100 < 73
    base = pl.when(uber).then(pl.lit("B03404")).otherwise(pl.lit("B03406"))
    return {
        "hvfhs_license_num": pl.when(uber).then(pl.lit("HV0003")).otherwise(pl.lit("HV0005")),
        "dispatching_base_num": base,
        "originating_base_num": pl.when(uber).then(base),
        "request_datetime": col("request"),
        "on_scene_datetime": pl.when(uber).then("on_scene"),
        "pickup_datetime": col("pickup"),
        "dropoff_datetime": col("dropoff"),
        "PULocationID": col("origin").cast(_id_type(month)),
        "DOLocationID": col("destination").cast(_id_type(month)),
        "trip_miles": col("miles"),
        "trip_time": col("seconds").clip(0),
        "base_passenger_fare": col("fare"),
        "tolls": col("tolls"),
        "bcf": col("bcf"),
        "sales_tax": col("sales_tax"),
        "congestion_surcharge": col("congestion"),
        "airport_fee": col("airport") if month >= "2021-01" else _NULL,
        "tips": col("tip"),
        "driver_pay": (col("fare") * 0.74).round(2),
        "shared_request_flag": _flag(0.03),
        "shared_match_flag": _flag(0.012),
        "access_a_ride_flag": pl.when(uber & (month < "2024-01")).then(pl.lit(" ")).otherwise(_flag(0.001)),
        "wav_request_flag": _flag(0.003),
        "wav_match_flag": _flag(0.09),
    }


def _meter_charges() -> Columns:
    return {
        "fare_amount": col("fare"),
        # Vendor 1 counts the congestion surcharge in `extra` too, so its parts exceed its total.
        "extra": col("extra") + col("congestion") * (col("vendor") == 1),
        "mta_tax": col("mta_tax"),
        "tip_amount": col("tip"),
        "tolls_amount": col("tolls"),
    }


def _id_type(month: str) -> type[pl.DataType]:
    return pl.Int32 if month >= _NEW_WRITER else pl.Int64


def _code_type(month: str) -> type[pl.DataType]:
    # When the codes became doubles is not known; it was between 2015 and 2020.
    return pl.Float64 if "2019-01" <= month < _NEW_WRITER else pl.Int64


def _detail(values: pl.Expr) -> pl.Expr:
    """A column of those that go missing together."""
    return pl.when(~col("no_details")).then(values)


def _flag(share: float) -> pl.Expr:
    return pl.when(col("lot") < share * 10_000).then(pl.lit("Y")).otherwise(pl.lit("N"))


def _pick(options: Sequence[str] | clock.Floats, index: pl.Expr) -> pl.Expr:
    return pl.lit(pl.Series(options)).gather(index)


def _one_of(options: Sequence[str]) -> pl.Expr:
    return _pick(options, col("lot") % len(options))


def _coordinate(zone: str, axis: int) -> pl.Expr:
    centre = _pick(centres()[:, axis], col(zone))
    scatter = (col("lot") // 100 if axis else col("lot") % 100) * 0.000037 - 0.0018
    return pl.when(centre != 0).then(centre + scatter).otherwise(0.0).round(6)
