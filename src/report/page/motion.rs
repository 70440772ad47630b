//! The fixed point, its tunes, and the frequency map.

use super::pictures::{Part, range};
use super::subject::Subject;
use crate::analysis::map::Map;
use crate::analysis::{Frequencies, centre, frequencies};
use crate::model::Model;
use crate::numerics::circle;
use crate::numerics::statistics::{evenly, quantile};
use crate::report::frequency_map;

/// With more planes there is no such section.
const PLANES: usize = 12;
const ORBITS: usize = 512;
/// The weights that may be applied, over all orbits and steps: about a tenth of a second.
const WORK: usize = 500_000_000;

/// One member of the subject's family.
struct Member<'a> {
    model: &'a dyn Model,
    weights: &'a [f64],
    angles: &'a [usize],
    parameters: Vec<f64>,
}

impl Map for Member<'_> {
    fn planes(&self) -> usize {
        self.model.planes()
    }
    fn epsilon(&self) -> f64 {
        self.model.precision().epsilon()
    }
    fn forward_all(&self, states: &mut [f64]) {
        self.model
            .with_weights(self.weights)
            .apply(states, &self.parameters.repeat(states.len() / self.width()));
    }
    fn wrap(&self, states: &mut [f64]) {
        for z in states.chunks_mut(self.width()) {
            self.angles.iter().for_each(|&i| z[i] = circle::shortest(z[i]));
        }
    }
    /// Each row is a unit vector, pulled back.
    fn jacobian(&self, z: &[f64]) -> Vec<f64> {
        let (width, map) = (z.len(), self.model.with_weights(self.weights));
        let mut rows = Vec::from_iter((0..width * width).map(|k| f64::from(k / width == k % width)));
        map.pullback(&z.repeat(width), &self.parameters.repeat(width), &mut rows, &mut self.weights.to_vec());
        rows
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

pub(super) fn picture(subject: &Subject) -> Option<Part> {
    if subject.planes() > PLANES {
        return None;
    }
    let (pairs, names) = (subject.training().sample(ORBITS), subject.model.layout().parameters);
    let parameters =
        (0..names.len()).map(|k| quantile(pairs.iter().map(|pair| pair.parameters[k]), 0.5)).collect();
    let map =
        Member { model: &*subject.model, weights: &subject.weights, angles: &subject.angles, parameters };
    let mut caption = String::new();
    if !names.is_empty() {
        caption += &format!(
            "At {}. ",
            list(names.iter().zip(&map.parameters).map(|(name, x)| format!("{name} = {x:.6}")))
        );
    }

    let inputs = Vec::from_iter(pairs.into_iter().map(|pair| subject.wrapped(pair.input)));
    let bounds = Vec::from_iter((0..map.width()).map(|i| range(inputs.iter().map(|z| z[i]))));
    let region = subject.fit.map(|fit| &fit.region);
    let is_known = |z: &[f64]| region.is_none_or(|region| region.contains_slice(z));
    let orbit = centre::fixed_point(&map, &bounds, &is_known);
    let tunes = orbit.as_ref().ok().and_then(|orbit| orbit.tunes().ok());
    if let Ok(orbit) = &orbit {
        let state = list(subject.names.iter().zip(&orbit.state).map(|(name, x)| format!("{name} = {x:.6e}")));
        caption += &format!("The fixed point {state} is {}", orbit.stability);
        caption.extend(
            tunes
                .iter()
                .map(|tunes| format!(", with tunes {}", list(tunes.iter().map(|x| format!("{x:.6}"))))),
        );
        caption += if is_known(&orbit.state) {
            ". "
        } else {
            ". It lies outside the data's region, so it is a guess. "
        };
    } else {
        caption += "No fixed point was found among the data. ";
    }

    let turns = Frequencies::turns_for(tunes.as_deref().unwrap_or_default());
    let count = WORK / turns / subject.weights.len().max(1000);
    if count == 0 {
        return Some((None, caption));
    }
    let starts = Vec::from_iter(evenly(inputs.len(), count).flat_map(|i| &inputs[i]).copied());
    let found = frequencies::frequencies(&map, &starts, turns).ok()?;
    let drawn = found.chaos.iter().filter(|chaos| chaos.is_finite()).count();
    caption += &format!(
        "Of {} orbits from the training inputs, {drawn} oscillate or go round for {turns} steps. The colour is the change \
         of their tunes from the first half to the second, which is large where the motion is chaotic or decays.",
        found.chaos.len()
    );
    Some(((drawn > 0).then(|| frequency_map(&starts, &found, &subject.names)), caption))
}
