//! Integrators written in the macro, beside plain loops written by hand: `cargo bench --bench kepler`.

#[path = "../examples/kepler/integrators.rs"]
mod integrators;

use std::hint::black_box;
use std::time::Instant;

use integrators::{Leapfrog, Yoshida, perihelion};
use symplecto::prelude::*;

const STEPS: usize = 200_000;
const BATCH: usize = 1000;

/// Drifts with kicks between them, each for a fraction of `h`.
fn by_hand<const KICKS: usize>(
    z: State<f64, 2>,
    h: f64,
    steps: usize,
    drifts: &[f64],
    kicks: [f64; KICKS],
) -> State<f64, 2> {
    let [[mut x, mut y], [mut vx, mut vy]] = z.into();
    for _ in 0..steps {
        for i in 0..KICKS {
            x += drifts[i] * h * vx;
            y += drifts[i] * h * vy;
            let r2 = x * x + y * y;
            let pull = kicks[i] * h / (r2 * r2.sqrt());
            vx -= pull * x;
            vy -= pull * y;
        }
        x += drifts[KICKS] * h * vx;
        y += drifts[KICKS] * h * vy;
    }
    State::new([x, y], [vx, vy])
}

fn compare(
    name: &str,
    method: &impl Network<f64, 2, 1>,
    hand: impl Fn(State<f64, 2>, f64, usize) -> State<f64, 2>,
) {
    let (h, start) = black_box((0.01, perihelion(0.5)));
    let step = method.at([h]);
    let point = |steps| step.orbit(black_box(start)).nth(steps).expect("orbits are endless");
    assert!((point(1000) - hand(start, h, 1000)).norm() < 1e-9, "both must be the same method");

    let mut states: Vec<_> = (0..BATCH).map(|i| perihelion(0.5 * i as f64 / BATCH as f64)).collect();
    let mut others = states.clone();
    let jobs: [&mut dyn FnMut(); 4] = [
        &mut || _ = black_box(hand(black_box(start), h, STEPS)),
        &mut || _ = black_box(point(STEPS)),
        &mut || step.advance(black_box(&mut states), STEPS / BATCH),
        // With the steps outermost, the processor overlaps the particles, and the compiler may vectorise them.
        &mut || {
            (0..STEPS / BATCH)
                .for_each(|_| black_box(&mut others).iter_mut().for_each(|z| *z = hand(*z, h, 1)))
        },
    ];
    let [hand, point, batch, hand_batch] = jobs.map(|job| {
        let time = |_| {
            let start = Instant::now();
            job();
            start.elapsed().as_secs_f64() * 1e9 / STEPS as f64
        };
        (0..20).map(time).fold(f64::INFINITY, f64::min)
    });
    println!("{name}, f64, ns per step");
    println!("  one point:     {point:6.2}, by hand {hand:6.2}: {:.2} times the time", point / hand);
    println!(
        "  {BATCH} points:   {batch:6.2}, by hand {hand_batch:6.2}: {:.1} times as fast",
        hand_batch / batch
    );
    println!("  the batch is {:.1} times as fast as the one-point loop", hand / batch);
}

fn main() {
    compare("Leapfrog", &Leapfrog::new(0), |z, h, steps| by_hand(z, h, steps, &[0.5, 0.5], [1.0]));
    let outer = 1.0 / (2.0 - 2f64.cbrt());
    let inner = 1.0 - 2.0 * outer;
    let drifts = [outer / 2.0, (outer + inner) / 2.0, (outer + inner) / 2.0, outer / 2.0];
    compare("Yoshida", &Yoshida::new(0), |z, h, steps| by_hand(z, h, steps, &drifts, [outer, inner, outer]));
}
