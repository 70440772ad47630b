//! Whether a force has period 2π in one of its inputs, whatever its constants and parameters.

use std::f64::consts::{PI, TAU};

use crate::ast::Function;
use crate::symbolic::{Constants, Leaf, Op, Program};

const TRIALS: usize = 48;

/// The Rust constants that must be whole for the period to hold, or `None` if that is not enough.
/// A macro cannot read their values, so the compiler checks them.
pub fn harmonics(force: &Program, input: usize, constants: &Constants) -> Option<Vec<usize>> {
    let holds = |whole: &[usize]| repeats(force, input, constants, whole);
    if is_bare(force, input) {
        return None;
    }
    if holds(&[]) {
        return Some(Vec::new());
    }
    let used = force.leaves().filter_map(|leaf| if let Leaf::Constant(i) = leaf { Some(i) } else { None });
    let mut whole: Vec<usize> = used.collect();
    if !holds(&whole) {
        return None;
    }
    for i in (0..whole.len()).rev() {
        let constant = whole.remove(i);
        if !holds(&whole) {
            whole.push(constant);
        }
    }
    Some(whole)
}

/// Whether the input reaches the force other than through a sine or cosine. Samples alone would miss a
/// narrow bump.
fn is_bare(force: &Program, input: usize) -> bool {
    let mut bare = Vec::with_capacity(force.ops.len());
    for &op in &force.ops {
        bare.push(match op {
            Op::Leaf(leaf) => leaf == Leaf::Input(input),
            Op::Call(Function::Sin | Function::Cos, _) => false,
            _ => op.operands().into_iter().any(|operand| bare[operand]),
        });
    }
    force.outputs.iter().any(|&output| bare[output])
}

/// Compares the force at scattered points with the force whole turns away.
fn repeats(force: &Program, input: usize, constants: &Constants, whole: &[usize]) -> bool {
    let at = |trial: usize, turns: f64| {
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let scattered = |slot: usize| ((trial * (slot * slot + 7 * slot + 11)) as f64 * GOLDEN).fract();
        force.evaluate(|leaf| match leaf {
            Leaf::Input(i) => TAU * (scattered(4 * i) - 0.5 + if i == input { turns } else { 0.0 }),
            Leaf::Trained(i) => 2.0 * scattered(4 * i + 1),
            Leaf::Declared(i) => 2.0 * scattered(4 * i + 1001),
            Leaf::Direction(_) | Leaf::Slope(_) | Leaf::Cotangent(_) => {
                unreachable!("only a pullback has these")
            }
            Leaf::Parameter(i) => 2.0 * scattered(4 * i + 2),
            Leaf::Constant(i) => match constants[i].text.rsplit(':').next() {
                Some("PI") => PI,
                Some("TAU") => TAU,
                _ if whole.contains(&i) => (7.0 * scattered(4 * i + 3)).ceil(),
                _ => 2.0 * scattered(4 * i + 3),
            },
        })
    };
    let pairs: Vec<_> =
        (1..=TRIALS).map(|trial| (at(trial, 0.0), at(trial, [1.0, -1.0][trial % 2]))).collect();
    (0..force.outputs.len()).all(|i| {
        // Rounding in a high harmonic is relative to the force's usual size, not to its size near a zero.
        let mut sizes: Vec<f64> = pairs.iter().map(|(a, _)| a[i].abs()).filter(|a| a.is_finite()).collect();
        sizes.sort_by(f64::total_cmp);
        let usual = sizes.get(sizes.len() / 2).copied().unwrap_or(0.0);
        pairs.iter().map(|(a, b)| (a[i], b[i])).all(|(a, b)| {
            // Where the formula is undefined on both sides, the point says nothing.
            !a.is_finite() && !b.is_finite() || (a - b).abs() <= 1e-8 * usual.max(a.abs().min(b.abs()))
        })
    })
}
