"""Resizing and warping without the aliasing that makes a far boat vanish between samples."""

import cv2
import numpy as np


def halve(image: np.ndarray) -> np.ndarray:
    """Average 2x2 blocks, the one case for which OpenCV's area filter is fast. Drops an odd last row."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = halve(image)
    return image if image.shape[:2] == (height, width) else cv2.resize(image, (width, height))


def warp(
    image: np.ndarray,
    affine: np.ndarray,
    width: int,
    height: int,
    interpolation: int = cv2.INTER_LINEAR,
    fill: int | None = None,
) -> np.ndarray:
    """Apply a 2x3 map given in box coordinates, where a pixel's centre is at +0.5. Edges repeat or fill."""
    between_centres = affine.astype(np.float64)
    between_centres[:, 2] += (affine[:, :2].sum(axis=1) - 1) / 2
    border = cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT
    return cv2.warpAffine(
        image, between_centres, (width, height), None, interpolation, border, [fill or 0] * 3
    )
