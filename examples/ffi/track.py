"""Track a NumPy array of particles through the learned pendulum, with no copy.

Usage: python track.py target/release/libpendulum.so
"""

import ctypes
import sys
import timeit
from functools import partial

import numpy as np
from numpy.typing import NDArray

library = ctypes.CDLL(sys.argv[1])
# ctypes refuses an array that would need a copy: another type, another order, a view with gaps.
in_place = np.ctypeslib.ndpointer(np.float64, flags=("C_CONTIGUOUS", "ALIGNED", "WRITEABLE"))
library.pendulum_advance.argtypes = [in_place, ctypes.c_size_t, ctypes.c_size_t]
library.pendulum_advance.restype = None


def advance(particles: NDArray[np.float64], steps: int) -> None:
    """Move every row (q, p) by `steps` steps, in place. Other Python threads run meanwhile."""
    if particles.ndim != 2 or particles.shape[1] != 2:
        raise ValueError(f"particles must have the shape (count, 2), not {particles.shape}")
    if steps < 0:
        raise ValueError(f"steps must not be negative, and is {steps}")
    library.pendulum_advance(particles, len(particles), steps)


def main() -> None:
    particles = np.random.default_rng(0).uniform(-1, 1, (10_000, 2))
    q, p = particles.T.copy()
    view = particles[:, 0]
    advance(particles, 4)

    h = 1e-3
    for _ in range(2000):
        q += h / 2 * p
        p -= h * np.sin(q)
        q += h / 2 * p
    # A view taken before the call sees the result, so the library wrote into NumPy's own memory.
    error = max(np.abs(view - q).max(), np.abs(particles[:, 1] - p).max())
    assert error < 1e-3, error
    print(f"NumPy: {len(particles)} particles end within {error:.1e} of the true pendulum")

    for count in (1, len(particles)):
        seconds = min(timeit.repeat(partial(advance, particles[:count], 1), number=10, repeat=10)) / 10
        print(f"NumPy: one step of {count} takes {seconds / count * 1e9:.0f} ns a particle")


if __name__ == "__main__":
    main()
