//! A fit without a network.

mod contest;
mod entrant;
mod families;
mod transfer;
mod trial;

use std::time::Instant;

use super::{Fit, FitError, Report};
use crate::{Dataset, DynNetwork};
use entrant::Arena;

impl Fit<'_> {
    /// Sets the seed of the first weights, for [`Fit::map`]. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Says whether the map that [`Fit::map`] chooses has friction. By default the data decide.
    pub fn friction(mut self, friction: bool) -> Self {
        self.settings.friction = Some(friction);
        self
    }

    /// Chooses a network for the data, and fits it. Its [`formula`](DynNetwork::formula) is the definition.
    ///
    /// The angles and the parameters' names are those of the data's [`Origin`](crate::data::Origin). With a
    /// [`tolerance`](Fit::tolerance) or a [`relative_tolerance`](Fit::relative_tolerance), the network grows only until it meets that.
    pub fn map(&self, data: &Dataset) -> Result<(DynNetwork, Report), FitError> {
        if let Some(name) = self.settings.frozen.first() {
            return Err(FitError::Invalid(format!(
                "cannot freeze `{name}`: that needs a network of your own"
            )));
        }
        self.monitored(cfg!(debug_assertions), Instant::now(), |monitor| {
            let mut arena = Arena::new(data, &self.settings, monitor);
            let winner = contest::winner(&mut arena)?;
            arena.finish(winner)
        })
    }
}
