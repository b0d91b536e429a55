"""Small inputs that tests make for themselves."""

import json
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from masthead.geometry.camera import Lens
from masthead.scene import Detections
from masthead.simulation.ring import cut_view, uneven_ring

SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the labelled data in ../shared/data is absent")
CLASSES = ("vessel", "buoy", "person", "debris")


def random_boxes(rng, count, extent=200):
    corners = rng.uniform(0, extent, (count, 2))
    return np.hstack([corners, corners + rng.uniform(2, extent / 2, (count, 2))]).astype(np.float32)


def detections(*rows, water=None):
    """From rows of x1, y1, x2, y2, score and class id."""
    table = np.array(rows, np.float32).reshape(-1, 6)
    return Detections(table[:, :4], table[:, 4], table[:, 5].astype(int), CLASSES, water)


def marked_picture(width=96, height=64):
    """Dark, with a bright mark at the top left."""
    image = np.full((height, width, 3), 40, np.uint8)
    image[: height // 4, : width // 4] = 220
    return image


def write_video(path, images, milliseconds=None, codec="libx264", pixels="yuv420p", rotation=0, **options):
    with av.open(f"file:{path}", "w", **options) as container:
        stream = container.add_stream(codec, rate=25)
        context = stream.codec_context
        context.height, context.width = images[0].shape[:2]
        context.pix_fmt = pixels
        if milliseconds:
            context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, "rgb24" if image.ndim == 3 else "gray16le")
            frame.pts, frame.time_base = (
                milliseconds[index] if milliseconds else 40 * index,
                Fraction(1, 1000),
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_coco(folder, names=("kayak", "marker"), count=8):
    """Pictures of a red bar and a yellow post on blue, in known boxes."""
    rng = np.random.default_rng(0)
    images, annotations = [], []
    for number in range(count):
        image = rng.normal([50, 90, 130], 4, (128, 192, 3)).astype(np.uint8)
        shapes = [((210, 40, 40), 10, 44, 16), ((240, 220, 40), 110, 14, 34)][: len(names)]
        for category, (colour, left, width, height) in enumerate(shapes):
            x, y = left + int(rng.integers(40)), int(rng.integers(10, 80))
            image[y : y + height, x : x + width] = colour
            annotations.append({"image_id": number, "category_id": category, "bbox": [x, y, width, height]})
        Image.fromarray(image).save(folder / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": 192, "height": 128})
    categories = [{"id": number, "name": name} for number, name in enumerate(names)]
    path = folder / "labels.json"
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return path


def sea_sphere(seed=0, width=2400):
    """An equirectangular picture of nothing but faint clouds and ripples."""
    rng, height = np.random.default_rng(seed), width // 2

    def noise(across, down):
        coarse = rng.standard_normal((height // down, width // across), np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]

    sky, sea = [170, 190, 215] + 5 * noise(40, 20), [50, 85, 110] + 5 * noise(8, 3) + 3 * noise(30, 10)
    return np.where(np.arange(height)[:, None, None] < height // 2, sky, sea).clip(0, 255).astype(np.uint8)


def ring_pictures(sphere, seed=0, count=6, k1=0):
    """Uneven 80 degree cameras of 480x270, and what they see at uneven exposures."""
    rng = np.random.default_rng(seed)
    views = uneven_ring(Lens.spanning(np.radians(80), 480, 270, k1), 6, rng, slack_deg=4)[:count]
    return views, [cut_view(sphere, view, rng.uniform(0.75, 1.1)) for view in views]


def hull_picture(number):
    """A ship that bears this number, among other text."""
    image = np.full((440, 720, 3), (185, 205, 225), np.uint8)
    image[280:] = (50, 85, 110)
    for colour, outline in [
        ((205, 205, 200), [(300, 280), (300, 190), (520, 190), (540, 280)]),
        ((60, 66, 76), [(30, 270), (690, 285), (670, 370), (90, 370)]),
    ]:
        cv2.fillPoly(image, [np.array(outline)], colour)
    texts = [(number, 120, 330, 34), ("COAST GUARD", 330, 340, 40), ("2027-01-04 12:00:07", 10, 30, 26)]
    for text, x, y, size in texts + [(str(mark), 645, 370 - 7 * mark, 13) for mark in (2, 4, 6, 8)]:
        cv2.putText(image, text, (x, y), (240, 240, 240), cv2.FontFace("sans"), size, 500)
    return image
