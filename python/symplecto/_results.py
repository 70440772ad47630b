"""What a map's methods return."""

from dataclasses import dataclass
from typing import NamedTuple

from ._arrays import Array


class Tracking(NamedTuple):
    """The particles after `Map.track`."""

    states: Array
    """Each one's last state. A lost particle keeps its first state outside or, if that overflowed, the one before."""
    lost: Array
    """The turn after which each was first outside: 0 if it started there, and -1 if it survived."""

    @property
    def survived(self) -> Array:
        """Whether each particle lasted all the turns."""
        return self.lost < 0


class FrequencyMap(NamedTuple):
    """The result of `Map.frequency_map`. A lost particle has NaN."""

    tunes: Array
    """N for each particle, in turns."""
    chaos: Array
    """The change of its tunes from the first half of the turns to the second."""


@dataclass(frozen=True, eq=False)
class PeriodicOrbit:
    """The result of `Map.periodic_orbit`."""

    state: Array
    """One of its states."""
    period: int
    """The steps after which it returns."""
    tunes: Array
    """One for each plane, in turns for each period. They are NaN for an unstable orbit."""
    twiss: Array
    """Alpha, beta and gamma, in a row for each plane. They are NaN for an unstable orbit."""
    residue: float
    """Greene's residue. In one plane, the orbit is stable if it is between 0 and 1."""
    stability: str
    """The word for its stability."""
    matrix: Array
    """The Jacobian of one period."""
    multipliers: Array
    """That matrix's eigenvalues."""
