"""NCSX's field lines beside simsopt: `python benches/python/field_lines.py [EFFORT]`. It draws `target/machines/ncsx.png`."""

import sys
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import symplecto as sp
from scipy.optimize import fsolve
from simsopt.configs import get_data
from simsopt.field import InterpolatedField, compute_fieldlines

OUT = Path(__file__).parents[2] / "target" / "machines"
INNER, OUTER, PERIODS = 1.601, 1.73, 256


def midplane(radii: np.ndarray) -> np.ndarray:
    return np.stack([radii, 0 * radii], axis=1)


def transform(orbits: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """The turns about the axis in each period, as a weighted Birkhoff average. `orbits` is (lines, steps, 2)."""
    offsets = (orbits - axis) / orbits.std(axis=1, keepdims=True)
    phasors, t = offsets[..., 0] + 1j * offsets[..., 1], (np.arange(PERIODS) + 0.5) / PERIODS
    advances = np.angle(phasors[:, 1:] / phasors[:, :-1]) / (2 * np.pi)
    return abs(np.average(advances, axis=1, weights=np.exp(-1 / (t * (1 - t)))))


def main() -> None:
    *_, periods, coils = get_data("ncsx", points_per_period=8)
    step = sp.simsopt.step(coils, periods)
    start = time.process_time()
    fit = sp.learn(step, midplane(np.linspace(INNER, OUTER, 60)), effort=float(sys.argv[1]) if sys.argv[1:] else None)
    cost = time.process_time() - start
    OUT.mkdir(parents=True, exist_ok=True)
    fit.map.save(OUT / "ncsx.safetensors")
    print(f"{fit}\n{fit.map}\n{fit.evaluations} evaluations")

    axis = fit.map.periodic_orbit([INNER, 0]).state
    print(f"axis: within {np.hypot(*(axis - fsolve(lambda z: step(z) - z, [INNER, 0], xtol=1e-12))):.1e} m")
    z = starts = midplane(np.linspace(INNER + 0.005, OUTER - 0.005, 14))
    theirs = np.stack([z] + [z := step(z) for _ in range(PERIODS)], axis=1)
    ours = fit.map.orbit(starts, PERIODS)
    misses = periods * abs(transform(ours, axis) - transform(theirs, axis))
    print(f"rotational transform: within {misses.max():.1e}, and {np.median(misses):.1e} for the median line")

    # simsopt's own way to many transits: an adaptive integrator on an interpolated field.
    grid = (1.0, 1.9, 20), (0, 2 * np.pi / periods, 40), (0, 0.7, 16)
    field = InterpolatedField(coils, 4, *grid, True, nfp=periods, stellsym=True)
    paces = []
    for _ in range(4):
        start = time.process_time()
        _, hits = compute_fieldlines(field, starts[:8, 0], starts[:8, 1], tmax=300, tol=1e-10, phis=[0.0])
        paces.append((time.process_time() - start) / (periods * sum(map(len, hits))))
    slow = min(paces)
    for lines, steps in [(4096, 200), (1, 100_000)]:
        z, times = midplane(np.linspace(INNER + 0.01, OUTER - 0.01, lines)), []
        for _ in range(3):
            start = time.process_time()
            fit.map.advance(z, steps, threads=1)
            times.append((time.process_time() - start) / (lines * steps))
        fast = min(times)
        print(f"{lines} lines: {1e6 * slow:.0f} µs in simsopt, and {1e9 * fast:.0f} ns here: {slow / fast:.0f} times")
    print(f"break-even: {cost / slow:.2g} periods of a line, for {cost:.0f} core-seconds of learning")

    _, axes = plt.subplots(1, 3, figsize=(9, 5), sharex=True, sharey=True, layout="constrained")
    many = fit.map.orbit(midplane(np.linspace(INNER, OUTER, 40)), 4000)
    titles = [f"simsopt, {PERIODS} periods", "The learned map", "40 lines, 4,000 periods"]
    for plot, orbits, title, marker in zip(axes, [theirs, ours, many], titles, "..,"):
        plot.plot(*orbits.T, marker, markersize=1.5)
        plot.set(xlabel="R, m", title=title)
    axes[0].set(ylabel="Z, m")
    plt.savefig(OUT / "ncsx.png", dpi=90)


if __name__ == "__main__":
    main()
