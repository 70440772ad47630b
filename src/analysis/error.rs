//! Why an analysis has no result.

/// Why an analysis has no result.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AnalysisError {
    /// An argument has the wrong length or value.
    #[error("{0}")]
    Input(String),
    /// The call is past a limit of size.
    #[error("{0}")]
    TooLarge(String),
    /// Newton's method found no orbit.
    #[error(
        "no {} was found from the guess: there is none near it, or it is not isolated",
        if *period == 1 { "fixed point".into() } else { format!("orbit of period {period}") }
    )]
    NoOrbit {
        /// The period that was asked for.
        period: usize,
    },
    /// Newton's method found an orbit that closes sooner.
    #[error(
        "the guess leads to an orbit of period {found}, not {period}: start nearer to the orbit that you want"
    )]
    ShorterPeriod {
        /// The period that was asked for.
        period: usize,
        /// The period of the orbit.
        found: usize,
    },
    /// The orbit is unstable.
    #[error(
        "the orbit is unstable, so it has no tunes: a deviation grows by a factor of {growth:.6} in a period"
    )]
    Unstable {
        /// The largest modulus of a multiplier.
        growth: f64,
    },
    /// A multiplier is real, but none is outside the unit circle.
    #[error(
        "a plane does not oscillate about the orbit: it is on the integer or half-integer resonance, or overdamped"
    )]
    Marginal,
    /// A sum of multiples of the tunes is an integer.
    #[error(
        "the tunes are on a resonance of order {order}, so the series does not exist from degree {order} on"
    )]
    Resonance {
        /// The sum of the multiples' magnitudes.
        order: usize,
    },
    /// The map is too far from the identity to tell which flow it comes from.
    #[error("the step is too long for a logarithm: {0}; learn a shorter step")]
    StepTooLong(String),
    /// The map has friction, or its coordinates are not canonical.
    #[error(
        "the map is not symplectic here: it has friction, or learned coordinates. For those, take the map in \
         them: `DynNetwork::canonical`, `canonical=True` in Python, or in the macro a named part A of `C^-1 o A o C`"
    )]
    NotSymplectic,
    /// The map or one of its derivatives is not finite.
    #[error("the map has no Taylor series at this state: it is not finite there, or not smooth")]
    NotSmooth,
    /// The caller's flag was set.
    #[error("the analysis was interrupted")]
    Interrupted,
}

symplecto_runtime::debug_as_display!(AnalysisError);
