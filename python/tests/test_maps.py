import pickle
import tracemalloc
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
import symplecto as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal
from systems import CELL, DENSE, PHASE, cell, exact_cell, iterate, states

EXACT, NET, OTHER = exact_cell(), sp.Map(DENSE, 2, seed=3), sp.Map(DENSE, 1)
FAMILY = sp.Map("#[angles(q1)] (h) = qSh(h * K) o pSh(h * V) where K: each(|p| p^2 / 2), V: each(|x| cos(x))", 1)


def test_calls_agree_with_numpy():
    z = states(3, 200, 2)
    assert_allclose(EXACT(z), cell(z), atol=1e-14)
    assert_allclose(EXACT.inverse(cell(z)), z, atol=1e-14)
    orbits = iterate(cell, z, 10)
    assert_allclose(EXACT.orbit(z, 10), orbits, atol=1e-12)
    assert_allclose(EXACT.orbit(z[0, 0], 10, every=3), orbits[0, 0, ::3], atol=1e-12)
    assert_allclose(EXACT.advance(z, 10), orbits[..., -1, :], atol=1e-12)
    assert_allclose(EXACT.advance(orbits[..., -1, :], -10), z, atol=1e-12)
    assert_allclose((EXACT**-3).then(EXACT**5)(z), orbits[..., 2, :], atol=1e-12)
    columns = [cell(z + 1e-20j * axis).imag / 1e-20 for axis in np.eye(2)]
    assert_allclose(EXACT.jacobian(z), np.stack(columns, axis=-1), atol=1e-14)
    assert_allclose(EXACT.then(OTHER)(z), OTHER(cell(z)), atol=1e-14)


@pytest.mark.parametrize("limits", [0.5, [0.4, 0.6], [[-0.3, -0.5], [0.5, 0.4]]])
def test_track_tells_the_turn_of_each_loss(limits):
    z = states(500, 2, size=0.6)
    low, high = limits if np.ndim(limits) == 2 else (-np.array(limits), limits)
    with np.errstate(all="ignore"):
        orbits = iterate(cell, z, 20)
    outside = ~((orbits >= low) & (orbits <= high)).all(axis=-1)
    tracked = EXACT.track(z, 20, limits=limits)
    assert_array_equal(tracked.lost, np.where(outside.any(axis=1), outside.argmax(axis=1), -1))
    assert 50 < tracked.survived.sum() < 450
    assert_allclose(tracked.states, orbits[np.arange(500), tracked.lost], atol=1e-10)


def test_a_family_and_its_angles():
    member, p = FAMILY.at(h=0.5), 2 - 0.5 * np.sin(3)
    assert_allclose(member([3, 2]), [3 + 0.5 * p, p])
    assert_allclose(member.advance([3, 2], 1), [3 + 0.5 * p - 2 * np.pi, p])
    assert (member.parameters, member.angles) == (("h",), (0,))
    assert_allclose((member**2)([3, 2]), member(member([3, 2])))
    for mistake, words in [
        (lambda: FAMILY([0, 0]), r"\.at\(h="),
        (lambda: FAMILY.at(k=1), "no parameter k"),
        (lambda: member.then(FAMILY.at(h=1)), "differ in h"),
        (lambda: member.save("never"), "save the family"),
    ]:
        with pytest.raises(ValueError, match=words):
            mistake()


@given(
    arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=5),
    st.sampled_from(["<f2", "<f4", ">f4", "<f8", ">f8", "g", "i4", "u1", "O"]),
    st.sampled_from(["C", "F", "strided", "reversed", "unaligned", "read-only", "list"]),
)
def test_layout_and_type_do_not_matter(shape, dtype, layout):
    z = abs(states(*shape, 4, size=3)).astype(dtype)
    plain = z.astype(float)
    if layout == "F":
        z = np.asfortranarray(z)
    elif layout == "strided":
        z = np.repeat(z, 2, axis=-1)[..., ::2]
    elif layout == "reversed":
        z = z[..., ::-1].copy()[..., ::-1]
    elif layout == "unaligned" and dtype != "O":
        z = np.frombuffer(b"\0" + z.tobytes(), dtype, offset=1).reshape(z.shape)
    elif layout == "read-only":
        z.flags.writeable = False
    elif layout == "list" and z.size:
        z = z.tolist()
    for call in [NET, NET.inverse, NET.jacobian, lambda z: NET.orbit(z, 2), lambda z: NET.track(z, 2).states]:
        assert_array_equal(call(z), call(plain), strict=True)
    assert_array_equal(np.array(z, float), plain)


def test_frames_are_taken_by_their_names():
    z = states(5, 4)
    named = {"note": list("abcde"), "py": z[:, 3], "x": z[:, 0], "px": z[:, 2], "y": z[:, 1]}
    for frame in [named, pd.DataFrame(named), pd.DataFrame(named).to_records(index=False), pd.DataFrame(z)]:
        assert_array_equal(NET(frame), NET(z))
    assert np.isnan(NET(np.ma.masked_greater(z, z.max() - 1e-9))).any(axis=1).sum() == 1


def test_a_contiguous_array_is_not_copied():
    z = states(100_000, 4)
    for call in [NET, NET.jacobian, lambda z: NET.orbit(z, 0)]:
        tracemalloc.start()
        size = call(z).nbytes
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert size <= peak < size + z.nbytes / 10


def test_single_precision_is_by_choice():
    z, single = states(100, 4), NET.astype(np.float32)
    assert (single(z).dtype, NET(z.astype(np.float32)).dtype) == (np.float32, np.float64)
    assert 0 < abs(single(z) - NET(z)).max() < 1e-6


def test_files_and_pickles_keep_the_map(fitted, tmp_path):
    m, z = fitted.map, states(50, 2, size=0.5)
    m.save(tmp_path / "map.safetensors")
    for copy in [sp.load(tmp_path), sp.load(str(tmp_path / "map.safetensors")), pickle.loads(pickle.dumps(m))]:
        assert (copy.formula, copy.grade) == (m.formula, "holds")
        assert_array_equal(copy.weights, m.weights)
        assert_array_equal(copy.contains(z), m.contains(z))
    assert m.contains([0.1, 0.1]) and not m.contains([0.5, 0]) and not m.contains([np.nan, 0])
    member = FAMILY.at(h=0.1).astype("f4")
    assert_array_equal(pickle.loads(pickle.dumps(member))(z), member(z), strict=True)
    with pytest.raises(FileNotFoundError):
        sp.load(tmp_path / "absent")
    with pytest.raises(OSError):
        m.save(tmp_path / "absent" / "map")


def test_weights_can_be_replaced_but_not_changed():
    other = sp.Map(DENSE, 2, seed=4)
    assert_array_equal(NET.with_weights(other.weights)(states(4)), other(states(4)))
    assert_array_equal(np.concatenate([tensor.ravel() for tensor in NET.tensors.values()]), NET.weights)
    with pytest.raises(ValueError):
        NET.weights[0] = 1


def test_analysis_of_henons_map():
    orbit, tune = EXACT.periodic_orbit([0.01, 0.01]), PHASE / (2 * np.pi)
    assert_allclose(orbit.state, 0, atol=1e-12)
    assert_allclose([orbit.tunes[0], orbit.residue], [tune, np.sin(PHASE / 2) ** 2])
    assert_allclose(sorted(np.angle(orbit.multipliers)), [-PHASE, PHASE])
    assert_allclose(orbit.twiss, [[0, 1, 1]], atol=1e-12)
    saddle = 2 * np.tan(PHASE / 2)
    assert np.isnan(EXACT.periodic_orbit([saddle, -(saddle**2) / 2]).tunes).all()

    tunes = EXACT.frequencies([[1e-6, 0], [0.02, 0], [5, 5]], 1024)
    assert tunes.shape == (3, 1) and np.isnan(tunes[2, 0])
    assert_allclose(tunes[0], tune, atol=1e-9)
    assert EXACT.lyapunov([0.02, 0], 5000) < 1e-2
    rays, shares = np.array([[2.0, 0], [0, 2]]), np.arange(1, 21) / 20
    first = EXACT.track(shares[:, None, None] * rays, 50).survived.argmin(axis=0)
    assert_allclose(EXACT.aperture(rays, 50, points=20), first / 20)


def test_power_series_of_henons_map():
    series = EXACT.taylor([0, 0], 2)
    assert_allclose(series[2, 0], [np.sin(PHASE), np.cos(PHASE)])
    assert_allclose(series[0, 1], [np.sin(PHASE), np.cos(PHASE)])
    energy = EXACT.hamiltonian([0, 0], 2, step=2)
    assert_allclose([energy[2, 0], energy[0, 2]], PHASE / 4)
    shift = EXACT.frequencies([0.01, 0], 2048)[0] - PHASE / (2 * np.pi)
    assert_allclose(EXACT.detuning([0, 0])[(1,)] * 0.01**2 / 2, shift, rtol=0.05)


def test_states_in_other_units_are_refused():
    orbit = iterate(cell, np.array([0.2, 0.0]), 50)
    m = sp.fit({"x [mm]": orbit[:, 0], "px [mrad]": orbit[:, 1]}, network=CELL, iterations=5, tolerance=10).map
    assert_array_equal(m({"x": [0.1], "px (mrad)": [0.0]}), m([[0.1, 0.0]]))
    with pytest.raises(ValueError, match=r"it is in m, but the map's x \[mm\] is in mm"):
        m(pd.DataFrame({"x [m]": [0.1], "px [mrad]": [0.0]}))


def test_a_result_outside_the_region_warns(fitted):
    with warnings.catch_warnings(action="error"):
        fitted.map.periodic_orbit([0.01, 0.0])
    for call in fitted.map.periodic_orbit, partial(fitted.map.taylor, order=2):
        with pytest.warns(sp.RegionWarning):
            call([1.5, -1.1])


def test_a_map_with_learned_coordinates_has_a_hamiltonian_in_them():
    flow = "qSh(0.05 * T) o pSh(-0.1 * T) o qSh(0.05 * T)"
    m = sp.Map(f"C^-1 o {flow} o C where C = qScale(S), S: each(|p| p^2 / 2 + p), T: each(|x| x^2 / 2)", 1)
    assert_allclose(m.coordinates([0.2, 0.5]), [0.2 * np.exp(1.5), 0.5])
    with pytest.raises(sp.AnalysisError, match="canonical=True"):
        m.hamiltonian([0, 0], 3, 0.1)
    terms = m.hamiltonian([0, 0], 2, 0.1, canonical=True)
    assert_allclose([terms[2, 0], terms[0, 2]], 0.5, rtol=3e-3)
