"""Fits to data and to functions."""

import html
import math
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _cluster, _data, _native
from ._arrays import Array, States, contiguous, optional, whole
from ._data import Data, Given, Parameters
from ._map import DOES_NOT_HOLD, GradeWarning, Map, wrap

Step: TypeAlias = Callable[[Array], ArrayLike]


class Constant(NamedTuple):
    """A named constant of a formula, or a rate of damping."""

    value: float
    error: float
    """Its standard error: 0 if it was frozen, infinite if it is not identifiable, and NaN if there is no estimate."""


class Forecast(NamedTuple):
    """The last state of measured data, and the states after it."""

    states: Array
    errors: Array
    """The standard error of each of those numbers."""


class Constants(dict[str, Constant]):
    """By their full names, such as `V.k`. The last part alone will do, if only one constant has it."""

    def __missing__(self, name: str) -> Constant:
        found = [constant for full, constant in self.items() if full.rpartition(".")[2] == name]
        if len(found) != 1:
            raise KeyError(f"{name!r} is not one of {list(self)}")
        return found[0]


@dataclass(eq=False, repr=False)
class Fit:
    """What `fit` or `learn` found. It prints as a few lines of text, and a notebook shows its whole report."""

    map: Map
    grade: str
    """`holds`, `holds in part` or `does not hold`, judged on data that the map did not train on."""
    diagnosis: str | None
    """The likely cause and its cure, unless the map holds."""
    training_error: float
    """The mean squared error of one step, without the pairs that were set aside."""
    validation_error: float
    """The same on fresh data. It is NaN for fewer than ten pairs."""
    relative_errors: Array
    """The median relative error in each quarter of the data, from the centre outward."""
    set_aside: Array
    """The pairs that were not believed, or had a missing value. The steps of trajectories count one after another."""
    constants: dict[str, Constant]
    """The constants of formulas and the rates of damping, by name."""
    noise: Array | None
    """The standard deviation of each component's noise, if the states were noisy or incomplete."""
    forecast: Forecast | None
    """Where the last of such trajectories goes."""
    iterations: int
    seconds: float
    text: str
    """What it prints."""
    segments: list["Fit"] = field(default_factory=list)
    """From `learn`, the fit of each step. Identical steps share one."""
    evaluations: int = 0
    """From `learn`, how many states were passed to a step."""
    _outcome: _native.Outcome | None = None
    _states: Callable[[], Any] | None = None

    @cached_property
    def states(self) -> Any:
        """The trajectories, or the pairs' first states, as they were given but without noise and with all momenta."""
        return self._states and self._states()

    def __repr__(self) -> str:
        return self.text

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"states": self.states, "_outcome": None, "_states": None}

    def _kept(self) -> _native.Outcome:
        if self._outcome is None:
            raise ValueError("a fit leaves its data behind when it is pickled or copied")
        return self._outcome

    @property
    def data(self) -> Data:
        """The data that the report speaks of."""
        return Data(self._kept().data())

    def save_report(self, folder: str | os.PathLike[str], *, replace: bool = False) -> Path:
        """Writes the report's page, figures and residuals into a folder, and returns the page's path."""
        return Path(self._kept().write(folder, replace))

    def _repr_html_(self) -> str | None:
        if self._outcome is None:
            return None
        # A frame keeps the page's styles out of the notebook.
        page = html.escape(self._outcome.html())
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 48em; border: 0"></iframe>'


def _states(given: Given, denoised: bytearray | None) -> Any:
    data = Data(given.data)
    if denoised is None:
        return given.states if given.states is not None else _data.rows(data)
    states = np.frombuffer(denoised).reshape(-1, 2 * data.n)
    if isinstance(given.states, list):
        return np.split(states, np.cumsum([len(orbit) for orbit in given.states])[:-1])
    if given.states is None or given.states.size == states.size:
        return states if given.states is None else states.reshape(given.states.shape)
    # Pairs with a missing value have no estimate.
    with_missing = np.full(given.states.shape, np.nan)
    with_missing.reshape(-1, 2 * data.n)[given.kept] = states
    return with_missing


def _result(outcome: _native.Outcome, given: Given | None = None) -> Fit:
    found, given = outcome.findings(), given or Given(outcome.data())
    found["set_aside"] = np.array(found["set_aside"], np.int64)
    if given.kept is not None:
        doubted = np.flatnonzero(given.kept)[found["set_aside"]]
        found["set_aside"] = np.union1d(doubted, np.flatnonzero(~given.kept))
    if found["validation_error"] is None:
        found["validation_error"] = math.nan
    found["relative_errors"] = np.array(found["relative_errors"])
    found["constants"] = Constants({name: Constant(value, error) for name, value, error in found["constants"]})
    found["_states"] = partial(_states, given, found.pop("denoised"))
    if found["noise"] is not None:
        found["noise"] = np.array(found["noise"])
    if found["forecast"] is not None:
        found["forecast"] = Forecast(*np.reshape(found["forecast"], (2, -1, 2 * given.data.planes)))
    return Fit(map=wrap(outcome.network()), _outcome=outcome, **found)


def _graded(result: Fit) -> Fit:
    if result.grade == DOES_NOT_HOLD:
        warnings.warn(f"the map does not hold; likely cause: {result.diagnosis}", GradeWarning, stacklevel=3)
    return result


def _declarations(network: str | Map | None) -> tuple[list[int], list[str]]:
    if isinstance(network, Map):
        return list(network.angles), list(network.parameters)
    if network is not None and not isinstance(network, str):
        raise TypeError(f"network must be a definition or a Map, not {type(network).__name__}")
    return ([], []) if network is None else _native.declarations(network)


def _network(network: str | Map | None, n: int, angles: list[int], seed: int) -> _native.Network | None:
    if isinstance(network, str):
        others = "".join(f"#[angles(q{i + 1})] " for i in angles if i not in _declarations(network)[0])
        network = Map(others + network, n, seed)
    return None if network is None else network._net


def _settings(seed: int, iterations: int | None, threads: int | None, freeze: Iterable[str], **rest: Any) -> Any:
    return rest | {
        "seed": whole("seed", seed),
        "iterations": optional("iterations", iterations),
        "threads": optional("threads", threads, 1),
        "freeze": [freeze] if isinstance(freeze, str) else list(freeze),
    }


def _given(
    z: Any,
    w: Any,
    angles: list[int],
    names: list[str] | None,
    parameters: Parameters | Sequence[str] | None,
    time_step: float | None,
) -> Given:
    """`names` are those of the network's parameters, if there is a network."""
    if w is None and isinstance(z, Data):
        if parameters:
            raise ValueError("these data are read already: give their parameters to `read`")
        data = z._native.with_angles(angles) if set(angles) - set(z._native.angles) else z._native
        return Given(data if time_step is None else data.with_time_step(time_step))
    if w is None and (isinstance(z, str | os.PathLike) or _arrays.columns(z)):
        if isinstance(parameters, dict):
            raise TypeError("for a table, `parameters` lists the names of its columns")
        columns = list(parameters) if parameters else names
        return Given(_data.read(z, angle_planes=angles, parameters=columns, time_step=time_step)._native)
    if parameters is not None and not hasattr(parameters, "items"):
        raise TypeError("for arrays, `parameters` maps each name to its values")
    values: Any = dict((parameters or {}).items())  # type: ignore[union-attr]
    if names and set(names) != set(values):
        raise ValueError(f"the network has the parameters {names}, but `parameters` has {list(values)}")
    values = {name: values[name] for name in names or values}
    if w is None:
        return _data.from_orbits(z, angles, values, time_step)
    return _data.from_pairs(z, w, angles, values, time_step)


def fit(
    z: States | Data | str | os.PathLike[str],
    w: States | None = None,
    *,
    network: str | Map | None = None,
    angles: Sequence[int] = (),
    parameters: Parameters | Sequence[str] | None = None,
    time_step: float | None = None,
    friction: bool | None = None,
    forecast: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    tolerance: float | None = None,
    iterations: int | None = None,
    effort: float | None = None,
    sample_weights: ArrayLike | None = None,
    freeze: Iterable[str] = (),
    threads: int | None = None,
) -> Fit:
    """Fits a map to pairs or trajectories. It sets bad values aside, and warns if the map does not hold.

    Args:
        z: With `w`, states as (count, 2N). Alone, trajectories: (steps, 2N), (orbits, steps, 2N), or a list of them
            with any lengths. Or what `read` gives or takes.
        w: The images of `z`.
        network: A definition, or a map whose copy is trained further. Without one, the fit chooses.
        angles: The positions, counted from 0, that have period 2π.
        parameters: For a family, each parameter's values by its name: one in all, for each trajectory, or for each
            step. For a table, the names of their columns.
        time_step: The time that one step takes. Momenta that are all NaN are found as velocities in its unit.
        friction: Whether a network that the fit chooses may shrink phase space. The default is if the data do.
        forecast: The steps of the forecast from measured trajectories.
        time_limit: The seconds that the fit plans for. Without it, the same data and seed give the same bits.
        seed: That of the initial weights.
        tolerance: The relative error up to which a pair holds. The default is 1e-3.
        iterations: The most iterations, over all starts.
        effort: Multiplies the work that the fit thinks worth doing.
        sample_weights: Multiplies each pair's squared error.
        freeze: The names of potentials, parts or constants to keep as they are.
        threads: The cores to use. The default is all.
    """
    declared, names = _declarations(network)
    given = _given(z, w, _data.planes([*angles, *declared]), None if network is None else names, parameters, time_step)
    weights = None if sample_weights is None else _arrays.numbers(sample_weights).astype(float).ravel()
    if weights is not None and given.kept is not None:
        if len(weights) != len(given.kept):
            raise ValueError(f"there are {len(weights)} sample weights for {len(given.kept)} pairs")
        weights = weights[given.kept]
    limits = {"time_limit": time_limit, "tolerance": tolerance, "effort": effort}
    listed = None if weights is None else weights.tolist()
    measured = {"sample_weights": listed, "friction": friction, "forecast": optional("forecast", forecast)}
    settings = _settings(seed, iterations, threads, freeze, **measured, **limits)
    net = _network(network, given.data.planes, given.data.angles, seed)
    return _graded(_result(_native.fit(given.data, net, settings), given))


def _images(step: Step, z: Array) -> Array:
    returned = step(np.array(z))
    if returned is None:
        raise TypeError("the step returned None, but it must return the images of its states")
    if (w := _arrays.numbers(returned)).shape != z.shape:
        raise ValueError(f"the step was given states of the shape {z.shape}, but returned {w.shape}")
    return contiguous(w)


def _sample(step: Step, width: int, executor: Executor | None, tasks: int, states: bytearray) -> Array:
    z = np.frombuffer(states).reshape(-1, width)
    if executor is None:
        return _images(step, z)
    return np.concatenate(_cluster.spread(executor, partial(_images, step), z, tasks, group=8))


def learn(
    step: Step | Sequence[Step],
    starts: States,
    *,
    network: str | Map | None = None,
    angles: Sequence[int] = (),
    samples: int | None = None,
    turns: int | None = None,
    friction: bool | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    tolerance: float | None = None,
    iterations: int | None = None,
    effort: float | None = None,
    freeze: Iterable[str] = (),
    threads: int | None = None,
    executor: Executor | None = None,
    tasks: int = _cluster.FEWEST_TASKS,
) -> Fit:
    """Learns the map of a slow function, where the orbits of the starts go.

    It samples the function, fits, and samples again where the error is largest. Of a list of segments, each is fitted
    to the states that reach it, identical ones only once, and the map is that of all of them in turn.

    Args:
        step: Takes finite states as (count, 2N), and returns their images, with NaN for a lost particle. Or a list of
            such functions. Any exception that it raises is passed on.
        starts: States that cover the region to learn.
        samples: The pairs that each distinct segment is first fitted to. The default is 4,000.
        turns: How often the starts pass through all segments. The default is as often as the samples need. With 1,
            the map is learned at the starts alone.
        time_limit: The seconds for all the fits together. The function's own time is extra.
        executor: Runs the steps, which must then pickle. The fits stay in this process.
        tasks: The most tasks that one call of a step is split into.

    The other arguments are those of `fit`.
    """
    steps = [step] if callable(step) else list(step)
    if not all(map(callable, steps)):
        raise TypeError("step must be a function on arrays of states, or a list of them")
    starts, angles = contiguous(_arrays.states(starts)), _data.planes(angles)
    width, tasks = starts.shape[-1], whole("tasks", tasks, 1)
    sampling = {"planes": width // 2, "angles": angles}
    sampling |= {"samples": optional("samples", samples), "turns": optional("turns", turns)}
    limits = {"time_limit": time_limit, "tolerance": tolerance, "effort": effort}
    measured = {"sample_weights": None, "friction": friction, "forecast": None}
    settings = _settings(seed, iterations, threads, freeze, **measured, **limits)
    _declarations(network)
    samplers = [partial(_sample, step, width, executor, tasks) for step in steps]
    net = _network(network, width // 2, angles, seed)
    outcome, segments, evaluations = _native.learn(samplers, starts, net, sampling, settings)
    result, fits = _result(outcome), [(_result(segment), places) for segment, places in segments]
    by_place = {place: segment for segment, places in fits for place in places}
    result.segments, result.evaluations = [by_place[place] for place in range(len(steps))], evaluations
    return _graded(result)
