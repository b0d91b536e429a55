import json
import os
import shutil
import signal
import sqlite3
import threading
import time
from contextlib import closing
from dataclasses import replace

import psutil
import pytest
from PIL import Image
from samples import write_video
from typer.testing import CliRunner

from masthead import InputError, archive, read_frames
from masthead.archive.cluster import Crew
from masthead.archive.dispatch import dispatch
from masthead.archive.jobs import Job
from masthead.archive.tasks import Detecting, Looking
from masthead.archive.worker import Orders
from masthead.cli import app
from masthead.inspection.waterway import find_voyages

pytestmark = pytest.mark.usefixtures("cluster")


@pytest.fixture(autouse=True)
def own_handlers():
    """The commands set theirs."""
    handlers = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    yield
    for each, handler in handlers.items():
        signal.signal(each, handler)


def masthead(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def contents(voyage):
    with closing(sqlite3.connect(voyage / "voyage.sqlite")) as log:
        return list(log.iterdump()), (voyage / "camera-1.mot.txt").read_text()


def workers():
    return [each for each in psutil.Process().children(recursive=True) if each.name().startswith("ray::")]


def test_detections_are_those_of_one_process_and_a_bad_file_stops_no_other(days, tmp_path):
    for frame in list(read_frames(days / "monday/camera-1.mp4"))[:9]:
        Image.fromarray(frame.image).save(days / f"{frame.index}.jpg")
    (days / "broken.jpg").write_text("no picture")
    paths, out = [days / "tuesday/rig.toml", days], tmp_path / "out"
    result = masthead("archive", "detect", *paths, "--out", out)
    assert result.exit_code == 1 and result.stderr.count("masthead:") == 1 and "broken.jpg" in result.stderr

    again = archive.detect(paths, out)
    assert again.done_before == len(again.results) == len(list(out.glob("*.jsonl"))) == 12
    lines = "".join(path.read_text() for path in again.results.values())
    assert lines == masthead("detect", *paths, "--json").stdout and '"vessel"' in lines
    used = [each for each in workers() if len(each.cpu_affinity()) == 1]
    assert used and all(len(os.sched_getaffinity(t.id)) == 1 for each in used for t in each.threads())


def test_voyages_are_those_of_one_process_and_an_earlier_one_steps_aside(days, tmp_path):
    video, rig, out = days / "monday/camera-1.mp4", days / "tuesday/rig.toml", days / "out"
    mount = "--hfov", 60, "--height", 4
    assert masthead("archive", "run", days, "--out", out, *mount, "--craft", "Tern").exit_code == 0
    masthead(
        "run", video, "--nav", video.with_suffix(".LOG"), *mount, "--craft", "Tern", "--out", tmp_path / "v"
    )
    masthead("run", rig, "--nav", rig.with_suffix(".nmea"), "--craft", "Tern", "--out", tmp_path / "r")
    first = archive.run(days, out, hfov_deg=60, height_m=4, craft="Tern")
    assert first.done_before == 2 and list(first.results) == [video, rig]
    assert contents(first.results[video]) == contents(tmp_path / "v") and contents(tmp_path / "v")[1]
    assert contents(first.results[rig]) == contents(tmp_path / "r")

    higher = archive.run(days, out, hfov_deg=60, height_m=5, craft="Tern")
    assert higher.done_before == 1 and set(find_voyages([out])) == set(higher.results.values())
    assert contents(out / "earlier" / first.results[video].name) == contents(tmp_path / "v")
    assert archive.run(days, out, hfov_deg=60, height_m=4, craft="Tern") == first
    assert json.loads(masthead("report", out, "--json").stdout)["whole"]


def test_a_recording_counts_once_and_keeps_its_verdicts(days, tmp_path):
    def run(**options):
        outcome = archive.run(days / "monday", out, **{"hfov_deg": 60, "height_m": 4} | options)
        assert {path.parent for path in out.glob("*/voyage.sqlite")} == set(outcome.results.values())
        return outcome

    video, out = days / "monday/camera-1.mp4", tmp_path / "out"
    video.with_suffix(".LOG").rename(log := tmp_path / "nav.log")
    video.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello\n")
    (run().results[video] / "reviews.json").write_text(verdicts := '{"reviews": {}}')

    shutil.copy(video := video.rename(video.with_stem("a")), video.with_stem("backup"))
    renamed = run()
    assert list(renamed.results) == [video] and "backup.mp4 is left out" in renamed.notes[0]
    assert (renamed.results[video] / "reviews.json").read_text() == verdicts
    other = run(looking=Looking(fast=True))
    assert "stay there" in other.notes[0] and not (other.results[video] / "reviews.json").exists()
    late = run(nav=log, clock_ahead_h=8)
    assert not late.results and "04:00:00" in str(late.errors) and "--clock-ahead" in str(late.errors)
    assert run().results == renamed.results


def test_the_videos_of_a_mistaken_rig_wait_for_it(days, tmp_path):
    rig, out = days / "tuesday/rig.toml", tmp_path / "out"
    archive.run(rig.with_name("camera-1.mp4"), out)
    rig.write_text((right := rig.read_text()).replace("height_m", "height"))
    mistaken = archive.run(rig.parent, out)
    assert not mistaken.results and len(mistaken.errors) == 1
    rig.write_text(right)
    assert [archive.run(rig.parent, out).results[rig]] == find_voyages([out])


def test_a_damaged_video_keeps_its_frames_and_is_named_each_time(filmed, tmp_path):
    images = [frame.image for frame in read_frames(filmed / "camera-1.mp4")]
    video = write_video(tmp_path / "cut.mkv", images, codec="mjpeg", pixels="yuvj420p")
    os.truncate(video, video.stat().st_size // 3)
    first, again = (archive.detect(video, tmp_path / "out") for _ in range(2))
    assert first.results[video].read_text() and again.done_before == 1
    assert [str(error) for error in again.errors] == [str(first.errors[0])] and "cut.mkv" in str(first.errors)


def test_a_node_that_sees_other_files_is_named(filmed, tmp_path):
    looking = Looking().settled()
    orders = Orders(Detecting(), looking, looking.fingerprint())

    def send(job, bench=tmp_path / "bench", orders=orders):
        (tmp_path / "bench").mkdir(exist_ok=True)
        return list(dispatch(orders, [{"a": job}], Crew(cores=1), lambda: bench))

    own = tmp_path / "own.txt"  # each process sees its own file at this path
    own.symlink_to("/proc/self/cmdline")
    with pytest.raises(InputError, match=r"the node \S+ does not see .*own.txt"):
        send(Job.of(own))
    job = Job.of(video := shutil.copy(filmed / "camera-1.mp4", tmp_path / "a.mp4"))
    with pytest.raises(InputError, match=r"does not see .*unshared"):
        send(job, tmp_path / "unshared/work/bench")
    with pytest.raises(InputError, match=r"on the node \S+ the model"):
        send(job, orders=replace(orders, fingerprint="another"))
    os.truncate(video, 10)
    assert "changed after the run began" in send(job)[0][1][0]


def test_it_survives_a_lost_worker_and_then_a_lost_node(cluster, filmed, tmp_path):
    videos = [shutil.copy(filmed / "camera-1.mp4", tmp_path / f"{number}.mp4") for number in range(5)]
    out, cut_off = tmp_path / "out", []

    def writing(node):
        """The worker on this node, once it is in the middle of a video."""
        (raylet,), deadline = node.all_processes["raylet"], time.monotonic() + 60
        while time.monotonic() < deadline:
            for each in workers():
                if each.ppid() == raylet.process.pid and any(".jsonl" in f.path for f in each.open_files()):
                    return each
            time.sleep(0.01)

    def harm():
        (other,) = cluster.worker_nodes
        cut_off.append(writing(other))
        cut_off[0].suspend()  # so that it is still at work when its node goes
        cut_off.append(writing(cluster.head_node))
        cut_off[1].kill()
        cluster.remove_node(other, allow_graceful=False)
        cut_off[0].kill()

    (harming := threading.Thread(target=harm)).start()
    outcome = archive.detect(videos, out)
    harming.join()
    assert len(cut_off) == 2 and not cluster.worker_nodes and not outcome.errors
    found = [[json.loads(line) | {"source": 0} for line in path.open()] for path in outcome.results.values()]
    assert len(found[0]) == 12 and found == [found[0]] * 5 and not (out / ".partial").exists()
