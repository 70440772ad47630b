//! The laws that every block and potential obeys, in both kinds of network, both precisions and every
//! instruction set.

#[cfg(feature = "dynamic")]
mod dynamic;
mod laws;
mod names;
mod subject;
#[path = "../support/mod.rs"]
mod support;
#[cfg(feature = "dynamic")]
mod twins;

use symplecto::prelude::*;

// A new block or potential is one more step in one of these. The widths straddle those of the vectors.
symplectonet! {
    struct Every(h, mu) = Shears o Shears^-1 o Others^2 o Shears
    where
        Shears = pSh(A) o St(-0.5 * B) o [qSh(h * C); 2] o pSh(D)^-1 o qSh(A),
        Others = Rot(H) o Damp(h * g) o Ridge(R)^-1 o pSh(mu * V) o Ridge(h * S),
        A: mlp(5, 3; tanh),
        B: mlp(3; sigmoid),
        C: mlp(17, 2; softplus),
        D: mlp(2, 3, 2; sin) + poly(3),
        H: quad(given = [mu]),
        R: poly(4; given = [h, mu]),
        S: quad,
        V: each(|x| k * cos(x) + m * h * tanh(x); k = 1.0, m = 0.5);

    #[angles(q1, q3)]
    struct Angles(h) = qSh(F) o Ridge(R) o pSh(h * G) o pSh(V)
    where
        F: quad,
        G: mlp(4, 3; given = [h]) + quad + poly(3),
        R: mlp(3; sin),
        V: each(|x| k * sin(2 * x); k = 0.3);

    struct Reversible = Rev(St(S) o Ridge(R) o pSh(G))
    where S: quad, R: poly(3), G: quad + formula(|[x, y]| a * x * x * y + b * sin(y); a = 1.0, b = 1.0);

    // Matrices this large have kernels of their own.
    struct Large = pSh(8 * G) o qSh(8 * G) where G: mlp(34, 46);

    struct Turn = Rot(H) where H: quad + poly(3);

    // Every block has a trained factor, and the two rates of damping add up to 2 h g.
    struct Shared(h, mu) = Flow(h * (1 + m) * H) o Damp(h * m * g) o Inner^-1 o Damp(h * (2 - m) * g) o qSh(exp(m) * T)
    where
        Inner = Rot(k * U) o St(m * U) o Ridge(m * k * R) o pSh(h / (1 + k^2) * V),
        H: formula(|q[2], p[2]| ((p[0] - m * q[1])^2 + p[1]^2) / (4 + cos(q[0] - q[1])) + a * atan2(q[0], 9 + p[1]); a = 1)
            + quad(of = |[x, y], [u, v]| [sin(x) * cos(v), k * y]),
        V: mlp(3; given = [mu], of = |q[2]| each(i in 0..2; [sqrt(1 + q[i]^2), k * atan(q[i] - mu * q[(i + 1) % 2])]))
            + formula(|x, y| asin(m * sin(x)) * acos(k * cos(y))),
        T: each(|p| m * abs(p)^3),
        U: quad,
        R: poly(3),
        m, k: constant(1.0);

    struct Coordinates(h) = C^-1 o [Ridge(4 * h * R); 3]^-1 o qSh(h * F) o C
    where C = pScale((1 + m) * S) o pMix(exp(m) * X) o qScale((h - m) * S), R: poly(6), F, S: quad, X: mlp(3), m: constant(0.0);
}

/// A release build's kernels, unoptimised, have frames of megabytes.
fn with_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}

macro_rules! obey {
    ($($test:ident: $net:ident, $n:literal $(, $law:ident)*;)*) => {$(
        mod $test {
            use super::*;

            #[test]
            fn with_the_macro() {
                with_a_large_stack(|| {
                    let double = &mut subject::of::<f64, $n, _, _>($net::boxed(0));
                    laws::obey(double, &mut subject::of::<f32, $n, _, _>($net::boxed(0)), &[$(laws::$law),*]);
                });
            }

            #[test]
            #[cfg(feature = "dynamic")]
            fn made_at_run_time() {
                let formula = $net::<f64, $n>::LAYOUT.formula;
                let double = &mut dynamic::Interpreted::<f64>::new(formula, $n);
                laws::obey(double, &mut dynamic::Interpreted::<f32>::new(formula, $n), &[$(laws::$law),*]);
            }
        }
    )*};
}

obey! {
    every_block_on_one_plane: Every, 1;
    every_block_on_two_planes: Every, 2;
    every_block_on_three_planes: Every, 3;
    every_block_on_seven_planes: Every, 7;
    angles: Angles, 3, commutes_with_a_turn;
    reversal: Reversible, 2, is_reversible;
    large_layers: Large, 17;
    rotation: Turn, 3, keeps_its_actions;
    flow_features_and_shared_constants: Shared, 2;
}

// The form that the coordinates pull back is taken from a network made at run time.
#[cfg(feature = "dynamic")]
obey! {
    learned_coordinates: Coordinates, 2;
}

#[test]
#[cfg(feature = "dynamic")]
fn coordinates_and_flows_with_angles_made_at_run_time() {
    let formula = "#[angles(q1, q3)] C^-1 o Flow(H) o C where C = [pScale(S) o pMix(M); 2], S, M: mlp(3) + quad, \
        H: formula(|q[3], p[3]| sum(i in 0..3; p[i]^2 / (5 + cos(q[0] - q[2])) + k * cos(q[i])); k = 1)";
    let double = &mut dynamic::Interpreted::<f64>::new(formula, 3);
    laws::obey(double, &mut dynamic::Interpreted::<f32>::new(formula, 3), &[laws::commutes_with_a_turn]);
}

/// The interpreter has kernels of their own for these, on each number of planes up to three.
#[test]
#[cfg(feature = "dynamic")]
fn ridges_of_polynomials_made_at_run_time() {
    let formula = "[Ridge(4 * R); 3] o qSh(K) where R: poly(4), K: each(|p| p^2 / 4)";
    for planes in 1..=4 {
        let double = &mut dynamic::Interpreted::<f64>::new(formula, planes);
        laws::obey(double, &mut dynamic::Interpreted::<f32>::new(formula, planes), &[]);
    }
}

/// One point takes a run of ridges by other arithmetic than a batch, which differs with the degree.
#[test]
#[cfg(feature = "dynamic")]
fn a_point_and_a_batch_agree_on_ridges_of_every_degree() {
    for (degree, angles) in (1..=10).zip(["", "#[angles(q2)]"].into_iter().cycle()) {
        let formula =
            format!("{angles} [Ridge(R); 3]^2 o qSh(K) where R: poly({degree}), K: each(|p| p^2 / 4)");
        laws::agree_with_batches(&mut dynamic::Interpreted::<f64>::new(&formula, 2));
    }
}
