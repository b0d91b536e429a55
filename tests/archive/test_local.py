import ipaddress
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from PIL import Image

from masthead import InputError, archive
from masthead.archive import cores
from masthead.archive.cluster import Crew, connected
from masthead.archive.dispatch import pieces_of
from masthead.archive.folder import open_results
from masthead.archive.jobs import Job
from masthead.archive.tasks import Looking
from masthead.detection.models import BUILT_IN_FLOAT, BUILT_IN_INT8


def is_loopback(address):
    return ipaddress.ip_address(address.ip).is_loopback


def test_a_local_run_keeps_to_loopback_and_stops_cleanly_on_ctrl_c(clip, tmp_path):
    out = tmp_path / "out"
    command = [sys.executable, "-m", "masthead", "archive", "detect", clip, "--out", out, "--cores", "1"]
    run = psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        while not any(out.glob(".partial/*/.*.jsonl")):
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.05)
        family = [run, *run.children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections()]
        commands = " ".join(word for process in family for word in process.cmdline())
    finally:
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate(timeout=60)[1]
    assert sockets and all(is_loopback(end) for each in sockets for end in (each.laddr, each.raddr) if end)
    assert "dashboard.py" not in commands  # the process that would probe for a cloud
    assert run.returncode == 130 and said.endswith("goes on from here.\n") and "Traceback" not in said
    assert not list(out.glob("[!.]*")) and not (out / ".partial").exists()
    _, alive = psutil.wait_procs(family[1:], timeout=1)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_a_changed_input_model_or_option_has_another_name(days, tmp_path):
    rig, log, model = days / "tuesday/rig.toml", days / "tuesday/rig.nmea", tmp_path / "model.onnx"
    names = [Job.of(rig).name(""), Job.of(rig, log).name(""), Job.of(rig, log).name("other")]
    for file in (log, rig.with_name("camera-1.mp4")):  # at the same size and time
        before = file.stat()
        file.write_bytes(file.read_bytes()[::-1])
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        names.append(Job.of(rig, log).name(""))
    os.utime(rig, (0, 0))
    names.append(Job.of(rig, log).name(""))
    for weights in (BUILT_IN_FLOAT, BUILT_IN_INT8):
        model.write_bytes(weights.read_bytes())
        names.append(Looking(model).fingerprint())
    others = Looking(fast=True), Looking(min_score=0.9), Looking(runtime="onnxruntime")
    names += [each.fingerprint() for each in others]
    assert len(set(names)) == len(names)


def test_workers_at_work_have_cores_of_their_own(monkeypatch):
    if sys.platform != "linux" or len(os.sched_getaffinity(os.getppid())) < 2:
        pytest.skip("it takes two cores, on Linux")
    pinned, name = [], f"test-{os.getpid()}"  # apart from the claims of any real run
    monkeypatch.setattr(cores, "_claim", lambda core, claim=cores._claim: claim(f"{name}-{core}"))
    monkeypatch.setattr(cores.cv2, "setNumThreads", lambda _: None)
    monkeypatch.setattr(os, "sched_setaffinity", lambda _, own: pinned.append(own))
    with cores.kept_to(1), cores.kept_to(1):
        assert len(pinned[0] | pinned[-1]) == 2
    with cores.kept_to(1):
        assert pinned[-1] == pinned[0]


def test_the_longest_goes_first_and_pictures_in_batches(tmp_path):
    Image.new("RGB", (8, 8)).save(picture := tmp_path / "a.png")
    frames = {"short": 5, **{str(number): 1 for number in range(300)}, "long": 500}
    pieces = pieces_of(dict.fromkeys(frames, Job.of(picture)), frames, 2)
    assert [*pieces[0], *pieces[1]] == ["long", "short"] and list(map(len, pieces[2:])) == [32] * 9 + [12]


def test_what_cannot_work_is_refused_in_a_line(clip, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no recordings here"):
        archive.run(tmp_path, tmp_path / "out")
    with open_results(tmp_path, {}), pytest.raises(InputError, match="another run is writing here"):
        archive.detect(clip, tmp_path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address, cause in (f"127.0.0.1:{deaf.getsockname()[1]}", "refused"), ("auto", "HOST:PORT"):
            with pytest.raises(InputError, match=cause), connected(Crew(address=address), 1):
                pass
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"pip install '.\[ray\]'"):
        archive.detect(clip, tmp_path)
