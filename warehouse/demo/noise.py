"""Randomness looked up by position, so that a value never depends on the range it was asked in."""

import hashlib

import numpy as np

from warehouse.demo.clock import Floats, Ints


def key(seed: int, name: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=8).digest())


def uniform(seed: int, name: str, at: Ints) -> Floats:
    """Independent values in (0, 1), by the SplitMix64 generator."""
    bits = at.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(key(seed, name))
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)).astype(np.float64) + 0.5) / 2.0**52


def normal(seed: int, name: str, at: Ints) -> Floats:
    radius = np.sqrt(-2 * np.log(uniform(seed, name, at)))
    return np.asarray(radius * np.cos(2 * np.pi * uniform(seed, f"{name} angle", at)))


def smooth(seed: int, name: str, at: Ints, span: int) -> Floats:
    """Standard normal values that drift, and forget their past after about `span` steps."""
    knot, rest = np.divmod(at, span)
    angle = rest / span * np.pi / 2
    return np.asarray(normal(seed, name, knot) * np.cos(angle) + normal(seed, name, knot + 1) * np.sin(angle))
