//! Where data came from, and what was done to it.

use std::fmt;

/// Where data came from and how it was read. It prints as one sentence a line, for reports.
///
/// Its strings may come from a user's file, so escape them before they go into a page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub(crate) source: Option<String>,
    pub(crate) names: Option<Vec<String>>,
    pub(crate) parameter_names: Vec<String>,
    pub(crate) angles: Vec<usize>,
    pub(crate) velocities: Vec<usize>,
    pub(crate) unmeasured: Vec<usize>,
    pub(crate) time_step: Option<f64>,
    pub(crate) step_parameter: Option<usize>,
    pub(crate) stride: Option<usize>,
    pub(crate) lost: usize,
    pub(crate) notes: Vec<String>,
}

impl Origin {
    /// Opens the note that lists velocities.
    pub(super) const VELOCITIES: &str = "Velocities taken as momenta";

    pub(super) const MISSING: &str = "States with a missing value, which cost the steps that touch them";

    pub(super) const UNMEASURED: &str =
        "Momenta that were not measured, for which velocities stand in until a fit finds them";

    /// The path of the file, if there was one.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// The names of the 2N components, q and then p, if the data has any.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The name of a component, or else its plain one.
    #[cfg(feature = "fit")]
    pub(crate) fn name(&self, component: usize, planes: usize) -> String {
        self.names.as_ref().map_or_else(|| plain_name(component, planes), |names| names[component].clone())
    }

    /// The names of the family's parameters; empty if the data has none.
    pub fn parameter_names(&self) -> &[String] {
        &self.parameter_names
    }

    /// The positions, counted from 0, that were declared to have period 2π.
    pub fn angles(&self) -> &[usize] {
        &self.angles
    }

    /// The planes, counted from 0, in which a velocity was taken as the momentum.
    pub fn velocities(&self) -> &[usize] {
        &self.velocities
    }

    /// The planes, counted from 0, whose momentum was not measured. The data hold an estimate of the velocity there.
    pub fn unmeasured(&self) -> &[usize] {
        &self.unmeasured
    }

    /// The time that one step takes, if the data gives it and it is even.
    pub fn time_step(&self) -> Option<f64> {
        self.time_step
    }

    /// How many of the original steps make one step. Above 1, the trajectories are interleaved copies.
    pub fn stride(&self) -> usize {
        self.stride.unwrap_or(1)
    }

    /// How many trajectories ended in NaN, zeros or a frozen state, or stopped while others went on, as a lost particle does.
    pub fn lost(&self) -> usize {
        self.lost
    }

    /// The sentences that this prints.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Notes how many there are of something, if there are any.
    pub(super) fn count(&mut self, what: &str, count: usize) {
        self.notes.extend((count > 0).then(|| format!("{what}: {count}.")));
    }

    pub(super) fn note_losses(&mut self, lost: usize, stepless: usize) {
        self.lost = lost;
        self.count("Trajectories that end early, taken as lost particles", lost);
        self.count("Trajectories left out because they have no complete step", stepless);
    }

    pub(crate) fn note_stride(&mut self, k: usize) {
        if k > 1 {
            self.stride = Some(self.stride().saturating_mul(k));
            self.time_step = self.time_step.map(|h| h * k as f64);
            self.notes
                .push(format!("One step of the map is {k} steps of the data, from every starting state."));
        }
    }

    /// After a change of coordinates the columns' names no longer describe the components.
    pub(crate) fn change_coordinates(&mut self) {
        self.names = None;
        self.velocities.clear();
        self.notes.retain(|note| !note.starts_with(Self::VELOCITIES));
        self.notes.push("The states were then mapped to canonical coordinates by a closure.".into());
    }
}

/// What a component without a name is called: `q` or `p`, and with several planes `p2`.
#[cfg(any(feature = "analysis", feature = "fit"))]
pub(crate) fn plain_name(component: usize, planes: usize) -> String {
    let half = ["q", "p"][component / planes];
    if planes == 1 { half.into() } else { format!("{half}{}", component % planes + 1) }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.notes.join("\n"))
    }
}
