//! A planet in a plane, H = p²/2 − 1/r + V(q), where V is the weak pull of a flattened cloud.

use symplecto::nalgebra::Vector2;
use symplecto::prelude::*;

pub type Planet = State<f64, 2>;

/// V = (CLOUD / 2) ln(1 + x² + FLATTENING y²).
const CLOUD: f64 = 0.02;
const FLATTENING: f64 = 1.1;

fn cloud(q: Vector2<f64>) -> f64 {
    1.0 + q[0] * q[0] + FLATTENING * q[1] * q[1]
}

pub fn energy(z: Planet) -> f64 {
    z.p.norm_squared() / 2.0 - 1.0 / z.q.norm() + CLOUD / 2.0 * cloud(z.q).ln()
}

fn velocity(z: Planet) -> Planet {
    let r2 = z.q.norm_squared();
    let pull = Vector2::new(z.q[0], FLATTENING * z.q[1]) * (CLOUD / cloud(z.q));
    State::new(z.p, z.q * (-1.0 / (r2 * r2.sqrt())) - pull)
}

/// Covers `time` in `substeps` steps of the classical Runge–Kutta method, which knows the true force.
pub fn rk4(mut z: Planet, time: f64, substeps: usize) -> Planet {
    let h = time / substeps as f64;
    for _ in 0..substeps {
        let k1 = velocity(z);
        let k2 = velocity(z + k1 * (h / 2.0));
        let k3 = velocity(z + k2 * (h / 2.0));
        let k4 = velocity(z + k3 * h);
        z = z + (k1 + (k2 + k3) * 2.0 + k4) * (h / 6.0);
    }
    z
}

/// The exact flow of p²/2 − 1/r over a time, for a bound orbit.
#[derive(Clone, Copy)]
pub struct Drift(pub f64);

impl SymplecticMap<f64, 2> for Drift {
    /// Gauss's f and g functions of x, the change in the eccentric anomaly.
    fn forward(&self, z: Planet) -> Planet {
        let r = z.q.norm();
        let a = 1.0 / (2.0 / r - z.p.norm_squared());
        let n = 1.0 / (a * a.sqrt());
        let (e_cos, e_sin) = (1.0 - r / a, z.q.dot(&z.p) * n * a);

        // Newton's method on Kepler's equation, whose slope is the new radius over a.
        let mut x = n * self.0 * a / r;
        for _ in 0..50 {
            let (sin, cos) = x.sin_cos();
            let change =
                (x - e_cos * sin + e_sin * (1.0 - cos) - n * self.0) / (1.0 - e_cos * cos + e_sin * sin);
            x -= change;
            // The error that is left is about the square of the change.
            if change.abs() < 1e-8 {
                break;
            }
        }

        let (sin, cos) = x.sin_cos();
        let radius = a * (1.0 - e_cos * cos + e_sin * sin);
        let (f, g) = (1.0 - a / r * (1.0 - cos), self.0 + (sin - x) / n);
        let (df, dg) = (-a * a * n * sin / (r * radius), 1.0 - a / radius * (1.0 - cos));
        State::new(z.q * f + z.p * g, z.q * df + z.p * dg)
    }

    fn inverse(&self, z: Planet) -> Planet {
        Drift(-self.0).forward(z)
    }
}
