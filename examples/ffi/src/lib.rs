//! A trained map behind the C interface of `pendulum.h`. The weights are inside the library.

use symplecto::prelude::*;

symplectonet! {
    /// Half a unit of time of H = p²/2 − cos q.
    struct Pendulum = pSh(G2) o qSh(F2) o St(Phi) o pSh(G1) o qSh(F1)
    where
        F1, G1, F2, G2: mlp(20, 10),
        Phi: mlp(10);
}

static NET: Pendulum<f64, 1> = include_net!("../pendulum/pendulum.safetensors");

/// `State` is `repr(C)`: q and then p, with no padding.
type Particle = State<f64, 1>;

/// One step, in place.
#[unsafe(no_mangle)]
pub extern "C" fn pendulum_forward(z: &mut Particle) {
    *z = NET.forward(*z);
}

/// One step back, in place.
#[unsafe(no_mangle)]
pub extern "C" fn pendulum_inverse(z: &mut Particle) {
    *z = NET.inverse(*z);
}

/// Moves every particle by `steps` steps, in place, on vector instructions.
///
/// # Safety
/// Unless `count` is 0, `particles` points to `count` particles that nothing else touches during the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pendulum_advance(particles: *mut Particle, count: usize, steps: usize) {
    if count > 0 {
        // SAFETY: the caller's promise.
        NET.advance(unsafe { std::slice::from_raw_parts_mut(particles, count) }, steps);
    }
}
