"""A Poincaré plot of the stellarator NCSX, from its coils in simsopt."""

import matplotlib.pyplot as plt
import numpy as np
import symplecto as sp
from simsopt.configs import get_data

*_, periods, field = get_data("ncsx", points_per_period=8)
starts = np.stack([np.linspace(1.601, 1.73, 60), np.zeros(60)], axis=1)  # (R, Z), from the axis outward
fit = sp.learn(sp.simsopt.step(field, periods), starts)
axis = fit.map.periodic_orbit(starts[0])
print(fit, f"magnetic axis: R = {axis.state[0]:.6f} m", sep="\n")

plt.figure(figsize=(5, 8), layout="constrained")
plt.plot(*fit.map.orbit(starts, 10_000).T, ",")
plt.gca().set(xlabel="R, m", ylabel="Z, m")
plt.savefig("poincare.png", dpi=150)
