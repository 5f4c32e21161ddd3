"""Numbers and times from text. How a column is spelled is settled by all of its values, never guessed."""

import polars as pl

from warehouse.errors import UnusableFile

_BLANKS = ["n/a", "#n/a", "na", "nan", "null", "none", "-", "..", "\\n"]
_DATES = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d %B %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%Y %b %d",
)
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
_STAMP = r"^(?<day>.*?)(?:[ T,]+(?<clock>\d{1,2}:\d{2}[\d:.]*(?: ?[AaPp][Mm])?))? ?(?<zone>Z|UTC|[+-]\d{2}:\d{2}|[+-]\d{4})?$"


def blank_to_null(text: pl.Series) -> pl.Series:
    return text.set(text.str.to_lowercase().is_in(_BLANKS).fill_null(False), None)


def numbers(text: pl.Series, *, whole: bool = False, separator: str = ",") -> pl.Series:
    """NULL where a value cannot be read. In a `whole` column, 1,824 and 1.824 can only be thousands."""
    if whole:
        grouped = text.str.contains(r"^[1-9]\d{0,2}([.,]\d{3})+$").fill_null(False)
        text = text.str.replace_all("[.,]", "").zip_with(grouped, text)
    parsed = text.cast(pl.Float64, strict=False)
    if parsed.null_count() > text.null_count():
        text = blank_to_null(text).str.replace_all(r"[\s$€%']", "").str.replace("\u2212", "-")
        text = text.str.replace(r"^\((.+)\)$", "-$1")
        if _has_decimal_commas(text, separator):
            text = text.str.replace_all(r"\.(\d{3})\b", "$1").str.replace(",", ".")
        parsed = text.str.replace_all(r",(\d{3})\b", "$1").cast(pl.Float64, strict=False)
        _refuse_if_mostly_unreadable(text, parsed, "numbers")
    return parsed.set(~parsed.is_finite().fill_null(True), None)


def _has_decimal_commas(text: pl.Series, separator: str) -> bool:
    with_comma = text.filter(text.str.contains(r"\d,\d|^-?,\d"))
    if with_comma.is_empty():
        return False
    may_be_thousands = with_comma.str.contains(r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$")
    has_decimal_points = text.str.contains(r"\.(\d{1,2}|\d{4,})$|^-?0?\.|,.*\.").any()
    if not may_be_thousands.all():
        return True
    if has_decimal_points or with_comma.str.contains(",.*,").any():
        return False
    if separator == ";":
        return True
    raise UnusableFile(
        f"in the column {text.name}, {with_comma[0]} may have a decimal comma or a thousands mark; "
        "save it with decimal points and without thousands marks"
    )


def dates(text: pl.Series) -> pl.Series:
    return wall_clock(text).dt.date()


def wall_clock(text: pl.Series) -> pl.Series:
    """Times without a zone."""
    parsed = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)
    if parsed.null_count() == text.null_count() and _plausible_years(parsed):
        return parsed
    local, offset = stamps(text)
    if offset.count():
        example = text.filter(offset.is_not_null())[0]
        raise UnusableFile(f"the column {text.name} should hold local times, but {example} names a zone")
    return local


def instants(text: pl.Series) -> pl.Series:
    """Times with an offset, in UTC."""
    parsed = text.str.to_datetime("%Y-%m-%dT%H:%M:%S%#z", time_unit="us", time_zone="UTC", strict=False)
    if parsed.null_count() == text.null_count():
        return parsed
    local, offset = stamps(text)
    if local.count() and not offset.count():
        raise UnusableFile(f"the times in the column {text.name} have lost their offset from UTC")
    return (local - offset).dt.replace_time_zone("UTC")


def stamps(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The time as written, and its offset from UTC where it has one."""
    text = blank_to_null(text)
    parts = text.str.extract_groups(_STAMP).struct.unnest()
    # Without a clock, the year of 15-01-2024 looks like an offset.
    parts = parts.with_columns(
        day=pl.when(pl.col("clock").is_null()).then(text).otherwise("day"),
        zone=pl.when(pl.col("clock").is_not_null()).then("zone"),
    )
    spelled = parts["day"].drop_nulls().unique()
    day = pl.col("day").replace_strict(spelled, _days(spelled.alias(text.name)), default=None, return_dtype=pl.Date)
    clock = pl.coalesce(pl.col("clock").fill_null("0:00").str.to_time(form, strict=False) for form in _CLOCKS)
    digits = pl.col("zone").str.replace("Z|UTC", "0").str.replace(":", "").cast(pl.Int32)
    offset = pl.duration(minutes=digits.sign() * (digits.abs() // 100 * 60 + digits.abs() % 100))
    read = parts.select(day.dt.combine(clock, "us").alias(text.name), offset.alias("offset"))
    _refuse_if_mostly_unreadable(text, read[text.name], "dates")
    return read[text.name], read["offset"]


def _days(spelled: pl.Series) -> pl.Series:
    """Dates from distinct spellings."""
    text = spelled.str.replace(r"^(\d{1,2}[/.-]\w{1,3}[/.-])([0-8]\d)$", "${1}20$2")
    text = text.str.replace(r"^(\d{1,2}[/.-]\w{1,3}[/.-])(9\d)$", "${1}19$2")
    numeric = text.str.extract(r"^(\d{1,2}[/.-]\d{1,2}[/.-]\d{4})$").str.replace_all("[.-]", "/")
    day_first, month_first = (numeric.str.to_date(form, strict=False) for form in ("%d/%m/%Y", "%m/%d/%Y"))
    dotted = text.str.contains(r"^\d+\.").all()
    unsettled = day_first.count() == month_first.count() or (
        (day_first.is_null() & month_first.is_not_null()).any()
        and (month_first.is_null() & day_first.is_not_null()).any()
    )
    differing = spelled.filter(day_first.ne_missing(month_first))
    if unsettled and not dotted and not differing.is_empty():
        raise UnusableFile(
            f"in the column {spelled.name}, {differing.min()!s} may be day first or month first; "
            "save the dates as YYYY-MM-DD"
        )
    chosen = day_first if dotted or day_first.count() > month_first.count() else month_first
    named = text.zip_with(numeric.is_null(), numeric.clear(len(numeric)))
    return pl.select(pl.coalesce(chosen, *(named.str.to_date(form, strict=False) for form in _DATES))).to_series()


def _plausible_years(parsed: pl.Series) -> bool:
    """%Y also takes the 15 of 15-01-24."""
    return not (parsed.dt.year() < 100).any()


def _refuse_if_mostly_unreadable(text: pl.Series, parsed: pl.Series, kind: str) -> None:
    if parsed.count() * 2 < text.count():
        example = text.filter(parsed.is_null() & text.is_not_null())[0]
        raise UnusableFile(f"the column {text.name} does not hold {kind}: it has values such as {example[:40]!r}")
