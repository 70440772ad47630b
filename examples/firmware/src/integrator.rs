//! A pendulum that is pushed at regular times: an exact push, then a learned swing.

use symplecto::prelude::*;

symplectonet! {
    /// Half a unit of time of H = p²/2 − cos q.
    pub struct Pendulum = pSh(G2) o qSh(F2) o St(Phi) o pSh(G1) o qSh(F1)
    where
        F1, G1, F2, G2: mlp(20, 10),
        Phi: mlp(10);
}

/// The trained weights, in flash.
pub static SWING: Pendulum<f32, 1> = include_net!("../pendulum/pendulum.safetensors");

/// p ← p + impulse.
struct Push(f32);

impl SymplecticMap<f32, 1> for Push {
    fn forward(&self, z: State<f32, 1>) -> State<f32, 1> {
        State::new(z.q, [z.p[0] + self.0])
    }

    fn inverse(&self, z: State<f32, 1>) -> State<f32, 1> {
        Push(-self.0).forward(z)
    }
}

/// The number of steps between two samples.
pub const STRIDE: usize = 10;
/// The number of samples.
pub const SAMPLES: usize = 10;

/// The states after 10, 20, … 100 steps.
pub fn samples() -> [State<f32, 1>; SAMPLES] {
    let step = Push(0.05).then(&SWING);
    let mut z = State::new([1.0], [0.0]);
    core::array::from_fn(|_| {
        z = (0..STRIDE).fold(z, |z, _| step.forward(z));
        z
    })
}
