//! The normal modes of the linear motion about an orbit.
//!
//! Nothing here uses the symplectic form of the whole space, so it holds in coordinates that are not canonical.

use std::f64::consts::TAU;

use faer::c64;

use super::linear::{self, Matrix};

/// The ellipse γq² + 2αqp + βp² = const that a mode traces in its own plane.
///
/// Where planes are coupled, these are the parameters of Edwards and Teng.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Twiss {
    /// The tilt.
    pub alpha: f64,
    /// In the units of q/p.
    pub beta: f64,
    /// (1 + α²)/β.
    pub gamma: f64,
}

/// An eigenvector that turns clockwise in its plane. A deviation z has the part ζ `vector` + c.c. in it, with
/// ζ = `dual` · z.
#[derive(Clone, Debug, PartialEq)]
pub struct Mode {
    pub plane: usize,
    pub multiplier: c64,
    pub vector: Vec<c64>,
    pub dual: Vec<c64>,
}

impl Mode {
    pub fn tune(&self) -> f64 {
        (self.multiplier.arg() / TAU).rem_euclid(1.0)
    }

    /// v̄_q v_p in its plane, whose imaginary part is an area.
    fn product(&self) -> c64 {
        self.vector[self.plane].conj() * self.vector[self.vector.len() / 2 + self.plane]
    }

    pub fn twiss(&self) -> Twiss {
        let area = self.product().im;
        let (alpha, beta) = (-self.product().re / area, self.vector[self.plane].norm_sqr() / area);
        Twiss { alpha, beta, gamma: (1.0 + alpha * alpha) / beta }
    }

    /// How much of it lies in a plane. The shares of all planes add up to 1, in any units.
    fn share(&self, plane: usize) -> f64 {
        [plane, self.vector.len() / 2 + plane].iter().map(|&i| (self.vector[i] * self.dual[i]).re).sum()
    }

    /// The same motion, with an area of +½ in this plane. Without coupling, |ζ|² is then the action.
    fn placed(&self, plane: usize) -> Self {
        let mut mode = Self { plane, ..self.clone() };
        let area = mode.product().im;
        let (size, orient) = ((2.0 * area.abs()).sqrt(), |x: c64| if area < 0.0 { x.conj() } else { x });
        mode.multiplier = orient(mode.multiplier);
        mode.vector.iter_mut().for_each(|x| *x = orient(*x) / size);
        mode.dual.iter_mut().for_each(|x| *x = orient(*x) * size);
        mode
    }
}

/// One mode for each plane, from [`linear::eigen`] of a matrix in these units. No eigenvalue may be real.
pub fn modes(values: &[c64], vectors: &Matrix, units: &[f64]) -> Option<Vec<Mode>> {
    let (n, inverse) = (units.len() / 2, linear::inverse(vectors));
    let mode = |k: usize| Mode {
        plane: 0,
        multiplier: values[2 * k],
        vector: (0..2 * n)
            .map(|i| c64::new(vectors[(i, 2 * k)], vectors[(i, 2 * k + 1)]) * units[i])
            .collect(),
        dual: (0..2 * n)
            .map(|i| c64::new(inverse[(2 * k, i)], -inverse[(2 * k + 1, i)]) / (2.0 * units[i]))
            .collect(),
    };
    let found = Vec::from_iter((0..n).map(mode));
    // The largest share goes first.
    let mut claims = Vec::from_iter((0..n * n).map(|i| (found[i / n].share(i % n), i / n, i % n)));
    claims.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut modes, mut taken) = (vec![None; n], vec![false; n]);
    for (_, k, plane) in claims {
        if !taken[k] && modes[plane].is_none() {
            (modes[plane], taken[k]) = (Some(found[k].placed(plane)), true);
        }
    }
    let is_finite = |mode: &Mode| mode.vector.iter().chain(&mode.dual).all(|x| x.is_finite());
    modes.into_iter().map(|mode| mode.filter(is_finite)).collect()
}
