//! Fits the network and saves it.

use symplecto::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (inputs, targets) = consumer::samples();
    let mut net = consumer::Step::<f64, 1>::new(7);
    net.fit(&Pairs::new(&inputs, &targets)?)?;
    Ok(net.save("step.safetensors")?)
}
