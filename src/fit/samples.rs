//! The data in f64, free of type parameters.

use symplecto_runtime::layout::Layout;

use super::problem::Span;

pub struct Samples {
    /// For each sample its input, its target and the family's parameters.
    pub numbers: Vec<f64>,
    /// 2N.
    pub width: usize,
    /// K.
    pub parameters: usize,
    /// The positions that are angles.
    pub angles: Vec<usize>,
    /// The samples of each trajectory. Pairs have none.
    pub orbits: Vec<Span>,
    /// Whether trajectories are phases of the same motion, so that one says nothing new about another.
    pub interleaved: bool,
}

impl Samples {
    pub fn of_pairs(numbers: Vec<f64>, planes: usize, parameters: usize, layout: &Layout) -> Self {
        let angles = layout.angle_indices().collect();
        Self { numbers, width: 2 * planes, parameters, angles, orbits: Vec::new(), interleaved: false }
    }

    /// Joins the pairs into trajectories of these lengths.
    pub fn in_orbits(self, lengths: &[usize], interleaved: bool) -> Self {
        let ends = lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        });
        Self { orbits: ends.collect(), interleaved, ..self }
    }

    fn stride(&self) -> usize {
        2 * self.width + self.parameters
    }

    pub fn len(&self) -> usize {
        self.numbers.len() / self.stride()
    }

    pub fn row(&self, sample: usize) -> &[f64] {
        &self.numbers[sample * self.stride()..][..self.stride()]
    }

    pub fn input(&self, sample: usize) -> &[f64] {
        &self.row(sample)[..self.width]
    }

    pub fn target(&self, sample: usize) -> &[f64] {
        &self.row(sample)[self.width..2 * self.width]
    }

    pub fn family(&self, sample: usize) -> &[f64] {
        &self.row(sample)[2 * self.width..]
    }
}
