"""The power of a signal in frequency bands, for each of its frames."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svmcrf.arrays import Floats, Ints
from svmcrf.blas import one_blas_thread
from svmcrf.io.recordings.framing import Channel


class Spectrum:
    """Welch's estimate of a channel's power spectral density, averaged within triangular bands.

    A frame that is no longer than the channel's window has one Hann window, centred on it. A longer
    frame is covered by several, which overlap by at least half. `span` is the number of samples
    that a frame's windows cover.
    """

    def __init__(self, channel: Channel, step: float) -> None:
        size = round(channel.window * channel.rate)
        self.span = max(size, round(step * channel.rate))
        count = 1 + math.ceil(2 * (self.span - size) / size)
        self._window_starts = np.linspace(0, self.span - size, count).round().astype(np.int64)
        self._taper = np.hanning(size + 2)[1:-1]
        self._length = 1 << (size - 1).bit_length()  # the transform is quickest at a power of two
        density = 2 / (channel.rate * np.square(self._taper).sum())
        self._bands = density * _triangles(channel, self._length)
        # Rounding to digital values adds this much noise. Adding it gives silence a finite level.
        self._floor = channel.resolution**2 / 12 / (channel.rate / 2)

    def decibels(self, samples: Floats, starts: Ints) -> Floats:
        """Return a row of band levels for each frame. Frame i's span begins at `starts[i]`."""
        places = starts[:, None] + self._window_starts
        windows = sliding_window_view(samples.astype(np.float64), len(self._taper))[places]
        windows -= windows.mean(axis=2, keepdims=True)
        windows *= self._taper
        transform = np.fft.rfft(windows, self._length)
        power = (np.square(transform.real) + np.square(transform.imag)).mean(axis=1)
        with one_blas_thread():
            return 10 * np.log10(power @ self._bands + self._floor)


def _triangles(channel: Channel, length: int) -> Floats:
    """Return the weight of each frequency (row) in each band. A band's weights add up to 1."""
    frequencies, edges = np.fft.rfftfreq(length, 1 / channel.rate), np.array(channel.edges)
    # No side is narrower than the frequencies' spacing, so that no band is empty.
    sides = np.maximum(np.diff(edges), frequencies[1])
    distances = frequencies[:, None] - edges[1:-1]
    weights = np.maximum(1 - np.maximum(-distances / sides[:-1], distances / sides[1:]), 0)
    return weights / weights.sum(axis=0)
