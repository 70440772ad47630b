//! A network, and the map that it learns.

use symplecto::prelude::*;

symplectonet! {
    /// A kick and a drift.
    pub struct Step = "qSh(F) ∘ pSh(G)" where F: quad, G: mlp(8);
}

/// Points of the unit square and their images under a kick whose strength is the first argument.
pub fn samples() -> (Vec<State<f64, 1>>, Vec<State<f64, 1>>) {
    let strength: f64 = std::env::args().nth(1).expect("a strength").parse().expect("a number");
    let pair = |i: i32| {
        let (q, p) = (f64::from(i % 15) / 14.0, f64::from(i / 15) / 14.0);
        let kicked = p - strength * q.sin();
        (State::new([q], [p]), State::new([q + kicked], [kicked]))
    };
    (0..225).map(pair).unzip()
}
