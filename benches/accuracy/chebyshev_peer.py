"""A least-squares Chebyshev map, which is not symplectic: `chebyshev_peer.py STEM COST [CUT]`.

It fits STEM.train.csv at each degree, and a tenth of those pairs picks the best: among the degrees that take at most COST
multiply-adds for a point, and among all. With CUT, pairs beyond CUT times the test inputs' reach are dropped first.
"""

import itertools
import sys
import time

import numpy as np
import scipy.linalg
from numpy.polynomial.chebyshev import chebvander
from numpy.typing import NDArray

Array = NDArray[np.float64]


def basis(x: Array, degree: int) -> Array:
    size = x.shape[1]
    terms = itertools.combinations_with_replacement(range(size + 1), degree)
    powers = np.array([np.bincount(term, minlength=size + 1) for term in terms])
    values: Array = np.prod([chebvander(x[:, i], degree)[:, powers[:, i]] for i in range(size)], axis=0)
    return values


def main() -> None:
    stem, cost = sys.argv[1], int(sys.argv[2])
    train, test = (np.loadtxt(f"{stem}.{part}.csv", delimiter=",", skiprows=1) for part in ("train", "test"))
    size = train.shape[1] // 2
    if len(sys.argv) > 3:
        train = train[(abs(train) < float(sys.argv[3]) * np.tile(abs(test[:, :size]).max(0), 2)).all(1)]
    low, high = train[:, :size].min(0), train[:, :size].max(0)
    held, used = np.split(train[np.random.default_rng(0).permutation(len(train))], [len(train) // 10])

    def design(rows: Array, degree: int) -> Array:
        return basis((2 * rows[:, :size] - low - high) / (high - low), degree)

    results = []
    for degree in range(2, 40):
        terms, began = design(held[:1], degree).shape[1], time.perf_counter()
        if terms > min(0.8 * len(used), 2000):
            break
        weights = scipy.linalg.lstsq(design(used, degree), used[:, size:], cond=1e-14, lapack_driver="gelsy")[0]
        seconds, errors = time.perf_counter() - began, design(test, degree) @ weights - test[:, size:]
        relative = np.sqrt(((errors / test[:, :size].std(0)) ** 2).mean(1))
        line = f"degree {degree}, {terms * (size + 1)} multiply-adds, {seconds:.2f} s: mse {np.mean(errors**2):.1e}, "
        line += f"relative error {np.median(relative):.1e} (median), {np.quantile(relative, 0.9):.1e} (90%)"
        results.append((np.mean((design(held, degree) @ weights - held[:, size:]) ** 2), terms * (size + 1), line))
    print("at that cost:", min((result for result in results if result[1] <= cost), default=results[0])[2])
    print("at its best:", min(results)[2])


if __name__ == "__main__":
    main()
