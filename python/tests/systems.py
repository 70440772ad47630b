"""Small systems whose maps are known."""

import numpy as np
import symplecto as sp

PHASE = 1.3
CELL = "pSh(G) o qSh(F) o pSh(V) where F, G: quad, V: poly(3)"
DENSE = "[pSh(G) o qSh(F); 2] where F, G: mlp(8)"


def cell(z, phase=PHASE):
    """Hénon's map: a sextupole, and then a rotation."""
    q, p = z[..., 0], z[..., 1] + z[..., 0] ** 2
    return np.stack([np.cos(phase) * q + np.sin(phase) * p, np.cos(phase) * p - np.sin(phase) * q], axis=-1)


def exact_cell():
    """The same, with the rotation as three shears."""
    t, s = np.tan(PHASE / 2), np.sin(PHASE)
    shears = f"A: each(|x| 0 - {t / 2} * x^2), B: each(|x| {s / 2} * x^2), V: each(|x| x^3 / 3)"
    return sp.Map(f"pSh(A) o qSh(B) o pSh(A) o pSh(V) where {shears}", 1)


def iterate(step, z, steps):
    states = [z]
    for _ in range(steps):
        states.append(step(states[-1]))
    return np.stack(states, axis=-2)


def states(*shape, size=0.3):
    return np.random.default_rng(1).uniform(-size, size, shape)
