#!/usr/bin/env python3
"""Train strupnet's P-SympNet on the accuracy problems that are flows, and count the steps that it holds.

    python strupnet_peer.py FOLDER [PROBLEM ...]

FOLDER holds NAME.train.csv and NAME.test.csv. Needs torch, sympy and strupnet 0.0.4. Each problem gets Adam with
a cosine decay from 1e-2 for 60 s of one core. Rollouts are counted as in the Rust benchmark beside this file.
"""

import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch  # type: ignore[import-not-found, unused-ignore]
from numpy import cos, sin
from numpy.typing import NDArray
from strupnet import SympNet  # type: ignore[import-not-found, import-untyped, unused-ignore]

Array = NDArray[np.float64]
Field = Callable[[float, Array], Array]

SECONDS = 60.0
STARTS, THRESHOLD, MOST_STEPS, SUBSTEP = 31, 1e-3, 5000, 0.002


def pendulum(_: float, z: Array) -> Array:
    return np.array([z[1], -sin(z[0])])


def double_pendulum(_: float, z: Array) -> Array:
    q1, q2, p1, p2 = z
    s, c = sin(q1 - q2), cos(q1 - q2)
    d = 1 + s * s
    torque = p1 * p2 * s / d - (p1**2 + 2 * p2**2 - 2 * p1 * p2 * c) * s * c / d**2
    return np.array([(p1 - p2 * c) / d, (2 * p2 - p1 * c) / d, -2 * sin(q1) - torque, -sin(q2) + torque])


def henon_heiles(_: float, z: Array) -> Array:
    x, y, px, py = z
    return np.array([px, py, -x - 2 * x * y, -y - x * x + y * y])


def driven_pendulum(t: float, z: Array) -> Array:
    drive = 0.5 * (0.3 * sin(2 * t) + 0.7 * sin(3 * t))
    return np.array([z[1] - drive * z[0], drive * z[1] - 0.25 * sin(z[0])])


FLOWS: dict[str, tuple[Field, float]] = {
    "pendulum": (pendulum, 0.1),
    "double_pendulum": (double_pendulum, 0.75),
    "henon_heiles": (henon_heiles, 0.5),
    "poincare": (driven_pendulum, 2 * math.pi),
}


def flow(field: Field, duration: float, states: Array) -> Array:
    count = math.ceil(duration / SUBSTEP)
    z, h = states.T, duration / count
    for t in (h * i for i in range(count)):
        k1 = field(t, z)
        k2 = field(t + h / 2, z + h / 2 * k1)
        k3 = field(t + h / 2, z + h / 2 * k2)
        z = z + h / 6 * (k1 + 2 * k2 + 2 * k3 + field(t + h, z + h * k3))
    return z.T


def measure(folder: Path, name: str) -> None:
    field, duration = FLOWS[name]
    files = (folder / f"{name}.{part}.csv" for part in ("train", "test"))
    (x, y), (test_x, test_y) = (torch.tensor(np.loadtxt(f, delimiter=",", skiprows=1)).chunk(2, 1) for f in files)
    torch.manual_seed(0)
    # The pendulum's 40 pairs call for a small network, and strupnet's default size is one.
    size = {} if name == "pendulum" else {"layers": 16, "min_degree": 1, "max_degree": 6}
    net = SympNet(dim=x.shape[1] // 2, method="P", **size)
    step, adam = min(duration, 1.0), torch.optim.Adam(net.parameters())
    began = time.process_time()
    while (share := (time.process_time() - began) / SECONDS) < 1:
        adam.param_groups[0]["lr"] = 1e-2 * (1 + math.cos(math.pi * share)) / 2
        adam.zero_grad()
        (net(x, step) - y).square().mean().backward()
        adam.step()

    # Some true orbits of Hénon–Heiles escape to infinity.
    with torch.no_grad(), np.errstate(over="ignore", invalid="ignore"):
        learned, true = test_x[:STARTS], test_x[:STARTS].numpy()
        held, steps = np.ones(STARTS, bool), 0
        while steps < MOST_STEPS:
            learned, true = net(learned, step), flow(field, duration, true)
            held &= np.linalg.norm(learned.numpy() - true, axis=1) <= THRESHOLD
            if held.sum() <= STARTS // 2:
                break
            steps += 1
        print(f"{name}: test mse {(net(test_x, step) - test_y).square().mean():.1e}, holds for {steps} steps")


if __name__ == "__main__":
    torch.set_num_threads(1)
    for problem in sys.argv[2:] or FLOWS:
        measure(Path(sys.argv[1]), problem)
