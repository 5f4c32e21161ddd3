"""The city's weather: seasons, a daily cycle, and spells of rain."""

import numpy as np

from warehouse.demo.clock import Floats, Ints, summer
from warehouse.demo.noise import normal, smooth
from warehouse.demo.world import World


def precipitation_mm(world: World, hours: Ints) -> Floats:
    """What falls in the hour that STARTS at each of `hours`. About one hour in eight is wet."""
    excess = _storminess(world, hours) - 1.1
    amount = 2.0 * excess * np.exp(0.6 * normal(world.seed, "rain", hours))
    return np.where(excess > 0, np.round(amount, 1), 0.0)


def temperature_c(world: World, hours: Ints) -> Floats:
    spell = (3.4 - summer(hours)) * smooth(world.seed, "warmth", hours, 70)
    return np.round(12.8 + 12 * summer(hours) + 3.6 * _afternoon(hours) + spell, 1)


def humidity_percent(world: World, hours: Ints) -> Floats:
    humidity = 66 + 4 * summer(hours) - 11 * _afternoon(hours) + 15 * _storminess(world, hours)
    return humidity.clip(15, 100).round()


def cloud_percent(world: World, hours: Ints) -> Floats:
    return (52 + 48 * _storminess(world, hours)).clip(0, 100).round()


def wind_kmh(world: World, hours: Ints) -> Floats:
    gusts = 0.4 * smooth(world.seed, "wind", hours, 30) + 0.1 * normal(world.seed, "gust", hours)
    return np.round(12 * np.exp(gusts - 0.15 * summer(hours) + 0.12 * _afternoon(hours)), 1)


def wind_degrees(world: World, hours: Ints) -> Floats:
    return np.round(270 + 85 * smooth(world.seed, "bearing", hours, 30)) % 360


def _storminess(world: World, hours: Ints) -> Floats:
    return 0.8 * smooth(world.seed, "front", hours, 28) + 0.6 * smooth(world.seed, "shower", hours, 5)


def _afternoon(hours: Ints) -> Floats:
    return np.cos(2 * np.pi * (hours % 24 - 20) / 24)
