#!/usr/bin/env python3
"""Time symplectic networks in JAX on one core, for the benchmarks to compare with.

Each line of standard input is a request, and gets the nanoseconds per sample as its answer:

    DTYPE JOB COUNT N BLOCK...        for example: f32 train 1024 2 qSh:tanh:16 pSh:tanh:20,10 Ridge:poly:6

Blocks are listed in the order in which they act. `qSh*h:tanh:16` is scaled by, and given, a parameter h.
Each job is written in two ways (autodiff under vmap; samples-last matrices with the potential's gradient
written out) and the faster one counts. Loops run inside one compiled loop, so neither compilation nor Python
is timed.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

# XLA sizes its thread pool from the affinity when it is imported.
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

jax.config.update("jax_enable_x64", True)

Weights = dict[str, Any]
Unary = Callable[[Array], Array]
DTYPES = {"f32": np.float32, "f64": np.float64}
# Each activation, and its slope from its input and its value.
ACTIVATIONS: dict[str, tuple[Unary, Callable[[Array, Array], Array]]] = {
    "tanh": (jnp.tanh, lambda a, h: 1 - h * h),
    "sigmoid": (jax.nn.sigmoid, lambda a, h: h * (1 - h)),
    "softplus": (jax.nn.softplus, lambda a, h: jax.nn.sigmoid(a)),
    "sin": (jnp.sin, lambda a, h: jnp.cos(a)),
}


class Block(NamedTuple):
    kind: str
    family: bool
    potential: str
    sizes: tuple[int, ...]


Gradient = Callable[[Block, Weights, Array], Array]


def parse(word: str) -> Block:
    kind, potential, sizes = word.split(":")
    return Block(kind.removesuffix("*h"), kind.endswith("*h"), potential, tuple(map(int, sizes.split(","))))


def draw_weights(rng: np.random.Generator, n: int, block: Block, dtype: type) -> Weights:
    def draw(fan_in: int, *shape: int, gain: float = 1.0) -> Array:
        return jnp.asarray(gain * rng.uniform(-1, 1, shape) / np.sqrt(fan_in), dtype)

    last = block.sizes[-1]
    if block.potential == "poly":
        return {"direction": draw(2 * n, 2 * n), "w": draw(1), "c": draw(1), "a": draw(last, last, gain=1e-4)}
    layers = [(draw(a, b, a), draw(a, b)) for a, b in zip((n + block.family, *block.sizes), block.sizes)]
    return {"layers": layers, "out": draw(last, last, gain=0.1)}


def autodiff_gradient(block: Block, weights: Weights, x: Array) -> Array:
    def potential(x: Array) -> Array:
        if block.potential == "poly":
            y = weights["w"] * x[0] + weights["c"]
            return y * jnp.polyval(weights["a"], y)
        for w, b in weights["layers"]:
            x = ACTIVATIONS[block.potential][0](w @ x + b)
        return weights["out"] @ x

    return jax.grad(potential)(x)


def written_gradient(block: Block, weights: Weights, x: Array) -> Array:
    """The same gradient for `x` of shape (n, samples)."""
    if block.potential == "poly":
        y, total = weights["w"] * x + weights["c"], jnp.zeros_like(x)
        for k in range(block.sizes[0]):
            total = total * y + (block.sizes[0] - k) * weights["a"][k]
        return weights["w"] * total
    (activation, slope), slopes = ACTIVATIONS[block.potential], []
    for w, b in weights["layers"]:
        a = w @ x + b[:, None]
        x = activation(a)
        slopes.append(slope(a, x))
    g = weights["out"][:, None]
    for (w, _), s in zip(weights["layers"][::-1], slopes[::-1]):
        g = w.T @ (g * s)
    return g


def apply(blocks: list[Block], gradient: Gradient, sign: int, params: list[Weights], z: Array, h: Array) -> Array:
    """The map, or for a sign of -1 its inverse."""
    q, p = jnp.split(z, 2)
    for block, weights in list(zip(blocks, params))[::sign]:

        def force(x: Array, block: Block = block, weights: Weights = weights) -> Array:
            g = (
                h * gradient(block, weights, jnp.concatenate([x, h]))[:-1]
                if block.family
                else gradient(block, weights, x)
            )
            return g if sign > 0 else -g

        if block.kind == "qSh":
            q = q + force(p)
        elif block.kind == "pSh":
            p = p + force(q)
        elif block.kind == "St":
            stretch = jnp.exp(force(q * p))
            q, p = q * stretch, p / stretch
        else:
            a, b = jnp.split(weights["direction"], 2)
            s = force((a @ q + b @ p)[None])[0]
            q, p = q + jnp.multiply.outer(b, s), p - jnp.multiply.outer(a, s)
    return jnp.concatenate([q, p])


def seconds_per_step(step: Callable[[Any], Any], state: Any) -> float:
    """Best of five runs of about 0.1 s each."""
    loop = jax.jit(lambda s, k: jax.lax.fori_loop(0, k, lambda _, s: step(s), s))

    def timed(steps: int) -> float:
        start = time.perf_counter()
        jax.block_until_ready(loop(state, steps))
        return (time.perf_counter() - start) / steps

    timed(1)
    steps = max(2, int(0.02 / timed(2)))
    steps = max(2, int(0.1 / timed(steps)))
    return min(timed(steps) for _ in range(5))


def time_form(job: str, forward: Callable[..., Array], params: list[Weights], x: Any, h: Any) -> float:
    if job == "jacobian":
        # The next point depends on the whole Jacobian, so that none of it is optimised away.
        modes = (mode(lambda z: forward(params, z, h)) for mode in (jax.jacfwd, jax.jacrev))
        steps = ((lambda z, jacobian=jacobian: z + 1e-20 * jnp.sum(jacobian(z) ** 2)) for jacobian in modes)
        return min(seconds_per_step(step, jnp.asarray(x)) for step in steps)
    if job != "train":
        return seconds_per_step(lambda z: forward(params, z, h), jnp.asarray(x))
    optimiser = optax.adamax(1e-3)

    def step(state: Any) -> Any:
        grads = jax.grad(lambda w: jnp.mean((forward(w, x, h) - np.sin(x)) ** 2))(state[0])
        updates, moments = optimiser.update(grads, state[1])
        return optax.apply_updates(state[0], updates), moments

    return seconds_per_step(step, (params, optimiser.init(params)))


def nanoseconds(dtype: type, job: str, count: int, n: int, blocks: list[Block]) -> float:
    """Per sample for `train` (one Adamax step); per point and step for `batch`, `inverse`, `point` and `jacobian`."""
    rng = np.random.default_rng(0)
    params = [draw_weights(rng, n, block, dtype) for block in blocks]
    z: np.ndarray = rng.uniform(-1, 1, (count, 2 * n)).astype(dtype)
    h: np.ndarray = rng.uniform(0.05, 0.2, (count, 1)).astype(dtype)
    sign = -1 if job == "inverse" else 1

    def one(params: list[Weights], z: Array, h: Array) -> Array:
        return apply(blocks, autodiff_gradient, sign, params, z, h)

    def many(params: list[Weights], z: Array, h: Array) -> Array:
        return apply(blocks, written_gradient, sign, params, z, h)

    single = job in ("point", "jacobian")
    first = (
        time_form(job, one, params, z[0], h[0]) if single else time_form(job, jax.vmap(one, (None, 0, 0)), params, z, h)
    )
    return 1e9 * min(first, time_form(job, many, params, z.T.copy(), h.T.copy())) / count


def main() -> None:
    print(jax.__version__, flush=True)
    for line in sys.stdin:
        dtype, job, count, n, *blocks = line.split()
        print(nanoseconds(DTYPES[dtype], job, int(count), int(n), list(map(parse, blocks))), flush=True)


if __name__ == "__main__":
    main()
