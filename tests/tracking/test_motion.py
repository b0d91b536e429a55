import numpy as np
import pytest

from masthead.tracking.placing import _fitted

TIMES = np.arange(100) / 5


def fixes_of(distances, heights):
    noise = np.exp(np.random.default_rng(0).normal(0, 0.04, (2, len(TIMES))))
    return np.column_stack(
        [TIMES, 0 * TIMES, heights / distances * noise[0], distances * noise[1], 0 * TIMES + 0.3]
    )


@pytest.mark.parametrize("at", [4, 10, 16, 18.5])
def test_a_box_that_takes_in_another_vessel_is_no_approach(at):
    assert not _fitted(fixes_of(600 + 0 * TIMES, np.where(at > TIMES, 5, 10)), TIMES[-1]).is_closing


def test_an_approach_is_seen_through_a_mast_that_comes_and_goes():
    motion = _fitted(fixes_of(400 - 8 * TIMES, np.where(TIMES % 8 < 4, 5, 7)), TIMES[-1])
    assert motion.is_closing and motion.tcpa == pytest.approx(30, rel=0.3)
