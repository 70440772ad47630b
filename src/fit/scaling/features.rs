//! What each block feeds its potential, and how large that is on the data.

use symplecto_runtime::Kind;

use super::frame::Frame;

/// One input of a potential.
#[derive(Clone)]
pub struct Feature {
    /// Its mean, as a sum of numbers that may each be multiplied by a weight.
    pub centre: Vec<(f64, Option<usize>)>,
    /// The level of its plane.
    pub amplitude: f64,
    reading: Reading,
}

#[derive(Clone, Copy)]
enum Reading {
    /// A component of the state, or an angle's cosine or sine.
    Component(usize),
    /// A product of a plane's q and p, of this size.
    Action(f64),
    /// A number of this size that no block moves along.
    Plain(f64),
}

/// Whether the inputs of a block's potential are the positions, of which some may be angles.
pub fn reads_positions(kind: Kind) -> bool {
    matches!(kind, Kind::PShear | Kind::PScale | Kind::Mix)
}

impl Feature {
    fn new(mean: f64, amplitude: f64, reading: Reading) -> Self {
        Self { centre: vec![(mean, None)], amplitude, reading }
    }

    /// A number that has this `unit` about its mean.
    pub fn plain(mean: f64, unit: f64, amplitude: f64) -> Self {
        Self::new(mean, amplitude, Reading::Plain(unit))
    }

    /// The size of the weight by which a neuron of this level reads it.
    pub fn gain(&self, frame: &Frame, level: f64) -> f64 {
        match self.reading {
            Reading::Component(c) => frame.gain(c, level),
            Reading::Action(size) => 1.0 / size.max(level * level),
            Reading::Plain(size) => 1.0 / size,
        }
    }

    /// The inputs in a block of this kind other than `Ridge`. For a `dense` potential, an angle is its cosine,
    /// and the sines follow.
    pub fn of_block(frame: &Frame, kind: Kind, dense: bool) -> Vec<Self> {
        let n = frame.amplitudes.len();
        let of_plane = |i: usize| {
            let (q, p, amplitude) = (frame.components[i], frame.components[n + i], frame.amplitudes[i]);
            match kind {
                Kind::QShear | Kind::QScale => Self::new(p.mean, amplitude, Reading::Component(n + i)),
                Kind::Stretch => {
                    let size = (q.mean * frame.units[n + i]).hypot(p.mean * frame.units[i]);
                    Self::new(
                        q.mean * p.mean,
                        amplitude,
                        Reading::Action(size.hypot(amplitude * amplitude / 2.0)),
                    )
                }
                Kind::Rotation => {
                    Self::new(q.spread * p.spread, amplitude, Reading::Action(amplitude * amplitude))
                }
                Kind::PShear | Kind::PScale | Kind::Mix => {
                    Self::new(q.mean, amplitude, Reading::Component(i))
                }
                Kind::Ridge | Kind::Flow | Kind::Damp | Kind::Flip => {
                    unreachable!("its potential, if any, has inputs of its own")
                }
            }
        };
        let mut features: Vec<Self> = (0..n).map(of_plane).collect();
        for &i in frame.angles.iter().filter(|_| dense && reads_positions(kind)) {
            let angle = frame.components[i];
            let radius = (1.0 - angle.spread * angle.spread).max(0.0).sqrt();
            features[i].centre = vec![(radius * angle.mean.cos(), None)];
            features.push(Self { centre: vec![(radius * angle.mean.sin(), None)], ..features[i].clone() });
        }
        features
    }

    /// The input a·q + b·p of a ridge whose direction starts at the weight `direction`.
    pub fn of_ridge(frame: &Frame, direction: usize, level: f64) -> Self {
        let read = (0..frame.units.len()).filter(|c| !frame.angles.contains(c));
        let centre = read.map(|c| (frame.components[c].mean, Some(direction + c))).collect();
        Self { centre, amplitude: level, reading: Reading::Plain(1.0) }
    }

    /// The family's parameters whose bits are set in `mask`.
    pub fn given(frame: &Frame, mask: u32) -> Vec<Self> {
        let chosen = frame.family.iter().enumerate().filter(|(k, _)| mask >> k & 1 == 1);
        chosen.map(|(k, mu)| Self::plain(mu.mean, frame.parameter_unit(k), f64::INFINITY)).collect()
    }
}
