import pytest

import masthead
from masthead.simulation.clip import write_clip


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "clip.mp4")


@pytest.fixture(scope="session")
def scene(clip):
    """A simulated frame with three vessels."""
    return next(masthead.read_frames(clip)).image


@pytest.fixture(scope="session")
def detector():
    return masthead.Detector()
