//! The rule of the choice. Small networks of a few families race on held-out data. Then the one that promises most
//! grows, again and again, until none promises to pay or the work is used up.

use super::entrant::{Arena, Entrant};
use super::families::{Design, Family};
use crate::fit::assess::uncertainty::Uncertainty;
use crate::fit::{FitError, Stop};

/// The share of all the work that a family's first network gets, and that any gets at least.
const FIRST: f64 = 0.012;
/// The iterations that a larger network is given, and the largest, which gets this share of the work that is left.
const ITERATIONS: f64 = 60.0;
const LAST_ITERATIONS: f64 = 130.0;
const LAST: f64 = 0.92;
/// The fall of the score, ln 2, that pays for a larger network, unless its price is in the score.
const PAYS: f64 = std::f64::consts::LN_2;
/// That which pays for giving up a structure: 10 times in the rms error.
const CLEARLY: f64 = 4.6;
/// The fall that a network which has not grown yet may hope for: 3,000 times in the rms error.
const HOPE: f64 = 16.0;

struct Rival {
    entrant: Entrant,
    /// The fall of the score in its last growth, scaled to a fourfold one, or 0 if that did not pay.
    gain: Option<f64>,
    /// Whether that growth did better from a new start than from the smaller network.
    restarts: bool,
}

impl Rival {
    /// The score that it may reach by growing once more.
    fn promise(&self) -> f64 {
        self.entrant.trial.score
            - self.gain.unwrap_or(if self.entrant.trial.measured.is_some() { 2.0 } else { HOPE })
    }
}

/// Whether a network of another design, with this score, would be worth the change.
fn beats(score: f64, best: &Entrant) -> bool {
    let margin = match best.design.family {
        _ if best.trial.explains_noise() => 0.0,
        // Its orbits stay bounded for ever, which the end of one trajectory cannot test.
        Family::NormalForm if best.trial.holds => CLEARLY,
        _ => PAYS,
    };
    score < best.trial.score - margin
}

pub fn winner(arena: &mut Arena<'_, '_>) -> Result<Entrant, FitError> {
    let (first, runner_up) = race(arena)?;
    let mut best = with_or_without_friction(arena, first)?;
    let runner_up = runner_up.map(|mut other| {
        other.design.friction = best.design.friction;
        other
    });
    let mut rivals = Vec::from_iter([best.clone()].into_iter().chain(runner_up).map(|entrant| Rival {
        entrant,
        gain: None,
        restarts: false,
    }));
    while !arena.is_over(&best) {
        rivals.retain(|rival| {
            // Once one network sees the data's noise, a worse one has no hope of getting far below it.
            rival.gain.is_none_or(|gain| gain > 0.0)
                && (rival.entrant.trial.measured.is_some() || best.trial.measured.is_none())
                && beats(rival.promise(), &best)
                && next_size(arena, rival).is_some()
        });
        // The leader goes on while it gains, but before it takes all the work that is left, the other has its turn.
        let is_last = |rival: &Rival| next_size(arena, rival).is_some_and(|(_, is_last)| is_last);
        match &mut rivals[..] {
            [] => break,
            [first, second]
                if is_last(first)
                    && (second.gain.is_none() && first.gain.is_some()
                        || second.gain.is_some() && second.promise() < first.promise()) =>
            {
                std::mem::swap(first, second)
            }
            _ => {}
        }
        let grown = grow(arena, rivals.remove(0))?;
        if beats(grown.entrant.trial.score, &best) {
            best = grown.entrant.clone();
        }
        rivals.insert(0, grown);
    }
    // Friction too weak for the first networks to feel stops the growth of all.
    if !best.design.friction && !best.trial.explains_noise() && arena.work_left() > 0.25 * arena.work() {
        best = with_or_without_friction(arena, best)?;
    }
    while !arena.is_over(&best)
        && best.trial.resumption.stop != Stop::Converged
        && arena.work_left() > 0.15 * arena.work()
    {
        let work = (0.05 * arena.work()).max(2.0 * ITERATIONS * best.trial.iteration_cost(1.0));
        let longer = arena.attempt(best.design, Some(&best), work.min(0.8 * arena.work_left()))?;
        let gain = best.trial.score - longer.trial.score;
        best = if gain > 0.0 { longer } else { best };
        if gain < PAYS {
            break;
        }
    }
    Ok(best)
}

/// Gives the leader among the first designs, and the best other one in the same coordinates.
fn race(arena: &mut Arena<'_, '_>) -> Result<(Entrant, Option<Entrant>), FitError> {
    let (mut entrants, mut leader, mut is_symplectic) = (Vec::<Entrant>::new(), 0, None);
    for design in arena.first_designs() {
        let best = entrants.get(leader);
        // Coordinates give up the data's own symplectic form, so they need a cause: the verdict, or a rough map.
        let lacks_cause =
            design.coordinates.is_some() && *is_symplectic.get_or_insert_with(|| arena.is_symplectic());
        if best.is_some_and(|best| {
            arena.is_over(best) || best.trial.explains_noise() || lacks_cause && !best.is_rough()
        }) {
            break;
        }
        let entrant = arena.attempt(design, None, FIRST * arena.work())?;
        if best.is_some_and(|best| beats(entrant.trial.score + if lacks_cause { CLEARLY } else { 0.0 }, best))
        {
            leader = entrants.len();
        }
        entrants.push(entrant);
    }
    let leader = entrants.remove(leader);
    entrants.retain(|other| other.design.coordinates.is_some() == leader.design.coordinates.is_some());
    Ok((leader, entrants.into_iter().min_by(|a, b| a.trial.score.total_cmp(&b.trial.score))))
}

/// The largest next size that is affordable, and whether it leaves no room for another.
fn next_size(arena: &Arena<'_, '_>, rival: &Rival) -> Option<(usize, bool)> {
    let (size, trial) = (rival.entrant.design.size, &rival.entrant.trial);
    let cost = |larger: usize| trial.iteration_cost(larger as f64 / size as f64);
    let most = match () {
        () if arena.has_tolerance() => size + size.div_ceil(2),
        () if trial.measured.is_some() => 2 * size,
        () => 4 * size,
    };
    let most = most.min((size as f64 * trial.room_to_grow()) as usize);
    let leaves_room = |&next: &usize| {
        next > size + size / 4
            && 2.0 * ITERATIONS * cost(next) + LAST_ITERATIONS * cost(next + next / 2) < arena.work_left()
    };
    // The last size takes one try alone, so a first growth must show which way is better.
    if let Some(next) =
        [most, most / 2].into_iter().take(if rival.gain.is_none() { 2 } else { 1 }).find(leaves_room)
    {
        return Some((next, false));
    }
    let affordable = |&larger: &usize| LAST_ITERATIONS * cost(larger) < LAST * arena.work_left();
    Some(((size + size.div_ceil(4)..=most).rfind(affordable)?, true))
}

/// Trains the next size on from the rival's weights. A small network can bend into a shape that a larger one is slow to
/// leave, so it also starts anew: ridges from the linear map, and others from the identity.
fn grow(arena: &mut Arena<'_, '_>, rival: Rival) -> Result<Rival, FitError> {
    let (size, is_last) = next_size(arena, &rival).expect("it can grow");
    let Rival { entrant: smaller, restarts, .. } = rival;
    let (design, needs) = (
        Design { size, ..smaller.design },
        ITERATIONS * smaller.trial.iteration_cost(size as f64 / smaller.design.size as f64),
    );
    let work = if is_last { LAST * arena.work_left() } else { needs.max(FIRST * arena.work()) };
    let mut kept = None;
    if !(restarts && is_last) {
        kept = Some(arena.attempt(design, Some(&smaller), work)?);
    }
    let mut restarted = None;
    if kept.as_ref().is_none_or(|kept| !is_last && smaller.trial.measured.is_none() && !arena.is_over(kept)) {
        let mut linear = None;
        if design.family == Family::Ridges && design.coordinates.is_none() {
            linear = Some(
                arena
                    .attempt(Design { size: 0, ..design }, None, 0.1 * FIRST * arena.work())?
                    .restarting(&smaller),
            );
        }
        restarted = Some(arena.attempt(design, linear.as_ref(), work)?);
    }
    // Where both ways end alike, the data are reversible only so far.
    let agree = kept
        .iter()
        .zip(&restarted)
        .any(|(a, b)| design.reversible && (a.trial.score - b.trial.score).abs() < PAYS);
    let both = kept.map(|kept| (kept, false)).into_iter().chain(restarted.map(|restarted| (restarted, true)));
    let (entrant, restarts) =
        both.min_by(|a, b| a.0.trial.score.total_cmp(&b.0.trial.score)).expect("one was trained");
    let gain = if beats(entrant.trial.score, &smaller) && !agree {
        (smaller.trial.score - entrant.trial.score) / (size as f64 / smaller.design.size as f64).log(4.0)
    } else {
        0.0
    };
    Ok(Rival { gain: Some(gain), entrant, restarts })
}

/// Fits the network the other way too, and keeps friction only if it pays.
fn with_or_without_friction(arena: &mut Arena<'_, '_>, best: Entrant) -> Result<Entrant, FitError> {
    if arena.settings.friction.is_some() || arena.is_over(&best) && !best.design.friction {
        return Ok(best);
    }
    let work = (ITERATIONS / 2.0 * best.trial.iteration_cost(1.0)).max(FIRST * arena.work());
    let other =
        arena.attempt(Design { friction: !best.design.friction, ..best.design }, Some(&best), work)?;
    let [with, without] = if best.design.friction { [best, other] } else { [other, best] };
    let gain = without.trial.score - with.trial.score;
    let pays = match with.trial.measured.as_ref().and_then(|measured| measured.constants.first()) {
        Some(rate) => {
            gain > 0.0
                && matches!(rate.uncertainty, Uncertainty::StandardError(error) if rate.value.abs() > 3.0 * error)
        }
        // The one that trained longer gains anyway. Friction that is the cause is at least as large as the error without it.
        None => gain > 2.0 * PAYS && 2.0 * arena.friction(&with).ln() > without.trial.score,
    };
    Ok(if pays { with } else { without })
}
