//! Anderson's acceleration of the iteration x ← x − M⁻¹ g(x).
//!
//! It takes the combination of the iterates so far whose correction is least, in the norm of M. Where g is linear, that is GMRES.

use crate::numerics::linear::{add_scaled, dot};

/// A secant adds a direction if this share of its square lies outside the earlier ones.
const INDEPENDENT: f64 = 1e-8;

/// One plain iteration, or the difference of two.
#[derive(Clone)]
pub struct Iterate {
    /// g(x)
    pub gradient: Vec<f64>,
    /// M⁻¹ g(x)
    pub correction: Vec<f64>,
    /// x − M⁻¹ g(x)
    pub next: Vec<f64>,
}

impl Iterate {
    /// The product of two corrections, in the norm of M.
    pub fn dot(&self, other: &Self) -> f64 {
        dot(&self.correction, &other.gradient)
    }

    fn add_scaled(&mut self, a: f64, other: &Self) {
        add_scaled(&mut self.gradient, a, &other.gradient);
        add_scaled(&mut self.correction, a, &other.correction);
        add_scaled(&mut self.next, a, &other.next);
    }
}

#[derive(Default)]
pub struct Anderson {
    last: Option<Iterate>,
    /// They are orthogonal, and each comes with its square.
    secants: Vec<(Iterate, f64)>,
}

impl Anderson {
    fn reduced(&self, mut iterate: Iterate) -> Iterate {
        for (secant, square) in &self.secants {
            iterate.add_scaled(-secant.dot(&iterate) / square, secant);
        }
        iterate
    }

    /// The point to try after this iteration.
    pub fn next(&mut self, now: Iterate) -> Vec<f64> {
        if let Some(mut secant) = self.last.replace(now.clone()) {
            secant.add_scaled(-1.0, &now);
            let (whole, secant) = (secant.dot(&secant), self.reduced(secant));
            match secant.dot(&secant) {
                square if square > INDEPENDENT * whole.abs() => self.secants.push((secant, square)),
                _ => self.secants.clear(),
            }
        }
        self.reduced(now).next
    }
}
