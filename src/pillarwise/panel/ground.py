"""Displacement discontinuities on a grid: FFT convolution, and preconditioned conjugate gradients."""

from typing import Any

import numpy as np
from scipy import fft
from scipy.sparse.linalg import LinearOperator, cg

from pillarwise.errors import InputError
from pillarwise.panel.kernels import PARITY, influences, wave_stiffness
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats
from pillarwise.threads import waited_for

TOLERANCE = 1e-4
_MOST_ITERATIONS = 10_000  # a shallow mine with most pillars gone takes hundreds
_BLOCK = 10_000  # cells: so many at a time stay in the processor's cache
_SOLVING = "Solving the whole-mine loads"


class Ground:
    """The rock above and below a seam. Fields are (components, ny, nx); `cell` is (dy, dx)."""

    def __init__(
        self,
        shape: tuple[int, int],
        cell: tuple[float, float],
        depth: float,
        ride: bool = True,
        threads: int = 1,
    ) -> None:
        self.shape = (3 if ride else 1, *shape)
        self.threads = threads
        self._spectra = {}
        quarters = waited_for(lambda: influences(shape, cell, depth, ride), _SOLVING)
        for pair, quarter in quarters.items():
            listener().pulse(_SOLVING)
            whole = quarter.astype(np.float32)
            for axis, sign in enumerate(PARITY[pair]):  # padded to twice the grid: no wrap-around
                mirror = sign * np.flip(np.delete(whole, 0, axis), axis)
                whole = np.concatenate([whole, 0 * np.take(whole, [0], axis), mirror], axis)
            spectrum = fft.rfft2(whole, workers=threads)
            odd = np.prod(PARITY[pair]) < 0
            self._spectra[pair] = spectrum if odd else spectrum.real.copy()
        ky = 2 * np.pi * fft.fftfreq(shape[0], cell[0])
        kx = 2 * np.pi * fft.rfftfreq(shape[1], cell[1])
        least = 1 / np.multiply(shape, cell).min()
        self._waves = wave_stiffness(kx, ky[:, None], least, depth)[: self.shape[0]].astype(
            np.float32
        )

    def stresses(self, displacement: Any) -> Any:
        """The stress that the ground gives up when the seam closes and rides by so much."""
        (_, ny, nx) = self.shape
        options = {"workers": self.threads, "overwrite_x": True}
        waves = fft.fft(
            fft.rfft(displacement, 2 * nx, workers=self.threads), 2 * ny, axis=1, **options
        )
        listener().pulse(_SOLVING)
        step = max(_BLOCK // nx, 1)
        for rows in (slice(start, start + step) for start in range(0, 2 * ny, step)):
            given = waves[:, rows].copy()
            waves[:, rows] = 0
            for (i, j), spectrum in self._spectra.items():
                waves[i, rows] += spectrum[rows] * given[j]
                if i != j:
                    waves[j, rows] += spectrum[rows].conj() * given[i]
        return fft.irfft(fft.ifft(waves, axis=1, **options)[:, :ny], 2 * nx, **options)[..., :nx]

    def solve(
        self,
        springs: Any,
        load: Floats,
        start: Any = None,
        free: Flags | None = None,
        tolerance: float = TOLERANCE,
    ) -> Any:
        """The displacement at which the ground and the seam's `springs` bear a normal `load`.

        Cells that are not `free` are rigid. `start` is a first guess.
        """
        springs = np.broadcast_to(springs, self.shape).astype(np.float32)
        softness = 1 / (self._waves + springs.mean((1, 2), keepdims=True))
        right = np.zeros(self.shape, np.float32)
        right[0] = load if free is None else load * free

        def operator(apply: Any) -> Any:
            def product(flat: Any) -> Any:
                field = apply(flat.reshape(self.shape))
                return (field if free is None else field * free).ravel()

            return LinearOperator((right.size, right.size), product, dtype=np.float32)

        def guess(field: Any) -> Any:
            listener().pulse(_SOLVING)
            waves = fft.rfft2(field, workers=self.threads) * softness
            return fft.irfft2(waves, self.shape[1:], workers=self.threads, overwrite_x=True)

        found, failure = cg(
            operator(lambda field: self.stresses(field) + springs * field),
            right.ravel(),
            None if start is None else start.ravel(),
            rtol=tolerance,
            maxiter=_MOST_ITERATIONS,
            M=operator(guess),
        )
        if failure or not np.isfinite(found).all():
            raise InputError(
                "the whole-mine loads found no balance, so none of this plan can be taken as safe"
            )
        return found.reshape(self.shape)
