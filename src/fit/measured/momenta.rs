//! First guesses of momenta that were not measured.

use faer::Mat;

use crate::Dataset;
use crate::fit::problem::Step;
use crate::numerics::linear::{Cholesky, gram, product};

/// The data with velocities for the missing momenta or, where the network's formulas give an inertia, with p = M q̇. Also the
/// rows on either side that a velocity was taken over.
pub fn guessed(step: Step<'_>, data: &Dataset) -> (Dataset, usize) {
    let (layout, mut data) = (step.model.layout(), data.clone());
    let reach = data.estimate_momenta(&Vec::from_iter(layout.angle_indices()));
    let mut formulas = step.model.weights();
    for tensor in layout.tensors().filter(|tensor| tensor.scalar_name().is_none()) {
        formulas[tensor.range()].fill(0.0);
    }
    let (map, n, planes) = (step.at(&formulas), data.planes(), data.origin().unmeasured().to_vec());
    let steps = Vec::from_iter(data.trajectories().flat_map(|steps| steps.clone().chain([steps.end - 1])));
    let (mut by_state, mut by_weight) = (vec![0.0; 4 * n * n], vec![0.0; 2 * n * formulas.len()]);
    for (row, i) in steps.into_iter().enumerate() {
        let (parameters, duration) = (data.parameters(i).to_vec(), data.duration(i));
        let state = &mut data.states_mut()[2 * n * row..][..2 * n];
        let mut at_rest = state.to_vec();
        planes.iter().for_each(|&plane| at_rest[n + plane] = 0.0);
        map.linearise(&at_rest, &parameters, &mut by_state, &mut by_weight);
        // A step moves q by (∂Q/∂p) p.
        let mobility =
            Mat::from_fn(planes.len(), planes.len(), |i, j| by_state[planes[i] * 2 * n + n + planes[j]]);
        let moved = Mat::from_fn(planes.len(), 1, |i, _| state[n + planes[i]] * duration);
        let Some(normal) = Cholesky::new(gram(mobility.as_ref())) else { continue };
        let momenta = normal.solve(product(mobility.transpose(), moved.as_ref()));
        if momenta.is_all_finite() {
            planes.iter().enumerate().for_each(|(i, &plane)| state[n + plane] = momenta[(i, 0)]);
        }
    }
    (data, reach)
}
