//! Pairs a header's columns up into planes, and states with their images.

use std::collections::{BTreeSet, HashMap};

use super::fault::{Fault, listed, option, shown};
use super::names::{self, Conjugate, Name};

pub(super) struct Pairing<'a> {
    raw: &'a [String],
    names: &'a [Name],
    /// The columns in play by key, those in lower case first: states, and then images.
    by_key: [HashMap<&'a str, Vec<usize>>; 2],
    free: Vec<usize>,
}

/// Asks for the pairing.
pub(super) fn unclear(cause: &str) -> Fault {
    Fault::new(format!(
        "{cause}. Say how the columns pair up: name them all in order, with `Reader::columns` or `--columns` (such as t, q1 \
         and p1, `q1_next` for an image, and `_` for an unused column), or pick them with `Reader::state(q, p)` or \
         `--q … --p …`"
    ))
}

impl<'a> Pairing<'a> {
    /// `free` are the columns that no option has claimed.
    pub fn new(raw: &'a [String], names: &'a [Name], free: Vec<usize>) -> Self {
        let mut by_key: [HashMap<_, Vec<usize>>; 2] = Default::default();
        let mut ordered = free.clone();
        ordered.sort_by_key(|&column| names[column].capital);
        for column in ordered {
            let Name { key, next, .. } = &names[column];
            by_key[usize::from(*next)].entry(key.as_str()).or_default().push(column);
        }
        Self { raw, names, by_key, free }
    }

    fn with_key(&self, key: &str, next: bool) -> &[usize] {
        self.by_key[usize::from(next)].get(key).map_or(&[], Vec::as_slice)
    }

    fn list(&self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&column| &self.raw[column]))
    }

    /// Refuses two columns of one name, unless they differ in case as `q` and `Q` do.
    fn check_unique(&self, column: usize) -> Result<(), Fault> {
        match *self.with_key(&self.names[column].key, self.names[column].next) {
            [_] => Ok(()),
            [a, b] if self.names[a].capital != self.names[b].capital => Ok(()),
            ref same => Err(unclear(&format!("the columns {} have the same meaning", self.list(same)))),
        }
    }

    /// Each position with a column that could be its momentum, by this rule.
    fn offers(&self, positions_of: fn(&str) -> Vec<(String, Conjugate)>) -> Vec<(usize, Conjugate, usize)> {
        let mut offers = Vec::new();
        for &p in &self.free {
            if self.with_key(&self.names[p].key, false).first() != Some(&p) {
                continue;
            }
            for (key, conjugate) in positions_of(&self.names[p].key) {
                offers.extend(self.with_key(&key, false).first().map(|&q| (q, conjugate, p)));
            }
        }
        offers.sort_unstable();
        offers.dedup();
        offers
    }

    /// The positions, and then their momenta. Planes are ordered by index and then x, y, z, whatever the columns' order.
    pub fn planes(&self) -> Result<Vec<usize>, Fault> {
        let mut offers = self.offers(names::positions_of);
        let are_lone = offers.is_empty();
        if are_lone {
            offers = self.offers(names::lone_positions_of);
        }
        let mut planes: Vec<(usize, Conjugate, usize)> = Vec::new();
        let mut taken = BTreeSet::new();
        for rivals in offers.chunk_by(|a, b| a.0 == b.0) {
            let (q, conjugate, p) = rivals[0];
            // Beside a slope, a bare p is as likely the beam's whole momentum.
            let rivals_it = |other| {
                other == conjugate
                    || other == Conjugate::Slope && self.names[p].key == "p" && self.names[q].key == "x"
            };
            if let Some(&(_, _, other)) = rivals[1..].iter().find(|rival| rivals_it(rival.1)) {
                let (both, q) = (self.list(&[p, other]), shown(&self.raw[q]));
                return Err(unclear(&format!("each of {both} could be the momentum of {q}")));
            }
            for column in [q, p] {
                self.check_unique(column)?;
                if !taken.insert(column) {
                    return Err(unclear(&format!("{} could belong to two planes", shown(&self.raw[column]))));
                }
            }
            planes.push((q, conjugate, p));
        }
        if planes.is_empty() {
            return Err(unclear(&format!(
                "no position and momentum pair up among {}",
                self.list(&self.free)
            )));
        }
        let spare: BTreeSet<usize> = offers.iter().map(|offer| offer.2).collect();
        self.check_leftovers(are_lone, |column| taken.contains(&column) || spare.contains(&column))?;

        planes.sort_by_cached_key(|&(q, ..)| self.rank(q));
        Ok(planes.iter().map(|plane| plane.0).chain(planes.iter().map(|plane| plane.2)).collect())
    }

    fn rank(&self, position: usize) -> (Option<u64>, usize) {
        let (stem, index) = names::stem_and_index(&self.names[position].key);
        let axis = ["x", "y", "z"].iter().position(|axis| stem.trim_start_matches(['q', 'r']) == *axis);
        (index.parse().ok(), axis.unwrap_or(usize::MAX))
    }

    /// The positions of a table that has nothing else but a clock and ids. Any other column might be a momentum.
    pub fn positions_alone(&self, has_clock: bool) -> Option<Vec<usize>> {
        let key = |&column: &usize| self.names[column].key.as_str();
        let has_plain = self.free.iter().map(key).any(names::is_position);
        let names_one = if has_plain { names::is_position } else { names::is_lone_position };
        let is_position =
            |column: &usize| names_one(key(column)) && self.with_key(key(column), false) == [*column];
        let (mut positions, others): (Vec<usize>, Vec<usize>) =
            self.free.iter().partition(|c| is_position(c));
        let is_clock = |column: &usize| names::clock(key(column)).is_some();
        let orders_rows = |column: &usize| {
            is_clock(column) || names::is_id(key(column)) || names::is_index_column(*column, key(column))
        };
        positions.sort_by_cached_key(|&q| self.rank(q));
        let is_plain = others.iter().all(orders_rows) && (has_clock || others.iter().any(is_clock));
        (is_plain && !positions.is_empty()).then_some(positions)
    }

    fn check_leftovers(&self, are_lone: bool, paired: impl Fn(usize) -> bool) -> Result<(), Fault> {
        for &column in &self.free {
            let key = &self.names[column].key;
            let missing = match key {
                _ if self.with_key(key, false).first().is_some_and(|&first| paired(first)) => continue,
                _ if names::is_position(key) || are_lone && names::is_lone_position(key) => {
                    "a position without a momentum"
                }
                _ if names::is_momentum(key) => "a momentum without a position",
                _ => continue,
            };
            let name = &self.raw[column];
            let ignore = option("ignore", &[name]);
            return Err(unclear(&format!(
                "{} is {missing}; if it is unused, say so with {ignore}",
                shown(name)
            )));
        }
        Ok(())
    }

    /// The column that is marked as the image of this one.
    pub fn image_of(&self, column: usize) -> Option<usize> {
        self.with_key(&self.names[column].key, true).first().copied()
    }

    /// The images of the state's columns, if the rows are pairs: `q_next` or `Q` for `q`.
    pub fn images(&self, state: &[usize]) -> Result<Option<Vec<usize>>, Fault> {
        let marked: Vec<usize> = state.iter().filter_map(|&column| self.image_of(column)).collect();
        if marked.is_empty() {
            let capital = |&column: &usize| {
                let same = self.with_key(&self.names[column].key, false);
                same.iter().copied().find(|&other| self.names[other].capital && !self.names[column].capital)
            };
            return Ok(state.iter().map(capital).collect());
        }
        if let Some(&alone) = state.iter().find(|&&column| self.image_of(column).is_none()) {
            let (others, alone) = (self.list(&marked), shown(&self.raw[alone]));
            return Err(unclear(&format!("there are the images {others}, but {alone} has none")));
        }
        marked.iter().try_for_each(|&column| self.check_unique(column))?;
        Ok(Some(marked))
    }

    /// Refuses planes that may be a state and its image instead: `q,p,q1,p1` and `q0,p0,q1,p1`.
    pub fn check_not_images(&self, state: &[usize]) -> Result<(), Fault> {
        let index = |column: usize| names::stem_and_index(&self.names[column].key).1;
        let mut in_file = state.to_vec();
        in_file.sort_unstable();
        let (first, second) = in_file.split_at(state.len() / 2);
        let extends = |(&a, &b): (&usize, &usize)| {
            let (short, long) = (&self.names[a].key, &self.names[b].key);
            index(a).is_empty() && long.starts_with(short.as_str()) || (index(a), index(b)) == ("0", "1")
        };
        let both_halves = first.iter().any(|column| state[state.len() / 2..].contains(column));
        if state.len() > 2 && both_halves && first.iter().zip(second).all(extends) {
            let (first, second) = (self.list(first), self.list(second));
            return Err(unclear(&format!("{second} could be further planes, or the image of {first}")));
        }
        Ok(())
    }
}
