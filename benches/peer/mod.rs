//! Timing, and the same job in JAX, for the speed benchmarks.
#![allow(dead_code, reason = "each benchmark uses a part of it")]

use std::hint::black_box;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::layout::Role;
use symplecto::prelude::*;

/// Seconds for each of the repetitions that `run` is asked for: the best of five runs of about 0.1 s.
pub fn seconds(mut run: impl FnMut(usize)) -> f64 {
    let mut timed = |times: usize| {
        let start = Instant::now();
        run(times);
        start.elapsed().as_secs_f64() / times as f64
    };
    let times = (0.02 / timed(2)).max(2.0) as usize;
    let times = (0.1 / timed(times)).max(2.0) as usize;
    (0..5).map(|_| timed(times)).fold(f64::INFINITY, f64::min)
}

pub fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start").install(work)
}

pub fn states<T: Real, const N: usize>(count: usize) -> Vec<State<T, N>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    (0..count).map(|_| State::from_fn(|_| T::of(rng.random_range(-1.0..1.0)))).collect()
}

pub fn pairs<T: Real, const N: usize, const K: usize>(count: usize) -> Pairs<T, N, K> {
    let inputs = states::<T, N>(count);
    let targets = inputs.iter().map(|z| State::from_fn(|i| z[i].sin())).collect();
    let parameters = (0..count).map(|i| [T::of(0.05 + 0.15 * i as f64 / count as f64); K]).collect();
    Pairs::from_vecs(inputs, targets, parameters).expect("the data is finite")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    /// One Adamax step on this many pairs.
    Train(usize),
    Batch(usize),
    Inverse(usize),
    Point,
    Jacobian,
}

/// The three jobs of the headline figures.
pub const JOBS: [Job; 3] = [Job::Train(1024), Job::Batch(4096), Job::Point];

impl Job {
    pub fn name_and_count(self) -> (&'static str, usize) {
        match self {
            Self::Train(count) => ("train", count),
            Self::Batch(count) => ("batch", count),
            Self::Inverse(count) => ("inverse", count),
            Self::Point => ("point", 1),
            Self::Jacobian => ("jacobian", 1),
        }
    }
}

pub fn train<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(count: usize) -> f64 {
    let (mut net, data) = (Net::boxed(0), pairs(count));
    seconds(|epochs| drop(Adamax::new(1e-5).epochs(epochs).train(&mut net, &data).expect("it trains")))
}

pub fn batch<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(count: usize) -> f64 {
    let (net, start) = (Net::boxed(0), states(count));
    seconds(|steps| net.at([T::of(0.1); K]).advance(black_box(&mut start.clone()), steps))
}

pub fn inverse<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(count: usize) -> f64 {
    let (net, start) = (Net::boxed(0), states(count));
    seconds(|steps| net.at([T::of(0.1); K]).rewind(black_box(&mut start.clone()), steps))
}

pub fn point<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(_: usize) -> f64 {
    let (net, z) = (Net::boxed(0), states(1)[0]);
    seconds(|steps| _ = black_box(net.at([T::of(0.1); K]).orbit(black_box(z)).nth(steps)))
}

/// Each point waits for the last Jacobian, as it does in the peer.
pub fn jacobian<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(_: usize) -> f64 {
    let (net, mut z) = (Net::boxed(0), states(1)[0]);
    seconds(|steps| {
        for _ in 0..steps {
            let j = black_box(net.at([T::of(0.1); K]).jacobian(z));
            z[0] += T::of(1e-20) * j.qp[0];
        }
    })
}

/// Any of those jobs, on a network made at run time.
pub fn interpret<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(job: Job) -> f64 {
    let mut net = DynNetwork::<T>::new(Net::LAYOUT.formula, N, 0).expect("the macro took the formula");
    let count = job.name_and_count().1;
    let (parameters, mut start) =
        ([T::of(0.1); K], Vec::from_iter(states::<T, N>(count).iter().flat_map(State::iter)));
    match job {
        Job::Train(_) => {
            let data = pairs::<T, N, K>(count);
            seconds(|epochs| {
                drop(Adamax::new(1e-5).epochs(epochs).train(&mut net, data.dataset()).expect("it trains"))
            })
        }
        Job::Batch(_) => seconds(|steps| net.at(&parameters).advance(black_box(&mut start.clone()), steps)),
        Job::Inverse(_) => seconds(|steps| net.at(&parameters).rewind(black_box(&mut start.clone()), steps)),
        Job::Point => seconds(|steps| _ = black_box(net.at(&parameters).orbit(black_box(&start)).nth(steps))),
        Job::Jacobian => seconds(|steps| {
            for _ in 0..steps {
                let j = black_box(net.at(&parameters).jacobian(&start));
                start[0] += T::of(1e-20) * j[N];
            }
        }),
    }
}

/// The multiply-adds of the matrix products in a step of the map, which uses each matrix twice.
pub fn multiply_adds<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>() -> usize {
    let matrices = Net::LAYOUT.tensors().filter(|tensor| matches!(tensor.role, Role::Input | Role::Hidden));
    2 * matrices.map(|tensor| tensor.count()).sum::<usize>()
}

/// One job on one network.
pub struct Cell {
    pub name: String,
    pub precision: &'static str,
    pub job: Job,
    /// N and the blocks, as the peer reads them.
    pub description: String,
    pub multiply_adds: usize,
    /// Takes the job's count, and gives the seconds for one step.
    pub run: fn(usize) -> f64,
    /// The same for a `DynNetwork` of the same formula.
    pub interpret: fn(Job) -> f64,
}

impl Cell {
    /// Per sample, on one core.
    pub fn nanoseconds(&self) -> f64 {
        let (count, run) = (self.job.name_and_count().1, self.run);
        on_threads(1, || run(count)) * 1e9 / count as f64
    }

    /// The same for a `DynNetwork`.
    pub fn interpreted_nanoseconds(&self) -> f64 {
        let (job, interpret) = (self.job, self.interpret);
        on_threads(1, || interpret(job)) * 1e9 / job.name_and_count().1 as f64
    }

    pub fn label(&self) -> String {
        let (job, count) = self.job.name_and_count();
        format!(
            "{} {} {job}{}",
            self.name,
            self.precision,
            if count > 1 { format!(" {count}") } else { String::new() }
        )
    }
}

/// `cells!("name", Net<f32, 2>, "blocks"; train Job::Train(1024), point Job::Point)` compiles just those jobs.
#[macro_export]
macro_rules! cells {
    ($name:expr, $net:ident<$t:ty, $n:literal>, $blocks:expr) => {
        $crate::cells!($name, $net<$t, $n>, $blocks; train peer::JOBS[0], batch peer::JOBS[1], point peer::JOBS[2])
    };
    ($name:expr, $net:ident<$t:ty, $n:literal>, $blocks:expr; $($run:ident $job:expr),*) => {
        vec![$(peer::Cell {
            name: $name.into(),
            precision: stringify!($t),
            job: $job,
            description: format!("{} {}", $n, $blocks),
            multiply_adds: peer::multiply_adds::<$t, $n, _, $net<$t, $n>>(),
            run: peer::$run::<$t, $n, _, $net<$t, $n>>,
            interpret: peer::interpret::<$t, $n, _, $net<$t, $n>>,
        }),*]
    };
}

/// The words of the command line. Cargo adds `--bench`.
pub fn words() -> Vec<String> {
    std::env::args().skip(1).filter(|word| word != "--bench").collect()
}

/// Keeps the cells whose labels have all of `words`.
pub fn select(cells: impl IntoIterator<Item = Vec<Cell>>, words: &[String]) -> Vec<Cell> {
    cells.into_iter().flatten().filter(|cell| words.iter().all(|word| cell.label().contains(word))).collect()
}

/// A running `jax_peer.py`.
pub struct Jax(Child, Lines<BufReader<ChildStdout>>);

impl Jax {
    /// Starts the interpreter that `PYTHON` names, or `python3`.
    pub fn start() -> Option<Self> {
        let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peer/jax_peer.py");
        let started = Command::new(python).arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let jax = started.ok().and_then(|mut child| {
            let mut lines = BufReader::new(child.stdout.take()?).lines();
            println!("JAX {}", lines.next()?.ok()?);
            Some(Self(child, lines))
        });
        if jax.is_none() {
            println!("No JAX to compare with: set PYTHON to an interpreter that has jax and optax.");
        }
        jax
    }

    pub fn nanoseconds(&mut self, cell: &Cell) -> f64 {
        let ((job, count), input) = (cell.job.name_and_count(), self.0.stdin.as_mut().expect("it is piped"));
        writeln!(input, "{} {job} {count} {}", cell.precision, cell.description).expect("the peer listens");
        self.1.next().and_then(|line| line.ok()?.parse().ok()).expect("the peer answers")
    }
}

/// Multiply-adds per nanosecond in f32, from a loop of independent ones.
pub fn peak() -> f64 {
    use fearless_simd::prelude::*;
    #[inline(always)]
    fn spin<S: Simd>(simd: S, times: usize) -> usize {
        let (mut sums, x) = ([S::f32s::splat(simd, 0.0); 12], black_box(S::f32s::splat(simd, 0.5)));
        sums = black_box(sums);
        for _ in 0..times {
            for sum in &mut sums {
                *sum = sum.mul_add(x, x);
            }
        }
        black_box(sums).len() * S::f32s::LEN
    }
    let (level, mut lanes) = (fearless_simd::Level::new(), 0);
    let seconds = seconds(|times| lanes = fearless_simd::dispatch!(level, simd => spin(simd, times)));
    lanes as f64 / (seconds * 1e9)
}

/// Times each cell with the macro, with a `DynNetwork` and in JAX. Prints a table, and returns the macro's times and JAX's.
pub fn compare(cells: &[Cell]) -> Vec<(f64, f64)> {
    let (mut jax, peak) = (Jax::start(), peak());
    println!("{:?}, peak {peak:.0} f32 multiply-adds per ns\n", symplecto::InstructionSet::current());
    println!(
        "| Cell | ns | JAX | Ratio | Share of peak | DynNetwork | Over the macro | JAX over it |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    let row = |cell: &Cell| {
        let (ours, interpreted) = (cell.nanoseconds(), cell.interpreted_nanoseconds());
        let theirs = jax.as_mut().map_or(f64::NAN, |jax| jax.nanoseconds(cell));
        // A gradient has two more products and two outer products for each two of the map.
        let work = cell.multiply_adds as f64 * if matches!(cell.job, Job::Train(_)) { 3.0 } else { 1.0 };
        let share = work / ours / peak * if cell.precision == "f64" { 200.0 } else { 100.0 };
        let share =
            if share > 0.0 && cell.job != Job::Jacobian { format!("{share:.0}%") } else { String::new() };
        let [ratio, cost, lead] = [theirs / ours, interpreted / ours, theirs / interpreted];
        println!(
            "| {} | {ours:.1} | {theirs:.1} | {ratio:.2} | {share} | {interpreted:.1} | {cost:.2} | {lead:.2} |",
            cell.label()
        );
        (ours, theirs)
    };
    cells.iter().map(row).collect()
}
