"""Learned rings beside their trackers: `python benches/python/rings.py ebs|errors|lhc [OPTIONS]`.

`ebs` and `errors` are pyAT's `hmba.mat` and `err.mat`. `lhc` takes `test_data/hllhc_14/line_and_particle.json` of
Xtrack's repository. The tracker's aperture takes up to ten minutes, so it is kept in `target/machines`, with the picture.
"""

import argparse
import gzip
import json
import time
import warnings
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import symplecto as sp

OUT = Path(__file__).parents[2] / "target" / "machines"
RAYS, POINTS, TURNS, TUNE_TURNS = 15, 40, 1000, 256
Track = Callable[[np.ndarray, int], np.ndarray]
"""States after so many turns, with NaN for lost particles."""


class Ring(NamedTuple):
    tracker: str
    segments: list[Callable[[np.ndarray], np.ndarray]]
    track: Track
    place: Callable[[np.ndarray], np.ndarray]
    """From normalised coordinates, in which the aperture is below 1, to states."""
    first: int
    """The first point of each ray. Those inside it would only cost the tracker time."""
    unit: str
    reach: tuple[float, float]
    limits: tuple[float, ...] = (1, 1, 1, 1)
    """Where the map loses a particle."""


def pyat_ring(name: str, count: int, reach: tuple[float, float], first: int) -> Ring:
    import at

    with warnings.catch_warnings(action="ignore"):
        ring = at.load_lattice(str(files("machine_data") / name)).disable_6d(copy=True)
    optics, _, along = ring.get_optics(refpts=range(len(ring)))
    # A map has no walls, so linear optics carry the tightest one to the start of the ring.
    walls = np.array([getattr(element, "EApertures", (np.inf, np.inf)) for element in ring])
    limits = np.minimum((walls * np.sqrt(optics.beta / along.beta)).min(axis=0), 1)

    def track(z: np.ndarray, turns: int) -> np.ndarray:
        particles = np.zeros((6, len(z)), order="F")
        particles[[0, 2, 1, 3]] = z.T
        ring.track(particles, nturns=turns * ring.periodicity, refpts=None, in_place=True)
        return particles[[0, 2, 1, 3]].T

    def place(u: np.ndarray) -> np.ndarray:
        q, p = u[:, :2] * reach / 1e3, u[:, 2:] * reach / 1e3
        return np.hstack([q, (p - optics.alpha * q) / optics.beta]) + optics.closed_orbit[[0, 2, 1, 3]]

    return Ring("pyAT", [*sp.pyat.segments(ring, count)], track, place, first, "mm", reach, (*limits, 1, 1))


def lhc(path: Path) -> Ring:
    """Without RF and beam-beam."""
    import xtrack as xt

    source = json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    elements = source["line"]["elements"]
    for element in elements.values() if isinstance(elements, dict) else elements:
        if element["__class__"].startswith(("Cavity", "RFMultipole", "BeamBeam")):
            element.clear()
            element.update(__class__="Drift", length=0.0)
    line = xt.Line.from_dict(source["line"])
    line.particle_ref = xt.Particles(p0c=np.ravel(xt.Particles.from_dict(source["particle"]).p0c)[0])
    optics, reach = line.twiss(method="4d"), 42.0

    def states(bunch: xt.Particles) -> np.ndarray:
        rows = np.stack([bunch.x, bunch.y, bunch.px, bunch.py], axis=1)
        return np.where(bunch.state[:, None] > 0, rows, np.nan)[np.argsort(bunch.particle_id)]

    def track(z: np.ndarray, turns: int) -> np.ndarray:
        bunch = line.build_particles(**dict(zip(("x", "y", "px", "py"), z.T)))
        line.track(bunch, num_turns=turns)
        return states(bunch)

    def place(u: np.ndarray) -> np.ndarray:
        named = dict(zip(("x_norm", "y_norm", "px_norm", "py_norm"), reach * u.T))
        linear = {"W_matrix": optics.W_matrix[0], "particle_on_co": optics.particle_on_co}
        return states(line.build_particles(**named, **linear, nemitt_x=2.5e-6, nemitt_y=2.5e-6))

    return Ring("Xsuite", [sp.xsuite.step(line)], track, place, 18, "σ", (reach, reach))


def launch(count: int, radius: float) -> np.ndarray:
    """Random phases, and amplitudes that fill a quarter of a disc."""
    rng = np.random.default_rng(0)
    size, angle, phase = radius * np.sqrt(rng.random(count)), rng.random(count) * np.pi / 2, rng.random((count, 2))
    amplitudes = size[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return np.hstack([amplitudes * np.cos(2 * np.pi * phase), amplitudes * np.sin(2 * np.pi * phase)])


def directions(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.sin(angles), 0 * angles, 0 * angles], axis=1)


def aperture(ring: Ring, track: Track, rays: np.ndarray) -> np.ndarray:
    """On each ray, the last point before the first loss."""
    last, going = np.full(len(rays), ring.first - 1), np.arange(len(rays))
    for point in range(ring.first, POINTS + 1):
        going = going[np.isfinite(track(ring.place(rays[going] * point / POINTS), TURNS)).all(axis=1)]
        last[going] = point
        if not len(going):
            break
    if last.min() < ring.first or last.max() == POINTS:
        warnings.warn(f"the points do not span the aperture on every ray: {last}", stacklevel=2)
    return last / POINTS


def tunes(track: Track, z: np.ndarray) -> np.ndarray:
    """The phase advance in each plane, as a weighted Birkhoff average."""
    orbits = np.array([z] + [z := track(z, 1) for _ in range(TUNE_TURNS)])
    orbits = (orbits - orbits.mean(axis=0)) / orbits.std(axis=0)
    phasors, t = orbits[..., :2] - 1j * orbits[..., 2:], (np.arange(TUNE_TURNS) + 0.5) / TUNE_TURNS
    advances = np.angle(phasors[1:] / phasors[:-1]) / (2 * np.pi) % 1
    return np.average(advances, axis=0, weights=np.exp(-1 / (t * (1 - t))))


def pace(track: Track, z: np.ndarray, turns: int) -> float:
    """Seconds for each particle and turn, as the best of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        assert np.isfinite(track(z, turns)).all()
        times.append(time.process_time() - start)
    return min(times) / (len(z) * turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ring", choices=["ebs", "errors", "lhc"])
    parser.add_argument("--seconds", type=float, help="the fits' time limit")
    parser.add_argument("--effort", type=float)
    parser.add_argument("--line", type=Path, help="the file for lhc")
    options = parser.parse_args()
    if options.ring == "lhc":
        ring = lhc(options.line)
    else:
        ring = (
            pyat_ring("hmba.mat", 1, (16, 10), 19) if options.ring == "ebs" else pyat_ring("err.mat", 32, (14, 3.6), 16)
        )
    OUT.mkdir(parents=True, exist_ok=True)
    rays, kept = directions(np.linspace(0.02, np.pi - 0.02, RAYS)), OUT / f"{options.ring}.npy"
    if not kept.exists():
        np.save(kept, aperture(ring, ring.track, rays))

    starts, start = ring.place(launch(1000, 0.85)), time.process_time()
    fit = sp.learn(ring.segments, starts, time_limit=options.seconds, effort=options.effort)
    cost = time.process_time() - start
    fit.map.save(OUT / f"{options.ring}.safetensors")
    print(f"{fit}\n{fit.segments[0].map}\n{fit.evaluations} evaluations of {len(set(fit.segments))} distinct segments")

    def learned(z: np.ndarray, turns: int) -> np.ndarray:
        tracked = fit.map.track(z, turns, limits=ring.limits)
        return np.where(tracked.survived[:, None], tracked.states, np.nan)

    slow = pace(ring.track, ring.place(launch(200, 0.2)), 4)
    fast = pace(lambda z, turns: fit.map.advance(z, turns, threads=1), ring.place(launch(4096, 0.2)), 20)
    print(f"a turn: {1e6 * slow:.0f} µs in {ring.tracker}, and {1e9 * fast:.0f} ns here: {slow / fast:.0f} times")
    print(f"break-even: {cost / (slow - fast):.2g} particle-turns, for {cost:.0f} core-seconds of learning")
    theirs, ours = np.load(kept), aperture(ring, learned, rays)
    print(f"mean aperture: {theirs.mean():.4f} and {ours.mean():.4f}, {100 * (ours.mean() / theirs.mean() - 1):+.1f}%")
    shares = np.arange(1, 9) / 16
    z = ring.place(shares[:, None] * theirs.mean() * directions(np.array([np.pi / 4])))
    misses = abs(tunes(learned, z) - tunes(ring.track, z))
    print(f"tunes out to half of it: within {misses.max():.1e}")

    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3), layout="constrained")
    for label, radii, style in [(ring.tracker, theirs, "ko-"), ("learned map", ours, "C1x--")]:
        left.plot(*(radii[:, None] * rays[:, :2] * ring.reach).T, style, label=label, fillstyle="none")
    left.set(xlabel=f"x, {ring.unit}", ylabel=f"y, {ring.unit}", title=f"Aperture over {TURNS:,} turns")
    right.semilogy(shares, misses, "o-", label=["Qx", "Qy"])
    right.set(xlabel="amplitude over the mean aperture", title=f"Difference of the tunes from {ring.tracker}'s")
    left.legend(), right.legend()
    plt.savefig(OUT / f"{options.ring}.png", dpi=90)


if __name__ == "__main__":
    main()
