//! Particles that one member of a family advances together.

use std::ops::Range;

use symplecto::DynMap;

use super::format::Format;
use crate::map::Map;

/// So many particles fill the vector lanes, and are one thread's work.
const SIZE: usize = 256;

pub struct Particle {
    /// Its row among the starting states, from 0.
    pub id: usize,
    /// The step after which it was first outside the region where the map holds.
    pub left: Option<isize>,
    /// The step after which it was not finite.
    pub overflowed: Option<isize>,
}

pub struct Bunch {
    parameters: Vec<f64>,
    /// 1, or −1 to run backward.
    sign: isize,
    pub particles: Vec<Particle>,
    states: Vec<f64>,
    /// The rows that were printed last.
    pub text: Vec<u8>,
}

impl Particle {
    fn observe(&mut self, map: &Map, step: isize, z: &[f64]) {
        if self.overflowed.is_none() && !z.iter().all(|x| x.is_finite()) {
            self.overflowed = Some(step);
        }
        let outside = || {
            map.record
                .as_ref()
                .is_some_and(|record| self.overflowed.is_some() || !record.region.contains_slice(z))
        };
        self.left = self.left.or_else(|| outside().then_some(step));
    }
}

impl Bunch {
    pub fn new(parameters: Vec<f64>, sign: isize) -> Self {
        Self { parameters, sign, particles: Vec::new(), states: Vec::new(), text: Vec::new() }
    }

    pub fn takes(&self, parameters: &[f64]) -> bool {
        self.particles.len() < SIZE && self.parameters == parameters
    }

    pub fn add(&mut self, map: &Map, id: usize, z: &[f64]) {
        let mut particle =
            Particle { id, left: (!map.covers(&self.parameters)).then_some(0), overflowed: None };
        particle.observe(map, 0, z);
        self.particles.push(particle);
        self.states.extend(z);
    }

    pub fn alive(&self) -> usize {
        self.particles.iter().filter(|particle| particle.overflowed.is_none()).count()
    }

    pub fn advance(&mut self, map: &Map, steps: Range<usize>) {
        let (member, size) = (map.net.at(&self.parameters), 2 * map.net.planes());
        for step in steps {
            if self.sign < 0 {
                member.rewind(&mut self.states, 1)
            } else {
                member.advance(&mut self.states, 1)
            }
            for (particle, z) in self.particles.iter_mut().zip(self.states.chunks(size)) {
                particle.observe(map, self.sign * (step + 1) as isize, z);
            }
        }
    }

    /// Replaces the text by the rows of this step, if it is one to write.
    pub fn print(&mut self, format: &Format, step: Option<usize>) {
        let Some(step) = step else { return };
        self.text.clear();
        for (particle, z) in
            self.particles.iter().zip(self.states.chunks(self.states.len() / self.particles.len()))
        {
            if particle.overflowed.is_none() {
                format.row(
                    &mut self.text,
                    [particle.id as isize, self.sign * step as isize, particle.left.is_none().into()],
                    &self.parameters,
                    z,
                );
            }
        }
    }
}
