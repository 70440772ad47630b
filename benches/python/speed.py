"""The Python package beside Rust's `DynNetwork` and JAX: `python benches/python/speed.py`, after `pip install . jax optax`."""

import json
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import symplecto as sp

ROOT = Path(__file__).parents[2]
COUNT = 4096
NETWORKS = {
    "paper": (
        1,
        "pSh(G2) o qSh(F2) o St(Phi) o pSh(G1) o qSh(F1) where F1, G1, F2, G2: mlp(20, 10), Phi: mlp(10)",
        "qSh:tanh:20,10 pSh:tanh:20,10 St:tanh:10 qSh:tanh:20,10 pSh:tanh:20,10",
    ),
    "chain": (2, "[pSh(G) o qSh(F); 4] where F, G: mlp(16)", "qSh:tanh:16 pSh:tanh:16 " * 4),
    "wide": (6, "[pSh(G) o qSh(F); 3] where F, G: mlp(32, 32)", "qSh:tanh:32,32 pSh:tanh:32,32 " * 3),
}


class Peer:
    """A program that answers each line with a number."""

    def __init__(self, *command: str | Path) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def read(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline()

    def __call__(self, *words: object) -> float:
        print(*words, file=self.process.stdin, flush=True)
        return float(self.read())


def reference() -> str:
    command = "cargo build --release -p symplecto-python --features module --bench reference --message-format json"
    messages = subprocess.run(command.split(), cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return [path for line in messages if (path := json.loads(line).get("executable"))][-1]


def seconds(call: Callable[[], object]) -> float:
    """The best of five runs of about 0.05 s."""
    call()
    times = max(1, int(0.05 / (timeit.timeit(call, number=3) / 3)))
    return min(timeit.repeat(call, number=times, repeat=5)) / times


def main() -> None:
    rust, jax = Peer(reference()), Peer(sys.executable, ROOT / "benches/peer/jax_peer.py")
    print(f"JAX {jax.read()}")
    print("| Network | Batch, ns | Over Rust | JAX over it | Point, ns | Added to Rust's |\n|---|--:|--:|--:|--:|--:|")
    for name, (n, definition, blocks) in NETWORKS.items():
        for dtype, precision in [("f32", np.float32), ("f64", np.float64)]:
            m = sp.Map(definition, n).astype(precision)
            z = np.sin(np.arange(COUNT * 2 * n)).reshape(COUNT, -1).astype(precision)
            batch, point = seconds(partial(m.advance, z, 1, threads=1)), seconds(partial(m, z[0]))
            over = batch / rust(dtype, "batch", COUNT, 1, n, definition)
            added = point - rust(dtype, "point", 1, 1, n, definition)
            ns = 1e9 * batch / COUNT
            lead = jax(dtype, "batch", COUNT, n, blocks) / ns
            print(f"| {name} {dtype} | {ns:.1f} | {over:.2f} | {lead:.2f} | {1e9 * point:.0f} | {1e9 * added:.0f} |")

    z = np.random.default_rng(0).uniform(-1, 1, (1024, 4))
    truth = "(pSh(0.1 * V) o qSh(0.1 * K))^5 where K: each(|p| p^2 / 2), V: each(|x| cos(x))"
    w, definition, times = sp.Map(truth, 2)(z), NETWORKS["chain"][1], []
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        file = Path(folder, "pairs.csv")
        np.savetxt(file, np.hstack([z, w]), delimiter=",", header="q1,q2,p1,p2,Q1,Q2,P1,P2", comments="")
        for _ in range(5):
            start = time.perf_counter()
            sp.fit(z, w, network=definition, iterations=50)
            times.append((time.perf_counter() - start, rust("f64", "fit", file, 50, 2, definition)))
    ours, theirs = np.min(times, axis=0)
    print(f"\nA fit of 50 iterations takes {ours:.3f} s, or {ours / theirs:.2f} times Rust's time.")


if __name__ == "__main__":
    main()
