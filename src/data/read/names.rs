//! The vocabulary of headers: what a column's name says about it.

#[rustfmt::skip]
const UNITS: &[&str] = &[
    "m", "mm", "cm", "km", "um", "µm", "μm", "nm", "au", "pc", "kpc", "angstrom", "bohr", "rad", "mrad", "urad",
    "µrad", "μrad", "deg", "degrees", "s", "sec", "seconds", "ms", "us", "ns", "ps", "fs", "min", "day", "days", "yr", "myr", "per",
    "mps", "kms", "rads", "kg", "kgm", "ev", "kev", "mev", "gev", "c", "si", "tdb", "utc",
];
/// The longitudinal planes of tracking codes, as position and momentum: MAD-X's, three of Xsuite's, and pyAT's,
/// whose ct grows as a particle falls behind, so that it is the momentum of δ.
pub(super) const LONGITUDINAL: [[&str; 2]; 6] =
    [["t", "pt"], ["tau", "ptau"], ["zeta", "pzeta"], ["zeta", "delta"], ["delta", "ct"], ["dp", "ct"]];
const AFTER: &[&str] = &["next", "out", "output", "new", "final", "end", "after", "target", "image", "f"];
const BEFORE: &[&str] = &["prev", "in", "input", "old", "initial", "init", "start", "before", "i"];
const POSITIONS: &[&str] = &["q", "x", "y", "z", "theta", "phi", "psi", "zeta"];
/// Positions only beside their momentum, as MAD-X's `t` is beside `pt`.
const OTHER_POSITIONS: &[&str] = &["tau", "sigma", "rho", "alpha", "beta", "th"];
/// Positions only in a table that has no other, since beside one they are as often derived from it.
#[rustfmt::skip]
const LONE_POSITIONS: &[&str] = &[
    "r", "rho", "radius", "displacement", "distance", "separation", "extension", "elongation", "deflection", "height",
];
#[rustfmt::skip]
const TIMES: &[&str] = &[
    "t", "time", "times", "tau", "jd", "mjd", "epoch", "timestamp", "elapsed", "elapsedtime", "sec", "seconds",
    "day", "days", "year", "years", "zeit", "temps", "tempo", "tiempo",
];
const COUNTERS: &[&str] = &["turn", "turns", "atturn", "step", "steps", "iteration", "iter", "frame"];
#[rustfmt::skip]
const IDS: &[&str] = &[
    "id", "pid", "particle", "particleid", "traj", "trajid", "trajectory", "trajectoryid", "orbit", "orbitid",
    "track", "trackid", "run", "runid", "number",
];

/// A name without its case, punctuation and unit: `VX_au_per_day` has the key `vx`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Name {
    pub key: String,
    /// It is marked as the image, as in `q1_next`.
    pub next: bool,
    pub capital: bool,
}

impl Name {
    pub fn new(raw: &str) -> Self {
        let text = spelled_out(raw);
        let mut next = text.contains("+1");
        let text = without_brackets(&text.replace("+1", ""));
        let mut words: Vec<&str> =
            text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).collect();
        while let [first, .., last] = words[..] {
            if UNITS.contains(&last) || BEFORE.contains(&last) || AFTER.contains(&last) {
                next |= AFTER.contains(&last);
                words.pop();
            } else if BEFORE.contains(&first) || AFTER.contains(&first) {
                next |= AFTER.contains(&first);
                words.remove(0);
            } else {
                break;
            }
        }
        // `x_velocity` is `vx`.
        if words.last().is_some_and(|&last| abbreviated(last) != last) {
            words.rotate_right(1);
        }
        let mut key: String = words.into_iter().map(abbreviated).collect();
        if let Some(stem) = key.strip_suffix("next").filter(|stem| !stem.is_empty()) {
            (key, next) = (stem.to_owned(), true);
        }
        let key = if key == "vangular" { "omega".into() } else { key };
        Self { key, next, capital: raw.trim().starts_with(char::is_uppercase) }
    }
}

fn spelled_out(raw: &str) -> String {
    // No name in the vocabulary is near this long, and the bound keeps a hostile header cheap.
    const LONGEST: usize = 100;
    let mut text = String::new();
    for c in raw.chars().take(LONGEST).flat_map(char::to_lowercase) {
        match c {
            'θ' | 'ϑ' => text.push_str("theta"),
            'φ' | 'ϕ' => text.push_str("phi"),
            'δ' => text.push_str("delta"),
            'ζ' => text.push_str("zeta"),
            'ω' => text.push_str("omega"),
            '′' | '’' => text.push('\''),
            '₀'..='₉' => text.extend(char::from_digit(c as u32 - '₀' as u32, 10)),
            _ => text.push(c),
        }
    }
    text
}

/// Drops `[m]` and `(rad/s)`, but keeps the index of `q[0]`.
fn without_brackets(text: &str) -> String {
    let mut parts = text.split(['[', '(']);
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (inside, after) = part.split_once([']', ')']).unwrap_or((part, ""));
        if is_index(inside) && !kept.ends_with(' ') {
            kept += inside;
        }
        kept = kept + " " + after;
    }
    kept
}

fn abbreviated(word: &str) -> &str {
    match word {
        "pos" | "position" => "q",
        "mom" | "momentum" => "p",
        "vel" | "velocity" => "v",
        "angle" => "theta",
        _ => word,
    }
}

/// Digits, or nothing.
fn is_index(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// What may follow `q` or `p` to tell planes apart: `1`, `x`, `x1`, `1x` or nothing.
fn is_subscript(text: &str) -> bool {
    text.chars().filter(|c| !c.is_ascii_digit()).count() <= 1 && !text.contains('\'')
}

/// Splits `theta12` into `theta` and `12`.
pub(super) fn stem_and_index(key: &str) -> (&str, &str) {
    key.split_at(key.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// Whether a column of this name is part of the state, so that leaving it out would be a guess.
pub(super) fn is_position(key: &str) -> bool {
    POSITIONS.contains(&stem_and_index(key).0) || key.strip_prefix('q').is_some_and(is_subscript)
}

/// Whether it is one in a table that has no other position.
pub(super) fn is_lone_position(key: &str) -> bool {
    LONE_POSITIONS.contains(&stem_and_index(key).0)
}

/// The keys of the lone positions that a plain `p` or `v`, with or without an index, could be conjugate to.
pub(super) fn lone_positions_of(key: &str) -> Vec<(String, Conjugate)> {
    let (conjugate, index) = match stem_and_index(key) {
        ("p", index) => (Conjugate::Momentum, index),
        ("v", index) => (Conjugate::Velocity, index),
        _ => return Vec::new(),
    };
    LONE_POSITIONS.iter().map(|stem| (format!("{stem}{index}"), conjugate)).collect()
}

/// The same for the other half of the state. A bare `v` or `omega` is as often an energy or a frequency.
pub(super) fn is_momentum(key: &str) -> bool {
    let (stem, index) = stem_and_index(key);
    let of_position = stem.strip_prefix(['p', 'v']).is_some_and(|rest| POSITIONS.contains(&rest));
    of_position || ["p", "v", "omega"].contains(&stem) && !index.is_empty()
}

/// How a column stands to a position. A position takes the first of these that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Conjugate {
    Momentum,
    Velocity,
    /// `x'`, `xp` or `dx`: a velocity too.
    Slope,
    /// `J`, `I` or `L`, which may as well be another quantity, and Xsuite's δ, which is nearly `pzeta`.
    Action,
}

pub(super) fn is_velocity(key: &str) -> bool {
    matches!(positions_of(key).first(), Some((_, Conjugate::Velocity | Conjugate::Slope)))
}

/// The keys of the positions that a column could be conjugate to.
pub(super) fn positions_of(key: &str) -> Vec<(String, Conjugate)> {
    let (stem, index) = stem_and_index(key);
    let mut found = Vec::new();
    let mut add = |stems: &[&str], rest: &str, conjugate| {
        found.extend(stems.iter().map(|stem| (format!("{stem}{rest}"), conjugate)));
    };
    let is_coordinate = |key: &str| {
        let stem = stem_and_index(key).0;
        is_position(key) || OTHER_POSITIONS.contains(&stem) || stem.len() == 1 && stem != "p"
    };
    for (letter, conjugate) in [('p', Conjugate::Momentum), ('v', Conjugate::Velocity)] {
        let Some(rest) = key.strip_prefix(letter) else { continue };
        if is_index(rest) {
            add(&["q", "x", "y", "z", "theta", "phi"], rest, conjugate);
        } else if is_subscript(rest) {
            add(&["q", "r"], rest, conjugate);
        }
        if is_coordinate(rest) {
            add(&[""], rest, conjugate);
        } else if let Some(body) = rest.strip_suffix(['x', 'y', 'z']).filter(|body| is_index(body)) {
            add(&[&rest[body.len()..]], body, conjugate);
        }
    }
    match stem {
        "omega" | "w" => add(&["theta", "phi", "th", "q"], index, Conjugate::Velocity),
        "action" | "j" | "i" | "l" => add(&["theta", "phi"], index, Conjugate::Action),
        "delta" => add(&["zeta"], index, Conjugate::Action),
        "ct" => add(&["delta", "dp"], index, Conjugate::Momentum),
        _ => {}
    }
    let rates = [
        (key.contains("dot").then(|| key.replacen("dot", "", 1)), Conjugate::Velocity),
        (key.strip_prefix('d').and_then(|k| k.strip_suffix("dt")).map(String::from), Conjugate::Velocity),
        (key.strip_prefix('d').or(key.strip_suffix(['p', '\''])).map(String::from), Conjugate::Slope),
    ];
    for (position, conjugate) in rates {
        if let Some(position) = position.filter(|position| is_position(position)) {
            add(&[""], &position, conjugate);
        }
    }
    found
}

/// What a column can say about the order of rows. A table takes the first of these that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Clock {
    Time,
    Counter,
    /// A column that is known as a clock by its values alone.
    Unnamed,
}

pub(super) fn clock(key: &str) -> Option<Clock> {
    TIMES.contains(&key).then_some(Clock::Time).or(COUNTERS.contains(&key).then_some(Clock::Counter))
}

/// Whether this is the half of a longitudinal plane that only a cavity changes.
pub(super) fn is_energy(key: &str) -> bool {
    ["pt", "ptau", "pzeta", "delta", "dp"].contains(&key)
}

pub(super) fn is_id(key: &str) -> bool {
    IDS.contains(&key)
}

/// Whether this is a data frame's index, which says nothing.
pub(super) fn is_index_column(column: usize, key: &str) -> bool {
    column == 0 && ["", "unnamed0", "index", "n", "i"].contains(&key)
}

/// Whether this names a time step. A capital `H` is an energy.
pub(super) fn is_step(raw: &str) -> bool {
    let Name { key, capital, .. } = Name::new(raw);
    ["dt", "deltat", "timestep", "stepsize"].contains(&key.as_str()) || key == "h" && !capital
}

/// Whether the name means anything here, which tells a header from a title.
pub(super) fn is_known(key: &str) -> bool {
    is_position(key) || !positions_of(key).is_empty() || clock(key).is_some() || is_id(key)
}

/// Whether a word shows that a line is a sentence, as `theta vs omega` is.
pub(super) fn is_prose(word: &str) -> bool {
    ["and", "against", "for", "of", "over", "the", "then", "versus", "vs", "vs.", "with"].contains(&word)
}

/// The unit that a name states, as in `v [mm/s]` or `v_mm_per_s`.
pub(super) fn unit(raw: &str) -> Option<&str> {
    // `q[0]`, `q(t)` and `q(n+1)` state none.
    let is_unit = |text: &&str| {
        let text = text.replace(' ', "").replace("+1", "");
        !is_index(&text) && !["t", "n", "i", "k", "-"].contains(&text.as_str())
    };
    let bracketed = raw.split(['[', '(']).skip(1).filter_map(|part| part.split([']', ')']).next());
    let suffix = || {
        let whole =
            raw.rsplit_once(['_', ' ']).filter(|(_, last)| is_among(last, AFTER) || is_among(last, BEFORE));
        let whole = whole.map_or(raw, |(before, _)| before);
        let (mut stem, mut start) = (whole, None);
        while let Some((before, _)) =
            stem.rsplit_once(['_', ' ', '/']).filter(|(_, last)| is_among(last, UNITS))
        {
            (stem, start) = (before, Some(before.len() + 1));
        }
        Some(&whole[start?..]).filter(|unit| !is_among(unit, &["si"]))
    };
    bracketed.map(str::trim).find(is_unit).or_else(suffix)
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.contains(&word.to_lowercase().as_str())
}

/// Whether two units differ in more than their spelling, as `m/s`, `m s^-1` and `m_per_s` do not.
pub(super) fn units_differ(a: &str, b: &str) -> bool {
    let plain = |unit: &str| {
        // Case tells meV from MeV, unless all is in capitals.
        let unit = if unit.contains(char::is_lowercase) { unit.into() } else { unit.to_lowercase() };
        let unit = unit.replace(['µ', 'μ'], "u").replace("-1", "").replace("⁻¹", "").replace('°', "deg");
        String::from_iter(unit.split(|c: char| !c.is_alphanumeric()).map(|word| match word {
            "per" => "",
            "mps" => "ms",
            "sec" | "seconds" => "s",
            "days" => "day",
            "degrees" => "deg",
            "radian" | "radians" => "rad",
            word => word,
        }))
    };
    plain(a) != plain(b)
}

/// Whether a name gives no unit, or radians.
pub(super) fn is_in_radians(raw: &str) -> bool {
    let raw = raw.to_lowercase();
    let bracketed = raw.split(['[', '(']).skip(1).filter_map(|part| part.split([']', ')']).next());
    let suffixes = raw.split(|c: char| !c.is_alphanumeric()).skip(1).filter(|word| UNITS.contains(word));
    let mut units = bracketed.chain(suffixes).map(str::trim);
    !raw.contains('°')
        && units.all(|unit| is_index(unit) || ["rad", "rads", "radian", "radians", "-"].contains(&unit))
}

/// The names of a header, without the first and last words that all of them share, as in `Angle Run #1`.
pub(super) fn of_header(raw: &[String]) -> Vec<Name> {
    if raw.is_empty() {
        return Vec::new();
    }
    let mut words = Vec::from_iter(raw.iter().map(|name| Vec::from_iter(name.split(' '))));
    while words.iter().all(|name| name.len() > 1 && name.last() == words[0].last()) {
        words.iter_mut().for_each(|name| name.truncate(name.len() - 1));
    }
    let shared =
        (0..).take_while(|&i| words.iter().all(|name| name.len() > i + 1 && name[i] == words[0][i])).count();
    words.iter().map(|name| Name::new(&name[shared..].join(" "))).collect()
}
