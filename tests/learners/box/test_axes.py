import dataclasses
import json

import numpy as np
import pytest

from s2learn import Axis, Integer, Log

AXES = {"-2:3.5": Axis(-2, 3.5), "0.01:100:log": Log(0.01, 100), "1:7:INT": Integer(1, 7)}
axes = pytest.mark.parametrize("axis", AXES.values(), ids=AXES)


@pytest.mark.parametrize(("text", "axis"), AXES.items())
def test_text_and_json_give_the_axis(text, axis):
    for read in (Axis.parse(text), Axis.from_json(json.loads(json.dumps(axis.to_json())))):
        assert (type(read), read) == (type(axis), axis)


@axes
def test_it_is_frozen_and_stands_for_its_pair(axis):
    low, high = axis
    assert axis == (low, high) == (axis[0], axis[1])
    with pytest.raises(dataclasses.FrozenInstanceError):
        axis.low = 0


@axes
def test_ticks_are_values_that_survive_the_unit_cube(axis):
    ticks = axis.ticks(9).astype(float)
    assert (ticks[0], ticks[-1]) == tuple(axis)
    assert not axis.rejects(ticks).any()
    np.testing.assert_allclose(axis.snap(axis.from_unit(axis.to_unit(ticks))), ticks)
    assert axis.rejects(np.array([axis.low - 1e-3, axis.high + 1e-3, np.nan])).all()
