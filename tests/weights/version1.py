"""Evaluate the version 1 fixtures in PyTorch, from docs/format.md alone.

`python version1.py blocks` prints blocks.v1.txt, and likewise for `angles`. A row is h, mu, a state and its image.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

Potential = Callable[[Tensor], Tensor]
State = tuple[Tensor, Tensor]

NAME = sys.argv[1]
W = load_file(Path(__file__).with_name(f"{NAME}.v1.safetensors"))
MASS = 1.25


def mlp(name: str, activation: Potential, x: Tensor) -> Tensor:
    layer = 0
    while f"{name}.{layer}.bias" in W:
        x = activation(W[f"{name}.{layer}.weight"] @ x + W[f"{name}.{layer}.bias"])
        layer += 1
    return (W[f"{name}.{layer}.weight"] @ x)[0]


def coefficient(name: str, leaf: str, given: Tensor | None) -> Tensor:
    base = W[f"{name}.{leaf}"]
    return base if given is None else base + torch.tensordot(given, W[f"{name}.given_{leaf}"], 1)


def quad(name: str, x: Tensor, given: Tensor | None = None) -> Tensor:
    return x @ coefficient(name, "quadratic", given) @ x / 2 + coefficient(name, "linear", given) @ x


def poly(name: str, x: Tensor, given: Tensor | None = None) -> Tensor:
    y = W[f"{name}.combination"] @ x + W[f"{name}.offset"]
    a = coefficient(name, "coefficients", given)
    return a @ y ** torch.arange(1, len(a) + 1)


def gradient(potential: Potential, x: Tensor) -> Tensor:
    x = x.detach().requires_grad_()
    return torch.autograd.grad(potential(x), x)[0]


def ridge(direction: Tensor, potential: Potential, sign: int, q: Tensor, p: Tensor) -> State:
    a, b = direction
    s = sign * gradient(potential, (a @ q + b @ p)[None])
    return q + s * b, p - s * a


def rotation(name: str, q: Tensor, p: Tensor) -> State:
    (q0, p0), r = W[f"{name}.centre"], W[f"{name}.log_aspect"].exp()
    u, v = (q - q0) / r, (p - p0) * r
    angle = gradient(lambda action: quad(name, action), (u * u + v * v) / 2)
    return q0 + (u * angle.cos() + v * angle.sin()) * r, p0 + (v * angle.cos() - u * angle.sin()) / r


def blocks(h: Tensor, mu: Tensor, q: Tensor, p: Tensor) -> State:
    def copy_of_a(copy: int, sign: int, q: Tensor, p: Tensor) -> State:
        return ridge(W[f"R.{copy}.direction"], lambda y: poly(f"R.{copy}", y, mu), sign, q, p)

    def f(x: Tensor) -> Tensor:
        return quad("F", x, mu) + mlp("F", torch.tanh, torch.cat([x, h, mu]))

    def g(x: Tensor) -> Tensor:
        return mlp("G", torch.nn.functional.softplus, x) + mlp("G.term1", torch.sin, x)

    q = q + h / MASS * p
    p = p - h * gradient(lambda x: W["V.k"] * torch.cos(x[0] * x[1]) + W["V.c"] * x[0], q)
    s = gradient(lambda x: mlp("Phi", torch.sigmoid, x), q * p)
    q, p = q * s.exp(), p / s.exp()
    q, p = rotation("H", *copy_of_a(1, 1, *copy_of_a(0, 1, q, p)))
    q, p = copy_of_a(0, -1, *copy_of_a(1, -1, q, p))
    q = q + gradient(f, p)
    p = -(p + gradient(g, q))
    p = p - gradient(g, q)
    q = q - gradient(f, p)
    return q, -p * torch.exp(-h * W["rate"])


def angles(h: Tensor, mu: Tensor, q: Tensor, p: Tensor) -> State:
    plain = torch.tensor([0.0, 1.0], dtype=torch.float64)

    def g(x: Tensor) -> Tensor:
        features = torch.cat([x[:1].cos(), x[1:], x[:1].sin(), mu])
        return mlp("G", torch.tanh, features) + quad("G", plain * x) + poly("G", plain * x)

    q = q + h * gradient(lambda x: quad("F", x), p)
    p = p + gradient(g, q)
    a, b = W["R.direction"]
    return ridge(torch.stack([plain * a, b]), lambda y: mlp("R", torch.tanh, y), 1, q, p)


def main() -> None:
    for i in range(5):
        row = torch.tensor([(i * k + k * k) % 11 / 10 - 0.45 for k in range(1, 7)], dtype=torch.float64)
        image = {"blocks": blocks, "angles": angles}[NAME](*row.split([1, 1, 2, 2]))
        print(*(f"{x:.15g}" for x in torch.cat([row, *image]).tolist()))


if __name__ == "__main__":
    main()
