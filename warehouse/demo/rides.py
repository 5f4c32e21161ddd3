"""Clean rides under plain column names, before any dirt and before TLC's layouts."""

from datetime import date
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.demo import clock, zones
from warehouse.demo.clock import Floats, Ints
from warehouse.demo.demand import hourly_demand
from warehouse.demo.world import World
from warehouse.demo.zone_shapes import centres

Rides = dict[str, NDArray[Any]]

CHARGES = (
    "fare",
    "extra",
    "mta_tax",
    "tolls",
    "improvement",
    "congestion",
    "airport",
    "cbd",
    "bcf",
    "sales_tax",
)
CARD, CASH, DISPUTE = 1, 2, 4

_MPH_BY_HOUR = np.interp(np.arange(24), (0, 4, 8, 17, 23), (12.5, 15, 9.5, 8.5, 12))
# The share of pickups in each borough, where Manhattan means its part outside the Yellow Zone.
_AREAS = ("Yellow Zone", "Airports", "Manhattan", "Queens", "Brooklyn", "Bronx", "Staten Island", "EWR")
_SHARES = {
    "yellow": (87, 8, 2, 1.4, 1.2, 0.3, 0.02, 0.08),
    "green": (3, 0.1, 55, 26, 14, 1.8, 0.05, 0.01),
    "fhv": (14, 3, 7, 26, 27, 16, 6.5, 0.5),
    "fhvhv": (32, 4, 7, 17, 26, 12.5, 1.4, 0.1),
}


def rides(world: World, service: str, month: str, rows: int, rng: np.random.Generator) -> Rides:
    """Times are UTC seconds. Rows are in time order to within two minutes."""
    hours, demand = hourly_demand(world, month)
    per_hour = rng.multinomial(rows, demand / demand.sum())
    days, hour = (np.repeat(part, per_hour) for part in clock.local_day_and_hour(hours))
    pickup = np.sort(np.repeat(hours * 3600, per_hour) + rng.integers(0, 3600, rows))
    pickup += rng.integers(0, 120, rows) - pickup % 120

    # Evenly spaced draws keep even a small month's mean fare close to the monthly report's.
    routes, route_miles, cumulative = _routes(service)
    picks = rng.permutation(np.searchsorted(cumulative, (np.arange(rows) + rng.random(rows)) / rows))
    origin, destination = np.divmod(routes[picks], len(centres()))
    miles = np.round(route_miles[picks] * rng.lognormal(0, 0.15, rows), 2)
    mph = _MPH_BY_HOUR[hour] * (0.8 + 0.11 * np.minimum(miles, 15)) * rng.lognormal(0, 0.22, rows)
    ride: Rides = {
        "pickup": pickup,
        "dropoff": pickup + (60 + 3600 * miles / mph).astype(np.int64),
        "origin": origin,
        "destination": destination,
        "miles": miles,
        "vendor": draw(rng, rows, {1: 24, 2: 76}),
        "passengers": draw(rng, rows, {1: 77, 2: 14, 3: 3.5, 4: 2, 5: 1.5, 6: 1}),
        "payment": draw(rng, rows, {CARD: 80, CASH: 18.5, 3: 0.7, DISPUTE: 0.8}),
        # Decides the minor text columns. It travels with the row, so a duplicate is one in every column.
        "lot": rng.integers(0, 10_000, rows, dtype=np.int16),
    }
    ride |= _charges(ride, service, int(month[:4]), days, hour)
    bill = sum(ride[charge] for charge in CHARGES)
    tipped = rng.random(rows) < 0.2 if service == "fhvhv" else ride["payment"] == CARD
    ride["tip"] = np.round(bill * tipped * draw(rng, rows, {0: 6, 10: 9, 15: 12, 20: 58, 25: 11, 30: 4}) / 100, 2)
    ride["total"] = np.round(bill + ride["tip"], 2)
    return ride


def draw(rng: np.random.Generator, rows: int, weights: dict[int, float]) -> NDArray[np.int8]:
    """Small codes in the given proportions, which are per cent to one decimal."""
    urn = np.repeat(np.array(list(weights), dtype=np.int8), [round(10 * w) for w in weights.values()])
    return urn[rng.integers(0, len(urn), rows, dtype=np.int16)]


def _charges(ride: Rides, service: str, year: int, days: Ints, hour: Ints) -> Rides:
    """The tariff, simplified so that it changes at New Year."""

    def touches(*ids: int) -> NDArray[np.bool_]:
        return np.isin(ride["origin"], ids, kind="table") | np.isin(ride["destination"], ids, kind="table")

    miles, minutes = ride["miles"], (ride["dropoff"] - ride["pickup"]) / 60
    hailed, dear, in_core = service in ("yellow", "green"), year >= 2023, touches(*zones.YELLOW_ZONE)
    start, step, flat = (3.0, 0.7, 70.0) if dear else (2.5, 0.5, 52.0) if year >= 2013 else (2.5, 0.4, 45.0)
    rate = np.select([touches(zones.JFK) & in_core, touches(zones.NEWARK)], [2, 3], 1).astype(np.int8)
    metered = np.where(rate == 2, flat, start + step * np.floor(4.4 * miles + 0.45 * minutes))
    fare = np.round(metered if hailed else 4.5 + 1.9 * miles + 0.65 * minutes, 2)
    rush, night = (clock.weekday(days) < 5) & (hour >= 16) & (hour < 20), (hour >= 20) | (hour < 6)
    at_airport = np.isin(ride["origin"], (zones.JFK, zones.LAGUARDIA))
    airport_fee = 0.0 if year < 2021 or service == "green" else 2.5 if not hailed else 1.75 if dear else 1.25
    in_toll_zone = touches(*zones.YELLOW_ZONE[:30:2]) & (days >= (date(2025, 1, 5) - date(1970, 1, 1)).days)
    return {
        "rate": rate,
        "fare": fare,
        "extra": hailed * (rush * (2.5 if dear else 1.0) + night * (1.0 if dear else 0.5)),
        "mta_tax": np.full(len(fare), 0.5 * hailed),
        "tolls": (in_core & (miles > 9)) * (6.94 if dear else 5.76),
        "improvement": np.full(len(fare), hailed * (1.0 if dear else 0.3 if year >= 2015 else 0.0)),
        "congestion": in_core * (0.0 if year < 2019 else 2.5 if service == "yellow" else 2.75),
        "airport": at_airport * airport_fee,
        "cbd": in_toll_zone * (0.75 if hailed else 1.5),
        "bcf": np.round(fare * (0.0 if hailed else 0.0275), 2),
        "sales_tax": np.round(fare * (0.0 if hailed else 0.08875), 2),
    }


@cache
def _routes(service: str) -> tuple[Ints, Floats, Floats]:
    """Every pair of zones from short to long: its number, its miles and the cumulative share of rides."""
    place = centres() * (52.4, 69.0)  # degrees to miles
    miles = 0.5 + 1.25 * np.linalg.norm(place[:, None] - place, axis=2)
    # People go to busy places nearby, but to and from an airport at any distance.
    pull = np.exp(-miles / (1.7 if service == "yellow" else 2.2)) * np.minimum(miles, 1.5) ** 2
    airports = [zones.NEWARK, zones.JFK, zones.LAGUARDIA]
    pull[airports, :] = pull[:, airports] = 0.15
    pull[np.ix_(airports, airports)] = 0.01
    onward = pull * (_popularity(service) + 0.3 * _popularity("fhvhv"))
    share = (_popularity(service)[:, None] * onward / onward.sum(axis=1, keepdims=True).clip(1e-12)).ravel()
    order = np.argsort(miles.ravel(), kind="stable")
    order = order[share[order] > 0]
    cumulative = np.cumsum(share[order])
    return order, miles.ravel()[order], cumulative / cumulative[-1]


def _popularity(service: str) -> Floats:
    special = {"Yellow Zone": zones.YELLOW_ZONE, "Airports": (zones.JFK, zones.LAGUARDIA)}
    taken = {*zones.ISLANDS, *zones.YELLOW_ZONE, zones.JFK, zones.LAGUARDIA}
    weights = np.zeros(len(centres()))
    for area, share in zip(_AREAS, _SHARES[service], strict=True):
        ids = list(special.get(area) or (id for id in zones.BOROUGHS[area] if id not in taken))
        rank = np.arange(len(ids))
        falling = np.exp(-rank / 20) if area == "Yellow Zone" else (rank + 2.0) ** -(1.5 if service == "green" else 0.7)
        weights[ids] = share * falling / falling.sum()
    return weights
