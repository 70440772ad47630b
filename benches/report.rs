//! Times the verdict and the report on small and large data: `cargo bench --bench report`.

use std::hint::black_box;
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::prelude::*;
use symplecto::report::Page;
use symplecto::verdict::Verdict;

symplectonet! {
    struct Source = pSh(G) o qSh(F) where F, G: mlp(8);
}

fn milliseconds(job: impl Fn()) -> f64 {
    let once = |_| {
        let start = Instant::now();
        job();
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..3).map(once).fold(f64::MAX, f64::min)
}

fn time<const N: usize>(orbits: usize, steps: usize) {
    let mut net = Source::<f64, N>::new(0);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    net.params_mut().iter_mut().for_each(|weight| *weight = rng.random_range(-0.3..0.3));
    let orbit = |_| net.orbit(State::from_fn(|_| rng.random_range(-1.0..1.0))).take(steps + 1);
    let data = Trajectories::new((0..orbits).map(orbit)).expect("the orbits are finite").pairs();
    let verdict = milliseconds(|| drop(black_box(Verdict::of(&data, &[]))));
    let page = milliseconds(|| drop(black_box(Page::new(&net, &data).render())));
    println!("{N:>3} {orbits:>9} {steps:>9} {verdict:>12.1} {page:>9.1}");
}

fn main() {
    println!("  N    orbits     steps   verdict ms   page ms");
    for (orbits, steps) in [(1000, 1), (10, 100), (1_000_000, 1), (1, 1_000_000)] {
        time::<2>(orbits, steps);
    }
    time::<50>(10_000, 1);
}
