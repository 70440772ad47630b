//! A small storage ring, tracked element by element.

use std::f64::consts::TAU;

use symplecto::State;

/// (x, y) in metres and (px, py) in radians, against the design orbit.
pub type Particle = State<f64, 2>;

const CELLS: usize = 4;
/// From one quadrupole to the next, in metres.
const HALF_CELL: f64 = 5.0;
/// The integrated strengths of a cell's focusing and defocusing quadrupole, in 1/m.
const QUADRUPOLES: [f64; 2] = [0.3405, -0.3185];
/// Those of the sextupoles beside them, in 1/m². They correct a part of the natural chromaticity.
const SEXTUPOLES: [f64; 2] = [0.025, -0.045];
/// The last cell's focusing sextupole is this many times as strong, as if for a resonant extraction.
const EXTRACTION: f64 = 60.0;

/// One turn at the relative momentum offset `delta`, from the middle of a focusing quadrupole.
pub fn turn(z: Particle, delta: f64) -> Particle {
    let ([mut x, mut y], [mut px, mut py]): ([f64; 2], [f64; 2]) = (z.q.into(), z.p.into());
    let bend = TAU / (2 * CELLS) as f64;
    for half in 0..2 * CELLS {
        let (here, next) = (half % 2, (half + 1) % 2);
        px -= QUADRUPOLES[here] / 2.0 * x;
        py += QUADRUPOLES[here] / 2.0 * y;
        // Two drifts, with a thin dipole between them that bends a faster particle less.
        let drift = HALF_CELL / 2.0 / (1.0 + delta);
        (x, y) = (x + drift * px, y + drift * py);
        px += bend * delta;
        (x, y) = (x + drift * px, y + drift * py);

        let sextupole = SEXTUPOLES[next] * if half == 2 * CELLS - 3 { EXTRACTION } else { 1.0 };
        px -= QUADRUPOLES[next] / 2.0 * x + sextupole / 2.0 * (x * x - y * y);
        py += QUADRUPOLES[next] / 2.0 * y + sextupole * x * y;
    }
    State::new([x, y], [px, py])
}
