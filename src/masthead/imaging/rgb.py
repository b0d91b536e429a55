"""What a picture is, to every call that users give one."""

import cv2
import numpy as np

from masthead.errors import InputError


def checked_rgb(image: np.ndarray) -> np.ndarray:
    array = np.asarray(image)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or not array.size:
        raise InputError(
            f"expected an RGB uint8 array of shape (height, width, 3), not {array.dtype} of shape"
            f" {array.shape}; masthead.read_picture reads one from a file"
        )
    return np.ascontiguousarray(array)


def jpeg_of(image: np.ndarray, quality: int) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
