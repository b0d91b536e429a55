"""A simulated voyage as the files that a real one leaves."""

from contextlib import ExitStack
from pathlib import Path

from masthead.media.encoding import video_writer
from masthead.rig.file import Rig
from masthead.simulation.voyage.cameras import Cameras
from masthead.simulation.voyage.instruments import nmea_lines
from masthead.simulation.voyage.scene import Scene


def write_voyage(
    scene: Scene,
    rig: Rig,
    folder: str | Path,
    seconds: float,
    rate: float = 10,
    size: tuple[int, int] = (1280, 720),
) -> Path:
    """A video for each camera, `nav.log` and `rig.toml`, which it gives. It replaces such files."""
    folder, cameras = Path(folder).absolute(), Cameras(scene, rig, size)
    with ExitStack() as stack:
        writers = []
        for number in range(len(rig.cameras)):
            rig = rig.with_camera(number, source=str(path := folder / f"camera-{number + 1}.mp4"))
            writers.append(stack.enter_context(video_writer(path, *size, fine=True, start=scene.start)))
        for frame in range(round(seconds * rate)):
            for write, image in zip(writers, cameras(frame / rate), strict=True):
                write(image, frame / rate)
    (folder / "nav.log").write_text("\n".join(nmea_lines(scene, seconds)) + "\n", "ascii", newline="\r\n")
    rig.save(folder / "rig.toml")
    return folder / "rig.toml"
