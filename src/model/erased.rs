//! A network's kernels as a model. Little else on the host is compiled for each network.

use std::cell::{RefCell, RefMut};

use symplecto_runtime::training::JacobianRows;

use super::{BatchMap, BlockUse, Model, Precision};
use crate::Real;
use crate::layout::Layout;
use crate::numerics::precision::{narrow, widen, widen_into};
use crate::train::Kernels;

/// Turns the kernel's entries, whose samples lie side by side, into rows.
fn transpose<T: Real>(rows: JacobianRows<'_, T>, width: usize, by_state: &mut [f64], by_weight: &mut [f64]) {
    let copy = |entries: &[T], lane: usize, row: &mut [f64]| {
        row.iter_mut()
            .zip(entries.chunks_exact(rows.width))
            .for_each(|(out, entry)| *out = entry[lane].to_f64());
    };
    let weights = rows.by_weight.len() / rows.width;
    for lane in 0..rows.count {
        let row = (rows.first + lane) * width + rows.component;
        copy(rows.by_weight, lane, &mut by_weight[row * weights..][..weights]);
        copy(rows.by_q, lane, &mut by_state[row * width..][..width / 2]);
        copy(rows.by_p, lane, &mut by_state[row * width + width / 2..][..width / 2]);
    }
}

/// The network that has these kernels and weights.
pub fn of<'a, T: Real>(kernels: impl Kernels<T> + 'a, weights: &'a [T]) -> Box<dyn Model + 'a> {
    Box::new(Erased { kernels, weights })
}

struct Erased<'a, T, K> {
    kernels: K,
    weights: &'a [T],
}

impl<T: Real, K: Kernels<T>> Model for Erased<'_, T, K> {
    fn layout(&self) -> Layout<'_> {
        self.kernels.layout()
    }

    fn planes(&self) -> usize {
        self.kernels.planes()
    }

    fn is_unoptimised(&self) -> bool {
        self.kernels.is_unoptimised()
    }

    fn precision(&self) -> Precision {
        Precision::of::<T>()
    }

    fn weights(&self) -> Vec<f64> {
        widen(self.weights)
    }

    fn blocks(&self, parameters: &[f64]) -> Vec<BlockUse> {
        let (mut uses, parameters) = (Vec::new(), &parameters[..self.layout().parameters.len()]);
        self.kernels.survey(self.weights, &narrow(parameters), &mut |block| {
            uses.push(BlockUse { kind: block.kind, factor: block.factor, fields: block.fields.to_vec() });
        });
        uses
    }

    fn with_weights(&self, weights: &[f64]) -> Box<dyn BatchMap + '_> {
        Box::new(Map { kernels: &self.kernels, weights: narrow(weights), scratch: RefCell::default() })
    }

    fn inverse(&self, state: &[f64], parameters: &[f64]) -> Vec<f64> {
        let (mut state, parameters) = (narrow(state), &parameters[..self.layout().parameters.len()]);
        self.kernels.preimage(self.weights, &mut state, &narrow(parameters));
        widen(&state)
    }
}

struct Map<'a, T, K> {
    kernels: &'a K,
    weights: Vec<T>,
    scratch: RefCell<Vec<T>>,
}

impl<T: Real, K: Kernels<T>> Map<'_, T, K> {
    /// The states, and the family's parameters for each.
    fn read(&self, states: &[f64], parameters: &[f64]) -> (Vec<T>, Vec<T>) {
        let (count, k) = (states.len() / (2 * self.kernels.planes()), self.kernels.layout().parameters.len());
        (narrow(states), narrow(&parameters[..count * k]))
    }

    /// The scratch, of the length that the first caller asks for. Each map serves one kind of call.
    fn scratch(&self, length: fn(&K, &[T]) -> usize) -> RefMut<'_, Vec<T>> {
        let mut scratch = self.scratch.borrow_mut();
        if scratch.is_empty() {
            *scratch = vec![T::zero(); length(self.kernels, &self.weights)];
        }
        scratch
    }
}

impl<T: Real, K: Kernels<T>> BatchMap for Map<'_, T, K> {
    fn apply(&self, states: &mut [f64], parameters: &[f64]) {
        let (mut batch, parameters) = self.read(states, parameters);
        self.kernels.images(&self.weights, &mut batch, &parameters);
        widen_into(&batch, states);
    }

    fn linearise(&self, states: &[f64], parameters: &[f64], by_state: &mut [f64], by_weight: &mut [f64]) {
        let ((batch, parameters), width) = (self.read(states, parameters), 2 * self.kernels.planes());
        let visit = &mut |rows: JacobianRows<'_, T>| transpose(rows, width, by_state, by_weight);
        self.kernels.jacobian_rows(
            &self.weights,
            &batch,
            &parameters,
            &mut self.scratch(K::rows_scratch),
            visit,
        );
    }

    fn pullback(&self, states: &[f64], parameters: &[f64], cotangents: &mut [f64], gradient: &mut [f64]) {
        let ((batch, parameters), mut scratch) =
            (self.read(states, parameters), self.scratch(K::gradient_scratch));
        // Weighted residuals can leave the range of f32, so they pass through the kernel at size 1.
        let size = cotangents.iter().fold(f64::MIN_POSITIVE, |size, c| c.abs().max(size));
        cotangents.iter_mut().for_each(|c| *c /= size);
        let (mut carried, mut part) = (narrow(cotangents), vec![T::zero(); gradient.len()]);
        self.kernels.pullbacks(&self.weights, &batch, &parameters, &mut carried, &mut part, &mut scratch);
        widen_into(&carried, cotangents);
        cotangents.iter_mut().for_each(|c| *c *= size);
        gradient.iter_mut().zip(part).for_each(|(sum, part)| *sum += size * part.to_f64());
    }
}
