//! The Hamiltonian of a map, as a polynomial.

use std::fmt;

use super::Result;
use super::logarithm::{Logarithm, logarithm};
use super::map::{one_state, require};
use super::monomials::{Monomials, power};
use super::taylor::Traced;
use crate::data::plain_name;

/// A term is taken for rounding if, where the map's series holds, it is this much smaller than the largest.
const ROUNDING: f64 = 1e-12;

/// The H whose flow for one step is the map, with q̇ = ∂H/∂p. It is a polynomial in the deviation from one state, where it
/// is 0.
///
/// It prints with six digits, or with the format's precision.
#[derive(Clone, Debug, PartialEq)]
pub struct Hamiltonian {
    at: Vec<f64>,
    step: f64,
    names: Vec<String>,
    monomials: Monomials,
    coefficients: Vec<f64>,
}

pub fn hamiltonian(map: &Traced, at: &[f64], order: usize, step: f64) -> Result<Hamiltonian> {
    one_state("at", at, map.width)?;
    require(order >= 2, || "the order of a Hamiltonian is at least 2".into())?;
    require(step.is_normal(), || format!("the step is a finite time other than 0, not {step}"))?;
    let Logarithm { space, series, units, radius } = logarithm(map, at, order)?;
    let monomials = space.monomials.up_to(order);
    let size = |i: usize| series[i].abs() * radius.powi(i32::from(space.degrees[i]) - 2);
    let least = ROUNDING * (0..monomials.len()).map(size).fold(0.0, f64::max);
    let coefficient =
        |(i, exponents)| if size(i) > least { series[i] / power(&units, exponents) / step } else { 0.0 };
    let names = (0..at.len()).map(|i| plain_name(i, at.len() / 2)).collect();
    let coefficients = monomials.iter().enumerate().map(coefficient).collect();
    Ok(Hamiltonian { at: at.to_vec(), step, names, monomials, coefficients })
}

impl Hamiltonian {
    /// The terms that are not 0, in rising degree: each one's 2N exponents, and its coefficient.
    pub fn terms(&self) -> impl Iterator<Item = (&[u8], f64)> {
        self.monomials
            .iter()
            .zip(self.coefficients.iter().copied())
            .filter(|&(_, coefficient)| coefficient != 0.0)
    }

    /// The coefficient of a monomial. It is 0 past the order.
    pub fn coefficient(&self, exponents: &[u8]) -> f64 {
        self.monomials.index(exponents).map_or(0.0, |i| self.coefficients[i])
    }

    /// Its value at the state that has this deviation.
    ///
    /// # Panics
    /// Unless `deviation` has 2N numbers.
    #[track_caller]
    pub fn evaluate(&self, deviation: &[f64]) -> f64 {
        self.monomials.evaluate(&self.coefficients, deviation)[0]
    }

    /// Prints the components under these names, q and then p.
    #[must_use]
    pub fn named(mut self, names: &[impl AsRef<str>]) -> Self {
        self.names.iter_mut().zip(names).for_each(|(slot, name)| *slot = name.as_ref().to_owned());
        self
    }

    /// Without the terms that the error of this fit cannot tell from 0, and with its data's names.
    #[cfg(feature = "fit")]
    #[must_use]
    pub fn significant(mut self, fit: &crate::fit::Record) -> Self {
        /// A fit's error changes over about a tenth of the data's reach, so each derivative magnifies it by this much.
        const WIGGLES: f64 = 10.0;
        /// A term must exceed its estimated error by this factor.
        const MARGIN: f64 = 3.0;

        let reach = Vec::from_iter(fit.region.bounds().iter().map(|(low, high)| (high - low) / 2.0));
        let error = fit.relative_errors.iter().flatten().copied().reduce(f64::max);
        let (Some(error), true) = (error, reach.len() == self.at.len()) else { return self };
        for (m, coefficient) in self.monomials.iter().zip(&mut self.coefficients) {
            // At the data's edge, the term moves qᵢ or pᵢ by this share of its reach, for each power of the other.
            let moved = |i: usize| {
                (*coefficient * self.step).abs() * power(&reach, m)
                    / (reach[i] * reach[(i + m.len() / 2) % m.len()])
            };
            let growth: f64 = m.iter().flat_map(|&e| 1..=e).map(|k| WIGGLES / f64::from(k)).product();
            if !(0..m.len()).any(|i| m[i] > 0 && moved(i) > MARGIN * error * growth / WIGGLES) {
                *coefficient = 0.0;
            }
        }
        self.named(fit.names.as_deref().unwrap_or_default())
    }
}

/// `x` to this many digits, in its shortest form.
fn rounded(x: f64, digits: usize) -> String {
    let x: f64 = format!("{x:.*e}", digits.max(1) - 1).parse().expect("it is a number");
    if (1e-4..1e6).contains(&x) { format!("{x}") } else { format!("{x:e}") }
}

impl fmt::Display for Hamiltonian {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, sign) = (f.precision().unwrap_or(6), |x: f64| if x < 0.0 { '-' } else { '+' });
        let variable = |(name, &at): (&String, &f64)| match at {
            0.0 => name.clone(),
            _ => format!("({name} {} {})", sign(-at), rounded(at.abs(), digits)),
        };
        let (variables, mut text) =
            (Vec::from_iter(self.names.iter().zip(&self.at).map(variable)), String::new());
        for (exponents, coefficient) in self.terms() {
            let powers = variables.iter().zip(exponents).filter(|(_, e)| **e > 0);
            let powers = powers.map(|(name, &e)| if e == 1 { name.clone() } else { format!("{name}^{e}") });
            let factor = Some(rounded(coefficient.abs(), digits)).filter(|factor| factor != "1");
            text += &format!(
                " {} {}",
                sign(coefficient),
                Vec::from_iter(factor.into_iter().chain(powers)).join("*")
            );
        }
        match text.split_at_checked(3) {
            Some((" - ", rest)) => write!(f, "-{rest}"),
            Some((_, rest)) => f.write_str(rest),
            None => f.write_str("0"),
        }
    }
}
