import sys
from importlib.util import find_spec

import numpy as np
import pytest

from masthead import Detector

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not find_spec("openvino"), reason="it needs OpenVINO, and XDG_CACHE_HOME"
)


def test_a_kept_a_damaged_and_an_unwritable_cache_give_one_answer(tmp_path, monkeypatch, scene):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def boxes():
        return Detector(fast=True, runtime="openvino")(scene).boxes

    expected = boxes()
    written = {blob: blob.stat().st_ino for blob in tmp_path.rglob("*.blob")}
    assert written and len(expected)
    np.testing.assert_array_equal(boxes(), expected)
    assert all(blob.stat().st_ino == inode for blob, inode in written.items())
    for blob in written:
        blob.write_bytes(blob.read_bytes()[:-1000] + bytes(1000))
    np.testing.assert_array_equal(boxes(), expected)
    monkeypatch.setenv("XDG_CACHE_HOME", str(next(iter(written))))
    np.testing.assert_array_equal(boxes(), expected)
