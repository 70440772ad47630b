//! Names the fault in data that are not symplectic.

use std::fmt;

use super::form::Form;
use super::patch::Probe;
use super::{ALARM, EXPLAINED, Finding};
use crate::numerics::statistics::median;

/// A likely reason that data are not symplectic. It prints as a clause, and [`Cause::cure`] says what to do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// Volume in phase space shrinks everywhere, or grows everywhere.
    Friction {
        /// The g of `Damp(g)` that changes volume as much: det J = e^(−N g). Negative for growth.
        rate: f64,
    },
    /// The components are in the order q₁, p₁, q₂, p₂, ….
    Interleaved,
    /// The products qᵢpᵢ are in different units, as with velocities of unequal masses.
    UnequalFactors {
        /// Multiplying each pᵢ by its factor makes the data symplectic. The first is 1. There are none if the
        /// data fill too few dimensions to determine them.
        factors: Vec<f64>,
    },
    /// None of the others: the coordinates are not canonical, or the state is incomplete.
    Coordinates,
}

impl Cause {
    /// What to do about it.
    pub fn cure(&self) -> String {
        match self {
            Self::Friction { .. } => "add a block such as `Damp(gamma)` to the network, if it has none".into(),
            Self::Interleaved => "name the columns when reading them, or put all positions before all momenta".into(),
            Self::UnequalFactors { factors } if factors.is_empty() => {
                "give every product qᵢpᵢ the same unit, with the data's `map`; these data are too thin to give the factors".into()
            }
            Self::UnequalFactors { factors } => {
                let three_digits = |x: &f64| format!("{x:.2e}").parse().unwrap_or(*x).to_string();
                let factors: Vec<_> = factors.iter().map(three_digits).collect();
                format!("multiply the momenta by {} in turn, with the data's `map`; where inertia couples the planes, use p = ∂L/∂q̇", factors.join(", "))
            }
            Self::Coordinates => {
                "include every degree of freedom; learn the coordinates, as a fit without a network does, or convert to p = ∂L/∂q̇ with the data's `map`".into()
            }
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Friction { rate } if *rate > 0.0 => write!(f, "friction, at a rate of {rate:.2e} a step"),
            Self::Friction { rate } => {
                write!(f, "negative friction (gain, or time running backwards), at a rate of {:.2e} a step", -rate)
            }
            Self::Interleaved => f.write_str("interleaved columns, in the order q1, p1, q2, p2"),
            Self::UnequalFactors { .. } => f.write_str(
                "unequal factors between planes, from velocities of unequal masses or planes in different units",
            ),
            Self::Coordinates => {
                f.write_str("coordinates that are not canonical, such as velocities whose inertia couples or varies")
            }
        }
    }
}

/// Every constant form keeps volume, so friction shows there alone. The rest shows in the form that is kept.
pub(super) fn diagnose(worst: &Finding, all: &[&Finding], planes: usize) -> Vec<Cause> {
    let Finding { probes, stride, .. } = worst;
    let rate = match probes[0].volume {
        Some(_) => steady_growth(probes, all).map(|growth| -growth / planes as f64),
        None => steady_shrinking(worst, planes),
    };
    let friction = rate.map(|rate| Cause::Friction { rate: rate / *stride as f64 });
    let factor = |probe: &Probe| match (rate, probe.volume) {
        (Some(_), Some((growth, _))) => (growth / planes as f64).exp(),
        (Some(_), None) => Form::canonical(planes).factor(probe),
        (None, _) => 1.0,
    };
    // A cause must account for most of the defect, and leave no more than the errors allow.
    let allowed = (worst.score / 6.0).clamp(EXPLAINED, ALARM);
    let kept = |form: &Form| all.iter().all(|finding| form.score(&finding.probes, factor) < allowed);
    // A weight near zero would hide a faulty plane: each must be needed, or be sound alone.
    let is_sound = |form: &Form, plane: usize| {
        let part = |alone: bool| {
            form.with_weights(
                form.weights.iter().enumerate().map(|(k, &w)| if (k == plane) == alone { w } else { 0.0 }),
            )
        };
        !kept(&part(false)) || kept(&part(true))
    };
    let unequal = |form: &Form| {
        let form = (0..5).try_fold(form.clone(), |form, _| form.reweighted(probes, factor))?;
        let sound = kept(&form) && (0..planes).all(|plane| is_sound(&form, plane));
        let factors = if probes[0].volume.is_some() { form.weights } else { Vec::new() };
        sound.then_some(Cause::UnequalFactors { factors })
    };
    let (canonical, interleaved) = (Form::canonical(planes), Form::interleaved(planes));
    let mut causes = if planes == 1 || kept(&canonical) {
        Vec::new()
    } else if kept(&interleaved) {
        vec![Cause::Interleaved]
    } else if let Some(factors) = unequal(&canonical) {
        vec![factors]
    } else {
        unequal(&interleaved).map(|factors| vec![Cause::Interleaved, factors]).unwrap_or_default()
    };
    causes.extend(friction);
    if causes.is_empty() { vec![Cause::Coordinates] } else { causes }
}

/// The median of ln det J, if it clearly has one sign, also in `all` findings. Wrong coordinates give it both.
fn steady_growth(probes: &[Probe], all: &[&Finding]) -> Option<f64> {
    let growth = median(probes.iter().filter_map(|probe| probe.volume).map(|volume| volume.0))?;
    let score = |probe: &Probe| probe.volume_score() * growth.signum();
    let agrees = |finding: &&Finding| {
        10 * finding.probes.iter().filter(|probe| score(probe) < -1.0).count() < finding.probes.len()
    };
    (median(probes.iter().map(score))? > 1.0 && all.iter().all(agrees)).then_some(growth)
}

/// On a surface there is no volume to measure. This is the g for which JᵀΩJ = e^(−g) Ω there, if one fits.
fn steady_shrinking(finding: &Finding, planes: usize) -> Option<f64> {
    let form = Form::canonical(planes);
    let factor = median(finding.probes.iter().map(|probe| form.factor(probe)))?;
    (factor > 0.0 && form.score(&finding.probes, |_| factor) < finding.score / 6.0).then(|| -factor.ln())
}
