//! Rust's side of `run.py`, which says what each call does. It prints the seconds of each.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use symplecto::data::Reader;
use symplecto::fit::Tracker;
use symplecto::prelude::*;

const STEPS: usize = 1024;

/// The least time of as many calls as begin within 0.3 s.
fn time<R>(name: &str, mut call: impl FnMut() -> R) -> R {
    let (began, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let result = black_box(call());
        least = least.min(start.elapsed().as_secs_f64());
        if began.elapsed().as_secs_f64() > 0.3 {
            println!("{name} {least}");
            return result;
        }
    }
}

/// `step` of `run.py`.
fn step(z: &mut [f64]) {
    let (q, p) = z.split_at_mut(z.len() / 2);
    for _ in 0..2 {
        q.iter_mut().zip(&*p).for_each(|(q, p)| *q += 0.25 * p);
        let mean = q.iter().sum::<f64>() / q.len() as f64;
        for (i, (q, p)) in q.iter().zip(&mut *p).enumerate() {
            *p -= 0.25 * ((1.0 + 0.37 * i as f64) * q.sinh() + 0.3 * mean * mean);
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let [folder, tolerance] = &words[..] else {
        println!("Skipped: run.py runs this.");
        return Ok(());
    };
    let (fit, path) =
        (Fit::new().relative_tolerance(tolerance.parse()?), |name: &str| format!("{folder}/{name}"));
    let data = time("read", || Reader::new().open(path("orbits.csv"))?.dataset::<f64>())?;
    let (net, report) = time("fit", || fit.map(&data))?;
    time("save", || net.save_with_record(path("rust.safetensors"), &report.record()))?;
    let net = time("load", || DynNetwork::<f64>::load_with_record(path("map/map.safetensors")))?.0;

    let text = std::fs::read_to_string(path("starts.csv"))?;
    let starts: Vec<f64> = text.split([',', '\n']).filter_map(|word| word.parse().ok()).collect();
    let width = 2 * net.planes();
    let tracker = || {
        Tracker::new(net.planes()).segment(|states| {
            states.chunks_mut(width).for_each(step);
            Ok(())
        })
    };
    time("learn", || fit.learn(tracker(), &starts))?;

    let origin = vec![0.0; width];
    time("advance", || net.par_advance(&mut starts.clone(), STEPS));
    time("inverse", || net.inverse(&starts));
    time("jacobian", || Vec::from_iter(starts.chunks(width).flat_map(|z| net.jacobian(z))));
    time("frequencies", || net.frequencies(&starts, STEPS))?;
    time("lyapunov", || net.lyapunov(&starts, STEPS))?;
    let rays = Vec::from_iter(starts[..10 * width].iter().map(|x| 10.0 * x));
    time("aperture", || net.aperture(&origin, &rays, 100, STEPS, |z| z.iter().all(|x| x.abs() <= 1.0)))?;
    time("periodic_orbit", || net.periodic_orbit(&starts[..width], 1))?;
    time("taylor", || net.taylor(&origin, 6))?;
    time("detuning", || net.detuning(&origin, 1))?;
    time("hamiltonian", || net.hamiltonian(&origin, 4, 1.0))?;
    time("export", || net.to_c("map"))?;
    Ok(())
}
