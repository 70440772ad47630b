//! Periodic orbits, by Newton's method.

use std::fmt;

use super::linear::{self, Matrix, largest, norm};
use super::map::{Map, limit, one_state, require};
use super::modes::{self, Mode, Twiss};
use super::{AnalysisError, Result};

/// The time grows as N³.
const PLANES: usize = 200;
const PERIOD: usize = 1_000_000;
const ITERATIONS: usize = 60;
/// How often a step that does not help is halved.
const HALVINGS: i32 = 20;

/// How deviations from an orbit behave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stability {
    /// They oscillate.
    Stable,
    /// They all decay.
    Damped,
    /// A multiplier is ±1, so they may grow, but not exponentially.
    Marginal,
    /// Some grow exponentially.
    Unstable,
}

impl fmt::Display for Stability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// An orbit that closes, up to whole turns of its angles, and the linear motion about it.
#[derive(Clone, Debug, PartialEq)]
pub struct PeriodicOrbit {
    /// One of its states.
    pub state: Vec<f64>,
    /// The steps after which it closes.
    pub period: usize,
    /// Greene's residue (2N − tr M)/4. For a stable orbit it is the sum of sin² πν over the tunes.
    pub residue: f64,
    /// How deviations behave.
    pub stability: Stability,
    /// The Jacobian M of a whole period, row by row.
    pub matrix: Vec<f64>,
    /// The real and imaginary parts of its eigenvalues.
    pub multipliers: Vec<(f64, f64)>,
    modes: Result<Vec<Mode>>,
}

impl PeriodicOrbit {
    /// The turns that each plane's mode makes clockwise in a period, in [0, 1).
    ///
    /// # Errors
    /// If the orbit is unstable, or a plane does not oscillate.
    pub fn tunes(&self) -> Result<Vec<f64>> {
        Ok(self.modes()?.iter().map(Mode::tune).collect())
    }

    /// The ellipse of each plane's mode at `state`.
    ///
    /// # Errors
    /// Those of [`PeriodicOrbit::tunes`].
    pub fn twiss(&self) -> Result<Vec<Twiss>> {
        Ok(self.modes()?.iter().map(Mode::twiss).collect())
    }

    pub(super) fn modes(&self) -> Result<&[Mode]> {
        self.modes.as_deref().map_err(Clone::clone)
    }

    fn new(state: Vec<f64>, period: usize, matrix: &Matrix, epsilon: f64) -> Option<Self> {
        let units = linear::units(matrix);
        let (values, vectors) = linear::eigen(&linear::in_units(matrix, &units))?;
        // Rounding splits a double eigenvalue by its square root.
        let (split, growth) = (4.0 * epsilon.sqrt(), largest(values.iter().map(|value| value.norm())));
        let oscillates = values.iter().all(|value| value.im.abs() > split);
        let stability = match growth {
            _ if growth > 1.0 + split => Stability::Unstable,
            _ if growth < 1.0 - split => Stability::Damped,
            _ if oscillates => Stability::Stable,
            _ => Stability::Marginal,
        };
        let modes = match stability {
            Stability::Unstable => Err(AnalysisError::Unstable { growth }),
            _ if oscillates => modes::modes(&values, &vectors, &units).ok_or(AnalysisError::Marginal),
            _ => Err(AnalysisError::Marginal),
        };
        Some(Self {
            residue: (0..state.len()).map(|i| (1.0 - matrix[(i, i)]) / 4.0).sum(),
            multipliers: values.iter().map(|value| (value.re, value.im)).collect(),
            matrix: linear::entries(matrix).collect(),
            state,
            period,
            stability,
            modes,
        })
    }
}

/// fᵏ(z) − z, with angles measured on the circle.
fn miss(map: &dyn Map, z: &[f64], steps: usize) -> Result<Vec<f64>> {
    let mut image = z.to_vec();
    for _ in 0..steps {
        map.stop().check()?;
        map.forward_all(&mut image);
        map.wrap(&mut image);
    }
    image.iter_mut().zip(z).for_each(|(image, z)| *image -= z);
    map.wrap(&mut image);
    Ok(image)
}

/// The Jacobian of fᵏ.
fn monodromy(map: &dyn Map, z: &[f64], steps: usize) -> Result<Matrix> {
    let (mut z, mut product) = (z.to_vec(), linear::identity(z.len()));
    for _ in 0..steps {
        map.stop().check()?;
        product = linear::from_rows(&map.jacobian(&z)) * product;
        map.forward_all(&mut z);
        map.wrap(&mut z);
    }
    Ok(product)
}

/// The map near one state, in the units of its Jacobian.
struct Linearised {
    units: Vec<f64>,
    matrix: Matrix,
    /// (I − M)⁻¹.
    response: Matrix,
}

impl Linearised {
    fn new(jacobian: &Matrix) -> Self {
        let units = linear::units(jacobian);
        let matrix = linear::in_units(jacobian, &units);
        Self { response: linear::inverse(&(linear::identity(units.len()) - &matrix)), matrix, units }
    }

    fn size(&self, v: &[f64]) -> f64 {
        largest(v.iter().zip(&self.units).map(|(x, unit)| x / unit))
    }

    /// Newton's step.
    fn step(&self, miss: &[f64]) -> Vec<f64> {
        let (units, all) = (&self.units, 0..miss.len());
        all.clone()
            .map(|i| units[i] * all.clone().map(|j| self.response[(i, j)] * miss[j] / units[j]).sum::<f64>())
            .collect()
    }

    /// Whether the map is so nearly linear up to where it has this Jacobian that only rounding can spoil Newton's step.
    fn holds_up_to(&self, jacobian: &Matrix) -> bool {
        norm(&(&self.response * (linear::in_units(jacobian, &self.units) - &self.matrix))) < 0.01
    }
}

/// A state on the orbit, or `None` if Newton's method fails.
fn newton(map: &dyn Map, guess: &[f64], period: usize) -> Result<Option<Vec<f64>>> {
    let (mut z, mut error) = (guess.to_vec(), miss(map, guess, period)?);
    'newton: for _ in 0..ITERATIONS {
        let here = Linearised::new(&monodromy(map, &z, period)?);
        let rounding = map.epsilon() * period as f64 * (1.0 + norm(&here.matrix));
        if here.size(&error) <= rounding * here.size(&z) {
            return Ok(Some(z));
        }
        let step = here.step(&error);
        // A step that is as long as rounding makes it would leap to where the map's own motion is rounded away.
        if !here.size(&step).is_finite() || here.size(&step) * 100.0 * rounding > here.size(&error) {
            break;
        }
        for halvings in 0..=HALVINGS {
            let share = 0.5_f64.powi(halvings);
            let next = Vec::from_iter(z.iter().zip(&step).map(|(z, step)| z + share * step));
            let next_error = miss(map, &next, period)?;
            // The test of Deuflhard: the step that this Jacobian would take from there must be shorter.
            if here.size(&here.step(&next_error)) <= (1.0 - share / 2.0) * here.size(&step) {
                (z, error) = (next, next_error);
                if here.size(&step) <= map.epsilon() * here.size(guess) {
                    return Ok(Some(z));
                }
                continue 'newton;
            }
            // Inside a map there may be numbers far larger than the state, whose rounding ends the iteration sooner.
            if halvings == 0
                && here.size(&error) <= rounding.sqrt() * here.size(&z).max(1.0)
                && here.holds_up_to(&monodromy(map, &next, period)?)
            {
                return Ok(Some(z));
            }
        }
        break;
    }
    Ok(None)
}

pub fn periodic_orbit(map: &dyn Map, guess: &[f64], period: usize) -> Result<PeriodicOrbit> {
    one_state("guess", guess, map.width())?;
    require(period > 0, || "a period is at least 1".into())?;
    limit(period <= PERIOD, || format!("a period is at most {PERIOD}"))?;
    limit(map.planes() <= PLANES, || format!("periodic orbits are not sought for N above {PLANES}"))?;
    let none = AnalysisError::NoOrbit { period };
    let mut state = newton(map, guess, period)?.ok_or(none.clone())?;
    map.wrap(&mut state);
    let matrix = monodromy(map, &state, period)?;

    let here = Linearised::new(&matrix);
    let near = map.epsilon().sqrt() * here.size(&state).max(here.size(guess));
    for found in (1..=period / 2).filter(|&steps| period.is_multiple_of(steps)) {
        if here.size(&miss(map, &state, found)?) <= near {
            return Err(AnalysisError::ShorterPeriod { period, found });
        }
    }
    PeriodicOrbit::new(state, period, &matrix, map.epsilon()).ok_or(none)
}
