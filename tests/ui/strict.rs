//! Generated code compiles without `std`, where `unsafe` is forbidden, and under the strictest lints.
#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, unused_qualifications, unused_results)]
#![deny(trivial_numeric_casts, unreachable_pub, clippy::pedantic, clippy::nursery)]

use symplecto::prelude::*;

const WIDTH: usize = 6;
const STEP: f64 = 0.1;

symplectonet! {
    /// The paper's network.
    pub struct Polar = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)"
    where
        F1, G1, F2, G2: mlp(20, 10; tanh),
        Phi: mlp(10);

    /// Twelve shears, each with weights of its own.
    pub struct Chain = [pSh(G) o qSh(F); 6] where F, G: quad + mlp(12);

    /// Leapfrog for a pendulum of unknown stiffness and friction, for any step h.
    #[angles(q1)]
    pub struct Pendulum(h) = qSh(h / 2 * Kin) o Damp(h * g) o pSh(-h * V) o qSh(h / 2 * Kin)
    where
        Kin: each(|p| p * p / 2),
        V: formula(|[x]| -k * cos(x); k = 1.0);

    /// A one-turn map in normal form; `net.a()` is the change of coordinates.
    pub struct Ring = A^-1 o Rot(H) o A where A = [Ridge(R); 24], R: poly(4), H: quad;

    /// The rest of the language.
    #[angles(q2)]
    pub struct Rest(mu, K) = Rev([A^2; WIDTH / 2]) o [qSh(sqrt(K) * STEP * Kin); 2] o Ridge(-(mu + 1) * R)^WIDTH
    where
        A = [pSh(STEP * G); 2],
        G: mlp(2 * WIDTH, 3; sin, given = [mu]) + quad(given = [K]) + poly(WIDTH; given = [mu, K])
            + each(|x| STEP * cos(WIDTH * x)),
        R: each(|s| { let e = exp(-c * s^2); e * tanh(s) + ln(1 + e).powf(STEP) }; c = 2 * STEP),
        Kin: each(|p| sqrt(K + p * p));

    /// A flow, shared constants, sums and features, in learned coordinates.
    pub struct Physical(h) = C^-1 o Flow(h / m * H) o Damp(h * m * g) o [Ridge(R); 1] o C
    where
        C = pScale(S) o pMix(m * S) o qScale(S),
        H: formula(|q[2], p[2]| sum(i in 0..2; abs(p[i])^3 + m * atan2(q[i], asin(p[(i + 1) % 2]))))
            + mlp(4; of = |x[4]| each(i in 0..3; [x[i] - x[i + 1], STEP])),
        R: poly(3),
        S: quad,
        m: constant(2 * STEP);

    /// Not used, and not warned about.
    #[allow(dead_code)]
    struct Private = pSh(G) o qSh(F);
}

/// A network that is an expression.
#[must_use]
pub fn expression(z: State<f64, 1>) -> State<f64, 1> {
    let net = symplectonet!(<f64, 1> "pSh(G) ∘ St(Φ) ∘ qSh(F)");
    net.forward(z)
}
