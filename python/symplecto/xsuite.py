"""Lines of Xsuite as steps to learn from, and maps as its elements.

A state is (x, y, px, py), or (x, y, zeta, px, py, pzeta).
"""

import threading
from typing import Any

import numpy as np

from . import _arrays
from ._arrays import Array
from ._map import Map

LOST = -400
"""The `state` of a particle whose image under an element's map is not finite."""

# A tracker holds its flags, so threads take turns.
_IN_USE = threading.Lock()
_NAMES = {4: ("x", "y", "px", "py"), 6: ("x", "y", "zeta", "px", "py", "pzeta")}


def _names(width: int) -> tuple[str, ...]:
    if width not in _NAMES:
        raise ValueError(f"a state for Xsuite is (x, y, px, py) or (x, y, zeta, px, py, pzeta), not {width} numbers")
    return _NAMES[width]


class Step:
    """One pass through a line, or from element `start` to before `stop`. A lost particle becomes NaN.

    Four numbers are tracked at the momentum offset `delta`, without the cavities' kicks.
    """

    def __init__(self, line: Any, delta: float = 0.0, start: int = 0, stop: int | None = None) -> None:
        if line.particle_ref is None:
            raise ValueError("the line has no reference particle: set `line.particle_ref`")
        self.line, self.delta, self.start, self.stop = line, delta, start, stop

    def __call__(self, z: Array) -> Array:
        with _IN_USE:
            return self._track(_arrays.states(z))

    def _track(self, z: Array) -> Array:
        line, names = self.line, _names(z.shape[-1])
        if line.tracker is None:
            line.build_tracker()
        coordinates = dict(zip(names, np.array(z.reshape(-1, len(names)).T, float)))
        particles = line.build_particles(**coordinates, **({"delta": self.delta} if len(names) == 4 else {}))
        flags = line.tracker.track_flags
        before = flags.XS_FLAG_KILL_CAVITY_KICK
        flags.XS_FLAG_KILL_CAVITY_KICK = before or len(names) == 4
        try:
            line.track(particles, ele_start=self.start, ele_stop=self.stop)
        finally:
            flags.XS_FLAG_KILL_CAVITY_KICK = before
        # Xsuite moves lost particles to the end.
        order = np.argsort(particles.particle_id)
        w = np.stack([getattr(particles, name) for name in names], axis=-1)
        return np.where(particles.state[:, None] > 0, w, np.nan)[order].reshape(z.shape)


def step(line: Any, delta: float = 0.0) -> Step:
    """A line on the CPU as a function for `learn`."""
    return Step(line, delta)


def segments(line: Any, count: int, delta: float = 0.0) -> list[Step]:
    """A line as a list for `learn`, in `count` parts of about equal length."""
    places = np.asarray(line.get_table().s)
    ends = np.linspace(0, places[-1], _arrays.whole("count", count, 1) + 1)[1:-1]
    # Of places that differ only by rounding, equal cells must all choose the first.
    starts = np.unique([0, *np.searchsorted(places[:-2], ends - 1e-6)]).tolist()
    return [Step(line, delta, start, stop) for start, stop in zip(starts, [*starts[1:], None])]


class Element:
    """An element that applies a map of two or three planes. One of two planes neither reads nor changes the third."""

    iscollective = True
    isthick = True

    def __init__(self, m: Map, length: float = 0.0) -> None:
        m(np.zeros(len(_names(2 * m.n))))
        self.map, self.length = m, length

    def track(self, particles: Any) -> None:
        """Applies the map to the particles that are not lost."""
        names, alive = _names(2 * self.map.n), np.flatnonzero(particles.state > 0)
        z = np.stack([getattr(particles, name) for name in names], axis=-1)
        w = self.map(z[alive])
        finite = np.isfinite(w).all(axis=1)
        z[alive[finite]] = w[finite]
        for name, values in zip(names, z.T):
            if name == "pzeta":
                particles.update_ptau(values * particles.beta0)
            else:
                getattr(particles, name)[:] = values
        particles.s[alive[finite]] += self.length
        particles.state[alive[~finite]] = LOST


def element(m: Map, length: float = 0.0) -> Element:
    """A map as an element of a line on the CPU."""
    return Element(m, length)
