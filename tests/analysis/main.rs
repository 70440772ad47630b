//! The analyses against closed forms. Those that need a C or Fortran compiler run in `.ci/c.sh`.

mod c;
mod orbits;
mod particles;
mod series;
mod taylor;

use std::f64::consts::TAU;

use symplecto::prelude::*;

fn net(definition: &str, planes: usize) -> DynNetwork {
    DynNetwork::new(definition, planes, 0).unwrap()
}

/// A network whose weights are far from those of the identity.
fn scattered(definition: &str, planes: usize) -> DynNetwork {
    let mut net = net(definition, planes);
    net.params_mut().iter_mut().zip(1..).for_each(|(w, i)| *w += 0.2 * f64::from(i * i % 9973).sin());
    net
}

fn states(count: usize, planes: usize, size: f64) -> Vec<f64> {
    (1..=count * 2 * planes).map(|i| size * ((i * i) as f64).cos()).collect()
}

/// p ← p + K sin q, then q ← q + p.
fn standard_map() -> DynNetwork {
    net("#[angles(q1)] (K) = qSh(T) o pSh(K * V) where T: each(|p| p^2 / 2), V: each(|q| -cos(q))", 1)
}

/// A kick p ← p + q², and then a rotation by this tune.
fn henon_map(tune: f64) -> DynNetwork {
    net(&format!("Rot(H) o pSh(V) where H: each(|j| {:?} * j), V: each(|q| q^3 / 3)", TAU * tune), 1)
}

/// Definitions with the parameter h that have every block and potential between them, and their N.
const EVERY: [(&str, usize); 6] = [
    (
        "(h) = C^-1 o Flow(h / m * H) o C where C = pMix(X) o qScale(S) o pScale(T), X: mlp(3), S: quad, T: mlp(2),
         m: constant(1.5), H: formula(|[x, y], [u, v]| sqrt(m + u^2 + (v - x)^2) + x * y * cos(u))",
        2,
    ),
    (
        "(h) = qSh(F) o pSh(h * V) where F: mlp(5; of = |[x, y]| sqrt(1 + x^2 + y^2)),
         V: formula(|[x, y]| atan2(y, x - 1) * asin(x) + atan(y) * acos(x / 2) + abs(y - 1)^3)",
        2,
    ),
    (
        "(h) = Rot(H) o Damp(h * g) o [Ridge(R); 3]^-1 o St(-0.5 * B) o Ridge(h * S) o (pSh(V) o qSh(h / 2 * F))^2
         where H: quad(given = [h]), R: poly(4; given = [h]), B: mlp(3; sigmoid), S: mlp(2; sin), F: quad + poly(3),
         V: formula(|[x, y]| k * cos(x) * tanh(h * y) + exp(x) / sqrt(2 + y) + ln(3 + x) * y^3; k = 0.5)",
        2,
    ),
    ("(h) = Rev(qSh(h * A) o pSh(C)) o St(B) where A: mlp(9, 5; tanh), C: mlp(35, 2; softplus), B: mlp(3; sin)", 5),
    ("#[angles(q1)] (h) = qSh(F) o Ridge(R) o pSh(G) where F: quad, G: mlp(4; given = [h]), R: poly(3)", 1),
    ("(h) = qSh(h * K) where K: each(|p| p^2 / 2)", 3),
];

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * b.abs().max(1.0));
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
