//! The sizes past which a network is refused, so that no input hangs or crashes the compiler or a program.

/// Brackets, powers and parts inside one another.
pub const NESTING: usize = 64;
/// Tokens in one network, with its declarations.
pub const TOKENS: usize = 50_000;
/// Bytes in the text of a definition.
pub const TEXT: usize = 2_000_000;
/// Characters in one name.
pub const NAME: usize = 100;
/// Blocks with every part and `Rev` written out. A loop counts its body once.
pub const WRITTEN_BLOCKS: usize = 2048;
/// Blocks that one application of the network runs, loops included.
pub const APPLIED_BLOCKS: usize = 1_000_000_000;
/// Copies of one name, over all the arrays around it.
pub const COPIES: usize = 4096;
/// Arrays around one name.
pub const ARRAYS: usize = 4;
/// Neurons in one layer.
pub const WIDTH: usize = 16_384;
/// Hidden layers of one `mlp`, and terms of one sum.
pub const LAYERS: usize = 32;
/// The degree of a `poly`.
pub const DEGREE: usize = 64;
/// Operations in a formula's value, or in one of its derivatives.
pub const OPERATIONS: usize = 10_000;
/// Names, numbers and operations in all of a network's sums and arrays of inputs, written out.
pub const WRITTEN_OUT: usize = 300_000;
/// Planes of a `Flow`, which solves a linear system in twice as many unknowns.
pub const FLOW_PLANES: usize = 64;
/// Parameters of a family: `given` is a `u32` mask.
pub const PARAMETERS: usize = 32;
/// The last position that can be an angle: angles are a `u128` mask.
pub const ANGLES: usize = 128;
/// Planes.
pub const PLANES: usize = 8192;
/// Weights of a network made at run time.
pub const WEIGHTS: usize = 1 << 27;
/// Its tensors.
pub const TENSORS: usize = 50_000;
