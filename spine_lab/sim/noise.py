"""Seeded noise that is a function of the time, so that no reading changes any other."""

import functools
import zlib

import numpy as np
from numpy.typing import NDArray

_COUNT, _STRIDE = 8191, 3001
"""Primes: how many numbers are drawn in advance, and a step that visits each once."""
_UNIFORM: list[float] = ((np.random.RandomState(0).permutation(_COUNT) + 0.5) / _COUNT).tolist()


class Noise:
    """One source of noise, such as a wire or an encoder. `name` tells it from all others."""

    def __init__(self, seed: int, name: str) -> None:
        self._key = zlib.crc32(f"{seed}/{name}".encode())

    def uniform(self, time: float, index: int = 0) -> float:
        """Return a number from 0 to 1. Each millisecond, and each `index`, has its own."""
        return _UNIFORM[hash((round(time * 1000), index, self._key)) % _COUNT]

    def integers(self, time: float, most: int, count: int) -> NDArray[np.int16]:
        """Return many numbers from `-most` to `most`. Each millisecond has its own."""
        start = (self._key + round(time * 1000) * _STRIDE) % _COUNT
        return _integers(most, _COUNT + count)[start : start + count]


@functools.lru_cache(maxsize=16)
def _integers(most: int, count: int) -> NDArray[np.int16]:
    return np.random.RandomState(0).randint(-most, most + 1, count, np.int16)
