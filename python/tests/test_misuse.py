"""Any arguments give a result or an ordinary exception. A panic in Rust is no `Exception`, so it fails these tests."""

import contextlib
import warnings

import numpy as np
import pytest
import symplecto as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from systems import CELL, cell, states

SHAPES = arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
FLOATS = arrays.arrays(float, st.tuples(st.integers(0, 30), st.just(2)))
SMALL = st.integers(-3, 12) | st.sampled_from([2**63, 2**70, -(2**63), 1.5, 3.0, np.nan, np.inf, None, "1", True])
ANYTHING = (
    FLOATS
    | arrays.arrays(arrays.scalar_dtypes(), SHAPES)
    | st.recursive(SMALL | st.floats() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=4), max_leaves=8)
    | st.dictionaries(st.sampled_from(["q", "p", "x", "t", "", 0]), st.lists(SMALL, max_size=4))
)


@contextlib.contextmanager
def result_or_exception():
    with warnings.catch_warnings(), contextlib.suppress(ValueError, TypeError, OverflowError, sp.FitError):
        warnings.simplefilter("ignore")
        yield


@pytest.mark.parametrize("method", ["__call__", "inverse", "jacobian", "contains", "with_weights", "then", "__pow__"])
@given(z=ANYTHING)
def test_calls_of_one_argument(fitted, method, z):
    with result_or_exception():
        getattr(fitted.map, method)(z)


@pytest.mark.parametrize(
    "method",
    [
        "advance",
        "orbit",
        "track",
        "frequencies",
        "lyapunov",
        "aperture",
        "periodic_orbit",
        "taylor",
        "hamiltonian",
        "detuning",
    ],
)
@given(z=ANYTHING | arrays.arrays(float, 2), count=SMALL)
def test_calls_with_a_count(fitted, method, z, count):
    with result_or_exception():
        getattr(fitted.map, method)(z, count)


@given(limits=ANYTHING, threads=SMALL)
def test_options_of_track(fitted, limits, threads):
    with result_or_exception():
        assert fitted.map.track(states(3, 2), 5, limits=limits, threads=threads).lost.shape == (3,)


@given(st.text("qpShF(o)[;]^ 2-1:,mlwer", max_size=30) | st.just(CELL), SMALL, SMALL)
def test_definitions(definition, n, seed):
    with result_or_exception():
        assert sp.Map(definition, n, seed)(np.zeros(2 * int(n))).shape == (2 * n,)


@given(z=ANYTHING.filter(lambda z: not isinstance(z, str)), w=st.none() | ANYTHING)
def test_data(z, w):
    with result_or_exception():
        fit = sp.fit(z, w, network=CELL, iterations=3)
        assert np.isfinite(fit.map.weights).all()


@given(z=FLOATS, shift=st.floats())
def test_values_of_pairs(z, shift):
    with result_or_exception():
        assert np.isfinite(sp.fit(z, z[:, ::-1] + shift, network=CELL, iterations=3).map.weights).all()


@given(
    name=st.sampled_from(
        ["angles", "parameters", "time_limit", "seed", "tolerance", "effort", "sample_weights", "freeze", "network"]
    ),
    value=ANYTHING,
)
def test_settings(name, value):
    z = states(20, 2)
    with result_or_exception():
        sp.fit(z, cell(z), **{"network": CELL, "iterations": 3, name: value})


@settings(max_examples=60)
@given(starts=ANYTHING, images=st.none() | ANYTHING, segments=st.integers(0, 3), factor=st.floats())
def test_steps(starts, images, segments, factor):
    def step(z):
        return z[:, ::-1] * factor if images is None else images

    with result_or_exception():
        sp.learn([step] * segments, starts, network=CELL, iterations=3, samples=30)


@given(name=st.sampled_from(["samples", "turns", "tasks", "angles"]), value=SMALL | st.just(10**12))
def test_sampling(name, value):
    with result_or_exception():
        sp.learn(cell, states(20, 2), network=CELL, iterations=3, **{name: [value] if name == "angles" else value})


@pytest.mark.parametrize("z", [[1j, 0], ["1", "2"], None, [True, False]])
def test_what_is_no_real_number_is_refused(fitted, z):
    with pytest.raises(TypeError, match="real numbers"):
        fitted.map(z)


def test_a_result_too_large_for_memory(fitted):
    with pytest.raises((MemoryError, ValueError)):
        fitted.map.orbit(states(1000, 2), 10**15)
