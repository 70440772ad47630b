//! Measures how well the network keeps the symplectic form, and how well its inverse undoes it.

use super::subject::Subject;

const POINTS: usize = 200;
/// Pairs of deviations at each point.
const DEVIATIONS: usize = 3;

/// The worst values over states of the data.
pub(super) struct Structure {
    /// |ω(Jᵀu, Jᵀv) − c ω(u, v)|, relative to the size of ω(u, v).
    pub(super) form_error: f64,
    /// The range of c, which is 1 without `Damp`.
    pub(super) factors: (f64, f64),
    /// |f⁻¹(f(z)) − z|, relative to the data's spread.
    pub(super) inverse_error: f64,
}

fn omega(u: &[f64], v: &[f64]) -> f64 {
    let n = u.len() / 2;
    (0..n).map(|i| u[i] * v[n + i] - u[n + i] * v[i]).sum()
}

/// `damped` lets c differ from 1. Jᵀ keeps Ω if J does, and its products need no room for a Jacobian, which is large at large N.
pub(super) fn measure(subject: &Subject, damped: bool) -> Structure {
    let mut found = Structure { form_error: 0.0, factors: (f64::MAX, f64::MIN), inverse_error: 0.0 };
    let mut phase = 0.0_f64;
    let mut deviation = || -> Vec<f64> {
        let mut scattered = || {
            phase += 1.0;
            (phase * phase).sin()
        };
        subject.spreads.iter().map(|&spread| scattered() / if spread > 0.0 { spread } else { 1.0 }).collect()
    };
    let (pairs, map, mut gradient) =
        (subject.training().sample(POINTS), subject.map(), subject.weights.clone());
    for (pair, image) in pairs.iter().zip(subject.images(&pairs)) {
        let (z, parameters) = (&pair.input, &pair.parameters);
        let before = Vec::from_iter((0..2 * DEVIATIONS).flat_map(|_| deviation()));
        let mut after = before.clone();
        map.pullback(
            &z.repeat(2 * DEVIATIONS),
            &parameters.repeat(2 * DEVIATIONS),
            &mut after,
            &mut gradient,
        );
        let area = |both: &[f64]| omega(&both[..z.len()], &both[z.len()..]);
        let areas =
            Vec::from_iter(before.chunks(2 * z.len()).map(area).zip(after.chunks(2 * z.len()).map(area)));
        let sum = |term: &dyn Fn(f64, f64) -> f64| {
            areas.iter().map(|&(before, after)| term(before, after)).sum::<f64>()
        };
        let size = sum(&|before, _| before * before);
        let factor = if damped { sum(&|before, after| before * after) / size } else { 1.0 };
        let error = (sum(&|before, after| (after - factor * before).powi(2)) / size).sqrt();
        found.form_error = found.form_error.max(if error.is_nan() { f64::INFINITY } else { error });
        found.factors = (found.factors.0.min(factor), found.factors.1.max(factor));

        let back = subject.model.inverse(&image, parameters);
        found.inverse_error = found.inverse_error.max(subject.relative(&subject.difference(&back, z)));
    }
    found
}
