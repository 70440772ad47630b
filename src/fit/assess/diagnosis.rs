//! Why a map does not hold everywhere.

use std::fmt::{self, Display, Formatter};

use super::{Assessment, Grade};
use crate::fit::problem::Task;
use crate::fit::strategy::Stop;
use crate::verdict::{Cause, Verdict};

/// Errors grow outward if the outer quarter's are this many times the inner one's.
const GROWTH: f64 = 10.0;

/// The likely reason that a map does not hold everywhere. It prints as a clause, and [`Diagnosis::cure`] says what
/// to do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Diagnosis {
    /// Every state is its own image.
    NothingMoves,
    /// The verdict found a fault in the data that the network cannot follow.
    NotSymplectic(Cause),
    /// A limit or the callback ended the fit.
    StoppedEarly,
    /// The map does much better on the pairs that trained it than on others.
    TooFewData,
    /// The errors grow from the centre outward.
    OuterData,
    /// The errors are large, and unrelated between neighbours.
    Scattered,
    /// The errors are as large on the pairs that trained the map, and alike between neighbours.
    NetworkTooSmall,
}

impl Diagnosis {
    /// `follows` tells whether the network can follow a fault in the data.
    pub(in crate::fit) fn of(
        task: &Task<'_>,
        found: &Assessment,
        verdict: Option<&Verdict>,
        stop: Stop,
        follows: impl Fn(&Cause) -> bool,
    ) -> Option<Self> {
        let mut faults = verdict.into_iter().flat_map(|verdict| &verdict.causes);
        let fault = faults.find(|cause| !follows(cause));
        let [inner, .., outer] = found.accuracy.quarters;
        let still = |&i: &usize| task.data.input(i) == task.data.target(i);
        Some(match fault {
            _ if found.grade == Grade::Holds => return None,
            _ if task.step.is_some() && task.split.training.iter().all(still) => Self::NothingMoves,
            Some(cause) => Self::NotSymplectic(cause.clone()),
            _ if stop.is_limit() => Self::StoppedEarly,
            _ if found.overfits || found.validation_error.is_none() => Self::TooFewData,
            _ if outer > GROWTH * inner
                || found.grade == Grade::HoldsInPart && outer < found.accuracy.tolerance =>
            {
                Self::OuterData
            }
            _ if found.scattered && found.accuracy.gain.is_none_or(|gain| gain < 2.0) => Self::Scattered,
            _ => Self::NetworkTooSmall,
        })
    }

    /// What to do about it.
    pub fn cure(&self) -> String {
        match self {
            Self::NothingMoves => "record states away from the fixed point",
            Self::NotSymplectic(cause) => return cause.cure(),
            Self::StoppedEarly => "raise the limit, or fit again to go on from these weights",
            Self::TooFewData => "add data, or take a smaller network",
            Self::OuterData => {
                "use the map inside its region only; to widen that, learn a shorter step or add blocks"
            }
            Self::Scattered => "check that each target belongs to its input, and learn a shorter step",
            Self::NetworkTooSmall => "add blocks, or learn a shorter step",
        }
        .into()
    }
}

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NothingMoves => {
                "nothing moves: every state is its own image, so the data show nothing of a map"
            }
            Self::NotSymplectic(cause) => return write!(f, "the data are not symplectic: {cause}"),
            Self::StoppedEarly => "the fit was stopped early",
            Self::TooFewData => "the data are too few for this network",
            Self::OuterData => {
                "the outer data move too wildly for this network, as near an aperture or in chaos"
            }
            Self::Scattered => {
                "the errors are large and unrelated between neighbours, as from chaos or heavy noise"
            }
            Self::NetworkTooSmall => "the network is too small for this map",
        })
    }
}
