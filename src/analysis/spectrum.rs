//! The strongest spectral line of the motion in one plane, for several particles side by side.
//!
//! For a quasiperiodic signal w, the weighted Birkhoff average A(ω) = Σ gₙ wₙ e^(−iωn) converges to a line's amplitude at its
//! frequency, and to 0 elsewhere. So that frequency is where |A| peaks.

#![expect(clippy::needless_range_loop, reason = "iterators would not inline into vector code")]

use std::f64::consts::{PI, TAU};

use symplecto_runtime::simd::{Lane, Target, Task, Vector, dispatch, reals};

use super::map::LANES;

/// One number for each particle.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Pack(pub [f64; LANES]);

/// The real and the imaginary part.
type Complex<L> = [L; 2];

#[inline(always)]
fn times<L: Lane>([a, b]: Complex<L>, [c, d]: Complex<L>) -> Complex<L> {
    [a.mul_add(c, -(b * d)), a.mul_add(d, b * c)]
}

/// The weight of sample `n` of `len`: exp(−a/(t(1 − t))), up to a factor.
pub fn weight(n: usize, len: usize, a: f64) -> f64 {
    let t = (n as f64 + 0.5) / len as f64;
    (4.0 * a - a / (t * (1.0 - t))).exp()
}

/// These weights for a whole signal and for a half, each adding up to 1.
fn windows(len: usize, weight: fn(usize, usize) -> f64) -> [Vec<f64>; 2] {
    [len, len / 2].map(|len| {
        let weights = Vec::from_iter((0..len).map(|n| weight(n, len)));
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    })
}

/// What all signals of one length share.
pub struct Plan {
    /// Smooth at their ends, so that a mean converges faster than any power of the length.
    smooth: [Vec<f64>; 2],
    /// sin⁴ πt. What limits a frequency is the nearest line, which these keep apart best.
    narrow: [Vec<f64>; 2],
    /// e^(−2πik/size), for half of the Fourier transform's size.
    twiddles: Vec<(f64, f64)>,
}

impl Plan {
    pub fn new(len: usize) -> Self {
        // Under the smooth weights a line is several bins wide, so every second bin is enough to find it.
        let size = len.next_power_of_two() / 2;
        let twiddles =
            (0..size / 2).map(|k| (-TAU * k as f64 / size as f64).sin_cos()).map(|(sin, cos)| (cos, sin));
        Self {
            smooth: windows(len, |n, len| weight(n, len, 2.0)),
            narrow: windows(len, |n, len| (PI * (n as f64 + 0.5) / len as f64).sin().powi(4)),
            twiddles: twiddles.collect(),
        }
    }

    /// The mean advance of an angle in turns: over all of its values, the first half and the second half.
    pub fn advances(&self, angle: impl Fn(usize) -> f64) -> [f64; 3] {
        let [whole, half] = &self.smooth;
        let mean = |window: &[f64], first: usize| {
            window.iter().zip(first..).map(|(g, n)| g * (angle(n + 1) - angle(n))).sum::<f64>() / TAU
        };
        [mean(whole, 0), mean(half, 0), mean(half, half.len())]
    }

    /// The frequency in turns of the strongest line of q − ip: in the whole, the first half and the second half.
    pub fn lines(&self, q: &[Pack], p: &[Pack]) -> [Pack; 3] {
        dispatch(Lines { plan: self, q, p })
    }

    /// The ω of the largest term in the Fourier transform of the weighted signal, folded onto `x`.
    #[inline(always)]
    fn peak<L: Lane>(&self, signal: &[Complex<L>], x: &mut [Complex<L>]) -> L {
        let (zero, size) = (signal[0][0].constant(0.0), x.len());
        for n in 0..signal.len() {
            let (g, [re, im]) =
                (zero.constant(self.smooth[0][n]), if n < size { [zero; 2] } else { x[n - size] });
            x[n & (size - 1)] = [g.mul_add(signal[n][0], re), g.mul_add(signal[n][1], im)];
        }
        // Decimation in frequency, which leaves the terms in bit-reversed order.
        for level in 0..size.ilog2() {
            let span = size >> (level + 1);
            for first in 0..1 << level {
                let (low, high) = x[2 * span * first..][..2 * span].split_at_mut(span);
                for k in 0..span {
                    let ([a, b], [c, d], (cos, sin)) = (low[k], high[k], self.twiddles[k << level]);
                    (low[k], high[k]) =
                        ([a + c, b + d], times([a - c, b - d], [a.constant(cos), a.constant(sin)]));
                }
            }
        }
        let (mut most, mut bin) = (zero, zero);
        for k in 0..size {
            let power = x[k][0].mul_add(x[k][0], x[k][1] * x[k][1]);
            let own = f64::from((k as u32).reverse_bits() >> (u32::BITS - size.ilog2()));
            (most, bin) = (power.at_least(most), most.if_below(power, zero.constant(own), bin));
        }
        bin * zero.constant(TAU / size as f64)
    }
}

struct Lines<'a> {
    plan: &'a Plan,
    q: &'a [Pack],
    p: &'a [Pack],
}

impl Task<f64> for Lines<'_> {
    type Output = [Pack; 3];

    fn run<W: Target<Real = f64>>(self, zero: W) -> [Pack; 3] {
        let (Self { plan, q, p }, mut lines) = (self, [Pack::default(); 3]);
        let [whole, half] = &plan.narrow;
        let (mut signal, mut transform) =
            (vec![[zero; 2]; whole.len()], vec![[zero; 2]; 2 * plan.twiddles.len()]);
        for first in (0..LANES).step_by(W::WIDTH) {
            let found = zero.outline(
                #[inline(always)]
                || {
                    // Measured from the first state, a component that never moves is exactly 0.
                    let start = [load(zero, &q[0], first), load(zero, &p[0], first)];
                    for n in 0..signal.len() {
                        signal[n] =
                            [load(zero, &q[n], first) - start[0], load(zero, &p[n], first) - start[1]];
                    }
                    normalise(&mut signal, whole);
                    let line = climb(&signal, whole, plan.peak(&signal, &mut transform), 3);
                    [line, climb(&signal, half, line, 1), climb(&signal[half.len()..], half, line, 1)]
                },
            );
            for (line, omegas) in lines.iter_mut().zip(reals(&found).chunks(W::WIDTH)) {
                line.0[first..].iter_mut().zip(omegas).for_each(|(line, omega)| *line = omega / TAU);
            }
        }
        lines
    }
}

#[inline(always)]
fn load<W: Vector<Real = f64>>(any: W, pack: &Pack, first: usize) -> W {
    any.load(&pack.0[first..][..W::WIDTH])
}

/// Makes the orbit's mean ellipse the unit circle, which leaves no line at 0, and no mirror image of the strongest.
#[inline(always)]
fn normalise<L: Lane>(signal: &mut [Complex<L>], window: &[f64]) {
    let (zero, one) = (signal[0][0].constant(0.0), signal[0][0].constant(1.0));
    let [mut q0, mut p0, mut qq, mut qp, mut pp] = [zero; 5];
    for n in 0..window.len() {
        let ([q, p], g) = (signal[n], zero.constant(window[n]));
        (q0, p0) = (g.mul_add(q, q0), g.mul_add(p, p0));
    }
    for n in 0..window.len() {
        let (q, p, g) = (signal[n][0] - q0, signal[n][1] - p0, zero.constant(window[n]));
        (qq, qp, pp) = (q.mul_add(g * q, qq), p.mul_add(g * q, qp), p.mul_add(g * p, pp));
    }
    let (tilt, by_q) = (qp / qq, one / qq.sqrt());
    let rest = pp - tilt * qp;
    let by_p = (pp * zero.constant(1e-14)).if_below(rest, one / rest.sqrt(), zero);
    for n in 0..window.len() {
        let (q, p) = (signal[n][0] - q0, signal[n][1] - p0);
        signal[n] = [q * by_q, (tilt * q - p) * by_p];
    }
}

/// Newton's method for the peak of ln |A|, which is nearly a parabola, in steps of at most one bin.
#[inline(always)]
fn climb<L: Lane>(signal: &[Complex<L>], window: &[f64], mut omega: L, steps: usize) -> L {
    let (len, signal, zero, one) =
        (window.len(), &signal[..window.len()], omega.constant(0.0), omega.constant(1.0));
    for _ in 0..steps {
        let (sin, cos) = omega.sin_cos();
        // Sums of gₙ tᵏ wₙ e^(−iωn), with t counted from the middle.
        let (mut sums, mut phase, mut t) = ([[zero; 2]; 3], [one, zero], zero.constant(-0.5 * len as f64));
        for n in 0..len {
            let (term, mut weight) = (times(signal[n], phase), zero.constant(window[n]));
            for k in 0..3 {
                sums[k] = [weight.mul_add(term[0], sums[k][0]), weight.mul_add(term[1], sums[k][1])];
                weight = weight * t;
            }
            (phase, t) = (times(phase, [cos, -sin]), t + one);
        }
        let ([a, b], bin) = (sums[0], zero.constant(TAU / len as f64));
        let reciprocal = [a / (a * a + b * b), -b / (a * a + b * b)];
        let (first, second) = (times(sums[1], reciprocal), times(sums[2], reciprocal));
        omega += (first[1] / (second[0] - times(first, first)[0]).abs()).at_least(-bin).at_most(bin);
    }
    omega
}
