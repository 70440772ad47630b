//! Detuning with amplitude, from the normal form.
//!
//! It finds the series K and R with f(K(ζ, ζ̄)) = K(R, R̄), degree by degree, where Rₖ = ζₖ rₖ(ρ) and ρₖ = |ζₖ|². Each ρ is a
//! torus, on which the tunes are the phases of r, and the actions are Jₖ = ⟨p · ∂q/∂θₖ⟩.

use std::f64::consts::TAU;

use faer::c64;

use super::map::require;
use super::modes::Mode;
use super::monomials::{self, Monomials, Space};
use super::series::{Series, add_scaled, scaled};
use super::taylor::{Traced, side_by_side};
use super::{AnalysisError, PeriodicOrbit, Result, Stability};

/// Tunes this near to a resonance are on it, since those of a learned map are known no better.
pub(super) const RESONANT: f64 = 1e-6;

/// The tunes near a fixed point, as polynomials in the actions J. Without coupling, 2J = γq² + 2αqp + βp².
#[derive(Clone, Debug, PartialEq)]
pub struct Detuning {
    /// The fixed point.
    pub orbit: PeriodicOrbit,
    monomials: Monomials,
    coefficients: Vec<f64>,
}

impl Detuning {
    /// Every monomial up to the order, in rising degree: its N exponents, and its coefficient in each tune.
    pub fn terms(&self) -> impl Iterator<Item = (&[u8], &[f64])> {
        self.monomials.iter().zip(self.coefficients.chunks(self.monomials.variables))
    }

    /// ∂νᵢ/∂Jⱼ at the fixed point, row by row.
    pub fn matrix(&self) -> Vec<f64> {
        let n = self.monomials.variables;
        (0..n * n).map(|k| self.coefficients[(1 + k % n) * n + k / n]).collect()
    }

    /// The tunes at these actions.
    ///
    /// # Panics
    /// Unless there are N of them.
    #[track_caller]
    pub fn evaluate(&self, actions: &[f64]) -> Vec<f64> {
        self.monomials.evaluate(&self.coefficients, actions)
    }
}

/// Series in ζ₁ … ζ_N and then their conjugates.
struct NormalForm {
    space: Space,
    /// K.
    tori: Vec<Series<c64>>,
    /// R, and then R̄.
    turn: Vec<Series<c64>>,
}

impl NormalForm {
    fn new(map: &Traced, centre: &[f64], modes: &[Mode], order: usize) -> Result<Self> {
        let (n, space) = (modes.len(), Space::new(map.width, order)?);
        let with_conjugate = |k: usize, x: c64| if k < n { x } else { x.conj() };
        let multipliers = Vec::from_iter((0..2 * n).map(|k| with_conjugate(k, modes[k % n].multiplier)));
        let add_mode = |tori: &mut [Series<c64>], k: usize, i: usize, amplitude: c64| {
            tori.iter_mut()
                .zip(&modes[k % n].vector)
                .for_each(|(z, &v)| z[i] += with_conjugate(k, v) * amplitude);
        };
        let mut tori = Vec::from_iter(centre.iter().map(|&z| space.constant(z)));
        let mut turn = vec![space.constant(0.0); 2 * n];
        for k in 0..2 * n {
            add_mode(&mut tori, k, 1 + k, 1.0.into());
            turn[k][1 + k] = multipliers[k];
        }
        for degree in 2..=order {
            let lower = Space::new(map.width, degree)?;
            let cut =
                |all: &[Series<c64>]| Vec::from_iter(all.iter().map(|series| series[..lower.len()].to_vec()));
            let (image, turned) = (map.run(&lower, cut(&tori))?, lower.compose(&cut(&tori), &cut(&turn)));
            for i in space.monomials.of_degree(degree) {
                let m = space.monomials.exponents(i);
                let power: c64 = multipliers.iter().zip(m).map(|(x, &e)| x.powu(e.into())).product();
                for k in 0..2 * n {
                    let dual = modes[k % n].dual.iter().map(|&x| with_conjugate(k, x));
                    let miss: c64 = dual.enumerate().map(|(j, x)| x * (image[j][i] - turned[j][i])).sum();
                    let own = |j: usize| i32::from(m[j]) - i32::from(j == k);
                    let resonance: u32 = (0..n).map(|j| own(j).abs_diff(own(n + j))).sum();
                    if resonance == 0 {
                        turn[k][i] = miss;
                    } else if (power - multipliers[k]).norm() < TAU * RESONANT {
                        return Err(AnalysisError::Resonance { order: resonance as usize });
                    } else {
                        add_mode(&mut tori, k, i, miss / (power - multipliers[k]));
                    }
                }
            }
        }
        Ok(Self { space, tori, turn })
    }

    /// The terms of `series` that are a power of ρ, times ζₖ if there is a `k`, as a series in ρ.
    fn in_amplitudes(&self, amplitudes: &Space, series: &[c64], k: Option<usize>) -> Series<c64> {
        let term = |powers: &[u8]| {
            let mut exponents = powers.repeat(2);
            k.into_iter().for_each(|k| exponents[k] += 1);
            series[self.space.monomials.index(&exponents).expect("the order is over twice that in ρ")]
        };
        amplitudes.monomials.iter().map(term).collect()
    }

    fn tune(&self, amplitudes: &Space, mode: &Mode) -> Series {
        let r = self.in_amplitudes(amplitudes, &self.turn[mode.plane], Some(mode.plane));
        let (re, im): (Series, Series) = r.iter().map(|x| (x.re, x.im)).unzip();
        scaled(1.0 / TAU, &amplitudes.angle(TAU * mode.tune(), &im, &re))
    }

    fn action(&self, amplitudes: &Space, k: usize) -> Series {
        let ((q, p), mut area) = (self.tori.split_at(self.tori.len() / 2), Vec::new());
        for (position, momentum) in q.iter().zip(p) {
            let by_angle =
                |(&x, m): (&c64, &[u8])| x * c64::new(0.0, f64::from(m[k]) - f64::from(m[q.len() + k]));
            let velocity = Vec::from_iter(position.iter().zip(self.space.monomials.iter()).map(by_angle));
            self.space.add_product(&mut area, momentum, &velocity);
        }
        self.in_amplitudes(amplitudes, &area, None).iter().map(|x| x.re).collect()
    }
}

/// The inverse of a change of variables whose linear part is diagonal. Each round gains a degree.
fn inverted(space: &Space, forward: &[Series]) -> Vec<Series> {
    let mut inverse = vec![space.constant(0.0); forward.len()];
    for _ in 0..space.order() {
        for (k, mut miss) in space.compose(forward, &inverse).into_iter().enumerate() {
            miss[1 + k] -= 1.0;
            add_scaled(&mut inverse[k], -forward[k][1 + k].recip(), &miss);
        }
    }
    inverse
}

pub fn detuning(map: &Traced, orbit: PeriodicOrbit, order: usize) -> Result<Detuning> {
    require(order > 0, || "the order of detuning is at least 1".into())?;
    let (modes, degree) = (orbit.modes()?, order.saturating_mul(2).saturating_add(1));
    if orbit.stability != Stability::Stable
        || modes.iter().any(|mode| mode.multiplier.norm() < 1.0 - RESONANT)
    {
        return Err(AnalysisError::NotSymplectic);
    }
    // A complex product takes four real ones.
    let composing = |degree: usize| 2.0 * map.width as f64 * monomials::count(map.width, degree).powi(2);
    map.check(degree, |degree| {
        (1..=degree).map(|degree| 4.0 * (map.work(degree) + composing(degree))).sum()
    })?;
    let (form, amplitudes) =
        (NormalForm::new(map, &orbit.state, modes, degree)?, Space::new(modes.len(), order)?);
    let tunes = Vec::from_iter(modes.iter().map(|mode| form.tune(&amplitudes, mode)));
    let actions = Vec::from_iter((0..modes.len()).map(|k| form.action(&amplitudes, k)));
    let tunes = amplitudes.compose(&tunes, &inverted(&amplitudes, &actions));
    Ok(Detuning {
        coefficients: side_by_side(&tunes, amplitudes.len()),
        monomials: amplitudes.monomials,
        orbit,
    })
}
