"""Inputs for items whose columns are the pixels of an image, row by row."""

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.scorers.machines import blocks

_STRIDE = 2  # edges are summed around every second pixel, down and across
_POOLING = 1.0  # the width of that sum's Gaussian, in pixels


def image_width(shape: tuple[int, int], directions: int) -> int:
    """How many columns `image_inputs` gives."""
    height, width = shape
    return directions * -(-height // _STRIDE) * -(-width // _STRIDE) or height * width


def image_inputs(pixels: Floats, shape: tuple[int, int], smooth: float, directions: int) -> Floats:
    """The blurred pixels or, with `directions`, the blurred image's edges."""
    down, across = (_gaussian(size, np.arange(size), smooth) for size in shape)
    inputs = np.empty((len(pixels), image_width(shape, directions)), np.float32)
    for block in blocks(len(pixels)):
        images = pixels[block].T.reshape(*shape, -1)  # items last, where numpy's loops are long
        images = _filtered(images, down, across)
        if directions:
            images = _edges(images, directions)
        inputs[block] = images.reshape(inputs.shape[1], -1).T
    return inputs


def _edges(images: Floats, directions: int) -> Floats:
    """How much edge faces each way around each place: (directions, places down, across, items).

    A pixel's gradient is shared between the two nearest directions. The square root keeps long
    strokes from drowning the short ones that tell letters apart.
    """
    height, width, _ = images.shape
    padded = np.pad(images, ((1, 1), (1, 1), (0, 0)))
    dy = padded[2:, 1:-1] - padded[:-2, 1:-1]
    dx = padded[1:-1, 2:] - padded[1:-1, :-2]
    strength = np.sqrt(dy * dy + dx * dx)
    turn = np.arctan2(dy, dx) * np.float32(directions / (2 * np.pi))
    down, across = (_gaussian(size, _places(size), _POOLING) for size in (height, width))
    planes = []
    for direction in range(directions):
        away = np.abs(turn - direction)
        share = np.maximum(0, 1 - np.minimum(away, np.abs(directions - away)))
        planes.append(_filtered(strength * share, down, across))
    return np.sqrt(planes)


def _places(size: int) -> Floats:
    count = -(-size // _STRIDE)
    return (np.arange(count) + 0.5) * size / count - 0.5


def _gaussian(size: int, places: Floats, spread: float) -> Floats:
    """(places, size) weights for a blur along one axis. Beyond the border the image is 0."""
    if spread == 0:
        return np.eye(size, dtype=np.float32)
    weights = np.exp(-0.5 * ((places[:, None] - np.arange(size)) / spread) ** 2)
    weights[weights < 1e-6] = 0  # products with subnormal numbers are slow
    return (weights / weights.sum(axis=1).max()).astype(np.float32)


def _filtered(images: Floats, down: Floats, across: Floats) -> Floats:
    return across @ np.tensordot(down, images, 1)
