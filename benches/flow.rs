//! What a step of `Flow` costs: `cargo bench --bench flow`.

mod peer;

use std::hint::black_box;

use symplecto::model::{AsModel, Model};
use symplecto::prelude::*;

symplectonet! {
    /// A double pendulum, in steps of 0.01 s.
    struct Pendulum = Flow(0.01 * H)
    where H: formula(|[x, y], [u, v]| {
        let c = cos(x - y);
        (u^2 - 2 * c * u * v + m * v^2) / (2 * (m - c^2)) - a * cos(x) - b * cos(y)
    }; m = 2, a = 100, b = 50);
}

const COUNT: usize = 1024;

/// Nanoseconds for one step of one point, of each in a batch, and of each with all its derivatives.
fn times(model: &dyn Model, forward: impl Fn([f64; 4]) -> [f64; 4]) -> [f64; 3] {
    // Up to 20 rad/s.
    let states =
        Vec::from_iter((0..4 * COUNT).map(|i| [3.0, 3.0, 10.0, 10.0][i % 4] * (i as f64).powi(2).sin()));
    let (map, mut z) = (model.with_weights(&model.weights()), [2.0, 1.0, 0.0, 0.0]);
    let (mut by_state, mut by_weight) = (vec![0.0; 16 * COUNT], vec![0.0; 12 * COUNT]);
    let each = |count: usize, call: &mut dyn FnMut()| {
        peer::seconds(|times| (0..times).for_each(|_| call())) * 1e9 / count as f64
    };
    [
        each(1, &mut || z = forward(black_box(z))),
        each(COUNT, &mut || map.apply(black_box(&mut states.clone()), &[])),
        each(COUNT, &mut || map.linearise(&states, &[], &mut by_state, black_box(&mut by_weight))),
    ]
}

fn main() {
    let typed = Pendulum::<f64, 2>::new(0);
    let mut dynamic =
        DynNetwork::<f64>::new(Pendulum::<f64, 2>::LAYOUT.formula, 2, 0).expect("the macro took it");
    dynamic.params_mut().copy_from_slice(typed.params());
    let by_macro =
        times(&*typed.model(), |z| typed.forward(State::from_fn(|i| z[i])).as_slice().try_into().unwrap());
    let at_run_time =
        times(&*AsModel::<f64, 0, 0>::model(&dynamic), |z| dynamic.forward(&z).try_into().unwrap());
    println!("| ns | point | batch | with derivatives |\n|---|--:|--:|--:|");
    for (name, [point, batch, rows]) in [("macro", by_macro), ("`DynNetwork`", at_run_time)] {
        println!("| {name} | {point:.0} | {batch:.0} | {rows:.0} |");
    }
}
