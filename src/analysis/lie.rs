//! The Lie operator L of a Hamiltonian, on power series: Lg is the rate at which g changes along its flow.

use super::Result;
use super::linear::{dot, largest};
use super::map::Stop;
use super::monomials::Space;
use super::series::{Series, add_scaled, scaled};

/// No series of exp(L) that is worth summing has more terms than this, beyond the order.
const TERMS: usize = 60;
/// The most directions that a solution is built from.
const DIRECTIONS: usize = 200;

pub struct Lie<'a> {
    space: &'a Space,
    /// (∂H/∂p, −∂H/∂q).
    field: Vec<Series>,
    /// The unit of time is taken in this many steps, so that no term of a series is much larger than its sum.
    steps: usize,
    stop: Stop<'a>,
}

impl<'a> Lie<'a> {
    pub fn new(space: &'a Space, hamiltonian: &[f64], steps: usize, stop: Stop<'a>) -> Self {
        let n = space.monomials.variables / 2;
        let rate = |v: usize| {
            scaled(if v < n { 1.0 } else { -1.0 }, &space.derivative(hamiltonian, (v + n) % (2 * n)))
        };
        Self { space, field: (0..2 * n).map(rate).collect(), steps, stop }
    }

    /// The solution at time 1 of ġ = Lg + `source`: e^L `start` + φ(L) `source`, with φ(x) = (eˣ − 1)/x. It is NaN if
    /// the flow is too fast for its series.
    pub fn evolve(&self, start: Series, source: &[f64]) -> Result<Series> {
        let (space, mut sum) = (self.space, start);
        'steps: for _ in 0..self.steps {
            let mut term = sum.clone();
            for k in 1..TERMS + space.order() {
                self.stop.check()?;
                let mut rate = if k == 1 { source.to_vec() } else { Vec::new() };
                for (v, field) in self.field.iter().enumerate() {
                    space.add_product(&mut rate, field, &space.derivative(&term, v));
                }
                term = scaled(1.0 / (k * self.steps) as f64, &rate);
                add_scaled(&mut sum, 1.0, &term);
                if sizes(space, &term)
                    .zip(sizes(space, &sum))
                    .all(|(term, sum)| term <= f64::EPSILON / 4.0 * sum)
                {
                    continue 'steps;
                }
            }
            return Ok(vec![f64::NAN; space.len()]);
        }
        Ok(sum)
    }

    /// The g whose mean φ(L) g along the flow is `mean`, to six digits. H is quadratic, so L keeps each degree apart.
    ///
    /// It takes the least residual in a growing Krylov space, which needs no matrix and no eigenvectors.
    pub fn solve(&self, mean: &[f64]) -> Result<Series> {
        let space = self.space;
        let sizes = Vec::from_iter(sizes(space, mean).map(|size| size.max(f64::MIN_POSITIVE)));
        let size = |i: usize| sizes[usize::from(space.degrees[i])];
        let mut residual = Vec::from_iter((0..space.len()).map(|i| mean[i] / size(i)));
        let (mut solution, mut directions) = (space.constant(0.0), Vec::<(Series, Series)>::new());
        while dot(&residual, &residual) > 1e-12 && directions.len() < DIRECTIONS {
            let mut direction = directions.last().map_or(&residual, |(_, image)| image).clone();
            let mut image = self.evolve(space.constant(0.0), &direction)?;
            for (earlier, its_image) in &directions {
                let along = dot(its_image, &image);
                add_scaled(&mut image, -along, its_image);
                add_scaled(&mut direction, -along, earlier);
            }
            let factor = dot(&image, &image).sqrt().recip();
            let (direction, image) = (scaled(factor, &direction), scaled(factor, &image));
            let along = dot(&image, &residual);
            add_scaled(&mut solution, along, &direction);
            add_scaled(&mut residual, -along, &image);
            directions.push((direction, image));
        }
        Ok((0..space.len()).map(|i| solution[i] * size(i)).collect())
    }
}

/// The largest coefficient of each degree.
pub fn sizes<'a>(space: &'a Space, series: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    (0..=space.order()).map(|degree| largest(series[space.monomials.of_degree(degree)].iter().copied()))
}
