//! The headline speeds: `cargo bench --bench speed -- [SUITE] [WORDS]`.
//!
//! The suites are `jax` (the default), `blocks`, `threads`, `avx2` and `inputs`. Words pick cells by label.

mod peer;

use std::hint::black_box;
use std::time::Instant;

use peer::{Cell, JOBS, on_threads, seconds};
use symplecto::InstructionSet;
use symplecto::prelude::*;

symplectonet! {
    struct Paper = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)" where F1, G1, F2, G2: mlp(20, 10), Phi: mlp(10);
    struct Chain = [pSh(G) o qSh(F); 4] where F, G: mlp(16);
    struct Wide = [pSh(G) o qSh(F); 3] where F, G: mlp(32, 32);
    struct Ridges = [Ridge(R); 32] where R: poly(6);
    struct Family(h) = [pSh(h * G) o qSh(h * F); 4] where F, G: mlp(16; given = [h]);
}

fn headline() -> [Vec<Cell>; 6] {
    let paper = "qSh:tanh:20,10 pSh:tanh:20,10 St:tanh:10 qSh:tanh:20,10 pSh:tanh:20,10";
    let (chain, wide) = ("qSh:tanh:16 pSh:tanh:16 ".repeat(4), "qSh:tanh:32,32 pSh:tanh:32,32 ".repeat(3));
    [
        cells!("paper", Paper<f32, 1>, paper),
        cells!("paper", Paper<f64, 1>, paper),
        cells!("chain", Chain<f32, 2>, chain),
        cells!("chain", Chain<f64, 2>, chain),
        cells!("wide", Wide<f32, 6>, wide),
        cells!("wide", Wide<f64, 6>, wide),
    ]
}

fn blocks() -> [Vec<Cell>; 4] {
    let (ridges, family) = ("Ridge:poly:6 ".repeat(32), "qSh*h:tanh:16 pSh*h:tanh:16 ".repeat(4));
    [
        cells!("ridges", Ridges<f32, 2>, ridges),
        cells!("ridges", Ridges<f64, 2>, ridges),
        cells!("family", Family<f32, 2>, family),
        cells!("family", Family<f64, 2>, family),
    ]
}

fn beside_jax(cells: &[Cell]) {
    let times = peer::compare(cells);
    let by_job = JOBS.map(|job| {
        let times = cells.iter().zip(&times).filter(|(cell, _)| cell.job == job);
        (job.name_and_count().0, Vec::from_iter(times.map(|(_, &(ours, theirs))| (theirs, theirs / ours))))
    });
    println!();
    for (job, points) in &by_job {
        let mean = (points.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / points.len() as f64).exp();
        let worst = points.iter().map(|&(_, ratio)| ratio).fold(f64::NAN, f64::min);
        println!("{job}: geometric mean {mean:.2}, worst {worst:.2}");
    }
    #[cfg(feature = "report")]
    {
        use symplecto::report::{Figure, Plot, Series};
        let top = by_job.iter().flat_map(|(_, points)| points).fold(1.0, |top, point| point.1.max(top));
        let plot = Plot::new("Each cell beside JAX").x("JAX, ns per sample").y("times as fast as JAX");
        let series = by_job.map(|(job, points)| Series::points(points).label(job).size(5.0));
        let plot = series.into_iter().fold(plot.log_x().y_range(0.0, top + 2.0), Plot::with);
        Figure::new([plot]).save("target/figures/speed.svg").expect("the chart is written");
    }
}

fn avx2(cells: &[Cell]) {
    println!("| Cell | AVX-512 ns | AVX2 ns | Share |\n|---|--:|--:|--:|");
    for cell in cells {
        let [wide, narrow] = [InstructionSet::Avx512, InstructionSet::Avx2].map(|set| {
            set.limit();
            cell.nanoseconds()
        });
        println!("| {} | {wide:.1} | {narrow:.1} | {:.0}% |", cell.label(), 100.0 * wide / narrow);
    }
}

fn threads() {
    let net = Paper::<f32, 1>::new(0);
    let cores = rayon::current_num_threads();
    println!("| Call | Samples | One core, µs | {cores} cores | Gain |\n|---|--:|--:|--:|--:|");
    for count in [1, 100, 1000, 10_000, 1_000_000] {
        let data = peer::pairs::<f32, 1, 0>(count);
        let calls: [(&str, &(dyn Fn(usize) + Sync)); 4] = [
            ("par_advance", &|times| {
                let mut states = data.inputs().to_vec();
                (0..times).for_each(|_| net.par_advance(&mut states, 1));
            }),
            ("loss", &|times| (0..times).for_each(|_| _ = black_box(net.loss(&data)))),
            ("loss_gradient", &|times| (0..times).for_each(|_| _ = black_box(net.loss_gradient(&data)))),
            ("Adamax", &|times| {
                _ = black_box(Adamax::new(1e-3).epochs(times).train(&mut net.clone(), &data))
            }),
        ];
        for (name, call) in calls {
            let (one, all) = (on_threads(1, || seconds(call)) * 1e6, seconds(call) * 1e6);
            println!("| {name} | {count} | {one:.1} | {all:.1} | {:.2} |", one / all);
        }
    }
    let (data, start) = (peer::pairs::<f32, 1, 0>(1000), Instant::now());
    Adamax::new(0.25).decay(0.99, 100).epochs(40_000).train(&mut net.clone(), &data).expect("it trains");
    println!("\nThe paper's recipe, 40,000 epochs of 1,000 pairs: {:.2} s", start.elapsed().as_secs_f64());
}

fn inputs<T: Real>() {
    let net = Paper::<T, 1>::new(0);
    for (name, factor) in
        [("ordinary", 1.0), ("saturated", 1e4), ("infinite", f64::INFINITY), ("NaN", f64::NAN)]
    {
        let start = Vec::from_iter(peer::states::<T, 1>(4096).into_iter().map(|z| z * T::of(factor)));
        let batch = seconds(|steps| net.advance(black_box(&mut start.clone()), steps)) / 4096.0;
        let point = seconds(|steps| _ = black_box(net.orbit(black_box(start[0])).nth(steps)));
        println!(
            "{} {name}: batch {:.1} ns, point {:.0} ns",
            std::any::type_name::<T>(),
            batch * 1e9,
            point * 1e9
        );
    }
}

fn main() {
    let words = peer::words();
    let (suite, words) = words.split_first().map_or(("jax", &[][..]), |(suite, words)| (suite, words));
    match suite {
        "jax" => beside_jax(&peer::select(headline(), words)),
        "blocks" => beside_jax(&peer::select(blocks(), words)),
        "avx2" => avx2(&peer::select(headline(), words)),
        "threads" => threads(),
        "inputs" => (inputs::<f32>(), inputs::<f64>()).0,
        other => eprintln!("There is no suite `{other}`: use jax, blocks, threads, avx2 or inputs."),
    }
}
