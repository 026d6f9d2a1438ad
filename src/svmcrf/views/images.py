"""Preprocessing for items whose columns are the pixels of an image, row by row."""

import math
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import blocks
from svmcrf.errors import require
from svmcrf.storage.schema import stored

_SPREAD = 0.26  # the ink's standard deviation in a standard image, as a share of its side
_RESIZING = 0.6  # 1 would stretch every image to that spread, and an l into a blot
_STROKE = 0.3  # the variance that a stroke has of its own, in square pixels
_STRIDE = 2  # edges are summed around every second pixel, down and across
_POOLING = 1.0  # the width of that sum's Gaussian, in pixels


@stored("image-view")
@dataclass(frozen=True)
class ImageView:
    """Straightens images, blurs them, and then finds edges. Each step is optional."""

    shape: tuple[int, int]  # height, width
    straighten: bool
    smooth: float
    directions: int

    def __post_init__(self) -> None:
        sound = min(self.shape) > 0 and self.smooth >= 0 and 0 <= self.directions <= 32
        require(sound, "the image's settings are out of range")

    @property
    def width(self) -> int:
        """The number of columns that `apply` returns."""
        if self.directions:
            return self.directions * math.prod(len(_places(size)) for size in self.shape)
        return math.prod(self.shape)

    def apply(self, pixels: Floats) -> Floats:
        inputs = np.empty((len(pixels), self.width), np.float32)
        for block in blocks(len(pixels)):
            # (height, width, items): with the items last, numpy's inner loops are long.
            images = np.ascontiguousarray(pixels[block].T).reshape(*self.shape, -1)
            if self.straighten:
                images = _straightened(images)
            if self.smooth:
                blurs = (_gaussian(size, np.arange(size), self.smooth) for size in self.shape)
                images = _filtered(images, *blurs)
            if self.directions:
                images = _edges(images, self.directions)
            inputs[block] = images.reshape(self.width, -1).T
        return inputs


def _straightened(images: Floats) -> Floats:
    """Resample, so that the ink's moments show it centred, upright and nearer a standard size."""
    height, width, _ = images.shape
    y = (np.arange(height, dtype=np.float32) - (height - 1) / 2)[:, None, None]
    x = (np.arange(width, dtype=np.float32) - (width - 1) / 2)[:, None]
    ink = np.abs(images)
    ink /= np.maximum(ink.sum(axis=(0, 1)), 1e-30)

    def mean(values: Floats) -> Floats:
        return (ink * values).sum(axis=(0, 1))

    y0, x0 = mean(y), mean(x)
    yy, xx = mean((y - y0) ** 2) + _STROKE, mean((x - x0) ** 2) + _STROKE
    slant = mean((y - y0) * (x - x0)) / yy
    y = y * (np.sqrt(yy) / (_SPREAD * height)) ** _RESIZING
    x = x * (np.sqrt(xx) / (_SPREAD * width)) ** _RESIZING + slant * y
    rows = _interpolated(images, y + y0 + (height - 1) / 2, axis=0)
    return _interpolated(rows, x + x0 + (width - 1) / 2, axis=1)


def _interpolated(images: Floats, places: Floats, axis: int) -> Floats:
    """Sample images at `places` along one axis, linearly. Beyond the border an image is 0."""
    padded = np.pad(images, [(1, 2) if each == axis else (0, 0) for each in range(3)])
    share, whole = np.modf(np.clip(places + 1, 0, images.shape[axis] + 1))
    before, after = (np.take_along_axis(padded, whole.astype(np.intp) + k, axis) for k in (0, 1))
    return before + share * (after - before)


def _edges(images: Floats, directions: int) -> Floats:
    """Return the local strength of edges by direction, as (directions, down, across, items).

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


def _gaussian(size: int, places: Floats | Ints, spread: float) -> Floats:
    """Return the (places, size) weights of a blur along one axis, with zero padding."""
    weights = np.exp(-0.5 * ((places[:, None] - np.arange(size)) / spread) ** 2)
    weights[weights < 1e-6] = 0  # products with subnormal numbers are slow
    return (weights / weights.sum(axis=1).max()).astype(np.float32)


def _filtered(images: Floats, down: Floats, across: Floats) -> Floats:
    return across @ np.tensordot(down, images, 1)
