//! Two integrators for H = |p|²/2 − 1/|q|. Neither has any weights.

use symplecto::prelude::*;

/// Yoshida's step sizes: 1/(2 − ∛2) for the outer leapfrog steps, and the rest for the inner one.
const OUTER: f64 = 1.351_207_191_959_657_8;
const INNER: f64 = 1.0 - 2.0 * OUTER;

symplectonet! {
    /// Drift, kick, drift: second order.
    pub struct Leapfrog(h) = qSh(h / 2 * Kin) o pSh(-h * V) o qSh(h / 2 * Kin)
    where
        Kin: each(|p| p * p / 2),
        V: formula(|[x, y]| -1 / sqrt(x * x + y * y));

    /// Three leapfrog steps, with neighbouring drifts joined: fourth order.
    pub struct Yoshida(h) =
        qSh(OUTER / 2 * h * Kin) o pSh(-OUTER * h * V)
        o qSh((OUTER + INNER) / 2 * h * Kin) o pSh(-INNER * h * V) o qSh((OUTER + INNER) / 2 * h * Kin)
        o pSh(-OUTER * h * V) o qSh(OUTER / 2 * h * Kin)
    where
        Kin: each(|p| p * p / 2),
        V: formula(|[x, y]| -1 / sqrt(x * x + y * y));
}

/// The closest point of the orbit of this eccentricity whose period is 2π and whose energy is −½.
pub fn perihelion(eccentricity: f64) -> State<f64, 2> {
    State::new([1.0 - eccentricity, 0.0], [0.0, ((1.0 + eccentricity) / (1.0 - eccentricity)).sqrt()])
}
