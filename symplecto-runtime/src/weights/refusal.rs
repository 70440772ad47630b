//! Why a file is not loaded.

use crate::text::Text;

/// The way in which a weight file does not fit a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// The file is of a newer format.
    Version,
    /// Its `symplecto` metadata cannot be read.
    Metadata,
    /// It was saved from another formula, activation or value of a Rust constant.
    Formula,
    /// It was saved for another N.
    Dimension,
    /// It lacks one of the network's tensors.
    MissingTensor,
    /// It has a tensor that the network lacks.
    ExtraTensor,
    /// A tensor has another shape.
    Shape,
    /// A tensor is neither `F32` nor `F64`.
    Precision,
    /// A weight is infinite or NaN, or would be in the network's precision.
    NotFinite,
    /// A weight is so small that the network's precision would lose it, and change the map.
    Underflow,
}

pub(super) type Message = Text<1024>;

/// A mismatch, with a message that names both sides.
#[derive(Clone, Copy)]
pub struct Refusal {
    /// What does not fit.
    pub mismatch: Mismatch,
    message: Message,
}

impl Refusal {
    pub(super) const fn new(mismatch: Mismatch, message: Message) -> Self {
        Self { mismatch, message }
    }

    /// The cause, and the cure where there is one.
    pub const fn message(&self) -> &str {
        self.message.as_str()
    }
}

pub(super) const fn say(text: &str) -> Message {
    Message::new().str(text)
}

pub(super) const fn refuse(mismatch: Mismatch, message: Message) -> Option<Refusal> {
    Some(Refusal::new(mismatch, message))
}
