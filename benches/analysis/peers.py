#!/usr/bin/env python3
"""Compare the analyses of fitted maps with other codes: `python peers.py PEER MAP [DATA]`.

    pyat MAP           a map of one cell of pyAT's hmba.mat, in (x, y, px, py)
    nafflib MAP        the same map
    simsopt MAP        a map of one field period of NCSX, in (R, Z)
    strupnet MAP DATA  a map of the Hénon–Heiles flow for a time of 0.5, and the CSV of pairs that trained it

Each needs the symplecto package and that peer.
"""

import sys
import time
from importlib.resources import files

import numpy as np
import symplecto as sp
from numpy.typing import NDArray

Array = NDArray[np.float64]

HENON_HEILES: dict[tuple[int, ...], float] = {
    (2, 0, 0, 0): 0.5,
    (0, 2, 0, 0): 0.5,
    (0, 0, 2, 0): 0.5,
    (0, 0, 0, 2): 0.5,
    (2, 1, 0, 0): 1.0,
    (0, 3, 0, 0): -1 / 3,
}


def row(name: str, ours: Array, theirs: Array) -> None:
    print(f"{name}: {ours}, against {theirs}: {np.abs(ours - theirs).max():.1e} apart")


def against_pyat(m: sp.Map) -> None:
    import at

    cell = at.load_lattice(str(files("machine_data") / "hmba.mat"))
    cell.disable_6d()
    cell.periodicity = 1
    optics, ring, _ = cell.get_optics(method=at.linopt4)
    orbit = m.periodic_orbit(np.zeros(4))
    row("tunes", orbit.tunes, ring.tune % 1)
    row("alpha", orbit.twiss[:, 0], optics.alpha)
    row("beta / pyAT's", orbit.twiss[:, 1] / optics.beta, np.ones(2))
    terms = m.detuning(np.zeros(4))
    tracked = at.physics.nonlinear.detuning(cell, npoints=5, nturns=4096)[1]
    ours = np.array([terms[1, 0], terms[0, 1]])
    row("detuning / pyAT's", (ours / tracked).ravel(), np.ones(4))


def against_nafflib(m: sp.Map, count: int = 500, turns: int = 1024) -> None:
    import nafflib

    def tunes(orbits: Array, window: int = 2) -> Array:
        """Its signals are x − i px, so each plane is scaled to about a circle."""
        z = (orbits - orbits.mean(1, keepdims=True)) / orbits.std(1, keepdims=True)
        return np.array([[nafflib.tune(o[:, i], o[:, 2 + i], window) % 1 for i in range(2)] for o in z])

    starts = np.c_[np.random.default_rng(0).uniform(1e-4, [8e-3, 4e-3], (count, 2)), np.zeros((count, 2))]
    orbits = m.orbit(starts, 2 * turns)
    theirs, later = tunes(orbits[:, :turns]), tunes(orbits[:, turns:-1])
    # The peer alone decides which orbits are regular.
    regular = np.abs(theirs - later).max(1) < 1e-9
    print(f"nafflib's tunes of {regular.sum()} of {count} orbits change by under 1e-9")
    for name, other in ("ours", m.frequencies(starts, turns)), ("its window of order 4", tunes(orbits[:, :turns], 4)):
        apart = np.abs(other - theirs).max(1)[regular]
        print(f"{name}: median {np.median(apart):.1e}, worst {apart.max():.1e}, {(apart > 1e-9).sum()} over 1e-9")


def against_simsopt(m: sp.Map, period: int = 7) -> None:
    import symplecto.simsopt
    from simsopt.configs import get_data

    *_, periods, field = get_data("ncsx", points_per_period=8)
    step, orbit = symplecto.simsopt.step(field, periods), m.periodic_orbit([1.7, 0.0], period)
    state, shifts = orbit.state, 1e-6 * np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])
    for _ in range(4):
        z = state + shifts
        for _ in range(period):
            z = step(z)
        matrix = (z[1:3] - z[3:]).T / 2e-6
        state = state + np.linalg.solve(np.eye(2) - matrix, z[0] - state)
    row("state", orbit.state, state)
    residue = (2 - np.trace(matrix)) / 4
    print(f"residue: {orbit.residue:.6f}, against {residue:.6f}: {abs(orbit.residue / residue - 1):.2%} apart")


def judge(name: str, m: sp.Map) -> None:
    terms = m.hamiltonian(np.zeros(4), 4, step=0.5)
    worst = max(abs(terms.get(key, 0) - HENON_HEILES.get(key, 0)) for key in terms | HENON_HEILES)
    print(f"{name}: the worst coefficient of H up to degree 4 is off by {worst:.1e}")


def against_strupnet(m: sp.Map, data: str, layers: int = 16, seconds: float = 60) -> None:
    import torch
    from strupnet import SympNet

    judge("symplecto", m)
    x, y = torch.tensor(np.loadtxt(data, delimiter=",", skiprows=1)).chunk(2, 1)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    net = SympNet(dim=2, method="P", layers=layers, min_degree=1, max_degree=6)
    adam, began = torch.optim.Adam(net.parameters()), time.process_time()
    while (share := (time.process_time() - began) / seconds) < 1:
        adam.param_groups[0]["lr"] = 1e-2 * (1 + np.cos(np.pi * share)) / 2
        adam.zero_grad()
        (loss := (net(x, 0.5) - y).square().mean()).backward()
        adam.step()
    try:
        net.hamiltonian(x, h=0.5)
    except AttributeError as error:
        print(f"strupnet's own recovery fails: {error}")
    # Its layers are ridges, so the logarithm of their composition is the sum of their Baker–Campbell–Hausdorff series.
    ridges = sp.Map(f"[Ridge(R); {layers}] where R: poly(6)", 2)
    tensors = dict(ridges.tensors)
    for k, layer in enumerate(net.layers_list):
        w, a = (layer.params[name].detach().numpy() for name in "wa")
        own = {"direction": w, "coefficients": 0.5 * a, "combination": np.ones(1), "offset": np.zeros(1)}
        tensors |= {f"R.{k}.{name}": value for name, value in own.items()}
    ridges = ridges.with_weights(np.concatenate([tensor.ravel() for tensor in tensors.values()]))
    assert np.allclose(ridges(x.numpy()), net(x, 0.5).detach().numpy(), rtol=0, atol=1e-12)
    judge(f"strupnet, at a training mse of {loss.item():.1e}", ridges)


if __name__ == "__main__":
    peer, path, *rest = sys.argv[1:]
    np.set_printoptions(precision=10)
    globals()[f"against_{peer}"](sp.load(path), *rest)
