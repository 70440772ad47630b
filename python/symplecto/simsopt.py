"""Magnetic fields of simsopt as steps to learn from. A state is (R, Z), in a plane of constant φ."""

import threading
from typing import Any

import numpy as np

from . import _arrays
from ._arrays import Array

# A field holds the points that it was last given, so threads take turns.
_IN_USE = threading.Lock()


class Step:
    """Follows field lines through one of `periods` field periods from the plane `phi`, in `steps` steps of RK4.

    A line is lost, and becomes NaN, where it turns back in φ.
    """

    def __init__(self, field: Any, periods: int, phi: float = 0.0, steps: int = 128) -> None:
        self.field, self.phi, self.steps = field, phi, _arrays.whole("steps", steps, 1)
        self.span = 2 * np.pi / _arrays.whole("periods", periods, 1)

    def _slope(self, phi: float, z: Array) -> tuple[Array, Array]:
        """d(R, Z)/dφ, and the toroidal field."""
        cos, sin = np.cos(phi), np.sin(phi)
        self.field.set_points(np.nan_to_num(np.stack([z[:, 0] * cos, z[:, 0] * sin, z[:, 1]], axis=1)))
        bx, by, bz = self.field.B().T
        toroidal = by * cos - bx * sin
        return np.stack([bx * cos + by * sin, bz], axis=1) * (z[:, 0] / toroidal)[:, None], toroidal

    def __call__(self, z: Array) -> Array:
        start = _arrays.states(z, 2)
        z, h = start.reshape(-1, 2).astype(float), self.span / self.steps
        with _IN_USE, np.errstate(all="ignore"):
            direction = np.sign(self._slope(self.phi, z)[1])
            for phi in self.phi + h * np.arange(self.steps):
                a, toroidal = self._slope(phi, z)
                b = self._slope(phi + h / 2, z + h / 2 * a)[0]
                c = self._slope(phi + h / 2, z + h / 2 * b)[0]
                z = z + h / 6 * (a + 2 * b + 2 * c + self._slope(phi + h, z + h * c)[0])
                z[toroidal * direction <= 0] = np.nan
        return z.reshape(start.shape)


def step(field: Any, periods: int, phi: float = 0.0, steps: int = 128) -> Step:
    """One field period of a `MagneticField`, as a function for `learn`."""
    return Step(field, periods, phi, steps)
