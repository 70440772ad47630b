"""Times each call through Rust, the command and Python, on a small and a large problem.

After `pip install .`: `python benches/calls/run.py "cargo bench -q --bench calls --" symplecto`.
"""

import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import symplecto as sp
from numpy.typing import NDArray

Array = NDArray[np.float64]
STEPS = 1024
TOLERANCE = 1e-4
# Planes, orbits, their rows, and the starts to track.
SIZES = {"small": (1, 10, 20, 10), "large": (4, 2000, 100, 10_000)}


def step(z: Array) -> Array:
    """Two kicks and drifts of oscillators in cosh wells, which their mean position couples."""
    q, p = np.split(z, 2, axis=-1)
    for _ in range(2):
        q = q + 0.25 * p
        stiffness = 1 + 0.37 * np.arange(q.shape[-1])
        p = p - 0.25 * (stiffness * np.sinh(q) + 0.3 * q.mean(axis=-1, keepdims=True) ** 2)
    return np.concatenate([q, p], axis=-1)


def seconds(call: Callable[[], object]) -> float:
    """The least time of as many calls as begin within 0.3 s."""
    times: list[float] = []
    while sum(times) < 0.3:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return min(times)


def write(folder: Path, n: int, orbits: int, rows: int, count: int) -> Array:
    """Writes the orbits and the starts, and gives the latter."""
    rng, names = np.random.default_rng(0), ",".join(f"{half}{i + 1}" for half in "qp" for i in range(n))
    states = [rng.uniform(-0.4, 0.4, (orbits, 2 * n))]
    while len(states) < rows:
        states.append(step(states[-1]))
    table = np.column_stack([np.repeat(np.arange(orbits), rows), np.stack(states, 1).reshape(-1, 2 * n)])
    np.savetxt(folder / "orbits.csv", table, "%.17g", ",", header=f"id,{names}", comments="")
    starts = rng.uniform(-0.25, 0.25, (count, 2 * n))
    np.savetxt(folder / "starts.csv", starts, "%.17g", ",", header=names, comments="")
    return starts


def through_the_command(program: str, folder: Path) -> dict[str, float]:
    lines = {
        "fit": f"fit orbits.csv --tolerance {TOLERANCE} --out map --force",
        "load": "track map one.csv --steps 0",
        "advance": f"track map starts.csv --steps {STEPS} --every {STEPS}",
        "inverse": "track map starts.csv --steps -1",
        "frequencies": "show map",
        "hamiltonian": "show map --hamiltonian 4",
        "export": "export map --to c --out c --force",
    }
    (folder / "one.csv").write_text("\n".join((folder / "starts.csv").read_text().splitlines()[:2]))
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    return {name: seconds(partial(run, [program, *line.split()])) for name, line in lines.items()}


def through_python(folder: Path, starts: Array) -> dict[str, float]:
    data, m, origin = sp.read(folder / "orbits.csv"), sp.load(folder / "map"), np.zeros(starts.shape[1])
    calls: dict[str, Callable[[], object]] = {
        "read": partial(sp.read, folder / "orbits.csv"),
        "fit": partial(sp.fit, data, tolerance=TOLERANCE),
        "save": partial(m.save, folder / "python.safetensors"),
        "load": partial(sp.load, folder / "map"),
        "learn": partial(sp.learn, step, starts, tolerance=TOLERANCE),
        "advance": partial(m.advance, starts, STEPS),
        "inverse": partial(m.inverse, starts),
        "jacobian": partial(m.jacobian, starts),
        "frequencies": partial(m.frequencies, starts, STEPS),
        "lyapunov": partial(m.lyapunov, starts, STEPS),
        "aperture": partial(m.aperture, 10 * starts[:10], STEPS, limits=1.0),
        "periodic_orbit": partial(m.periodic_orbit, starts[0]),
        "taylor": partial(m.taylor, origin, 6),
        "detuning": partial(m.detuning, origin),
        "hamiltonian": partial(m.hamiltonian, origin, 4),
    }
    print(m.formula.partition(" where")[0], file=sys.stderr)
    return {name: seconds(call) for name, call in calls.items()}


def shown(time: float | None) -> str:
    if time is None:
        return ""
    unit, name = next((unit for unit in [(1, "s"), (1e-3, "ms")] if time >= unit[0]), (1e-6, "µs"))
    return f"{time / unit:.3g} {name}"


def main() -> None:
    rust, program = sys.argv[1:]
    columns = []
    for size in SIZES.values():
        with tempfile.TemporaryDirectory() as name:
            starts = write(Path(name), *size)
            command = through_the_command(program, Path(name))
            lines = subprocess.check_output([*shlex.split(rust), name, str(TOLERANCE)], text=True).splitlines()
            own = {call: float(time) for call, time in map(str.split, lines)}
            columns += [own, through_python(Path(name), starts), command]
    print("| Call | Small: Rust | Python | Command | Large: Rust | Python | Command |\n|---" + "|--:" * 6 + "|")
    for call in columns[0]:
        print(f"| `{call}` |", " | ".join(shown(column.get(call)) for column in columns), "|")


if __name__ == "__main__":
    main()
