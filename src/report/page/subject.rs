//! The network and its data as rows of f64, so that the rest of the page is compiled only once.

use std::f64::consts::TAU;
use std::marker::PhantomData;

use crate::data::Origin;
use crate::fit::{Constant, Report};
use crate::layout::{Layout, Role};
use crate::verdict::{centre_and_spread, evenly};
use crate::{Network, Pairs, Real, State, SymplecticMap};

/// The pairs that fix the data's ranges and spreads.
const SURVEYED: usize = 20_000;

pub(super) fn state<T: Real, const N: usize>(z: &[f64]) -> State<T, N> {
    State::from_fn(|i| T::of(z[i]))
}

fn numbers<T: Real, const N: usize>(z: State<T, N>) -> Vec<f64> {
    z.iter().map(T::to_f64).collect()
}

/// A family of maps.
pub(super) trait Map {
    fn forward(&self, z: &[f64], parameters: &[f64]) -> Vec<f64>;
    fn inverse(&self, z: &[f64], parameters: &[f64]) -> Vec<f64>;
    /// J v.
    fn tangent(&self, z: &[f64], v: &[f64], parameters: &[f64]) -> Vec<f64>;
    fn precision(&self) -> &'static str;
}

pub(super) struct Learned<'a, M, T, const N: usize, const K: usize>(&'a M, PhantomData<T>);

impl<'a, M: Network<T, N, K>, T: Real, const N: usize, const K: usize> Learned<'a, M, T, N, K> {
    pub(super) fn new(net: &'a M) -> Self {
        Self(net, PhantomData)
    }

    fn at(&self, parameters: &[f64]) -> impl SymplecticMap<T, N> + use<'a, M, T, N, K> {
        self.0.at(std::array::from_fn(|k| T::of(parameters[k])))
    }
}

impl<M: Network<T, N, K>, T: Real, const N: usize, const K: usize> Map for Learned<'_, M, T, N, K> {
    fn forward(&self, z: &[f64], parameters: &[f64]) -> Vec<f64> {
        numbers(self.at(parameters).forward(state(z)))
    }

    fn inverse(&self, z: &[f64], parameters: &[f64]) -> Vec<f64> {
        numbers(self.at(parameters).inverse(state(z)))
    }

    fn tangent(&self, z: &[f64], v: &[f64], parameters: &[f64]) -> Vec<f64> {
        numbers(self.at(parameters).tangent(state(z), state(v)).1)
    }

    fn precision(&self) -> &'static str {
        std::any::type_name::<T>()
    }
}

pub(super) struct Pair {
    pub(super) input: Vec<f64>,
    pub(super) target: Vec<f64>,
    pub(super) parameters: Vec<f64>,
}

pub(super) trait Data {
    fn count(&self) -> usize;
    fn pair(&self, i: usize) -> Pair;
    /// Whether there is a pair after pair `i` that starts where it ends.
    fn goes_on(&self, i: usize) -> bool;
    fn account(&self) -> &Origin;

    /// Up to `most` pairs, spread over the data.
    fn sample(&self, most: usize) -> Vec<Pair> {
        evenly(self.count(), most).map(|i| self.pair(i)).collect()
    }
}

impl<T: Real, const N: usize, const K: usize> Data for Pairs<T, N, K> {
    fn count(&self) -> usize {
        self.len()
    }

    fn pair(&self, i: usize) -> Pair {
        let parameters = self.parameters()[i].map(T::to_f64).to_vec();
        Pair { input: numbers(self.inputs()[i]), target: numbers(self.targets()[i]), parameters }
    }

    fn goes_on(&self, i: usize) -> bool {
        self.inputs().get(i + 1) == Some(&self.targets()[i])
    }

    fn account(&self) -> &Origin {
        self.origin()
    }
}

type Observable<'a> = Box<dyn Fn(&[f64]) -> f64 + 'a>;

pub(super) struct Invariant<'a> {
    pub(super) name: String,
    pub(super) value: Observable<'a>,
}

pub(super) struct Subject<'a> {
    pub(super) map: Box<dyn Map + 'a>,
    pub(super) layout: Layout<'static>,
    pub(super) weights: usize,
    /// The values of formulas' constants and `Damp`'s rates, for want of a fit's own [`Constant`]s.
    constants: Vec<String>,
    pub(super) angles: Vec<usize>,
    pub(super) training: &'a dyn Data,
    pub(super) test: Option<&'a dyn Data>,
    /// Of each component in the training data: the mean, or for an angle the mean direction.
    centres: Vec<f64>,
    /// Of each component in the training data: the standard deviation, which is 0 for a constant.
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
    pub(super) fn new(
        map: Box<dyn Map + 'a>,
        layout: Layout<'static>,
        weight: &dyn Fn(usize) -> f64,
        weights: usize,
        training: &'a dyn Data,
    ) -> Self {
        let origin = training.account();
        let size = training.pair(0).input.len();
        let states: Vec<_> =
            training.sample(SURVEYED).into_iter().flat_map(|p| [p.input, p.target]).collect();
        let angles: Vec<_> = layout.angle_indices().collect();
        let describe = |i: usize| {
            let mut column: Vec<_> = states.iter().map(|z| z[i]).collect();
            if !angles.contains(&i) {
                return centre_and_spread(&column);
            }
            let sum = |f: fn(f64) -> f64| column.iter().map(|&x| f(x)).sum::<f64>();
            // A multiple of π that puts the cut where data are sparse, and keeps the data's own convention.
            let direction = if sum(f64::cos) < -0.2 * column.len() as f64 { TAU / 2.0 } else { 0.0 };
            column.iter_mut().for_each(|x| *x = direction + around(*x - direction));
            (direction, centre_and_spread(&column).1)
        };
        let (centres, spreads) = (0..size).map(describe).unzip();
        let plain_name = |i: usize| match (size, ["q", "p"][2 * i / size]) {
            (2, half) => half.to_owned(),
            (_, half) => format!("{half}{}", i % (size / 2) + 1),
        };
        let named = layout.tensors().filter(|tensor| matches!(tensor.role, Role::Rate | Role::Constant(_)));
        let file = origin.source().and_then(|path| std::path::Path::new(path).file_name());
        Self {
            constants: named
                .map(|tensor| format!("{} = {:.6e}", tensor.name(), weight(tensor.offset)))
                .collect(),
            title: file.map_or("A learned symplectic map".into(), |name| name.to_string_lossy().into_owned()),
            names: origin.names().map_or_else(|| (0..size).map(plain_name).collect(), <[_]>::to_vec),
            notes: origin.notes().to_vec(),
            test: None,
            fit: None,
            losses: &[],
            invariants: Vec::new(),
            all_residuals: false,
            map,
            layout,
            weights,
            angles,
            training,
            centres,
            spreads,
        }
    }

    pub(super) fn planes(&self) -> usize {
        self.spreads.len() / 2
    }

    /// The training data and any test data, with their names.
    pub(super) fn sets(&self) -> impl Iterator<Item = (&'static str, &'a dyn Data)> + use<'a> {
        [("training", self.training)].into_iter().chain(self.test.map(|test| ("test", test)))
    }

    pub(super) fn constants(&self) -> Vec<String> {
        self.fit.map_or_else(
            || self.constants.clone(),
            |fit| fit.constants.iter().map(Constant::to_string).collect(),
        )
    }

    /// a − b, the short way round for an angle.
    pub(super) fn difference(&self, a: &[f64], b: &[f64]) -> Vec<f64> {
        let mut difference: Vec<_> = a.iter().zip(b).map(|(a, b)| a - b).collect();
        self.angles.iter().for_each(|&i| difference[i] = around(difference[i]));
        difference
    }

    /// The learned image minus the true one.
    pub(super) fn residual(&self, pair: &Pair) -> Vec<f64> {
        self.difference(&self.map.forward(&pair.input, &pair.parameters), &pair.target)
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
        self.angles.iter().for_each(|&i| z[i] = self.centres[i] + around(z[i] - self.centres[i]));
        z
    }
}

fn around(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}
