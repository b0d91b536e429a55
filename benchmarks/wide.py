"""Each command on inputs that nobody tuned to, and on ten times as much.

python benchmarks/wide.py [--onnxruntime] [WORD...]    only the cases that have one of the words
"""

import argparse

from common import Outcome, report, run_command
from wide_inputs import gpx, labelled, marina, nmea, photograph, ring, thermal, video

MOUNT = ["--hfov", 70, "--height", 3, "--out", "voyage"]
# What is counted, how many in the smaller input, and the command's arguments for so many.
CASES = {
    "detect, 4K": ("frames", 30, lambda n: ["detect", video("4k", n), "--json"]),
    "detect, 4K, annotated": ("frames", 30, lambda n: ["detect", video("4k", n)]),
    "detect, portrait": ("frames", 30, lambda n: ["detect", video("portrait", n), "--json"]),
    "detect, 16-bit thermal": ("pictures", 30, lambda n: ["detect", thermal(n), "--json"]),
    "detect, marinas, annotated": ("pictures", 10, lambda n: ["detect", marina(n)]),
    "detect, one photograph": ("megapixels", 12, lambda n: ["detect", photograph(n)]),
    "detect --fast, 320x240": ("pictures", 1000, lambda n: ["detect", labelled(n), "--fast", "--json"]),
    "run, 4K": ("frames", 30, lambda n: ["run", video("4k", n), *MOUNT]),
    "run, portrait": ("frames", 30, lambda n: ["run", video("portrait", n), *MOUNT]),
    "run, marina": ("frames", 30, lambda n: ["run", video("marina", n), *MOUNT]),
    "run, NMEA log": ("minutes", 144, lambda n: ["run", video("portrait", 30), "--nav", nmea(n), *MOUNT]),
    "run, GPX log": ("minutes", 144, lambda n: ["run", video("portrait", 30), "--nav", gpx(n), *MOUNT]),
    "read, marinas": ("pictures", 3, lambda n: ["read", marina(n), "--json"]),
    "read, one photograph": ("megapixels", 12, lambda n: ["read", photograph(n), "--json"]),
    "dehaze, 4K": ("frames", 30, lambda n: ["dehaze", video("4k", n), "--out", "clear.mp4"]),
    "dehaze, one photograph": ("megapixels", 12, lambda n: ["dehaze", photograph(n), "--out", "clear.jpg"]),
    "stitch, six": ("megapixels", 6, lambda n: ["stitch", ring(round(500 * n**0.5)), "--out", "all.jpg"]),
    "eval --fast": ("pictures", 100, lambda n: ["eval", labelled(n) / "coco.json", "--fast"]),
    "data check": ("pictures", 1000, lambda n: ["data", "check", labelled(n) / "coco.json"]),
    "data split": ("pictures", 1000, lambda n: ["data", "split", labelled(n) / "coco.json", "--out", "new"]),
}


def cost_of(arguments: list, without_openvino: bool) -> Outcome:
    outcome = run_command(arguments, "sys.modules['openvino'] = None" if without_openvino else "")
    if outcome.status and "check" not in arguments:  # which fails for the near-duplicates that it finds
        raise SystemExit(outcome.said)
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--onnxruntime", action="store_true", help="as on a machine without OpenVINO")
    options = parser.parse_args()
    for name, (unit, count, arguments) in CASES.items():
        if any(word in name for word in options.words):
            small, large = (cost_of(arguments(n), options.onnxruntime) for n in (count, 10 * count))
            print(f"{name}, {count} {unit}: {small}")
            report(f"  ten times: {large}; times as long", large.seconds / small.seconds, at_most=10)
