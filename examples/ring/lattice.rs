//! A small storage ring, tracked element by element.

use std::f64::consts::TAU;

use symplecto::prelude::*;

/// (x, y) in metres and (px, py) in radians, against the design orbit.
pub type Particle = State<f64, 2>;

const CELLS: usize = 4;
/// From one quadrupole to the next, in metres.
const HALF_CELL: f64 = 5.0;
/// The integrated strengths of a cell's focusing and defocusing quadrupole, in 1/m.
#[expect(clippy::approx_constant, reason = "0.318 has nothing to do with 1/π")]
const QUADRUPOLES: [f64; 2] = [0.340, -0.318];
/// Those of the sextupoles beside them, in 1/m². They correct a part of the natural chromaticity.
const SEXTUPOLES: [f64; 2] = [0.025, -0.045];
/// More strength in the sextupole at the end of each cell. It limits the dynamic aperture, and adds up to no
/// chromaticity.
const HARMONIC_SEXTUPOLES: [f64; CELLS] = [2.0, 0.0, -2.0, 0.0];

/// One turn at the relative momentum offset δ, from the middle of a focusing quadrupole.
pub struct Ring {
    pub delta: f64,
}

/// A thin element.
enum Element {
    Drift(f64),
    /// It bends by this angle, and a faster particle less.
    Dipole(f64),
    Quadrupole(f64),
    Sextupole(f64),
}

fn elements() -> impl DoubleEndedIterator<Item = Element> {
    use Element::{Dipole, Drift, Quadrupole, Sextupole};
    (0..2 * CELLS).flat_map(|half| {
        let (here, next) = (half % 2, (half + 1) % 2);
        [
            Quadrupole(QUADRUPOLES[here] / 2.0),
            Drift(HALF_CELL / 2.0),
            Dipole(TAU / (2 * CELLS) as f64),
            Drift(HALF_CELL / 2.0),
            Sextupole(SEXTUPOLES[next] + if next == 0 { HARMONIC_SEXTUPOLES[half / 2] } else { 0.0 }),
            Quadrupole(QUADRUPOLES[next] / 2.0),
        ]
    })
}

impl Ring {
    /// Passes an element forwards for `sign` = 1, and backwards for −1.
    fn pass(&self, mut z: Particle, element: Element, sign: f64) -> Particle {
        let [x, y] = z.q.into();
        let kick = match element {
            Element::Drift(length) => {
                z.q += z.p * (sign * length / (1.0 + self.delta));
                return z;
            }
            Element::Dipole(angle) => [angle * self.delta, 0.0],
            Element::Quadrupole(k) => [-k * x, k * y],
            Element::Sextupole(k) => [-k / 2.0 * (x * x - y * y), k * x * y],
        };
        z + State::new([0.0; 2], kick) * sign
    }
}

impl SymplecticMap<f64, 2> for Ring {
    fn forward(&self, z: Particle) -> Particle {
        elements().fold(z, |z, element| self.pass(z, element, 1.0))
    }

    fn inverse(&self, z: Particle) -> Particle {
        elements().rfold(z, |z, element| self.pass(z, element, -1.0))
    }
}
