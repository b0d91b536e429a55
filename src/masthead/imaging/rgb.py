"""What a picture is, to every call that users give one."""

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
