import math

import pytest

from masthead.errors import InputError
from masthead.geometry.earth import towards
from masthead.pod.cues import parse_subject
from masthead.rig.links import Pod
from masthead.simulation.voyage import Craft, Scene
from masthead.simulation.voyage.pod import pursue


def test_a_radar_contact_is_found_held_and_read_by_a_late_pod():
    pod = Pod(source="0", gimbal="", hfov_deg=(60, 3), height_m=3)
    craft = Craft("trawler", 22, tuple(towards(math.radians(-60), 400)), 200, 5, "K317")
    late = pod.model_copy(update={"delay_s": 0.4})
    steps = list(pursue(Scene((craft,), roll_deg=6, seed=5), pod, late, 6, math.radians(1)))
    assert all(max(map(abs, step.offset)) < 1 / 6 for step in steps if step.time >= 3)
    assert steps[-1].record | {"hfov_deg": 0} == {
        "state": "holding",
        "subject": "radar:7",
        "name": "K317",
        "hfov_deg": 0,
    }


def test_subjects_as_users_type_them():
    assert parse_subject(" Radar 07") == ("radar", 7)
    with pytest.raises(InputError, match="such as radar:7"):
        parse_subject("7")
