//! The logarithm of a Taylor map F: the W whose flow for a unit of time is F.
//!
//! Newton's method starts from the logarithm of the Jacobian. If the flow G of W misses F by E, the correction δW has the
//! mean S along the flow, with dS = E_q · dG_p − E_p · dG_q. About a fixed point each round gains a degree. Elsewhere the
//! flow carries higher degrees into lower ones, so the order is raised until those settle.

use std::f64::consts::TAU;

use faer::c64;

use super::lie::{Lie, sizes};
use super::linear::{self, Matrix, largest};
use super::monomials::{self, Space};
use super::normal_form::RESONANT;
use super::series::{Series, add_scaled, scaled};
use super::taylor::Traced;
use super::{AnalysisError, Result};

/// Terms up to this degree must make less than a whole turn in a step. Otherwise a slower flow could be taken for a faster.
const UNALIASED: usize = 4;
const ROUNDS: usize = 60;
/// Relative changes at which a series has settled, and at which it is still accepted if it can get no better.
const SETTLED: f64 = 1e-10;
const ACCEPTED: f64 = 1e-6;
/// How far the order may be raised, and up to what work.
const EXTRA_ORDERS: usize = 24;
const EXTRA_WORK: f64 = 2e10;

/// W as a series in the deviation over `units`. It may go past the order that was asked for.
pub struct Logarithm {
    pub space: Space,
    pub series: Series,
    pub units: Vec<f64>,
    /// Over this distance, no degree of F outweighs the first.
    pub radius: f64,
}

/// The Taylor map's displacement of the state and its deviations, in the units of its Jacobian.
struct Expansion {
    space: Space,
    map: Vec<Series>,
    radius: f64,
}

impl Expansion {
    fn new(traced: &Traced, at: &[f64], units: &[f64], order: usize) -> Result<Self> {
        let space = Space::new(traced.width, order)?;
        let mut map = traced.expand(&space, at, units)?;
        for (i, series) in map.iter_mut().enumerate() {
            series[0] -= at[i];
            *series = scaled(units[i].recip(), series);
        }
        let size = |degree: usize| largest(map.iter().flat_map(|series| sizes(&space, series).nth(degree)));
        let radius = (2..=order)
            .map(|degree| size(degree).powf(1.0 / (1.0 - degree as f64)))
            .fold(f64::INFINITY, f64::min);
        Ok(Self { radius: if radius.is_finite() { radius } else { size(0).max(1.0) }, space, map })
    }

    /// The largest term up to degree `order` at the radius, over the radius to this power.
    fn size(&self, series: &[f64], order: usize, power: i32) -> f64 {
        let sizes = sizes(&self.space, series).take(order + 1).zip(-power..);
        largest(sizes.filter(|(size, _)| *size != 0.0).map(|(size, power)| size * self.radius.powi(power)))
    }

    /// Whether the components have the Poisson brackets of the coordinates.
    fn is_symplectic(&self) -> bool {
        let (space, n) = (&self.space, self.map.len() / 2);
        let slopes = Vec::from_iter(
            self.map.iter().map(|f| Vec::from_iter((0..2 * n).map(|v| space.derivative(f, v)))),
        );
        (0..2 * n).flat_map(|i| (i + 1..2 * n).map(move |j| (i, j))).all(|(i, j)| {
            let mut bracket = space.constant(if j == n + i { -1.0 } else { 0.0 });
            for v in 0..n {
                space.add_product(&mut bracket, &slopes[i][v], &slopes[j][n + v]);
                space.add_product(&mut bracket, &scaled(-1.0, &slopes[i][n + v]), &slopes[j][v]);
            }
            self.size(&bracket, space.order() - 1, 0) < 1e-5
        })
    }

    /// Newton's method from `w`. It gives `None` if that does not converge.
    fn solve(&self, traced: &Traced, mut w: Series, steps: usize) -> Result<Option<Series>> {
        let (space, n, mut before) = (&self.space, self.map.len() / 2, f64::INFINITY);
        w.resize(space.len(), 0.0);
        for round in 0..ROUNDS + space.order() {
            let (lie, mut mean) = (Lie::new(space, &w, steps, traced.stop), Vec::new());
            let flow = (0..2 * n)
                .map(|v| lie.evolve(space.variable(v, 0.0, 1.0), &[]))
                .collect::<Result<Vec<_>>>()?;
            for v in 0..2 * n {
                let (mut miss, sign) = (self.map[v].clone(), if v < n { 1.0 } else { -1.0 });
                add_scaled(&mut miss, -1.0, &flow[v]);
                space.add_product(&mut mean, &scaled(sign, &miss), &space.graded(&flow[(v + n) % (2 * n)]));
            }
            let quadratic =
                Vec::from_iter(w.iter().zip(&space.degrees).map(|(&w, &d)| if d == 2 { w } else { 0.0 }));
            let mean = space.integral(0.0, &mean);
            let correction = Lie::new(space, &quadratic, steps, traced.stop).solve(&mean)?;
            add_scaled(&mut w, 1.0, &correction);
            let change = largest([&mean, &correction].map(|series| self.size(series, space.order(), 2)));
            if change <= 4.0 * f64::EPSILON || change < SETTLED && change > before / 2.0 {
                return Ok(Some(w));
            }
            if !change.is_finite() || round > 2 * space.order() && change > before {
                return Ok((change < ACCEPTED).then_some(w));
            }
            before = change;
        }
        Ok(None)
    }
}

/// The quadratic W of the linear flow ż = Az.
fn quadratic(space: &Space, a: &Matrix) -> Series {
    let (n, mut w) = (a.nrows() / 2, space.constant(0.0));
    for (i, j) in (0..4 * n * n).map(|k| (k / (2 * n), k % (2 * n))) {
        w[space.products(1 + i)[1 + j] as usize] += 0.5 * if i < n { -a[(n + i, j)] } else { a[(i - n, j)] };
    }
    w
}

/// The lowest degree at which a term's mean along the linear flow vanishes, so that the map says nothing about it.
fn resonance(space: &Space, exponents: &[c64]) -> Option<usize> {
    let vanishes = |m: &[u8]| {
        let turns: c64 = exponents.iter().zip(m).map(|(x, &e)| x * f64::from(e) / TAU).sum();
        turns.im.round() != 0.0 && turns.re.hypot(turns.im - turns.im.round()) < RESONANT
    };
    space.monomials.iter().position(vanishes).map(|i| space.degrees[i].into())
}

pub fn logarithm(traced: &Traced, at: &[f64], order: usize) -> Result<Logarithm> {
    let (width, too_long) = (traced.width, AnalysisError::StepTooLong);
    let work = |order: usize| {
        traced.work(order) + 20.0 * (width * order).pow(2) as f64 * monomials::products(width, order)
    };
    traced.check(order, work)?;
    let first = traced.expand(&Space::new(width, 1)?, at, &vec![1.0; width])?;
    let jacobian = Matrix::from_fn(width, width, |i, j| first[i][1 + j]);
    let units = linear::units(&jacobian);
    let (jacobian, mut expansion) =
        (linear::in_units(&jacobian, &units), Expansion::new(traced, at, &units, order)?);
    if !expansion.is_symplectic() {
        return Err(AnalysisError::NotSymplectic);
    }

    let exponents =
        Vec::from_iter(linear::eigen(&jacobian).ok_or(AnalysisError::NotSmooth)?.0.iter().map(|x| x.ln()));
    let (turns, most) = (largest(exponents.iter().map(|x| x.im / TAU)), 1.0 / order.min(UNALIASED) as f64);
    if turns > most - RESONANT {
        return Err(too_long(format!(
            "it makes {turns:.3} of a turn, and this order allows less than {most:.3}"
        )));
    }
    if let Some(order) = resonance(&expansion.space, &exponents) {
        return Err(AnalysisError::Resonance { order });
    }
    let generator = linear::logarithm(&jacobian);
    let steps =
        |order: usize| (linear::norm(&generator) * order as f64 / 3.0).clamp(1.0, 100.0).ceil() as usize;
    let diverges = || too_long("its series does not converge about this state".into());
    let mut series = expansion
        .solve(traced, quadratic(&expansion.space, &generator), steps(order))?
        .ok_or_else(diverges)?;

    let mut change = largest(expansion.map.iter().map(|series| series[0])) / expansion.radius * order as f64;
    for raised in (order + 2..=order + EXTRA_ORDERS).step_by(2) {
        if change <= SETTLED || monomials::check(width, raised).is_err() || work(raised) > EXTRA_WORK {
            break;
        }
        let higher = Expansion::new(traced, at, &units, raised)?;
        let Some(better) = higher.solve(traced, series.clone(), steps(raised))? else { break };
        add_scaled(&mut series, -1.0, &better);
        change = higher.size(&series, order, 2) / higher.size(&better, order, 2);
        (series, expansion) = (better, higher);
    }
    if change > ACCEPTED {
        return Err(diverges());
    }
    Ok(Logarithm { space: expansion.space, series, units, radius: expansion.radius })
}
