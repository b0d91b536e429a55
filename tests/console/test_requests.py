"""Who is answered, and what becomes of uploads."""

import json
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from peers import until

from masthead import InputError, open_voyage
from masthead.console.server import access_for, listen

TOKEN = "a-token-for-the-tests"
PATHS = ["", "static/main.js", "api/live", "api/voyages", "api/voyages/0/picture?finding=1", "api/jobs"]


def ask(url, path="", method="GET", body=None, **headers):
    """Gives the answer, with its `content`."""
    if isinstance(body, dict):
        body, headers = json.dumps(body), headers | {"content_type": "application/json"}
    connection = HTTPConnection(urlsplit(url).netloc, timeout=20)
    connection.request(method, f"/{path}", body, {key.replace("_", "-"): v for key, v in headers.items()})
    answer = connection.getresponse()
    answer.content = answer.read()
    if answer.getheader("content-type") == "application/json":
        answer.content = json.loads(answer.content)
    connection.close()
    return answer


def test_other_sites_are_refused_on_every_route(serve):
    url = serve()
    strangers = [
        {"host": "rebound.example"},
        {"host": "localhost.example"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec_fetch_site": "cross-site"},
        {"sec_fetch_site": "same-site"},
    ]
    for headers in strangers:
        assert {ask(url, path, **headers).status for path in PATHS} == {403}
        assert ask(url, "api/jobs", "POST", **headers).status == 403
    page = ask(url, origin=url.rstrip("/"), sec_fetch_site="same-origin")
    assert page.status == 200
    assert re.match("default-src 'none'.*frame-ancestors 'none'", page.getheader("content-security-policy"))
    assert ask(url, "api/jobs").content["jobs"] == []
    assert ask(url, "api/jobs", "POST", b" " * 70_000).status == 413
    for path in ("static/../guard.py", "static/%2e%2e/guard.py", "api/voyages/..", "api/voyages/..%2F.."):
        assert ask(url, path).status == 404


def test_a_token_is_needed_for_all_but_the_static_files(serve):
    url = serve(token=TOKEN)
    for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": "Bearer é"}):
        assert [ask(url, path, **headers).status for path in PATHS] == [401, 200, 401, 401, 401, 401]
    cookie = ask(url, "login", "POST", authorization=f"Bearer {TOKEN}").getheader("set-cookie")
    assert TOKEN not in cookie and "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert ask(url, "api/voyages", cookie=cookie.partition(";")[0]).content == []
    assert ask(url, "api/voyages", authorization=f"Bearer {TOKEN}", host="rebound.example").status == 403


def test_there_is_a_token_anywhere_but_on_loopback():
    def token(address, given=None, names=()):
        return access_for(address, given, names, address).token

    assert token("127.0.0.1") is token("::1") is None
    assert len({token("0.0.0.0"), token("::"), token("127.0.0.1", names=["boat.example"])} - {None}) == 3
    assert token("0.0.0.0", TOKEN) == TOKEN
    for weak in ("", "short"):
        with pytest.raises(InputError, match="12 or more"):
            token("0.0.0.0", weak)


def test_a_taken_port_is_told():
    with listen("127.0.0.1", 0) as first, pytest.raises(InputError, match=r"is taken.*--port"):
        listen(*first.getsockname())


def test_uploads_stay_in_the_folder_and_under_the_limit(serve, tmp_path):
    def files():
        return [path for path in tmp_path.rglob("*") if path.is_file()]

    url = serve(video_bytes=1000)
    job = "api/jobs/" + ask(url, "api/jobs", "POST").content["id"]
    assert "choose a video" in ask(url, f"{job}/start", "POST", {}).content["detail"]
    assert "larger than the limit" in ask(url, f"{job}/video?name=a", "PUT", bytes(1001)).content["detail"]
    assert not files()
    for name in ("../../../out.mp4", "..%5Cout.mp4", "..", "%00", "rig.toml"):
        assert ask(url, f"{job}/video?name={name}", "PUT", b"no video").status == 200
        (file,) = files()
        assert file.parents[2] == tmp_path / "voyages" / "recordings" and file.suffix != ".toml"
    assert "hfov" in ask(url, f"{job}/start", "POST", {"hfov": 200}).content["detail"]
    ask(url, f"{job}/start", "POST", {})
    fault = until(lambda: ask(url, "api/jobs").content["jobs"][0]["fault"])
    assert fault.startswith("rig.toml_: not a picture or a video")
    assert (
        ask(url, f"{job}/mission?name=m.json", "PUT", b"{").content["detail"].startswith("m.json: not valid")
    )
    ask(url, job, "DELETE")
    assert not files()


def test_a_cancelled_run_leaves_nothing(serve, tmp_path, clip):
    url = serve()
    job = "api/jobs/" + ask(url, "api/jobs", "POST").content["id"]
    ask(url, f"{job}/video?name=clip.mp4", "PUT", clip.read_bytes())
    ask(url, f"{job}/start", "POST", {})
    until(lambda: ask(url, "api/jobs").content["jobs"][0]["state"] == "running")
    assert ask(url, f"{job}/start", "POST", {}).status == 409
    ask(url, job, "DELETE")
    serve.stop()
    assert [path.name for path in (tmp_path / "voyages").rglob("*")] == ["recordings"]


def test_the_command_plays_a_recording_and_closes_its_log_when_stopped(tmp_path, clip):
    command = [sys.executable, "-m", "masthead", "serve", clip, "--fast", "--port", "0", "--token", TOKEN]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = (said := process.stderr.readline()).split()[-1]
            until(
                lambda: ask(url, "api/live", authorization=f"Bearer {TOKEN}").content["state"] != "starting"
            )
        finally:
            process.send_signal(signal.SIGTERM)
        said += process.stderr.read()
    assert process.returncode == 0 and TOKEN not in said and "Traceback" not in said
    (folder,) = (tmp_path / "voyages").iterdir()
    assert not list(folder.glob("*-wal"))
    with open_voyage(folder) as voyage:
        assert voyage.query("SELECT * FROM moments")
