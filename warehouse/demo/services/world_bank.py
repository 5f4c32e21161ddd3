"""The World Bank's v2 indicator API, which reports nearly every failure as HTTP 200."""

import math
import re
from collections.abc import Mapping, Sequence

from warehouse.demo import economy
from warehouse.demo.wire import Reply, Request, as_json, html_error, typed
from warehouse.demo.world import World

ABSENT = html_error(404, "The resource cannot be found.")

_INVALID = as_json(
    [{"message": [{"id": "120", "key": "Invalid value", "value": "The provided parameter value is not valid"}]}]
)
_NO_MATCH = as_json([{"page": 0, "pages": 0, "per_page": 0, "total": 0, "sourceid": None, "lastupdated": None}, None])
_XML = typed(200, '<?xml version="1.0" encoding="utf-8"?>\n<wb:data xmlns:wb="http://www.worldbank.org" />', "text/xml")


def answer(world: World, request: Request, max_page_size: int | None) -> Reply:
    match = re.fullmatch(r"/country(?:/([^/]+)(?:/indicator/([^/]+))?)?/?", request.path)
    if not match:
        return ABSENT
    if request.query.get("format") != "json":
        return _XML
    try:
        page, per_page = int(request.query.get("page", 1)), int(request.query.get("per_page", 50))
        countries = _countries((match[1] or "all").upper())
        rows: Sequence[Mapping[str, object]] = (
            _observations(world, countries, match[2].upper(), request.query.get("date"))
            if match[2]
            else [_country(country) for country in countries]
        )
    except (KeyError, ValueError):
        return _INVALID
    if page < 1 or not 1 <= per_page <= 32767:
        return html_error(400, "Bad Request")
    if not rows:
        return _NO_MATCH
    per_page = min(per_page, max_page_size or per_page)
    meta: dict[str, object] = {
        "page": page,
        "pages": math.ceil(len(rows) / per_page),
        "per_page": per_page,
        "total": len(rows),
    }
    quarter = world.today.replace(month=(world.today.month - 1) // 3 * 3 + 1, day=1)
    # The list of countries gives its page size as text.
    meta |= {"sourceid": "2", "lastupdated": str(quarter)} if match[2] else {"per_page": str(per_page)}
    return as_json([meta, rows[(page - 1) * per_page : page * per_page]])


def _countries(codes: str) -> list[economy.Country]:
    by_code = {code: country for country in economy.COUNTRIES for code in (country.iso2, country.iso3)}
    wanted = economy.COUNTRIES if codes == "ALL" else [by_code[code] for code in codes.split(";")]
    return [country for country in economy.COUNTRIES if country in wanted]


def _country(country: economy.Country) -> dict[str, object]:
    return {
        "id": country.iso3,
        "iso2Code": country.iso2,
        "name": country.name,
        "region": {"value": country.region},
    }


def _observations(
    world: World, countries: list[economy.Country], code: str, dates: str | None
) -> list[dict[str, object]]:
    name = economy.INDICATORS[code]
    # Newest first, starting with the first year that has no figure yet.
    years = list(range(economy.last_published_year(world) + 1, economy.FIRST_YEAR - 1, -1))
    if dates:
        first, is_range, last = dates.partition(":")
        inside = [year for year in years if int(first) <= year <= int(last or first)]
        # A range wholly outside the data is ignored, but a single year outside it matches nothing.
        years = years if is_range and not inside else inside
    return [
        {
            "indicator": {"id": code, "value": name},
            "country": {"id": country.iso2, "value": country.name},
            "countryiso3code": "" if country.iso2 == "XD" else country.iso3,
            "date": str(year),
            "value": economy.indicator(world, country, code, year),
            "unit": "",
            "obs_status": "",
            "decimal": 0,
        }
        for country in countries
        for year in years
    ]
