"""Threads, forks, signals and executors."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import symplecto as sp
from numpy.testing import assert_array_equal
from systems import CELL, DENSE, cell, exact_cell, states

NET, EXACT = sp.Map(DENSE, 2), exact_cell()
Z, FEW = states(10_003, 4), states(1000, 2, size=0.8)


def results(**where):
    tracked = NET.track(Z, 60, limits=0.5, **where)
    assert 100 < tracked.survived.sum() < 9900
    found = [NET.advance(Z, 20, **where), *tracked, EXACT.frequencies(FEW, 128, **where)]
    found += [EXACT.aperture(FEW[:5] * 9, 50, **where), NET.astype("f4").advance(Z, -20, **where)]
    return [*found, sp.learn(cell, FEW / 4, network=CELL, samples=200, **where).map.weights]


def assert_same(found):
    for own, expected in zip(found, results(threads=1), strict=True):
        assert_array_equal(own, expected, strict=True)


def test_the_bits_do_not_depend_on_threads():
    assert_same(results(threads=3))
    with ThreadPoolExecutor(4) as pool:
        assert_same(results(executor=pool))
        assert NET.advance(Z[:0], 3, executor=pool).shape == (0, 4)
        assert_array_equal(NET.advance(Z[0], 3, executor=pool), NET.advance(Z[0], 3))
        for found in pool.map(lambda _: results(), range(4)):
            assert_same(found)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_works_while_another_thread_is_busy():
    with ThreadPoolExecutor(1) as thread, ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as children:
        busy = thread.submit(lambda: [results() for _ in range(3)])
        time.sleep(0.05)
        assert_same(children.submit(results).result(timeout=120))
        assert_same(results(executor=children))
        busy.result()


def slow_fit():
    z = states(3000, 4, size=2)
    sp.fit(z, np.sin(3 * z), network="[pSh(G) o qSh(F); 3] where F, G: mlp(8)", effort=1e9)


@pytest.mark.parametrize(
    "endless",
    [
        lambda: NET.advance(Z, 10**12),
        lambda: NET.advance(Z[0], 10**15),
        lambda: NET.orbit(Z, 10**12, every=10**12),
        lambda: EXACT.track(FEW, 10**15),
        lambda: EXACT.lyapunov(FEW, 10**12),
        lambda: sp.learn(lambda z: time.sleep(1e6), FEW),
        slow_fit,
    ],
)
def test_ctrl_c_stops_a_call_that_has_released_the_gil(endless):
    # The timer's thread runs only if the call lets it.
    timer = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        endless()
    signal.signal(signal.SIGINT, before)


def test_dask_loses_nothing_with_a_killed_worker():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        cluster.get_client() as client,
    ):
        executor = client.get_executor()
        assert_same(results(executor=executor))
        victim, submitted = next(iter(client.run(os.getpid).values())), []

        class Killing:
            def submit(self, *task):
                submitted.append(executor.submit(*task))
                if len(submitted) == 16:
                    submitted[0].result()
                    assert not all(future.done() for future in submitted)
                    os.kill(victim, signal.SIGKILL)
                return submitted[-1]

        z = states(16 * 1024, 4)
        assert_array_equal(NET.advance(z, 3000, executor=Killing()), NET.advance(z, 3000))
        assert len(submitted) >= 16


def test_mpi():
    pytest.importorskip("mpi4py")
    launcher = Path(sys.executable).with_name("mpiexec.gforker")
    if not launcher.exists():
        pytest.skip("this needs MPICH's launcher for one machine")
    command = [launcher, "-n", "3", sys.executable, "-m", "mpi4py.futures", __file__]
    environment = os.environ | {"FI_PROVIDER": "shm", "UCX_TLS": "self,sm"}
    done = subprocess.run(command, check=False, env=environment, capture_output=True, timeout=120)
    assert done.stdout.strip() == b"same", done.stderr.decode()


if __name__ == "__main__":
    from mpi4py.futures import MPIPoolExecutor

    with MPIPoolExecutor() as workers:
        assert_same(results(executor=workers))
    print("same")
