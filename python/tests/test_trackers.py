"""The adapters, inside the real codes."""

import pickle

import numpy as np
import pytest
import symplecto as sp
from numpy.testing import assert_allclose, assert_array_equal
from systems import DENSE, states

LINEAR = "[pSh(G) o qSh(F); 3] where F, G: quad"
# Its image of x = 0.5 is not finite.
POLE = "pSh(0.1 * V) where V: each(|x| sqrt(0.25 - x))"


def symplectic_error(step, n):
    jacobian = (step(1e-7 * np.eye(2 * n)) - step(-1e-7 * np.eye(2 * n))).T / 2e-7
    form = np.kron([[0, 1], [-1, 0]], np.eye(n))
    return abs(jacobian.T @ form @ jacobian - form).max()


def through(steps, z):
    for step in steps:
        z = step(z)
    return z


@pytest.fixture
def at():
    return pytest.importorskip("at")


@pytest.fixture
def ring(at):
    bend, drift = at.Dipole("bend", 1, np.pi / 8), at.Drift("drift", 0.5)
    cell = [at.Quadrupole("f", 0.2, 2.5), drift, bend, drift, at.Quadrupole("d", 0.2, -2.5), drift, bend, drift]
    cavity = at.RFCavity("rf", 0, 1e5, 299792458 * 16 / 35.2, 16, 1e9, TimeLag=0)
    return at.Lattice([*cell, cavity, *cell], energy=1e9, periodicity=4).enable_6d(at.RFCavity, copy=True)


def test_a_pyat_lattice_as_a_step(ring):
    step, z = sp.pyat.step(ring), states(10, 6, size=1e-3)
    assert max(symplectic_error(step, 2), symplectic_error(step, 3)) < 1e-6
    own = ring.track(z[:, [0, 3, 1, 4, 2, 5]].T.copy(order="F"))[0][:, :, 0, 0]
    assert_array_equal(pickle.loads(pickle.dumps(step))(z), own.T[:, [0, 2, 4, 1, 3, 5]])
    segments = sp.pyat.segments(ring, 3)
    assert len(segments) == 12
    assert_allclose(through(segments, z), through([step] * 4, z), atol=1e-13)
    assert np.isnan(step([[0, 0, 0, 0], [0.9, 0, 0.9, 0]])).tolist() == [[False] * 4, [True] * 4]
    assert abs(sp.pyat.step(ring, dp=0.01)(np.zeros(4))[0]) > 1e-3


def test_a_map_in_a_pyat_ring(at, ring):
    ring, z = ring.disable_6d(copy=True), states(50, 4, size=1e-4)
    fit = sp.learn(sp.pyat.step(ring[:4]), z, network=LINEAR, turns=1)
    mixed = at.Lattice([sp.pyat.element(fit.map, length=2.2), *ring[4:]], energy=1e9, periodicity=4)
    assert_allclose(mixed.get_tune(), ring.get_tune(), atol=1e-5)
    assert_allclose(sp.pyat.step(mixed)(z), sp.pyat.step(ring)(z), atol=1e-8)
    for m in [sp.Map(DENSE, 3), sp.Map(POLE, 2)]:
        z = np.vstack([states(3, 2 * m.n, size=0.1), np.full(2 * m.n, 0.5)])
        w = np.where(np.isfinite(m(z)).all(axis=1, keepdims=True), m(z), np.nan)
        assert_array_equal(sp.pyat.step(at.Lattice([sp.pyat.element(m)], energy=1e9))(z), w)


@pytest.fixture
def xt():
    return pytest.importorskip("xtrack")


def line_of(xt, elements):
    line = xt.Line(elements=elements)
    # Far from the speed of light, pzeta, ptau and delta all differ.
    line.particle_ref = xt.Particles(p0c=1e9, mass0=xt.PROTON_MASS_EV)
    return line


def xsuite_cell(xt):
    bend = xt.Multipole(knl=[0.1], hxl=0.1, length=1)
    lenses = [xt.Multipole(knl=[0, 0.4]), xt.Drift(length=2), bend, xt.Multipole(knl=[0, -0.4]), xt.Drift(length=2)]
    return [*lenses, xt.LimitRect(min_x=-0.1, max_x=0.1), xt.Cavity(voltage=1e6, frequency=1e8)]


def test_an_xsuite_line_as_a_step(xt):
    line, z = line_of(xt, xsuite_cell(xt)), states(10, 6, size=1e-3)
    step = sp.xsuite.step(line)
    assert max(symplectic_error(step, 2), symplectic_error(step, 3)) < 1e-6
    z[3, 0] = 1
    w = step(z)
    assert np.flatnonzero(np.isnan(w).any(axis=1)).tolist() == [3]
    particle = line.build_particles(**dict(zip(["x", "y", "zeta", "px", "py", "pzeta"], z[9])))
    line.track(particle)
    assert_allclose(w[9, [0, 4, 5]], np.ravel([particle.x, particle.py, particle.pzeta]), atol=1e-15)
    assert_array_equal(pickle.loads(pickle.dumps(step))(z), w)
    segments = sp.xsuite.segments(line, 2)
    assert len(segments) == 2
    assert_allclose(through(segments, z[:3]), w[:3], atol=1e-14)


def test_a_map_in_an_xsuite_line(xt):
    line, z = line_of(xt, xsuite_cell(xt)), states(50, 4, size=1e-5)
    fit = sp.learn(sp.xsuite.step(line_of(xt, xsuite_cell(xt)[:2])), z, network=LINEAR, turns=1)
    mixed = line_of(xt, [sp.xsuite.element(fit.map, length=2), *xsuite_cell(xt)[2:]])
    bunches = [ring.build_particles(**dict(zip(["x", "y", "px", "py"], z.T))) for ring in (line, mixed)]
    for ring, bunch in zip((line, mixed), bunches):
        ring.track(bunch, num_turns=5)
    assert_allclose(bunches[1].x, bunches[0].x, atol=1e-9)
    assert bunches[1].at_turn.tolist() == [5] * 50
    for m in [sp.Map(DENSE, 3), sp.Map(POLE, 2)]:
        z = np.vstack([np.full(2 * m.n, 0.5), states(3, 2 * m.n, size=0.1)])
        w = np.where(np.isfinite(m(z)).all(axis=1, keepdims=True), m(z), np.nan)
        assert_allclose(sp.xsuite.step(line_of(xt, [sp.xsuite.element(m), xt.Marker()]))(z), w, atol=1e-14)


def test_field_lines_of_a_tokamak():
    fields = pytest.importorskip("simsopt.field")
    step = sp.simsopt.step(fields.ToroidalField(1, 1) + fields.PoloidalField(1, 1, 4), periods=2)
    (r, z), small = step([1 + 1e-6, 0]), 1e-6
    # Near the axis, half a transit turns a line by π over the safety factor.
    assert_allclose([r - 1, abs(z)], [small * np.cos(np.pi / 4), small * np.sin(np.pi / 4)], rtol=1e-4)
