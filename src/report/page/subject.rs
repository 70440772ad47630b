//! The network and its data, as the page reads them.

use std::borrow::Cow;
use std::f64::consts::PI;

use crate::Dataset;
use crate::fit::{Constant, Report};
use crate::model::{BatchMap, Model};
use crate::numerics::circle;
use crate::numerics::statistics::{Summary, evenly};

/// The pairs that fix the data's ranges and spreads.
const SURVEYED: usize = 20_000;

pub(super) struct Pair {
    pub(super) input: Vec<f64>,
    pub(super) target: Vec<f64>,
    pub(super) parameters: Vec<f64>,
}

/// The training or the test data.
#[derive(Clone, Copy)]
pub(super) struct Set<'a> {
    pub(super) name: &'static str,
    pub(super) data: &'a Dataset,
    /// In rising order.
    pub(super) set_aside: &'a [usize],
}

impl Set<'_> {
    pub(super) fn pair(&self, i: usize) -> Pair {
        let data = self.data;
        Pair {
            input: data.input(i).to_vec(),
            target: data.target(i).to_vec(),
            parameters: data.parameters(i).to_vec(),
        }
    }

    pub(super) fn is_kept(&self, i: usize) -> bool {
        self.set_aside.binary_search(&i).is_err()
    }

    /// Whether there is a pair after pair `i` that starts where it ends, and both are kept.
    pub(super) fn goes_on(&self, i: usize) -> bool {
        let data = self.data;
        i + 1 < data.len() && data.input(i + 1) == data.target(i) && self.is_kept(i) && self.is_kept(i + 1)
    }

    /// Up to `most` of the pairs that are kept, spread over the data. There is at least one.
    pub(super) fn kept(&self, most: usize) -> Vec<usize> {
        let kept = Vec::from_iter(evenly(self.data.len(), most).filter(|&i| self.is_kept(i)));
        if kept.is_empty() { vec![0] } else { kept }
    }

    pub(super) fn sample(&self, most: usize) -> Vec<Pair> {
        self.kept(most).into_iter().map(|i| self.pair(i)).collect()
    }
}

type Observable<'a> = Box<dyn Fn(&[f64]) -> f64 + 'a>;

pub(super) struct Invariant<'a> {
    pub(super) name: String,
    pub(super) value: Observable<'a>,
}

pub(super) struct Subject<'a> {
    pub(super) model: Box<dyn Model + 'a>,
    pub(super) weights: Vec<f64>,
    pub(super) angles: Vec<usize>,
    pub(super) training: Cow<'a, Dataset>,
    pub(super) test: Option<Cow<'a, Dataset>>,
    /// Of each component in the training data: the mean, or for an angle the mean direction.
    pub(super) centres: Vec<f64>,
    /// Of each component in the training data: the robust standard deviation, which is 0 for a constant.
    pub(super) spreads: Vec<f64>,
    pub(super) title: String,
    pub(super) names: Vec<String>,
    pub(super) notes: Vec<String>,
    pub(super) fit: Option<&'a Report>,
    pub(super) losses: &'a [f64],
    pub(super) invariants: Vec<Invariant<'a>>,
    pub(super) all_residuals: bool,
}

impl<'a> Subject<'a> {
    pub(super) fn new(model: Box<dyn Model + 'a>, training: Cow<'a, Dataset>) -> Self {
        let (origin, size) = (training.origin(), 2 * training.planes());
        let angles: Vec<_> = model.layout().angle_indices().collect();
        let describe = |i: usize| {
            let pairs = evenly(training.len(), SURVEYED);
            let mut column =
                Vec::from_iter(pairs.flat_map(|pair| [training.input(pair)[i], training.target(pair)[i]]));
            if !angles.contains(&i) {
                let Summary { mean, spread } = Summary::robust(&column, 1e-14);
                return (mean, spread);
            }
            // A multiple of π that puts the cut where data are sparse, and keeps the data's own convention.
            let (direction, length) = circle::mean(&column);
            let centre = if length * direction.cos() < -0.2 { PI } else { 0.0 };
            column.iter_mut().for_each(|x| *x = centre + circle::shortest(*x - centre));
            (centre, Summary::robust(&column, 1e-14).spread)
        };
        let (centres, spreads) = (0..size).map(describe).unzip();
        let file = origin.source().and_then(|path| std::path::Path::new(path).file_name());
        Self {
            title: file.map_or("A learned symplectic map".into(), |name| name.to_string_lossy().into_owned()),
            names: (0..size).map(|c| origin.name(c, size / 2)).collect(),
            notes: origin.notes().to_vec(),
            test: None,
            fit: None,
            losses: &[],
            invariants: Vec::new(),
            all_residuals: false,
            weights: model.weights(),
            model,
            angles,
            training,
            centres,
            spreads,
        }
    }

    pub(super) fn planes(&self) -> usize {
        self.spreads.len() / 2
    }

    /// The training data, and any test data.
    pub(super) fn sets(&self) -> impl Iterator<Item = Set<'_>> {
        let of_these = self.fit.filter(|fit| fit.pairs == self.training.len());
        let set_aside = of_these.map_or(&[][..], |fit| &fit.set_aside);
        let test = self.test.as_deref().map(|data| Set { name: "test", data, set_aside: &[] });
        [Set { name: "training", data: &self.training, set_aside }].into_iter().chain(test)
    }

    pub(super) fn training(&self) -> Set<'_> {
        self.sets().next().expect("there is training data")
    }

    /// The constants of formulas and the rates of `Damp`.
    pub(super) fn constants(&self) -> Vec<String> {
        if let Some(fit) = self.fit {
            return fit.constants.iter().map(Constant::to_string).collect();
        }
        let named = self.model.layout().tensors().filter(|tensor| tensor.scalar_name().is_some());
        named.map(|tensor| format!("{} = {:.6e}", tensor.name(), self.weights[tensor.offset])).collect()
    }

    pub(super) fn map(&self) -> Box<dyn BatchMap + '_> {
        self.model.with_weights(&self.weights)
    }

    /// The learned images of these pairs' inputs.
    pub(super) fn images(&self, pairs: &[Pair]) -> Vec<Vec<f64>> {
        let mut states = Vec::from_iter(pairs.iter().flat_map(|pair| &pair.input).copied());
        self.map()
            .apply(&mut states, &Vec::from_iter(pairs.iter().flat_map(|pair| &pair.parameters).copied()));
        states.chunks_exact(self.spreads.len()).map(<[_]>::to_vec).collect()
    }

    /// a − b, the short way round for an angle.
    pub(super) fn difference(&self, a: &[f64], b: &[f64]) -> Vec<f64> {
        let mut difference: Vec<_> = a.iter().zip(b).map(|(a, b)| a - b).collect();
        self.angles.iter().for_each(|&i| difference[i] = circle::shortest(difference[i]));
        difference
    }

    /// The learned images minus the true ones.
    pub(super) fn residuals(&self, pairs: &[Pair]) -> Vec<Vec<f64>> {
        self.images(pairs)
            .iter()
            .zip(pairs)
            .map(|(image, pair)| self.difference(image, &pair.target))
            .collect()
    }

    /// The root mean square of a deviation, with each component in units of the data's spread.
    pub(super) fn relative(&self, deviation: &[f64]) -> f64 {
        let scaled =
            deviation.iter().zip(&self.spreads).filter(|(_, spread)| **spread > 0.0).map(|(x, s)| x / s);
        let (sum, count) = scaled.fold((0.0, 0.0), |(sum, count), x| (sum + x * x, count + 1.0));
        let size = f64::sqrt(sum / f64::max(count, 1.0));
        if size.is_nan() { f64::INFINITY } else { size }
    }

    /// The state with each angle within π of the data's centre.
    pub(super) fn wrapped(&self, mut z: Vec<f64>) -> Vec<f64> {
        self.angles.iter().for_each(|&i| z[i] = self.centres[i] + circle::shortest(z[i] - self.centres[i]));
        z
    }
}
