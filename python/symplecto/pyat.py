"""Lattices of pyAT as steps to learn from, and maps as its elements.

A state is (x, y, px, py), or (x, y, δ, px, py, ct): pyAT's δ is the position of its third plane.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from . import _arrays
from ._arrays import Array
from ._map import Map

_ROWS = {4: [0, 2, 1, 3], 6: [0, 2, 4, 1, 3, 5]}


def _rows(width: int) -> list[int]:
    if width not in _ROWS:
        raise ValueError(f"a state for pyAT is (x, y, px, py) or (x, y, delta, px, py, ct), not {width} numbers")
    return _ROWS[width]


class Step:
    """One pass through the elements of a lattice, as they are now. A lost particle becomes NaN.

    Four numbers are tracked at the momentum offset `dp`, without cavities or radiation. Six are tracked through the
    lattice as it is, so turn its cavities on first.
    """

    def __init__(self, lattice: Any, dp: float = 0.0) -> None:
        self.lattice, self.dp = lattice.deepcopy(), dp
        self._transverse = self.lattice.disable_6d(copy=True)

    def __call__(self, z: Array) -> Array:
        z = _arrays.states(z)
        width = z.shape[-1]
        particles = np.zeros((6, z.size // width), order="F")
        particles[4] = self.dp
        particles[_rows(width)] = z.reshape(-1, width).T
        (self._transverse if width == 4 else self.lattice).track(particles, refpts=None, in_place=True)
        return np.where(np.isfinite(particles).all(axis=0), particles[_rows(width)], np.nan).T.reshape(z.shape)


def step(lattice: Any, dp: float = 0.0) -> Step:
    """A lattice's elements as a function for `learn`. With a periodicity, those are one cell."""
    return Step(lattice, dp)


def segments(lattice: Any, count: int = 1, dp: float = 0.0) -> list[Step]:
    """A whole turn as a list for `learn`: the elements in `count` parts of about equal length, for each period."""
    places = lattice.get_s_pos(range(len(lattice) + 1))
    ends = np.linspace(0, places[-1], _arrays.whole("count", count, 1) + 1)[1:-1]
    # Of places that differ only by rounding, equal cells must all choose the first.
    cuts = np.unique([0, *np.searchsorted(places, ends - 1e-6), len(lattice)])
    return [Step(lattice[start:end], dp) for start, end in pairwise(cuts)] * lattice.periodicity


def element(m: Map, name: str = "symplecto", length: float = 0.0) -> Any:
    """An element that applies a map of two or three planes. One of two planes neither reads nor changes δ and ct."""
    import at

    m(np.zeros(len(_rows(2 * m.n))))
    return at.Element(name, PassMethod=__name__, Length=length, Map=m)


def trackFunction(particles: Array, elem: Any) -> None:
    """The pass method, which pyAT finds by this name."""
    rows = _rows(2 * elem.Map.n)
    particles[rows] = elem.Map(particles[rows].T).T
