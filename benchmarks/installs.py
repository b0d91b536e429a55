"""Installs the committed tree outside the checkout, from a wheel and from a git URL, and uses each part."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from common import DATA, ROOT, report

CLIP = "masthead-out/simulated.mp4"
USES = {
    "": [
        ["detect"],
        ["read", CLIP],
        ["dehaze", CLIP, "--out", "clear.mp4"],
        ["run", CLIP, "--fast", "--hfov", "60", "--height", "3", "--out", "voyage"],
        ["report", "voyage"],
        ["eval", DATA / "boxes/val-debris.json"],
    ],
    "mavlink": [
        [
            "run",
            CLIP,
            "--fast",
            "--hfov",
            "60",
            "--height",
            "3",
            "--mavlink-out",
            "udp://127.0.0.1:9",
            "--out",
            "sent",
        ]
    ],
    "ray": [["archive", "detect", CLIP, "--fast", "--out", "found"]],
    "train": [
        ["train", DATA / "boxes/val-debris.json", "--minutes", "0.05", "--out", "mine"],
        ["model", "export", "mine", "--out", "exported.onnx"],
    ],
}


def try_install(source: str, extras: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        venv.create(environment := Path(folder, "venv"))
        wanted = f"masthead[{','.join(extras)}] @ {source}"
        pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
        subprocess.run([*pip, "install", "-qq", "--no-compile", wanted], check=True)
        megabytes = sum(path.lstat().st_size for path in (environment / "lib").rglob("*")) / 1e6
        failures = 0
        for arguments in USES[""][: 1 if extras else None] + [use for each in extras for use in USES[each]]:
            command = [environment / "bin/masthead", *arguments]
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if result.returncode:
                failures += 1
                print(arguments[0], result.stderr[-600:])
        name = f"{source.partition(':')[0]} [{','.join(extras)}]"
        report(f"{name}, {megabytes:.0f} MB: commands that failed", failures, at_most=0)


if __name__ == "__main__":
    git = f"git+{ROOT.as_uri()}"
    with tempfile.TemporaryDirectory() as wheels:
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-qq", "--no-deps", "-w", wheels, git], check=True
        )
        for extras in ([], ["mavlink"], ["ray"], ["train"]):
            try_install(next(Path(wheels).glob("*.whl")).as_uri(), extras)
    for extras in ([], ["mavlink", "ray", "train"]):
        try_install(git, extras)
