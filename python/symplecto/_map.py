"""Maps."""

import math
import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _arrays, _cluster, _native
from ._arrays import Array, States, contiguous, optional, whole
from ._results import FrequencyMap, PeriodicOrbit, Tracking

DOES_NOT_HOLD = "does not hold"
DOUBLE, SINGLE = np.dtype(np.float64), np.dtype(np.float32)


class GradeWarning(UserWarning):
    """A map does not hold: its errors are above the tolerance on nearly all of its data."""


class RegionWarning(UserWarning):
    """A result is about a state outside the region where the map holds, so it is a guess."""


class Map:
    """A symplectic map, or a family of them. It never changes, so threads may share it, and it pickles.

    `Map(definition, n)` makes an untrained one on `n` planes, near the identity. `fit`, `learn` and `load` give
    trained ones. Each call takes one state, or any array of them, and leaves it as it is.

    Long calls use all cores, or as many as `threads`. With an `executor`, they send it tasks that each use one core,
    or `threads`. The result has the same bits either way.
    """

    __slots__ = ("__weakref__", "_dtype", "_net", "_shape", "_values")

    def __init__(self, definition: str, n: int, seed: int = 0) -> None:
        self._hold(_native.Network(definition, whole("n", n, 1), whole("seed", seed)), {}, DOUBLE)

    def _hold(self, net: _native.Network, values: dict[str, float], dtype: np.dtype[Any]) -> "Map":
        chosen = [values[name] for name in net.parameters if name in values]
        self._net = net.member_at(chosen, dtype == SINGLE)
        self._values, self._dtype, self._shape = values, dtype, (2 * net.planes,)
        return self

    @property
    def n(self) -> int:
        """The number of planes, N."""
        return self._net.planes

    @property
    def formula(self) -> str:
        """The definition, as a weight file stores it."""
        return self._net.formula

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the family's parameters."""
        return tuple(self._net.parameters)

    @property
    def angles(self) -> tuple[int, ...]:
        """The positions, counted from 0, that have period 2π."""
        return tuple(self._net.angles)

    @property
    def grade(self) -> str | None:
        """The grade of the fit that made it. An untrained or composed map has none."""
        return self._net.grade

    @property
    def dtype(self) -> np.dtype[Any]:
        """The precision that it computes in, and returns."""
        return self._dtype

    @property
    def weights(self) -> Array:
        """All trained weights, as one read-only array."""
        weights = np.frombuffer(self._net.weights())
        weights.flags.writeable = False
        return weights

    @property
    def tensors(self) -> dict[str, Array]:
        """The same weights, by the names and shapes that they have in a weight file."""
        weights = self.weights
        return {name: weights[at : at + math.prod(shape)].reshape(shape) for name, at, shape in self._net.tensors()}

    def with_weights(self, weights: ArrayLike) -> "Map":
        """The same network with other weights."""
        net = self._net.with_weights(contiguous(_arrays.numbers(weights).ravel()))
        return wrap(net, self._values, self._dtype)

    def astype(self, dtype: DTypeLike) -> "Map":
        """The same map in `float32`, which iterates twice as fast, or in `float64`. Analysis stays in `float64`."""
        if np.dtype(dtype) not in (SINGLE, DOUBLE):
            raise ValueError(f"a map computes in float32 or float64, not {np.dtype(dtype)}")
        return wrap(self._net, self._values, SINGLE if np.dtype(dtype) == SINGLE else DOUBLE)

    def at(self, /, **parameters: float) -> "Map":
        """The member of a family at these values of its parameters."""
        for name, value in parameters.items():
            if name not in self.parameters:
                raise ValueError(f"the map has no parameter {name}; it has {list(self.parameters)}")
            if not math.isfinite(value):
                raise ValueError(f"{name} must be finite, not {value}")
        return wrap(self._net, self._values | {name: float(x) for name, x in parameters.items()}, self._dtype)

    def then(self, other: "Map") -> "Map":
        """This map and then `other`, as one map. Parameters of one name become one."""
        if not isinstance(other, Map):
            raise TypeError(f"a map can be followed only by a map, not by {type(other).__name__}")
        for name in set(self.parameters) & set(other.parameters):
            if self._values.get(name) != other._values.get(name):
                raise ValueError(f"the two maps differ in {name}, which would become one parameter")
        return wrap(self._net.then(other._net), self._values | other._values, max(self._dtype, other._dtype))

    def __pow__(self, count: int) -> "Map":
        """This map `count` times. A negative count inverts it."""
        return wrap(self._net.power(whole("the power", count, 1 - 2**63)), self._values, self._dtype)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a weight file, with the grade and the region of a fit. It replaces the file in one step."""
        if self._values:
            raise ValueError("a weight file cannot hold the values that `at` chose: save the family itself")
        self._net.save(path)

    def __reduce__(self) -> tuple[Callable[..., "Map"], tuple[Any, ...]]:
        return _restore, self._packed(with_record=True)

    def _packed(self, with_record: bool) -> tuple[bytes, dict[str, float], bool]:
        return self._net.to_bytes(with_record), self._values, self._dtype == SINGLE

    def __repr__(self) -> str:
        chosen = "".join(f", {name}={value}" for name, value in self._values.items())
        formula = self.formula if len(self.formula) <= 200 else self.formula[:200] + "…"
        return f"<symplecto.Map {formula!r}, n={self.n}{chosen}, {self._dtype}>"

    def _states(self, z: States) -> Array:
        return _arrays.states(z, self._shape[0], self._net.names)

    def _copy(self, z: States) -> Array:
        """The array that a call returns, holding the states to work on in place."""
        # A single point has no time for the general case.
        if type(z) is np.ndarray and z.dtype is self._dtype and z.shape[-1:] == self._shape:
            return z.copy()
        return np.array(self._states(z), self._dtype, order="C")

    def __call__(self, z: States) -> Array:
        """The images of the states. Angles are not wrapped."""
        w = self._copy(z)
        _native.advance(self._net, w, 1, False, None)
        return w

    def inverse(self, z: States) -> Array:
        """The states whose images these are."""
        w = self._copy(z)
        _native.advance(self._net, w, -1, False, None)
        return w

    def jacobian(self, z: States) -> Array:
        """The 2N × 2N Jacobian at each state. Row i has the derivatives of the image's component i."""
        z = contiguous(self._states(z), self._dtype)
        matrices = np.empty(z.shape + self._shape, self._dtype)
        _native.jacobian(self._net, z, matrices)
        return matrices

    def contains(self, z: States) -> Array:
        """Whether each state is in the region where the fit found the map to hold, or had data."""
        z = contiguous(self._states(z))
        inside = np.empty(z.size // self._shape[0], np.uint8)
        _native.contains(self._net, z, inside)
        return inside.view(bool).reshape(z.shape[:-1])[()]

    def advance(self, z: States, steps: int, *, executor: Executor | None = None, threads: int | None = None) -> Array:
        """The states after so many steps, or before them if `steps` is negative. Angles are wrapped into [-π, π)."""
        steps, threads = whole("steps", steps, 1 - 2**63), optional("threads", threads, 1)
        if executor is not None:
            return self._spread(executor, threads, "advance", z, abs(steps), steps=steps)[0]
        w = self._copy(z)
        _native.advance(self._net, w, steps, True, threads)
        return w

    def orbit(self, z: States, steps: int, *, every: int = 1, threads: int | None = None) -> Array:
        """Each state and its next `steps` images, as (..., steps + 1, 2N). With `every`, only each so many of those."""
        z, every = contiguous(self._states(z), self._dtype), whole("every", every, 1)
        frames = whole("steps", steps) // every + 1
        orbits = np.empty((*z.shape[:-1], frames, *self._shape), self._dtype)
        _native.orbit(self._net, z, orbits, frames, every, optional("threads", threads, 1))
        return orbits

    def _bounds(self, limits: ArrayLike | None) -> list[tuple[float, float]]:
        if limits is None:
            return []
        given = _arrays.numbers(limits)
        if given.shape not in [(), self._shape, (2, *self._shape)] or np.isnan(given).any():
            raise ValueError(f"limits must be a number, {self._shape[0]} numbers, or a low and a high row of those")
        low, high = given if given.ndim == 2 else np.outer([-1, 1], np.broadcast_to(given, self._shape))
        return list(zip(low.tolist(), high.tolist()))

    def track(
        self,
        z: States,
        turns: int,
        *,
        limits: ArrayLike | None = None,
        in_region: bool = False,
        executor: Executor | None = None,
        threads: int | None = None,
    ) -> Tracking:
        """Advances each particle for up to `turns` steps, and tells when it was lost.

        A particle is lost once it is not finite, or beyond the `limits`, or, with `in_region`, outside the region that
        `contains` tells. Limits are the largest magnitude of every component or of each, or a low and a high row.
        """
        turns, threads, bounds = whole("turns", turns), optional("threads", threads, 1), self._bounds(limits)
        if executor is not None:
            options: dict[str, Any] = {"turns": turns, "limits": limits, "in_region": in_region}
            return Tracking(*self._spread(executor, threads, "track", z, turns, **options))
        w = self._copy(z)
        lost = np.empty(w.size // self._shape[0], np.int64)
        _native.track(self._net, w, lost, turns, bounds, bool(in_region), threads)
        return Tracking(w, lost.reshape(w.shape[:-1]))

    def _spread(
        self, executor: Executor, threads: int | None, method: str, z: States, work: int, /, **options: Any
    ) -> Sequence[Array]:
        """The arrays that a method returns, from tasks that each take some of the states for `work` steps."""
        z = self._states(z)
        rows = z.reshape(-1, *self._shape)
        tasks = _cluster.tasks_for(_native.seconds(self._net, len(rows)) * work)
        packed = self._packed(with_record=bool(options.get("in_region")))
        task = partial(_task, packed, method, options | {"threads": threads or 1})
        # A ray is many particles, and its result never depends on the others.
        results = _cluster.spread(executor, task, rows, tasks, 1 if method == "aperture" else _native.GROUP)
        return [np.concatenate(parts).reshape(z.shape[:-1] + parts[0].shape[1:]) for parts in zip(*results)]

    def _point(self, z: States) -> list[float]:
        point = self._states(z)
        if point.size != self._shape[0]:
            raise ValueError(f"expected one state, but the shape is {point.shape}")
        return point.astype(float).ravel().tolist()

    def _warn_outside(self, point: list[float], what: str) -> None:
        if not self._net.knows(point):
            message = f"{what} at {point} is outside the region where the map holds, so the result is a guess"
            warnings.warn(message, RegionWarning, stacklevel=3)

    def periodic_orbit(self, guess: States, period: int = 1) -> PeriodicOrbit:
        """The orbit of this period near `guess`, by Newton's method. It raises `AnalysisError` if it finds none."""
        period = whole("period", period, 1)
        state, tunes, twiss, residue, stability, matrix, multipliers = _native.periodic_orbit(
            self._net, self._point(guess), period
        )
        self._warn_outside(state, "the orbit")
        square, eigenvalues = np.reshape(matrix, self._shape * 2), np.array(multipliers) @ [1, 1j]
        return PeriodicOrbit(
            np.array(state), period, np.array(tunes), np.array(twiss), residue, stability, square, eigenvalues
        )

    def frequencies(
        self, z: States, turns: int, *, executor: Executor | None = None, threads: int | None = None
    ) -> Array:
        """The N tunes of each particle over so many turns, in turns. A lost particle has NaN."""
        return self.frequency_map(z, turns, executor=executor, threads=threads).tunes

    def frequency_map(
        self, z: States, turns: int, *, executor: Executor | None = None, threads: int | None = None
    ) -> FrequencyMap:
        """The `frequencies`, and how far they drift, which tells chaos."""
        turns, threads = whole("turns", turns), optional("threads", threads, 1)
        if executor is not None:
            return FrequencyMap(*self._spread(executor, threads, "frequency_map", z, turns, turns=turns))
        z = contiguous(self._states(z))
        tunes, chaos = map(np.frombuffer, _native.frequencies(self._net, z, turns, threads))
        return FrequencyMap(tunes.reshape(*z.shape[:-1], self.n), chaos.reshape(z.shape[:-1]))

    def lyapunov(self, z: States, steps: int, *, executor: Executor | None = None, threads: int | None = None) -> Array:
        """The largest Lyapunov exponent of each particle, for each step."""
        steps, threads = whole("steps", steps), optional("threads", threads, 1)
        if executor is not None:
            return self._spread(executor, threads, "lyapunov", z, steps, steps=steps)[0]
        z = contiguous(self._states(z))
        return np.frombuffer(_native.lyapunov(self._net, z, steps, threads)).reshape(z.shape[:-1])

    def aperture(
        self,
        rays: States,
        turns: int,
        *,
        centre: States | None = None,
        points: int = 100,
        limits: ArrayLike | None = None,
        in_region: bool = False,
        executor: Executor | None = None,
        threads: int | None = None,
    ) -> Array:
        """The dynamic aperture, as a share of each ray.

        Particles start at `centre + ray * k / points`, for k from 1 to `points`. The share is that of the last one
        before the first that is lost, as in `track`.
        """
        turns, points = whole("turns", turns), whole("points", points, 1)
        threads, bounds = optional("threads", threads, 1), self._bounds(limits)
        origin = [0.0] * self._shape[0] if centre is None else self._point(centre)
        if executor is not None:
            options: dict[str, Any] = {"centre": origin, "points": points, "limits": limits, "in_region": in_region}
            return self._spread(executor, threads, "aperture", rays, turns * points, turns=turns, **options)[0]
        rays = contiguous(self._states(rays))
        shares = _native.aperture(self._net, origin, rays, points, turns, (bounds, bool(in_region)), threads)
        return np.frombuffer(shares).reshape(rays.shape[:-1])

    def taylor(self, at: States, order: int) -> dict[tuple[int, ...], Array]:
        """The Taylor map about a state: for each 2N exponents of the deviation, the image's 2N coefficients."""
        point = self._point(at)
        terms = _native.taylor(self._net, point, whole("order", order))
        self._warn_outside(point, "the state")
        return {tuple(exponents): np.array(coefficients) for exponents, coefficients in terms}

    def coordinates(self, z: States) -> Array:
        """The states in the map's learned coordinates, the C of `C^-1 o A o C`. Without any, they stay as they are."""
        z = contiguous(self._states(z))
        return np.frombuffer(_native.coordinates(self._net, z)).reshape(z.shape)

    def hamiltonian(
        self, at: States, order: int, step: float | None = None, *, canonical: bool = False
    ) -> dict[tuple[int, ...], float]:
        """The Hamiltonian whose flow over the time `step` is this map, as a power series about a fixed point.

        Without `step`, it takes the parameter `h`, or else the data's time step, or else 1. A map with learned
        coordinates has one only with `canonical`: a series in `coordinates(z) - coordinates(at)`.
        """
        if step is None:
            step = self._values.get("h", self._net.time_step or 1.0)
        point = self._point(at)
        about = self.coordinates(point).tolist() if canonical else point
        terms = _native.hamiltonian(self._net, about, whole("order", order), step, bool(canonical))
        self._warn_outside(point, "the state")
        return {tuple(exponents): coefficient for exponents, coefficient in terms}

    def detuning(self, guess: States, order: int = 1) -> dict[tuple[int, ...], Array]:
        """The tunes about the fixed point near `guess`: for each N exponents of the actions, N coefficients."""
        point = self._point(guess)
        terms = _native.detuning(self._net, point, whole("order", order))
        self._warn_outside(_native.periodic_orbit(self._net, point, 1)[0], "the fixed point")
        return {tuple(exponents): np.array(coefficients) for exponents, coefficients in terms}


def wrap(net: _native.Network, values: dict[str, float] | None = None, dtype: np.dtype[Any] = DOUBLE) -> Map:
    return Map.__new__(Map)._hold(net, values or {}, dtype)


def _restore(content: bytes, values: dict[str, float], single: bool) -> Map:
    return wrap(_native.Network.from_bytes(content), values, SINGLE if single else DOUBLE)


def _task(packed: tuple[Any, ...], method: str, options: dict[str, Any], rows: Array) -> tuple[Array, ...]:
    result = getattr(_restore(*packed), method)(rows, **options)
    return tuple(result) if isinstance(result, tuple) else (result,)


def load(path: str | os.PathLike[str]) -> Map:
    """Reads a weight file, or the one in a folder that `symplecto fit` wrote. It warns if the map does not hold."""
    loaded = wrap(_native.Network.load(os.path.join(path, "map.safetensors") if os.path.isdir(path) else path))
    if loaded.grade == DOES_NOT_HOLD:
        warnings.warn(f"the map in {os.fspath(path)} does not hold", GradeWarning, stacklevel=2)
    return loaded
