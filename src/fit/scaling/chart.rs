//! The solver's coordinates x, in which every weight and the data are of size 1, and the map θ(x).

use rand::{Rng, RngExt};

/// Part of a bias that cancels an offset of the data: `factor` times one or two other weights.
#[derive(Clone, Copy)]
pub struct Term {
    pub bias: usize,
    pub factor: f64,
    pub weight: usize,
    pub times: Option<usize>,
}

impl Term {
    fn value(&self, theta: &[f64]) -> f64 {
        self.factor * theta[self.weight] * self.times.map_or(1.0, |other| theta[other])
    }
}

/// How a new start draws a coordinate.
#[derive(Clone, Copy, PartialEq)]
pub enum Draw {
    /// A normal variate of this standard deviation.
    Normal(f64),
    /// The same for a weight that its potential is proportional to.
    Amplitude(f64),
    /// A uniform variate within this distance of 0.
    Uniform(f64),
    /// Its origin: it is a named constant. Nothing pulls it towards its start.
    Given,
}

/// One coordinate: θ[weight] = origin + scale × x + terms.
#[derive(Clone, Copy)]
pub struct Axis {
    pub weight: usize,
    pub origin: f64,
    pub scale: f64,
    pub draw: Draw,
}

/// θ(x). A weight without an axis is its base value plus its terms.
#[derive(Clone)]
pub struct Chart {
    pub base: Vec<f64>,
    pub axes: Vec<Axis>,
    /// Each term comes after those of the weights that it reads.
    pub terms: Vec<Term>,
}

impl Chart {
    pub fn len(&self) -> usize {
        self.axes.len()
    }

    /// Whether it trains more than named constants.
    pub fn learns(&self) -> bool {
        self.axes.iter().any(|axis| axis.draw != Draw::Given)
    }

    /// The coordinates of a new start.
    pub fn draw(&self, rng: &mut impl Rng) -> Vec<f64> {
        let mut uniform = || rng.random_range(-1.0..1.0);
        let draw = |axis: &Axis| match axis.draw {
            Draw::Normal(deviation) | Draw::Amplitude(deviation) => {
                deviation * (uniform() + uniform() + uniform())
            }
            Draw::Uniform(reach) => reach * uniform(),
            Draw::Given => 0.0,
        };
        self.axes.iter().map(draw).collect()
    }

    /// The same with every potential at 0, to refine a map that is there. Fine detail takes sharper ridges and neurons.
    #[cfg(feature = "dynamic")]
    pub fn draw_neutral(&self, rng: &mut impl Rng) -> Vec<f64> {
        let neutral =
            |(x, axis): (f64, &Axis)| if matches!(axis.draw, Draw::Amplitude(_)) { 0.0 } else { 2.0 * x };
        self.draw(rng).into_iter().zip(&self.axes).map(neutral).collect()
    }

    pub fn theta(&self, x: &[f64]) -> Vec<f64> {
        let mut theta = self.base.clone();
        self.axes.iter().zip(x).for_each(|(axis, x)| theta[axis.weight] = axis.origin + axis.scale * x);
        for term in &self.terms {
            theta[term.bias] += term.value(&theta);
        }
        theta
    }

    /// Moves the base so that the chart passes through `theta`, and gives the coordinates there.
    pub fn pass_through(&mut self, theta: &[f64]) -> Vec<f64> {
        self.base = theta.to_vec();
        self.terms.iter().for_each(|term| self.base[term.bias] -= term.value(theta));
        self.axes.iter().map(|axis| (self.base[axis.weight] - axis.origin) / axis.scale).collect()
    }

    /// The derivative of θ(x) where it has the value `theta`.
    pub fn tangent(&self, theta: &[f64]) -> Tangent {
        // A weight that is neither trained nor a bias passes nothing on.
        let mut passes = vec![false; theta.len()];
        self.axes.iter().for_each(|axis| passes[axis.weight] = true);
        self.terms.iter().for_each(|term| passes[term.bias] = true);
        let mut links = Vec::new();
        for &Term { bias, factor, weight, times } in self.terms.iter().rev() {
            links.push((weight, bias, factor * times.map_or(1.0, |other| theta[other])));
            links.extend(times.map(|other| (other, bias, factor * theta[weight])));
        }
        links.retain(|&(weight, _, slope)| passes[weight] && slope != 0.0);
        Tangent { axes: self.axes.iter().map(|axis| (axis.weight, axis.scale)).collect(), links }
    }
}

/// ∂θ/∂x.
pub struct Tangent {
    /// Each coordinate's weight and scale.
    axes: Vec<(usize, f64)>,
    /// (weight, bias, ∂bias/∂weight), in reverse order.
    links: Vec<(usize, usize, f64)>,
}

impl Tangent {
    /// Writes `factor` times the gradient in x, given the one in θ, which it uses as scratch.
    pub fn pull(&self, by_theta: &mut [f64], factor: f64, by_x: &mut [f64]) {
        for &(weight, bias, slope) in &self.links {
            by_theta[weight] += slope * by_theta[bias];
        }
        for (out, &(weight, scale)) in by_x.iter_mut().zip(&self.axes) {
            *out = factor * scale * by_theta[weight];
        }
    }
}
