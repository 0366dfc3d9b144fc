"""The counter-based generator. A number is a hash of its address, so there is no generator state to share or restore.

A game's key comes from (seed, purpose, game number). Dice add (kind of chance, whose, how many so far) to it, and
agents' noise adds (seat, how many decisions so far) on a branch of its own.
"""

import hashlib

import numpy as np

from stormenv.core.constants import MAX_SEATS
from stormenv.io import InputError, short_repr
from stormenv.jit import Record, kernel

STREAMS_A_SEAT = 8
NOISE_STREAMS = STREAMS_A_SEAT * MAX_SEATS
"""The first stream that no die uses."""

# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


def seed_key(seed: int, purpose: str) -> int:
    """The key of a family of games. Two purposes share no game, even with one seed."""
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or not 0 <= seed < 2**128:
        raise InputError(f"seed must be a whole number from 0 up, not {short_repr(seed)}")
    return int.from_bytes(hashlib.blake2b(f"{seed}/{purpose}".encode(), digest_size=8).digest()) >> 1


@kernel
def mix(key: int, number: int) -> int:
    """The `number`th child of a key. Keys have 63 bits, so they are ordinary integers everywhere."""
    # NumPy's functions wrap around silently with the JIT off, where its operators would warn.
    z = np.add(np.uint64(key), np.multiply(np.uint64(number + 1), _GOLDEN))
    z = np.multiply(z ^ (z >> np.uint64(30)), _FIRST)
    z = np.multiply(z ^ (z >> np.uint64(27)), _SECOND)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def uniform(key: int) -> float:
    """A key as a number in [0, 1)."""
    return (key >> 10) * 2.0**-53


@kernel
def random_below(limit: int, key: int, nth: int = 0) -> int:
    """A key's `nth` random number, from 0 to `limit` - 1."""
    return mix(key, nth) % limit


@kernel
def pick(moves: Record, key: int) -> int:
    """The position in `moves` of one drawn by weight."""
    total = 0.0
    for position in range(moves.count):
        total += moves.weight[position]
    left = uniform(key) * total
    chosen = 0
    for position in range(moves.count - 1):  # counted, not searched: a random branch is mispredicted
        left -= moves.weight[position]
        chosen += left >= 0
    return chosen
