//! What can go wrong in training.

use crate::layout::Name;

/// Why training did not start, or did not finish.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum TrainError {
    /// There is no data.
    #[error("there are no samples")]
    Empty,
    /// The slices of data differ in length.
    #[error("there are {inputs} inputs but {found} {what}")]
    Unequal { inputs: usize, what: &'static str, found: usize },
    /// The data has an infinity or a NaN.
    #[error("the {what} of sample {sample} is not finite")]
    NotFinite { sample: usize, what: &'static str },
    /// A setting is out of its range.
    #[error("the {name} is {value}, but must be {range}")]
    Setting { name: &'static str, value: f64, range: &'static str },
    /// A name to freeze is not in the network.
    #[error(
        "cannot freeze `{0}`: the network has no potential, part, constant or tensor of that name (write Φ as Phi)"
    )]
    UnknownName(Name<32>),
    /// A buffer is too short.
    #[error("the {what} has {found} elements, but needs {needed}")]
    Length { what: &'static str, found: usize, needed: usize },
    /// The loss was not finite before the first step.
    #[error(
        "the loss or its gradient is not finite at epoch 0, before any step: scale the data to about 1, or use `fit`"
    )]
    NotFiniteAtStart,
    /// The loss stopped being finite.
    #[error(
        "the loss or its gradient stopped being finite at epoch {epoch}: lower the rate, which was {rate}, or scale \
         the data to about 1; the network keeps its last finite weights"
    )]
    Diverged { epoch: usize, rate: f64 },
}

/// Implements `Debug` as `Display`. An error that leaves `main`, or meets `unwrap`, is printed with `Debug`,
/// and users would never see its cause and cure.
#[doc(hidden)]
#[macro_export]
macro_rules! debug_as_display {
    ($error:ty) => {
        impl ::core::fmt::Debug for $error {
            fn fmt(&self, f: &mut ::core::fmt::Formatter) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(self, f)
            }
        }
    };
}
debug_as_display!(TrainError);
