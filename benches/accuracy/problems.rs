//! The six accuracy problems: read from a folder, or generated.

use std::f64::consts::PI;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::DataError;
use symplecto::prelude::*;

pub type Map<const N: usize> = fn(State<f64, N>) -> State<f64, N>;

pub enum Sampling<const N: usize> {
    /// Uniform between two corners.
    Box([[f64; N]; 2], [[f64; N]; 2]),
    /// The orbit of this state, whose first steps train and whose later ones test.
    Orbit([[f64; N]; 2]),
}

pub struct Problem<const N: usize> {
    pub name: &'static str,
    pub map: Map<N>,
    /// Whether it makes sense to iterate the map.
    pub is_flow: bool,
    sampling: Sampling<N>,
    /// The numbers of training and of test pairs.
    pairs: [usize; 2],
}

impl<const N: usize> Problem<N> {
    /// The training and the test pairs.
    pub fn data(&self, folder: Option<&Path>) -> Result<[Pairs<f64, N>; 2], DataError> {
        if let Some(folder) = folder {
            let read = |part: &str| Pairs::read(folder.join(format!("{}.{part}.csv", self.name)));
            return Ok([read("train")?, read("test")?]);
        }
        let (mut rng, mut last) = (Xoshiro256PlusPlus::seed_from_u64(0), None);
        let mut pair = |_| {
            let input = match self.sampling {
                Sampling::Box(low, high) => {
                    State::from_fn(|i| rng.random_range(low[i / N][i % N]..high[i / N][i % N]))
                }
                Sampling::Orbit(start) => last.unwrap_or(start.into()),
            };
            (input, *last.insert((self.map)(input)))
        };
        Ok([
            Pairs::collect((0..self.pairs[0]).map(&mut pair))?,
            Pairs::collect((0..self.pairs[1]).map(pair))?,
        ])
    }
}

/// The flow of a vector field, by classical Runge–Kutta steps with an error of about 1e-11.
fn flow<const N: usize>(
    field: impl Fn(f64, State<f64, N>) -> State<f64, N>,
    duration: f64,
    start: State<f64, N>,
) -> State<f64, N> {
    let steps = (duration / 0.004).ceil();
    let h = duration / steps;
    (0..steps as u32).map(|i| f64::from(i) * h).fold(start, |z, t| {
        let k1 = field(t, z);
        let k2 = field(t + h / 2.0, z + k1 * (h / 2.0));
        let k3 = field(t + h / 2.0, z + k2 * (h / 2.0));
        z + (k1 + (k2 + k3) * 2.0 + field(t + h, z + k3 * h)) * (h / 6.0)
    })
}

fn polar(z: State<f64, 1>) -> State<f64, 1> {
    State::new([z[1].cos()], [z[1].sin()]) * (2.0 * z[0]).sqrt()
}

fn double_pendulum(_: f64, z: State<f64, 2>) -> State<f64, 2> {
    let [[q1, q2], [p1, p2]] = z.into();
    let (s, c) = (q1 - q2).sin_cos();
    let d = 1.0 + s * s;
    let torque = p1 * p2 * s / d - (p1 * p1 + 2.0 * p2 * p2 - 2.0 * p1 * p2 * c) * s * c / (d * d);
    State::new([(p1 - p2 * c) / d, (2.0 * p2 - p1 * c) / d], [-2.0 * q1.sin() - torque, torque - q2.sin()])
}

fn henon_heiles(_: f64, z: State<f64, 2>) -> State<f64, 2> {
    let (x, y) = (z[0], z[1]);
    State::new(z.p, [-x - 2.0 * x * y, y * y - x * x - y])
}

fn driven_pendulum(t: f64, z: State<f64, 1>) -> State<f64, 1> {
    let drive = 0.5 * (0.3 * (2.0 * t).sin() + 0.7 * (3.0 * t).sin());
    State::new([z[1] - drive * z[0]], [drive * z[1] - 0.25 * z[0].sin()])
}

pub const PENDULUM: Problem<1> = Problem {
    name: "pendulum",
    map: |z| flow(|_, z| State::new(z.p, [-z[0].sin()]), 0.1, z),
    is_flow: true,
    sampling: Sampling::Orbit([[1.0], [0.0]]),
    pairs: [40, 100],
};

pub const DOUBLE_PENDULUM: Problem<2> = Problem {
    name: "double_pendulum",
    map: |z| flow(double_pendulum, 0.75, z),
    is_flow: true,
    sampling: Sampling::Orbit([[3.0 * PI / 7.0, 3.0 * PI / 8.0], [0.0; 2]]),
    pairs: [200, 100],
};

pub const HENON_HEILES: Problem<2> = Problem {
    name: "henon_heiles",
    map: |z| flow(henon_heiles, 0.5, z),
    is_flow: true,
    sampling: Sampling::Box([[-0.5; 2]; 2], [[0.5; 2]; 2]),
    pairs: [1000; 2],
};

pub const POINCARE: Problem<1> = Problem {
    name: "poincare",
    map: |z| flow(driven_pendulum, 2.0 * PI, z),
    is_flow: true,
    sampling: Sampling::Box([[-1.0], [-0.5]], [[1.0], [0.5]]),
    pairs: [1000; 2],
};

pub const POLAR_WIDE: Problem<1> = Problem {
    name: "polar_wide",
    map: polar,
    is_flow: false,
    sampling: Sampling::Box([[0.5], [0.0]], [[1.5], [1.5 * PI]]),
    pairs: [1000; 2],
};

pub const POLAR_NARROW: Problem<1> =
    Problem { name: "polar_narrow", sampling: Sampling::Box([[0.0]; 2], [[1.0]; 2]), ..POLAR_WIDE };
