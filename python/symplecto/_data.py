"""Pairs and trajectories, from files, data frames and arrays."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array, States, contiguous, optional, whole

Column: TypeAlias = str | int
Parameters: TypeAlias = Mapping[str, ArrayLike]


class Data:
    """Pairs or trajectories, as `read` gives them. It prints how they were read, and its length counts the pairs."""

    def __init__(self, native: _native.Data) -> None:
        self._native = native

    @property
    def n(self) -> int:
        """The number of planes, N."""
        return self._native.planes

    @property
    def names(self) -> list[str] | None:
        """The columns that gave the positions, and then the momenta."""
        return self._native.names

    @property
    def pairs(self) -> tuple[Array, Array]:
        """The state before each step, and the state after it."""
        rows = np.frombuffer(self._native.rows()).reshape(-1, 2, 2 * self.n)
        return rows[:, 0], rows[:, 1]

    @property
    def trajectories(self) -> list[Array]:
        """The states of each trajectory. Data that came as pairs have none."""
        (z, w), steps = self.pairs, self._native.steps
        return [np.vstack([z[end - count : end], w[end - 1]]) for count, end in zip(steps, np.cumsum(steps))]

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        return self._native.origin or f"{len(self)} pairs with N = {self.n}."


def read(
    source: str | os.PathLike[str] | Any,
    *,
    columns: Sequence[str] | None = None,
    state: tuple[Sequence[Column], Sequence[Column]] | None = None,
    positions: Sequence[Column] | None = None,
    target: tuple[Sequence[Column], Sequence[Column]] | None = None,
    time: Column | None = None,
    time_step: float | None = None,
    id: Column | None = None,
    parameters: Sequence[Column] | None = None,
    ignore: Sequence[Column] = (),
    only: Mapping[Column, object] | None = None,
    angles: Sequence[Column] = (),
    angle_planes: Sequence[int] = (),
    continuous: Sequence[Column] = (),
    blocks: bool = False,
    trajectory_axis: int | None = None,
    component_axis: int | None = None,
    stride: int = 1,
) -> Data:
    """Reads a text, TFS or `.npy` file, or a data frame. A header such as `t,x,px,y,py` needs no options.

    A column is a name, or an index from 0.

    Args:
        columns: Names every column in order, in place of a header. `_` is unused.
        state: The columns of the positions, and those of their momenta.
        positions: The columns of the positions, if the momenta were not measured.
        target: The positions and momenta of the state's image, which makes each row a pair.
        time: The column of times or turns.
        time_step: The time between rows, for a table without times.
        id: The column that tells trajectories apart.
        parameters: The columns of a family's parameters. `h` is the time that each step takes. By default there are
            none, unless the times are uneven: then there is `h`.
        ignore: Columns to leave unused.
        only: Keeps the rows with these values, such as one station of a ring.
        angles: The columns of positions that have period 2π.
        angle_planes: The same by their planes, counted from 0.
        continuous: Columns that only seem to wrap.
        blocks: Whether a blank line starts a new trajectory.
        trajectory_axis: The axis of a `.npy` array that counts the trajectories.
        component_axis: The axis of a `.npy` array that holds the columns.
        stride: Makes one step of the map span so many rows.
    """
    if not isinstance(source, str | os.PathLike):
        if (named := _arrays.columns(source)) is None:
            raise TypeError(f"expected a path or a data frame with named columns, not {type(source).__name__}")
        source = _arrays.table(named)
    options = {
        "columns": columns,
        "state": state and tuple(state),
        "positions": positions,
        "target": target and tuple(target),
        "time": time,
        "time_step": time_step,
        "id": id,
        "parameters": parameters,
        "ignore": ignore,
        "only": [(column, str(value)) for column, value in dict(only or {}).items()],
        "angles": angles,
        "angle_planes": planes(angle_planes),
        "continuous": continuous,
        "blocks": bool(blocks),
        "trajectory_axis": optional("trajectory_axis", trajectory_axis),
        "component_axis": optional("component_axis", component_axis),
    }
    return Data(_native.Data.read(source, options, whole("stride", stride, 1)))


def planes(angles: Sequence[int]) -> list[int]:
    return sorted({whole("an angle's position", angle) for angle in angles})


@dataclass
class Given:
    """Data for a fit, and the way back to the arrays that they came from."""

    data: _native.Data
    kept: Array | None = None
    """For each of the user's pairs, whether it is in the data."""
    states: Array | list[Array] | None = None
    """The user's trajectories, or the first states of the pairs."""


def rows(data: Data) -> Array:
    """The states of one trajectory after another, or the first state of each pair."""
    trajectories = data.trajectories
    return np.concatenate(trajectories) if trajectories else data.pairs[0]


def _values(parameters: Parameters, shape: tuple[int, ...]) -> Array:
    """A row of values for each step."""
    values = np.empty((*shape, len(parameters)))
    for column, (name, given) in enumerate(parameters.items()):
        array = _arrays.numbers(given)
        if array.shape not in [shape[:axes] for axes in range(len(shape) + 1)]:
            raise ValueError(f"{name} has the shape {array.shape}, but the data's steps have {shape}")
        values[..., column].T[...] = array.T
    return values.reshape(int(np.prod(shape)), len(parameters))


def _description(angles: list[int], parameters: Parameters, time_step: float | None) -> dict[str, Any]:
    return {"angles": angles, "parameters": list(parameters), "time_step": time_step}


def from_pairs(z: States, w: States, angles: list[int], parameters: Parameters, time_step: float | None) -> Given:
    named = _arrays.columns(z)
    names = list(_arrays.state_names(named)) if named else None
    z, w = _arrays.states(z, names=names), _arrays.states(w, names=names)
    if z.shape != w.shape or z.ndim < 2:
        raise ValueError(f"states and their images must both be (count, 2N), but they are {z.shape} and {w.shape}")
    arrays = [z.reshape(-1, z.shape[-1]), w.reshape(-1, z.shape[-1]), _values(parameters, z.shape[:-1])]
    kept = np.logical_and.reduce([np.isfinite(array).all(axis=1) for array in arrays])
    if not kept.any():
        raise ValueError("there is no pair without a missing value")
    flat = [contiguous((array if kept.all() else array[kept]).ravel()) for array in arrays]
    return Given(_native.Data.pairs(z.shape[-1] // 2, flat, _description(angles, parameters, time_step)), kept, z)


def from_orbits(z: States, angles: list[int], parameters: Parameters, time_step: float | None) -> Given:
    orbits: Array | list[Array]
    if isinstance(z, list | tuple) and z and np.ndim(z[0]) == 2 and len({len(orbit) for orbit in z}) > 1:
        width = _arrays.states(z[0]).shape[-1]
        orbits = [np.array(_arrays.states(orbit, width), float, ndmin=2) for orbit in z]
        states, lengths = np.concatenate(orbits), [len(orbit) for orbit in orbits]
        values = np.repeat(_values(parameters, (len(orbits),)), np.maximum(lengths, 1) - 1, axis=0)
    else:
        orbits = states = contiguous(_arrays.states(z))
        if states.ndim not in (2, 3) or not states.size:
            raise ValueError(f"trajectories must be (steps, 2N) or (orbits, steps, 2N), but they are {states.shape}")
        *count, length, width = states.shape
        lengths, values = [length] * (count[0] if count else 1), _values(parameters, (*count, length - 1))
    flat = [contiguous(states.ravel()), values.ravel()]
    data = _native.Data.trajectories(width // 2, flat, lengths, _description(angles, parameters, time_step))
    begins_step = np.zeros(sum(lengths), bool)
    for first, steps in zip(data.places, data.steps):
        begins_step[first : first + steps] = True
    return Given(data, np.delete(begins_step, np.unique(np.cumsum(lengths)[np.nonzero(lengths)]) - 1), orbits)
