//! The figure of a frequency map.

use super::{Figure, Plot, Series};
use crate::analysis::Frequencies;

/// Where an orbit is drawn, from its start and its tunes.
type Place = fn(&[f64], &[f64]) -> (f64, f64);

/// Draws orbits at their starts and at their tunes, coloured by their chaos. `names` are those of the 2N components.
pub fn frequency_map(starts: &[f64], frequencies: &Frequencies, names: &[String]) -> Figure {
    let n = names.len() / 2;
    let dots = |place: Place| {
        let orbits = starts.chunks(2 * n).zip(frequencies.tunes.chunks(n)).zip(&frequencies.chaos);
        let dots = orbits.filter(|(_, chaos)| chaos.is_finite()).map(|((z, tunes), chaos)| {
            let (x, y) = place(z, tunes);
            (x, y, chaos.max(f64::EPSILON))
        });
        Series::shaded(dots).label("change of tune")
    };
    let tune = |plane: usize| format!("tune in ({}, {})", names[plane], names[n + plane]);
    let tunes = match n {
        1 => Plot::new("Tunes").x(&names[0]).y(tune(0)).with(dots(|z, tunes| (z[0], tunes[0]))),
        _ => Plot::new("Tunes").x(tune(0)).y(tune(1)).with(dots(|_, tunes| (tunes[0], tunes[1]))),
    };
    Figure::new([Plot::new("Starts").x(&names[0]).y(&names[1]).with(dots(|z, _| (z[0], z[1]))), tunes])
}
