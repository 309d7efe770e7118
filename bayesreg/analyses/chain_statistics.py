"""ArviZ's ESS, MCSE and R-hat, in a form that threads can share."""

import numpy as np
from arviz_stats.base.array import BaseArray
from scipy.fft import next_fast_len

from bayesreg.arrays import Array


class ChainStatistics(BaseArray):  # type: ignore[misc]
    def autocov(self, ary: Array, axis: int = -1) -> Array:
        """As ArviZ's, which turns off all warnings as it runs: in threads they could stay off."""
        n = ary.shape[axis]
        padded = next_fast_len(2 * n)
        spectrum = np.fft.rfft(ary - ary.mean(axis, keepdims=True), padded, axis)
        sums = np.fft.irfft(spectrum * spectrum.conj(), padded, axis)
        return sums.take(np.arange(n), axis) / n
