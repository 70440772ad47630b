//! What the language means, through the code that the macro emits.

mod formulas;
#[path = "../../examples/kepler/integrators.rs"]
mod integrators;
mod kepler;
#[path = "../../examples/kepler/measures.rs"]
mod measures;
mod names;
#[cfg(feature = "fit")]
mod pendulum;
mod physics;
mod structure;

use symplecto::prelude::*;

/// A network whose weights are all different, and not near the identity.
fn scrambled<const N: usize, const K: usize, Net: Network<f64, N, K>>() -> Net {
    let mut net = Net::zeroed();
    for (i, weight) in net.params_mut().iter_mut().enumerate() {
        *weight = 0.4 * (1.0 + (i * i) as f64).sin();
    }
    net
}

#[track_caller]
fn assert_close<const N: usize>(a: State<f64, N>, b: State<f64, N>) {
    assert!((a - b).norm() < 1e-12 * (1.0 + b.norm()), "{a:?} ≠ {b:?}");
}
