"""Run the program in docs/format.md, and compare its results with symplecto's.

Usage, in an empty folder: python pytorch_page.py PATH_OF_THE_PENDULUM_EXAMPLE
"""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch

ROOT = Path(__file__).resolve().parent.parent


def compare(path: str, states: torch.Tensor, images: torch.Tensor) -> None:
    lines = "".join(f"{q!r} {p!r}\n" for q, p in states.tolist())
    output = subprocess.check_output([sys.argv[1], "apply", path], input=lines, text=True)
    error = np.abs(np.loadtxt(output.splitlines()) - images.numpy()).max()
    print(f"{path}: PyTorch and symplecto differ by {error:.1e}")
    assert error < 1e-12


def main() -> None:
    shutil.copy(ROOT / "examples/pendulum/pendulum.safetensors", ".")
    program = (ROOT / "docs/format.md").read_text().split("```python\n")[1].split("```")[0]
    Path("page.py").write_text(program)
    torch.manual_seed(0)
    page = runpy.run_path("page.py")
    net, states = page["net"], page["states"]
    compare("pendulum.safetensors", states, page["images"])

    tuned = net(states).detach()
    assert (tuned - page["images"]).abs().max() > 1e-3, "training changed nothing"
    safetensors.torch.save_file(net.state_dict(), "torch.safetensors")
    safetensors.numpy.save_file({name: t.numpy() for name, t in net.state_dict().items()}, "numpy.safetensors")
    for name in ("tuned", "torch", "numpy"):
        compare(f"{name}.safetensors", states, tuned)


if __name__ == "__main__":
    main()
