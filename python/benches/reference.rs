//! Rust's side of `benches/python/speed.py`. Each line of standard input is a request, and gets seconds as its answer:
//!
//! ```text
//! DTYPE JOB COUNT STEPS N DEFINITION
//! ```
//!
//! `batch` advances a copy of COUNT states on one core, `point` maps one, and `fit` takes STEPS iterations on the pairs
//! in the file COUNT.

use std::hint::black_box;
use std::time::Instant;

use symplecto::data::Reader;
use symplecto::prelude::*;

/// The best of five runs of about 0.05 s.
fn seconds(mut call: impl FnMut()) -> f64 {
    let mut timed = |times: usize| {
        let start = Instant::now();
        (0..times).for_each(|_| call());
        start.elapsed().as_secs_f64() / times as f64
    };
    timed(1);
    let times = (0.05 / timed(3)).max(1.0) as usize;
    (0..5).map(|_| timed(times)).fold(f64::INFINITY, f64::min)
}

fn iterate<T: Real>(net: &DynNetwork<T>, job: &str, count: usize, steps: usize) -> f64 {
    let start = Vec::from_iter((0..2 * net.planes() * count).map(|i| T::of((i as f64).sin())));
    match job {
        "point" => seconds(|| net.forward_all(black_box(&mut [T::of(0.1); 64][..start.len()]))),
        _ => seconds(|| net.advance(black_box(&mut start.clone()), steps)),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `cargo bench` passes `--bench`, and has no requests.
    if std::env::args().len() > 1 {
        return Ok(());
    }
    for line in std::io::stdin().lines() {
        let line = line?;
        let [dtype, job, count, steps, n, definition] = Vec::from_iter(line.splitn(6, ' '))[..] else {
            return Err("a request has six parts".into());
        };
        let (mut net, steps) = (DynNetwork::<f64>::new(definition, n.parse()?, 0)?, steps.parse()?);
        let seconds = match (job, dtype) {
            ("fit", _) => {
                let (data, start) = (Reader::new().open(count)?.dataset::<f64>()?, Instant::now());
                Fit::new().iterations(steps).run(&mut net, &data)?;
                start.elapsed().as_secs_f64()
            }
            (_, "f32") => iterate(&net.cast::<f32>(), job, count.parse()?, steps),
            _ => iterate(&net, job, count.parse()?, steps),
        };
        println!("{seconds}");
    }
    Ok(())
}
