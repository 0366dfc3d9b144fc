"""The compiled bitsets agree with their plain Python bodies, and both with Python's own sets."""

import numpy as np
import pytest

from stormenv.jit import uncompiled
from stormenv.kit import bitset, kernel, new_record, record

FIELDS = record("bitset test", narrow=(np.int8, (4, 13)), wide=(np.int16, 16))


@kernel
def facts(fields, value):
    narrow, wide = bitset.where(fields.narrow, value), bitset.where(fields.wide, 10_000 * value)
    totals = bitset.total(fields.narrow, ~narrow), bitset.total(fields.wide, wide)
    return narrow, wide, totals, bitset.size(narrow), bitset.first(wide), bitset.last(narrow)


@pytest.mark.parametrize("value", [-1, 0, 2, 3])
def test_compiled_and_plain_bitsets_agree_with_a_search(value):
    fields, rng = new_record(FIELDS), np.random.default_rng(0)
    for _ in range(20):
        fields.narrow, fields.wide = rng.choice([-1, 0, 2, 127], (4, 13)), rng.integers(-1, 3, 16) * 10_000
        narrow, wide = np.flatnonzero(fields.narrow == value), np.flatnonzero(fields.wide == 10_000 * value)
        totals = fields.narrow[fields.narrow != value].sum(), 10_000 * value * len(wide)
        sets = bitset.of(narrow), bitset.of(wide)
        assert facts(fields, value) == (*sets, totals, len(narrow), min(wide, default=64), max(narrow, default=-1))
        assert uncompiled(bitset.where)(fields.narrow, value) == sets[0]
        assert uncompiled(bitset.total)(fields.narrow, ~sets[0]) == totals[0]
        plain = uncompiled(bitset.size)(sets[0]), uncompiled(bitset.first)(sets[1]), uncompiled(bitset.last)(sets[0])
        assert plain == facts(fields, value)[3:]
