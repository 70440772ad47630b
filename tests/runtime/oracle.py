#!/usr/bin/env python3
"""Write oracle.txt: values, gradients and 50 Adamax steps from JAX and optax, for the networks in oracle.rs.

Each line is a name and its numbers. Everything is differentiated automatically. Needs jax and optax.
"""

from collections.abc import Callable
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

jax.config.update("jax_enable_x64", True)

Weights = dict[str, Array]
Shapes = dict[str, tuple[int, ...]]
Potential = Callable[[Array], Array]
Map = Callable[[Weights, Array, Array], Array]


def mlp_shapes(name: str, *sizes: int) -> Shapes:
    weights: Shapes = {f"{name}.{i}.weight": (b, a) for i, (a, b) in enumerate(zip(sizes, (*sizes[1:], 1)))}
    return weights | {f"{name}.{i}.bias": (b,) for i, b in enumerate(sizes[1:])}


def mlp(w: Weights, name: str, activation: Potential = jnp.tanh) -> Potential:
    def potential(x: Array) -> Array:
        layer = 0
        while f"{name}.{layer}.bias" in w:
            x = activation(w[f"{name}.{layer}.weight"] @ x + w[f"{name}.{layer}.bias"])
            layer += 1
        return w[f"{name}.{layer}.weight"][0] @ x

    return potential


def q_shear(f: Potential, z: Array, c: Array | float = 1.0) -> Array:
    return z.at[0].add(c * jax.grad(f)(z[1]))


def p_shear(g: Potential, z: Array, c: Array | float = 1.0) -> Array:
    return z.at[1].add(c * jax.grad(g)(z[0]))


def paper(w: Weights, z: Array, _: Array) -> Array:
    z = p_shear(mlp(w, "G1"), q_shear(mlp(w, "F1"), z))
    s = jax.grad(mlp(w, "Phi"))(z[0] * z[1])
    return p_shear(mlp(w, "G2"), q_shear(mlp(w, "F2"), z * jnp.exp(jnp.stack([s, -s]))))


def others(w: Weights, z: Array, h: Array) -> Array:
    def poly(y: Array) -> Array:
        coefficients = w["R.coefficients"] + h * w["R.given_coefficients"][0]
        return coefficients @ jnp.stack([(w["R.combination"][0] * y + w["R.offset"]) ** k for k in (1, 2, 3)])

    a, b = w["R.direction"]
    z = z + jax.grad(poly)(a @ z[0] + b @ z[1]) * jnp.stack([b, -a])
    for copy in range(2):
        z = q_shear(mlp(w, f"F.{copy}", jax.nn.sigmoid), z, h)
    z = z.at[1].multiply(jnp.exp(-h * w["gamma"]))

    r = jnp.exp(w["H.log_aspect"])
    u, v = (z - w["H.centre"]) * jnp.stack([1 / r, r])
    angle = jax.grad(lambda j: j @ w["H.quadratic"] @ j / 2 + w["H.linear"] @ j)((u * u + v * v) / 2)
    turned = (u + 1j * v) * jnp.exp(-1j * angle)
    z = w["H.centre"] + jnp.stack([turned.real * r, turned.imag / r])
    return p_shear(mlp(w, "G", jax.nn.softplus), z, -1.0)


def angles(w: Weights, z: Array, h: Array) -> Array:
    return p_shear(lambda q: mlp(w, "G", jnp.sin)(jnp.stack([q[0], jnp.cos(q[1]), jnp.sin(q[1]), h])), z)


def record(name: str, net: Map, n: int, shapes: Shapes) -> list[str]:
    rng = np.random.default_rng(0)
    w = {key: jnp.asarray(rng.uniform(-0.5, 0.5, shape).round(2)) for key, shape in shapes.items()}
    inputs, targets = rng.uniform(-1, 1, (2, 10, 2, n)).round(2)
    steps = rng.uniform(0.2, 1, 10).round(2)

    def images(w: Weights) -> Array:
        return jax.vmap(net, (None, 0, 0))(w, jnp.asarray(inputs), jnp.asarray(steps))

    gradient = jax.jit(jax.grad(lambda w: jnp.mean((images(w) - targets) ** 2)))
    optimiser = optax.adamax(lambda step: 0.02 * 0.5 ** jnp.float64(step // 10))
    trained, state = w, optimiser.init(w)
    for _ in range(50):
        updates, state = optimiser.update(gradient(trained), state)
        trained = optax.apply_updates(trained, updates)

    arrays = {"inputs": inputs, "targets": targets, "steps": steps, "images": images(w)}
    for group, tensors in {"weights": w, "gradient": gradient(w), "trained": trained}.items():
        arrays |= {f"{group}/{key}": tensor for key, tensor in tensors.items()}
    return [" ".join([f"{name}/{key}", *(f"{x:.15g}" for x in np.ravel(array))]) for key, array in arrays.items()]


def main() -> None:
    dense = mlp_shapes("Phi", 1, 10)
    for name in ("F1", "G1", "F2", "G2"):
        dense |= mlp_shapes(name, 1, 20, 10)
    rest = mlp_shapes("F.0", 2, 3) | mlp_shapes("F.1", 2, 3) | mlp_shapes("G", 2, 3, 2) | {"gamma": ()}
    rest |= {"R.combination": (1,), "R.offset": (), "R.coefficients": (3,), "R.given_coefficients": (1, 3)}
    rest |= {"R.direction": (2, 2), "H.quadratic": (2, 2), "H.linear": (2,), "H.centre": (2, 2), "H.log_aspect": (2,)}
    lines = record("paper", paper, 1, dense) + record("others", others, 2, rest)
    lines += record("angles", angles, 2, mlp_shapes("G", 4, 3))
    Path(__file__).with_suffix(".txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
