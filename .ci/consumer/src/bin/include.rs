//! Includes the saved network, and checks it against the true map.

use symplecto::prelude::*;

static NET: consumer::Step<f32, 1> = include_net!("step.safetensors");

fn main() {
    let (inputs, targets) = consumer::samples();
    for (z, target) in inputs.iter().zip(targets) {
        let error = (NET.forward(z.cast()).cast() - target).norm();
        assert!(error < 1e-3, "the included map is off by {error}");
    }
    println!("the included map agrees with the true one");
}
