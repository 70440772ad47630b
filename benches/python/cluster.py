"""A million particles on one and two workers of this machine.

python benches/python/cluster.py dask
mpirun -n 2 python -m mpi4py.futures benches/python/cluster.py mpi    # one worker; -n 3 has two
"""

import os
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import Executor
from typing import Any

import numpy as np
import symplecto as sp

# As large as a ring's map. The rotation keeps the untrained ridges from losing particles.
ROTATION = "F: each(|p| p^2 / 2), G: each(|q| -(q^2) / 2)"
MAP = sp.Map(f"[Ridge(R); 96] o pSh(G) o qSh(F) where R: poly(5), {ROTATION}", 2)
STEPS = 200


def timed(label: str, executor: Executor, z: np.ndarray, expected: np.ndarray) -> float:
    MAP.advance(z[:4096], 1, executor=executor)
    start = time.perf_counter()
    w = MAP.advance(z, STEPS, executor=executor)
    seconds = time.perf_counter() - start
    assert w.tobytes() == expected.tobytes(), "the bits differ"
    print(f"{label}: {seconds:.2f} s, with the same bits")
    return seconds


def dask(z: np.ndarray, expected: np.ndarray) -> None:
    from distributed import LocalCluster

    local: dict[str, Any] = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    times = []
    for workers in (1, 2):
        cluster = LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", **local)
        with cluster, cluster.get_client() as client:
            times.append(timed(f"{workers} workers", client.get_executor(), z, expected))
            if workers == 2:
                print(f"two workers are {times[0] / times[1]:.2f} times as fast")
                victim = next(iter(client.run(os.getpid).values()))
                threading.Timer(times[1] / 2, os.kill, [victim, signal.SIGKILL]).start()
                timed("one of two killed midway", client.get_executor(), z, expected)


def main() -> None:
    z = np.random.default_rng(0).uniform(-0.01, 0.01, (1_000_000, 4))
    print(f"the map is {len(pickle.dumps(MAP))} bytes, and has {MAP.weights.size} weights")
    expected = MAP.advance(z, STEPS)
    assert np.isfinite(expected).all()
    if sys.argv[1:] == ["dask"]:
        return dask(z, expected)
    from mpi4py.futures import MPIPoolExecutor

    # Between processes of one machine, a long message moves one piece each time that its sender polls.
    with MPIPoolExecutor(backoff=1e-5) as pool:
        timed(f"{pool.num_workers} workers", pool, z, expected)


if __name__ == "__main__":
    main()
