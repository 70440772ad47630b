import pickle
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
import symplecto as sp
from numpy.testing import assert_allclose, assert_array_equal
from systems import CELL, cell, iterate, states

PENDULUM = "(h) = qSh(h * T) o pSh(h * V) where T: each(|p| p^2 / 2), V: each(|x| k * cos(x); k = 1.0)"


def pendulum(z, h=0.1, k=2.5):
    p = z[..., 1] - h * k * np.sin(z[..., 0])
    return np.stack([z[..., 0] + h * p, p], axis=-1)


def test_a_fit_with_no_options():
    z = states(300, 2)
    fit = sp.fit(z[:250], cell(z[:250]), time_limit=3)
    assert fit.grade == "holds" and fit.validation_error < 1e-8
    assert_allclose(fit.map(z[250:]), cell(z[250:]), atol=1e-3)


def test_the_same_seed_gives_the_same_bits(fitted):
    z, w = fitted.data.pairs
    assert_array_equal(
        sp.fit(np.asfortranarray(z), w.tolist(), network=CELL, threads=1).map.weights, fitted.map.weights
    )


def test_set_aside_counts_the_users_pairs():
    z = states(300, 2)
    w = cell(z)
    z[3], w[10, 1], w[200] = np.nan, np.inf, -999
    assert sp.fit(z, w, network=CELL).set_aside.tolist() == [3, 10, 200]

    orbits = iterate(cell, states(10, 2), 20)
    orbits[2, 16:], orbits[7, 5] = np.nan, 50
    fit = sp.fit(orbits, network=CELL)
    assert fit.set_aside.tolist() == [55, 56, 57, 58, 59, 144, 145]
    assert fit.states.shape == orbits.shape


def test_uneven_times_give_a_family():
    steps, orbit = np.random.default_rng(0).uniform(0.05, 0.15, 200), [np.array([1.0, 0.0])]
    for h in steps:
        orbit.append(pendulum(orbit[-1], h))
    table = dict(zip("xp", np.transpose(orbit)), t=np.cumsum([0, *steps]))
    assert sp.fit(sp.read(table), network=PENDULUM).constants["k"].value == pytest.approx(2.5)
    assert sp.fit(table, iterations=60, tolerance=0.3).map.parameters == ("h",)
    with pytest.raises(ValueError, match="one map cannot take both"):
        sp.fit(table, network=CELL)


def test_trajectories_in_every_form(tmp_path):
    orbits = iterate(cell, states(6, 2), 30)
    names = {"particle": np.repeat([*"abcde", "last"], 31), "turn": np.tile(np.arange(31), 6)}
    frame = pd.DataFrame(names | {"px": orbits[..., 1].ravel(), "x": orbits[..., 0].ravel()})
    frame.to_csv(tmp_path / "orbits.csv", index=False)
    data = sp.read(tmp_path / "orbits.csv")
    assert (data.names, len(data)) == (["x", "px"], 180) and "6 trajectories" in str(data)
    assert_array_equal(data.trajectories, orbits)
    assert len(sp.read(frame, only={"particle": "b"}, stride=2)) == 29
    interleaved = frame.sort_values("turn").set_index(["particle", "turn"])
    ragged = [orbit[: 20 + i] for i, orbit in enumerate(orbits)]
    for given in [orbits, orbits[0], ragged, data, interleaved, tmp_path / "orbits.csv"]:
        m = sp.fit(given, network=CELL).map
        assert_allclose(m(orbits[0]), cell(orbits[0]), atol=1e-8)
    assert_array_equal(m(frame), m(orbits.reshape(-1, 2)))


def test_constants_of_a_family_with_a_wrapped_angle():
    z, h = states(200, 2, size=3), np.linspace(0.05, 0.2, 200)
    w = pendulum(z, h)
    w[:, 0] = (w[:, 0] + np.pi) % (2 * np.pi) - np.pi
    w += np.random.default_rng(2).normal(0, 1e-4, w.shape)
    fit = sp.fit(z, w, network=PENDULUM, angles=[0], parameters={"h": h})
    k = fit.constants["k"]
    assert abs(k.value - 2.5) < 4 * k.error < 1e-3 and k == fit.constants["V.k"]
    assert_allclose(fit.map.at(h=0.1)(z), pendulum(z), atol=1e-3)
    with pytest.raises(ValueError, match=r"parameters \['h'\]"):
        sp.fit(z, w, network=PENDULUM)


def test_noisy_positions_alone():
    orbit = iterate(pendulum, np.array([1.0, 0.0]), 600)
    measured = orbit + [1, np.nan] * np.random.default_rng(3).normal(0, 0.005, orbit.shape)
    measured[100:104] = np.nan
    network = "qSh(0.1 * T) o pSh(0.1 * V) where T: each(|p| p^2 / 2), V: each(|x| k * cos(x); k = 2.0)"
    fit = sp.fit(measured, network=network, time_step=0.1, forecast=5)
    assert abs(fit.constants["k"].value - 2.5) < 0.005
    assert_allclose(fit.states, orbit, atol=0.01)
    assert_allclose(fit.noise[0], 0.005, rtol=0.2)
    assert_allclose(fit.forecast.states, iterate(pendulum, orbit[-1], 5), atol=0.01)


def test_a_map_that_does_not_hold_warns(tmp_path):
    z = states(200, 2, size=1)
    with pytest.warns(sp.GradeWarning, match="does not hold") as caught:
        fit = sp.fit(z, cell(z), network="pSh(G) o qSh(F) where F, G: quad")
    assert fit.grade == "does not hold" and caught[0].filename == __file__
    fit.map.save(tmp_path / "bad")
    with pytest.warns(sp.GradeWarning):
        sp.load(tmp_path / "bad")


def test_the_report(fitted, tmp_path):
    assert str(fitted).startswith("map: holds")
    assert "&lt;svg" in fitted._repr_html_() and "<svg" not in fitted._repr_html_()
    assert "<svg" in fitted.save_report(tmp_path).read_text()
    with pytest.raises(FileExistsError):
        fitted.save_report(tmp_path)
    copy = pickle.loads(pickle.dumps(fitted))
    assert (str(copy), copy.map.formula) == (str(fitted), fitted.map.formula)


def test_learning_a_ring_of_segments():
    threads = set()

    def other(z):
        threads.add(threading.current_thread())
        assert np.isfinite(z).all()
        return np.where(abs(z[:, :1]) < 1, cell(z, 0.4), np.nan)

    fit = sp.learn([cell, cell, other], states(100, 2, size=0.8), network=CELL, samples=300)
    z = states(20, 2, size=0.1)
    assert_allclose(fit.map(z), other(cell(cell(z))), atol=1e-8)
    assert fit.grade == "holds" and fit.segments[0] is fit.segments[1] is not fit.segments[2]
    assert threads == {threading.current_thread()} and fit.evaluations > 600


def test_an_exception_in_the_step_is_passed_on():
    error = KeyError("no beam")

    def failing(z):
        raise error

    with pytest.raises(KeyError) as caught:
        sp.learn(failing, states(20, 2))
    assert caught.value is error
    for step, kind, words in [
        (lambda z: None, TypeError, "returned None"),
        (lambda z: z.T, ValueError, "shape"),
        (lambda z: z * np.nan, sp.FitError, "only 0 particles"),
    ]:
        with pytest.raises(kind, match=words):
            sp.learn(step, states(20, 2))


def test_the_command(tmp_path):
    def run(*words):
        return subprocess.run(
            [sys.executable, "-m", "symplecto", *words], check=False, cwd=tmp_path, capture_output=True, text=True
        )

    z = states(200, 2, size=1)
    np.savetxt(tmp_path / "pairs.csv", np.hstack([z, cell(z)]), delimiter=",", header="q,p,Q,P", comments="")
    assert "map: holds" in run("fit", "pairs.csv", "--network", CELL, "--out", "result").stdout
    assert_allclose(sp.load(tmp_path / "result")(z), cell(z), atol=1e-8)
    assert run("fit", "pairs.csv", "--network", "pSh(G) o qSh(F) where F, G: quad").returncode == 3
    assert (run("fit", "absent.csv").returncode, run("nonsense").returncode) == (1, 2)


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ({"a": [1.0, 2.0], "b": [3.0, 4.0]}, "state=([...], [...])"),
        ({"x": [1.0, 2.0], "px": [3.0, 4.0], "y": [5.0, 6.0]}, 'ignore=["y"]'),
        ({"id": [1] * 4, "turn": [0, 0, 1, 1], "x": [1, 2, 3, 4], "px": [5, 6, 7, 8], "s": [0, 7] * 2}, 'only={"s": '),
    ],
)
def test_the_reader_advises_in_python(table, advice):
    with pytest.raises(ValueError) as error:
        sp.read(table)
    assert advice in str(error.value) and "Reader::" not in str(error.value) and "`--" not in str(error.value)


@pytest.mark.filterwarnings("ignore::symplecto.GradeWarning")
@pytest.mark.parametrize("friction", [False, True])
def test_learn_takes_friction(friction):
    fit = sp.learn(cell, states(20, 2), samples=200, friction=friction, time_limit=1)
    assert ("Damp" in fit.map.formula) == friction
