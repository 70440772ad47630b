//! Adapts the included network on the device, to a pendulum that is a fifth stiffer than the one it learned.
#![no_std]
#![no_main]

use core::ops::ControlFlow;

use firmware::{board, integrator::SWING};
use symplecto::nalgebra::ComplexField;
use symplecto::prelude::*;
use symplecto::{Samples, TrainError};

const PAIRS: usize = 16;
const EPOCHS: usize = 20;
/// At least `Adamax::scratch_len`; `train_in` says so if it is not.
const SCRATCH: usize = 8 * 1024;

/// Stands in for a sensor.
fn measured(z: State<f32, 1>) -> State<f32, 1> {
    let (mut q, mut p, h) = (z.q[0], z.p[0], 0.05);
    for _ in 0..10 {
        q += h / 2.0 * p;
        p -= h * 1.2 * q.sin();
        q += h / 2.0 * p;
    }
    State::new([q], [p])
}

/// The mean squared error before and after.
fn adapt() -> Result<(f64, f64), TrainError> {
    let inputs: [_; PAIRS] =
        core::array::from_fn(|i| State::new([(i / 4) as f32 - 1.5], [(i % 4) as f32 - 1.5]));
    let targets = inputs.map(measured);
    let samples = Samples::new(&inputs, &targets)?;

    let (mut net, mut scratch, mut first) = (SWING.clone(), [0.0; SCRATCH], None);
    let last =
        Adamax::new(3e-4).epochs(EPOCHS).train_in(&mut net, samples, &mut scratch, &mut [], |epoch| {
            first.get_or_insert(epoch.loss);
            ControlFlow::Continue(())
        })?;
    Ok((first.unwrap_or(last), last))
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
    let (Ok((before, after)), cost) = board::measure(&mut timer, adapt) else { board::exit(false) };

    board::print("instructions per pair and Adamax step", cost.instructions / (PAIRS * EPOCHS) as u32);
    board::print("bytes of stack, with the weights and the scratch", cost.stack);
    board::print("mean squared error before, times 1e9", (before * 1e9) as u32);
    board::print("mean squared error after 20 steps, times 1e9", (after * 1e9) as u32);
    board::exit(after < before / 4.0)
}
