//! A step that holds a user's own exact maps beside the network.

use std::marker::PhantomData;

use super::problem::Stage;
use crate::model::{BatchMap, read_batch, write_states};
use crate::{Real, SymplecticMap};

/// One step of the data, as a sequence of the network and exact maps. What is listed first acts first.
///
/// [`Fit::run_composed`](super::Fit::run_composed) trains the network through the exact maps, with their
/// [`SymplecticMap::jacobian`]. The network may appear more than once.
#[must_use]
pub struct Composition<'a, T, const N: usize, const K: usize = 0> {
    /// `None` is the network.
    stages: Vec<Option<Box<dyn BatchMap + Sync + 'a>>>,
    precision: PhantomData<T>,
}

impl<'a, T: Real, const N: usize, const K: usize> Composition<'a, T, N, K> {
    /// No stage yet.
    pub fn new() -> Self {
        Self { stages: Vec::new(), precision: PhantomData }
    }

    /// Appends the network that is being fitted.
    pub fn network(mut self) -> Self {
        self.stages.push(None);
        self
    }

    /// Appends an exact map.
    pub fn exact(self, map: &'a (impl SymplecticMap<T, N> + Sync)) -> Self {
        self.exact_at(move |_| map)
    }

    /// Appends an exact map that depends on the family's parameters, as in `exact_at(|[h]| Drift(h / 2.0))`.
    pub fn exact_at<M: SymplecticMap<T, N>>(mut self, member: impl Fn([T; K]) -> M + Sync + 'a) -> Self {
        self.stages.push(Some(Box::new(Exact::<T, N, K, _>(member, PhantomData))));
        self
    }

    pub(super) fn stages(&self) -> Vec<Stage<'_>> {
        self.stages.iter().map(|stage| stage.as_deref().map_or(Stage::Network, Stage::Exact)).collect()
    }
}

impl<T: Real, const N: usize, const K: usize> Default for Composition<'_, T, N, K> {
    fn default() -> Self {
        Self::new()
    }
}

struct Exact<T, const N: usize, const K: usize, F>(F, PhantomData<T>);

impl<T: Real, const N: usize, const K: usize, M: SymplecticMap<T, N>, F: Fn([T; K]) -> M> BatchMap
    for Exact<T, N, K, F>
{
    fn apply(&self, states: &mut [f64], family: &[f64]) {
        let (mut batch, parameters) = read_batch::<T, N, K>(states, family);
        // A user's map may iterate until it converges, so it is not shown a lost particle.
        let alive = batch.iter_mut().zip(parameters).filter(|(z, _)| z.is_finite());
        alive.for_each(|(z, mu)| *z = self.0(mu).forward(*z));
        write_states(&batch, states);
    }

    fn linearise(&self, states: &[f64], family: &[f64], by_state: &mut [f64], _: &mut [f64]) {
        let (batch, parameters) = read_batch::<T, N, K>(states, family);
        for ((z, mu), matrix) in batch.into_iter().zip(parameters).zip(by_state.chunks_exact_mut(4 * N * N)) {
            let jacobian = z.is_finite().then(|| self.0(mu).jacobian(z));
            for (i, entry) in matrix.iter_mut().enumerate() {
                *entry = jacobian.as_ref().map_or(f64::NAN, |j| j[(i / (2 * N), i % (2 * N))].to_f64());
            }
        }
    }

    fn pullback(&self, states: &[f64], family: &[f64], cotangents: &mut [f64], _: &mut [f64]) {
        let mut matrices = vec![0.0; states.len() * 2 * N];
        self.linearise(states, family, &mut matrices, &mut []);
        for (cotangent, matrix) in cotangents.chunks_exact_mut(2 * N).zip(matrices.chunks_exact(4 * N * N)) {
            let column = |j: usize| (0..2 * N).map(|i| cotangent[i] * matrix[i * 2 * N + j]).sum();
            let pulled: Vec<f64> = (0..2 * N).map(column).collect();
            cotangent.copy_from_slice(&pulled);
        }
    }
}
