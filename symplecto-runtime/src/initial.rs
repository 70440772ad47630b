//! Seeded initial weights, near the identity map.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::layout::{Layout, Role, has_bit};
use crate::maths::Real;

/// The size of the weights that a potential is proportional to. At exactly 0, the weights beneath
/// them would get no gradient.
const SMALL: f64 = 0.01;

/// Draws every weight. A seed gives the same weights on every platform and, to rounding, in both precisions.
pub fn initialise<T: Real>(layout: &Layout, weights: &mut [T], seed: u64) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    for tensor in layout.tensors() {
        let columns = tensor.shape.last().copied().unwrap_or(1);
        // The half-width for which a sum over `n` inputs of variance 1 has variance 1.
        let unit = |n: usize| num_traits::Float::sqrt(3.0 / n as f64);
        let (centre, half_width) = match tensor.role {
            Role::Input | Role::Hidden | Role::Mixing => (0.0, unit(columns)),
            Role::Bias => (0.0, 1.0),
            Role::Output | Role::Coefficients => (0.0, SMALL * unit(columns)),
            Role::Combination if columns == 1 => (1.0, 0.0),
            Role::Combination | Role::Direction => (0.0, unit(tensor.count())),
            Role::Constant(value) => (value, 0.0),
            _ => (0.0, 0.0),
        };
        let leaves_out_angles = matches!(tensor.role, Role::Combination | Role::Direction);
        for (i, weight) in weights[tensor.range()].iter_mut().enumerate() {
            let drawn = centre + half_width * (2.0 * rng.random::<f64>() - 1.0);
            let unused = leaves_out_angles && i < columns && has_bit(tensor.field.angles, i);
            // As in a Taylor series, so that high powers stay small beyond |y| = 1.
            let factorial =
                if tensor.role == Role::Coefficients { (1..=i + 1).map(|k| k as f64).product() } else { 1.0 };
            *weight = T::of(if unused { 0.0 } else { drawn / factorial });
        }
    }
}
