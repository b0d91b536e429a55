import secrets
import shutil
import tempfile
from importlib.util import find_spec

import pytest

from masthead.archive.cluster import NO_TPU, kept_private
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.voyage import Craft, Scene, write_voyage


@pytest.fixture(scope="module", autouse=True)
def own_ray():
    if not find_spec("ray"):
        pytest.skip("Ray is absent")
    with tempfile.TemporaryDirectory() as short, pytest.MonkeyPatch.context() as patch:  # for socket names
        patch.setenv("RAY_TMPDIR", short)
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(16))
        patch.setenv("RAY_worker_niceness", "0")
        yield


@pytest.fixture(scope="module")
def cluster():
    """Two nodes of one core, to which this process is connected."""
    import ray
    from ray.cluster_utils import Cluster

    quick = {
        "health_check_initial_delay_ms": 0,
        "health_check_period_ms": 200,
        "enable_worker_prestart": False,
    }
    with kept_private():
        nodes = Cluster()
        try:
            nodes.add_node(resources=NO_TPU, include_dashboard=False, _system_config=quick)
            nodes.add_node(resources=NO_TPU)
            ray.init(nodes.address, log_to_driver=False)
            yield nodes
        finally:
            ray.shutdown()
            nodes.shutdown()


@pytest.fixture(scope="session")
def filmed(tmp_path_factory):
    rig = Rig(cameras=[Camera(name="bow", hfov_deg=60, height_m=4)])
    scene, folder = Scene((Craft("launch", 12, (10, 70)),), course_deg=10), tmp_path_factory.mktemp("filmed")
    return write_voyage(scene, rig, folder, 1.2, size=(480, 270)).parent


@pytest.fixture
def days(filmed, tmp_path):
    """Monday's video has a log beside it. Tuesday's, of the same name, belongs to a rig."""
    monday, tuesday = (shutil.copytree(filmed, tmp_path / "days" / day) for day in ("monday", "tuesday"))
    (monday / "rig.toml").unlink()
    (monday / "rules.toml").write_text("[limits]\n")
    (monday / "nav.log").rename(monday / "camera-1.LOG")
    (tuesday / "nav.log").rename(tuesday / "rig.nmea")
    return tmp_path / "days"
