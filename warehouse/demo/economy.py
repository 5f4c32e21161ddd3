"""Invented yearly indicators and daily euro rates, of about the true size."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache

import numpy as np

from warehouse.demo.noise import normal, smooth
from warehouse.demo.world import World

FIRST_YEAR = 1960
INDICATORS = {
    "NY.GDP.MKTP.CD": "GDP (current US$)",
    "NY.GDP.MKTP.KD.ZG": "GDP growth (annual %)",
    "NY.GDP.PCAP.CD": "GDP per capita (current US$)",
    "FP.CPI.TOTL.ZG": "Inflation, consumer prices (annual %)",
    "SP.POP.TOTL": "Population, total",
}


@dataclass(frozen=True)
class Country:
    iso3: str
    iso2: str
    name: str
    region: str
    gdp_2023: float
    population_2023: float


COUNTRIES = (
    Country("EMU", "XC", "Euro area", "Aggregates", 15.8e12, 350e6),
    Country("HIC", "XD", "High income", "Aggregates", 68e12, 1400e6),
    Country("WLD", "1W", "World", "Aggregates", 106e12, 8060e6),
    Country("BRA", "BR", "Brazil", "Latin America & Caribbean ", 2.2e12, 211e6),
    Country("CAN", "CA", "Canada", "North America", 2.2e12, 40e6),
    Country("CHN", "CN", "China", "East Asia & Pacific", 18e12, 1410e6),
    Country("FRA", "FR", "France", "Europe & Central Asia", 3.1e12, 68e6),
    Country("DEU", "DE", "Germany", "Europe & Central Asia", 4.5e12, 84e6),
    Country("IND", "IN", "India", "South Asia", 3.6e12, 1440e6),
    Country("JPN", "JP", "Japan", "East Asia & Pacific", 4.2e12, 125e6),
    Country("NAM", "NA", "Namibia", "Sub-Saharan Africa ", 12e9, 3e6),
    Country("GBR", "GB", "United Kingdom", "Europe & Central Asia", 3.4e12, 68e6),
    Country("USA", "US", "United States", "North America", 27.7e12, 337e6),
)


def last_published_year(world: World) -> int:
    """A year's figures come out the next July."""
    return world.today.year - (1 if world.today.month >= 7 else 2)


def indicator(world: World, country: Country, code: str, year: int) -> float | None:
    if year > last_published_year(world):
        return None
    return _indicators(world.seed, country)[code][year - FIRST_YEAR]


@lru_cache(maxsize=128)
def _indicators(seed: int, country: Country) -> dict[str, list[float]]:
    years = np.arange(FIRST_YEAR, 2100)
    growth = 2.4 + normal(seed, f"{country.iso3} growth", years) - 5 * np.isin(years, (2009, 2020))
    inflation = 2.5 + 0.7 * normal(seed, f"{country.iso3} prices", years) + 4 * np.isin(years, (2021, 2022))
    level = np.cumprod((1 + growth / 100) * (1 + inflation / 100))
    gdp = np.round(country.gdp_2023 * level / level[2023 - FIRST_YEAR], -6).astype(np.int64)
    population = (country.population_2023 * 1.007 ** (years - 2023)).astype(np.int64)
    series = (gdp, growth, gdp / population, inflation, population)
    return {code: values.tolist() for code, values in zip(INDICATORS, series, strict=True)}


@lru_cache(maxsize=16)
def dollars_per_euro(world: World) -> list[tuple[date, float | None]]:
    """Every weekday from 1999 until yesterday. A TARGET holiday has no rate."""
    days = np.arange(np.datetime64("1999-01-04"), np.datetime64(world.today))
    days = days[np.is_busday(days)]
    at = days.astype(np.int64)
    trend = np.interp(1970 + at / 365.25, (1999, 2001, 2008, 2014, 2016, 2023), (1.15, 0.9, 1.45, 1.33, 1.11, 1.09))
    waves = ((300, 0.025), (40, 0.012), (6, 0.005), (1, 0.002))
    drift = sum(size * smooth(world.seed, f"euro {span}", at, span) for span, size in waves)
    rates = zip(days.tolist(), np.round(trend * np.exp(drift), 4).tolist(), strict=True)
    return [(day, None if day in _target_holidays(day.year) else rate) for day, rate in rates]


@cache
def _target_holidays(year: int) -> set[date]:
    # Gauss's rule for Easter, as it stands for 1900-2099.
    moon = (19 * (year % 19) + 24) % 30
    full_moon = date(year, 3, 21) + timedelta(days=moon - (moon >= 28))
    easter = full_moon + timedelta(days=7 - full_moon.isoweekday() % 7)
    fixed = {date(year, month, day) for month, day in ((1, 1), (5, 1), (12, 25), (12, 26))}
    return fixed | {easter - timedelta(days=2), easter + timedelta(days=1)}
