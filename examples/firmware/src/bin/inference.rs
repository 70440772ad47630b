//! Iterates the included network in an integrator, and checks the orbit against the host's.
#![no_std]
#![no_main]

use firmware::{board, integrator};

const HOST_ORBIT: [[f32; 2]; integrator::SAMPLES] = include!(concat!(env!("OUT_DIR"), "/host_orbit.rs"));
const STEPS: u32 = (integrator::SAMPLES * integrator::STRIDE) as u32;

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
    let (orbit, cost) = board::measure(&mut timer, integrator::samples);

    // The host adds in another order and fuses multiplications, so each step rounds differently.
    let mut worst = 0;
    for (z, [q, p]) in orbit.iter().zip(HOST_ORBIT) {
        let distance = (z.q[0] - q).abs() + (z.p[0] - p).abs();
        worst = worst.max(if distance.is_nan() { u32::MAX } else { (distance / f32::EPSILON) as u32 });
    }

    board::print("instructions per step", cost.instructions / STEPS);
    board::print("bytes of stack", cost.stack);
    board::print("distance from the host's orbit over 100 steps, in f32 epsilons", worst);
    board::exit(cost.stack <= 2000 && worst <= 4 * STEPS)
}
