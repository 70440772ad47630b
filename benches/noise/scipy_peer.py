"""What a physicist would write: least squares on odeint, with the first state unknown.

`scipy_peer.py FILE G` prints a line for k and one for g. The file holds trajectories of 2,000 states as float64, with
NaN where nothing was measured, and G is their true friction.
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import odeint
from scipy.optimize import least_squares

TIMES = 0.05 * np.arange(2000)


def fit(states: NDArray[np.float64], friction: float) -> NDArray[np.float64]:
    seen = np.isfinite(states)
    spreads = np.array([column[known].std() if known.any() else 1.0 for column, known in zip(states.T, seen.T)])

    # One shot over 100 s finds the minimum only from a start very near it. The unknowns are 1 there, so that the
    # relative steps of the finite differences stay well above the integrator's error.
    def residuals(x: NDArray[np.float64]) -> NDArray[np.float64]:
        k, g, *first = start + x - 1
        orbit = odeint(lambda z, _: [z[1], -k * np.sin(z[0]) - g * z[1]], first, TIMES, rtol=1e-10, atol=1e-10)
        return np.asarray(((orbit - states) / spreads)[seen])

    start = np.array([9.8, friction + 0.001, 1.5, 0.0])
    return np.asarray((start + least_squares(residuals, np.ones(4), diff_step=1e-6, x_scale="jac").x - 1)[:2])


def main() -> None:
    records, began = np.fromfile(sys.argv[1], "<f8").reshape(-1, len(TIMES), 2), time.perf_counter()
    constants = np.array([fit(states, float(sys.argv[2])) for states in records])
    seconds = (time.perf_counter() - began) / len(records)
    for values in constants.T:
        print(f"{values.mean():.6f} ± {values.std(ddof=1):.2e}, {seconds:.2f} s")


if __name__ == "__main__":
    main()
