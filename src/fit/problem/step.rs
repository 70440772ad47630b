//! One step of the data: the network among a user's exact maps.

use crate::model::{BatchMap, Model};
use crate::numerics::linear::add_product;

/// One stage of a step.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    Network,
    /// A map without weights.
    Exact(&'a (dyn BatchMap + Sync)),
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub model: &'a dyn Model,
    /// In the order in which they act.
    pub stages: &'a [Stage<'a>],
}

impl<'a> Step<'a> {
    /// The map that these weights give.
    pub fn at(self, theta: &[f64]) -> Box<dyn BatchMap + 'a> {
        let network = self.model.with_weights(theta);
        match self.stages {
            [Stage::Network] => network,
            stages => Box::new(Sequence { network, stages, width: 2 * self.model.planes() }),
        }
    }
}

struct Sequence<'a> {
    network: Box<dyn BatchMap + 'a>,
    stages: &'a [Stage<'a>],
    width: usize,
}

impl Sequence<'_> {
    fn maps(&self) -> impl Iterator<Item = &dyn BatchMap> {
        self.stages.iter().map(|stage| match *stage {
            Stage::Network => &*self.network,
            Stage::Exact(map) => map as &dyn BatchMap,
        })
    }

    /// Each stage with the states that reach it.
    fn inputs(&self, states: &[f64], parameters: &[f64]) -> Vec<(&dyn BatchMap, Vec<f64>)> {
        let mut inputs: Vec<(&dyn BatchMap, Vec<f64>)> = Vec::new();
        for map in self.maps() {
            let mut next = inputs.last().map_or(states, |last| &last.1).to_vec();
            inputs.last().inspect(|(before, _)| before.apply(&mut next, parameters));
            inputs.push((map, next));
        }
        inputs
    }
}

impl BatchMap for Sequence<'_> {
    fn apply(&self, states: &mut [f64], parameters: &[f64]) {
        self.maps().for_each(|map| map.apply(states, parameters));
    }

    fn linearise(&self, states: &[f64], parameters: &[f64], by_state: &mut [f64], by_weight: &mut [f64]) {
        let (mut own, mut next) = (by_state.to_vec(), by_weight.to_vec());
        for (index, (map, states)) in self.inputs(states, parameters).into_iter().enumerate() {
            next.fill(0.0);
            map.linearise(&states, parameters, &mut own, &mut next);
            let mut through = own.clone();
            if index > 0 {
                through.fill(0.0);
                chain(&own, by_state, &mut through, self.width);
                chain(&own, by_weight, &mut next, self.width);
            }
            by_state.copy_from_slice(&through);
            by_weight.copy_from_slice(&next);
        }
    }

    fn pullback(&self, states: &[f64], parameters: &[f64], cotangents: &mut [f64], gradient: &mut [f64]) {
        for (map, states) in self.inputs(states, parameters).into_iter().rev() {
            map.pullback(&states, parameters, cotangents, gradient);
        }
    }
}

/// For each sample, next ← next + by_state × sensitivity. `next` has as many samples as `by_state`.
pub fn chain(by_state: &[f64], sensitivity: &[f64], next: &mut [f64], width: usize) {
    let size = next.len() / (by_state.len() / (width * width));
    let matrices = by_state.chunks_exact(width * width).zip(sensitivity.chunks_exact(size));
    for (next, (by_state, sensitivity)) in next.chunks_exact_mut(size).zip(matrices) {
        add_product(next, by_state, sensitivity, width);
    }
}
