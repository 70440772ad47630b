"""The dynamic aperture and a frequency map of the ESRF-EBS, from its lattice in pyAT."""

from importlib.resources import files

import at
import matplotlib.pyplot as plt
import numpy as np
import symplecto as sp

ring = at.load_lattice(str(files("machine_data") / "hmba.mat"))
reach = np.array([12e-3, 7.5e-3, 1.7e-3, 2.8e-3])  # x, y, px, py: a little beyond the aperture
fit = sp.learn(sp.pyat.segments(ring), np.random.default_rng(0).uniform(-1, 1, (1000, 4)) * reach)
print(fit)

angles = np.linspace(0.02, np.pi - 0.02, 61)
rays = 0.016 * np.stack([np.cos(angles), np.sin(angles), 0 * angles, 0 * angles], axis=1)
edge = rays * fit.map.aperture(rays, 1000, limits=0.1)[:, None]
z = np.linspace(0.02, 1, 50)[:, None, None] * edge
tunes, chaos = fit.map.frequency_map(z, 1024)

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.scatter(z[..., 0], z[..., 1], 6, chaos, norm="log")
left.plot(edge[:, 0], edge[:, 1], "k")
left.set(xlabel="x, m", ylabel="y, m")
plt.colorbar(right.scatter(tunes[..., 0], tunes[..., 1], 2, chaos, norm="log"), label="drift of the tunes")
right.set(xlabel="Qx", ylabel="Qy")
plt.savefig("aperture.png")
