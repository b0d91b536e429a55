"""The pages, in Chromium."""

import json
import socket
import time
import zipfile
from contextlib import closing, contextmanager
from itertools import islice
from threading import Event, Thread
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from browser import LAPTOP, TABLET, page_at
from peers import PASSWORD, encode_as_a_camera, rtsp_server, until
from playwright.sync_api import expect

from masthead import Detector, Live, Recording
from masthead.console.lookout import Lookout
from masthead.console.pictures import Panorama
from masthead.inspection.reviews import read_reviews
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.patrol import sketch_patrols
from masthead.simulation.stream import Publisher
from masthead.simulation.voyage import Cameras, Craft, Scene, write_voyage
from masthead.voyage.folder import log_voyage

MARKUP = '<img src=x id="planted">=\'&'
TOKEN = "a-token-for-the-tests"
CALM = Scene((Craft("trawler", 22, (20, 110)),), speed=0, roll_deg=0, pitch_deg=0, yawing_deg=0)
BOW = Rig(cameras=[Camera(name="bow", hfov_deg=60, height_m=4)])
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return write_voyage(CALM, BOW, tmp_path_factory.mktemp("recording"), 2, 5, (640, 360)).parent


@contextmanager
def kept(lookout, moments):
    (thread := Thread(target=lookout.keep, args=[moments])).start()
    try:
        yield
    finally:
        lookout.stop()
        thread.join()


def fits(page):
    for size in (TABLET, LAPTOP):
        page.set_viewport_size(size)
        if not page.evaluate(
            "[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= innerWidth)"
        ):
            return False
    return True


def brightness(element):
    return cv2.imdecode(np.frombuffer(element.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE).mean()


def test_a_live_lookout_is_shown_and_no_failure_looks_like_a_quiet_sea(browser, serve, tmp_path):
    film, running, failing, answers = Cameras(CALM, BOW, (640, 360)), Event(), Event(), []
    video = encode_as_a_camera(tmp_path / "bow.mp4", (film(frame / 10)[0] for frame in range(10)))

    def moments():
        with closing(log_voyage(live, tmp_path / "voyages" / "live")) as logged:
            for moment in logged:
                yield moment
                running.wait(30)
                if failing.is_set():
                    raise RuntimeError(PASSWORD)

    with rtsp_server(tmp_path) as server, closing(Publisher(video, f"{server}/bow")):
        bow = BOW.with_camera(0, source=f"{server}/bow").cameras[0]
        silent = Camera(name=MARKUP, source=f"{server}/none", hfov_deg=60, yaw_deg=55)
        lookout = Lookout(live := Live(Rig(cameras=[bow, silent]), detector=Detector(fast=True)))
        url = serve(lookout, token=TOKEN)
        running.set()
        with (
            kept(lookout, moments()),
            socket.create_connection(("127.0.0.1", urlsplit(url).port)) as deaf,
            page_at(browser, f"{url}#token={TOKEN}") as page,
        ):
            asking = f"GET /api/live?view=-1 HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {TOKEN}"
            deaf.sendall(100 * f"{asking}\r\n\r\n".encode())  # a viewer that never reads
            for where in ("#sight", ".plot", "#tracks"):
                expect(page.locator(f"{where} .track").first).to_be_visible()
            for where in ("#sight .curtain", ".plot .notice"):
                expect(page.locator(where)).to_have_text(f"{MARKUP}: blind")
            expect(page.locator("#alarms .urgent")).to_contain_text(f"Camera {MARKUP} gives no picture")
            assert "token" not in page.url and not page.locator("#planted").count() and fits(page)
            by_day = brightness(page.locator("#sight .screen"))
            page.click("#night")
            assert brightness(page.locator("#sight .screen")) < 0.5 * by_day

            for state, cause in (
                ("Stalled", running.clear),
                ("Failed", lambda: (failing.set(), running.set())),
                ("No connection", serve.stop),
            ):
                answers += [page.request.get(f"{url}api/{path}").text() for path in ("live", "voyages")]
                cause()
                expect(page.locator("#state")).to_have_text(state)
                expect(page.locator("#alarms .urgent")).to_be_visible()
                assert not page.locator("#live canvas, #live .track, #live .sector").count()
    assert PASSWORD not in "".join(answers) and "RuntimeError" in "".join(answers)


def test_a_recording_keeps_its_pace_and_no_picture_is_made_unasked(recording, monkeypatch):
    made = []
    monkeypatch.setattr(cv2, "imencode", lambda *given: made.append(given))
    lookout = Lookout(voyage := Recording(recording / "rig.toml", detector=Detector(fast=True)))
    moments, began = list(islice(voyage.moments(), 4)), time.monotonic()
    assert lookout.keep(moments) is None
    assert time.monotonic() - began >= 0.6 and not made
    assert lookout.news(None, 0)["state"] == "ended"


def test_a_box_astern_lies_at_both_ends_of_a_ring():
    cameras = [Camera(name=str(n), hfov_deg=100, yaw_deg=90 * n) for n in range(4)]
    tracks = [{"id": n, "camera": str(n), "box": [300, 170, 340, 190]} for n in (1, 2)]
    picture = Panorama(cameras).picture([np.zeros((360, 640, 3), np.uint8)] * 4, tracks)
    middles = [(each["track"], round(np.mean(each["box"][::2]), 2)) for each in picture["boxes"]]
    assert middles == [(1, 0.75), (2, 1), (2, 0)]


def test_verdicts_reach_the_report_and_the_labels_and_can_be_taken_back(browser, serve, tmp_path):
    folder = tmp_path / "voyages"
    voyages = sketch_patrols(folder, km=0.6, name=MARKUP)
    sketch_patrols(tmp_path / "other", km=0.3, patrols=1, name="Moat")[0].rename(folder / "moat")
    (folder / "damaged").mkdir()
    (folder / "damaged" / "voyage.sqlite").write_text("no log at all")

    def verdicts():
        return {(r.verdict, r.hazard, r.note) for each in voyages for r in read_reviews(each).values()}

    with page_at(browser, serve()) as page:
        expect(page.locator("#waterways h2")).to_have_count(3)
        expect(page.locator("#waterways .bad")).to_contain_text("not a database")
        (links := page.locator("#waterways section", has_text=MARKUP).locator("a")).nth(1).wait_for()
        links.first.click()
        page.click("#labels")
        expect(page.locator("#fault")).to_contain_text("no finding")
        page.locator("#findings li:not(.closed) > button", has_not_text="Mark").first.click()
        expect(page.locator("#clock")).not_to_contain_text("0:00 /")
        expect(page.locator(".chart .boat")).to_be_visible()
        expect(page.locator(".chart .chosen")).to_have_count(1)
        page.get_by_label("Note").fill(f"note {MARKUP}")
        page.get_by_label("Correct to").select_option("aquaculture")
        expect(page.locator("#findings .chosen .chip")).to_have_text("Corrected")
        assert verdicts() == {("corrected", "aquaculture", f"note {MARKUP}")}
        assert not page.locator("#planted").count() and fits(page)

        with page.context.expect_page() as opened:
            page.click("#report")
        expect(opened.value.locator("body")).to_contain_text(f"note {MARKUP}")
        expect(opened.value.locator(".chart.live")).to_be_visible()  # so its script runs
        opened.value.close()
        for button, ending in (("#labels", ".json"), ("#bundle", ".csv")):
            with page.expect_download() as download:
                page.click(button)
            with zipfile.ZipFile(download.value.path()) as files:
                assert b"aquaculture" in files.read(next(n for n in files.namelist() if n.endswith(ending)))

        page.click("text=No hazard")
        expect(page.locator("#findings .chosen.closed")).to_be_visible()
        page.click("text=Take back")
        until(lambda: not verdicts())


def test_a_recording_is_added_and_after_a_mistake_is_not_sent_again(browser, serve, tmp_path, recording):
    line = {"type": "LineString", "coordinates": [[5.2, 53.1], [5.2, 53.103]]}
    (mission := tmp_path / "Long Reach.geojson").write_text(json.dumps(line))
    with page_at(browser, serve(), TABLET) as page:
        page.click("#add")
        for role, file in (("video", "camera-1.mp4"), ("nav", "nav.log"), ("mission", mission)):
            page.set_input_files(f"[name={role}]", recording / file)
        for name, value in {
            "hfov": "60",
            "height": "4",
            "craft": f"--{MARKUP}",
            "start": "2020-01-01",
        }.items():
            page.fill(f"[name={name}]", value)
        page.click("[name=run]")
        expect(page.locator(".job .bad")).to_contain_text("by the start time, and misses nav.log")
        page.click("text=Change and retry")
        page.fill("[name=start]", "")
        page.click("[name=run]")
        expect(page.locator(".job a")).to_be_visible(timeout=60_000)
        page.click(".job a")
        expect(page.locator("#voyage h1")).to_have_text("Long Reach")
        expect(page.locator("#sibling")).to_contain_text(f"--{MARKUP}")
        page.get_by_label("Time", exact=True).fill("1.8")
        expect(page.locator("#replay .track")).to_contain_text("vessel 1")
        next((tmp_path / "voyages").rglob("*.mp4")).unlink()
        page.get_by_label("Time", exact=True).fill("0")
        expect(page.locator("#replay .curtain")).to_contain_text("The video is no longer at")
