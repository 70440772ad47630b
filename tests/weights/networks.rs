//! The networks of the version 1 files. Between them they have every block, potential and activation.

use symplecto::prelude::*;

const MASS: f64 = 1.25;

symplectonet! {
    /// Every block.
    pub struct Blocks(h, mu) =
        Damp(h * rate) o Rev(B) o A^-1 o Rot(H) o A o St(Phi) o pSh(-h * V) o qSh(h / MASS * Kin)
    where
        A = [Ridge(R); 2],
        B = pSh(G) o qSh(F),
        R: poly(3; given = [mu]),
        H: quad,
        Phi: mlp(3; sigmoid),
        F: quad(given = [mu]) + mlp(4, 3; tanh; given = [mu, h]),
        G: mlp(3; softplus) + mlp(2; sin),
        V: formula(|[x, y]| k * cos(x * y) + c * x; k = 1.0, c = 0.0),
        Kin: each(|p| p * p / 2);

    /// What angles change. They exclude `St` and `Rot`, so they need a network of their own.
    #[angles(q1)]
    pub struct Angles(h, mu) = Ridge(R) o pSh(G) o qSh(h * F)
    where
        R: mlp(3),
        G: mlp(3; given = [mu]) + quad + poly(3),
        F: quad;
}
