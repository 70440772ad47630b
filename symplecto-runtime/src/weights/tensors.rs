//! A file's tensors against a layout's.

use super::StoredNetwork;
use super::refusal::{Message, Mismatch, Refusal, refuse, say};
use crate::layout::{Layout, Placed, Role};
use crate::text::{equal, precedes};

/// How many bytes of a name from a file a message shows.
const LONGEST_NAME: usize = 256;

/// A tensor's entry in a file's header.
#[derive(Clone, Copy, Debug)]
pub struct StoredTensor<'a> {
    /// Such as `F1.0.weight`.
    pub name: &'a str,
    /// Such as `F32`.
    pub dtype: &'a str,
    /// The length of each axis.
    pub shape: &'a [usize],
    /// Where its bytes start in the data.
    pub start: usize,
}

impl StoredTensor<'_> {
    /// Starts a message about it.
    const fn subject(&self) -> Message {
        say("the file's tensor `").excerpt(self.name, LONGEST_NAME).str("` ")
    }

    const fn has_shape(&self, shape: &[usize]) -> bool {
        let mut axis = 0;
        while axis < self.shape.len() && axis < shape.len() && self.shape[axis] == shape[axis] {
            axis += 1;
        }
        axis == self.shape.len() && axis == shape.len()
    }

    const fn numbers<'a>(&self, data: &'a [u8]) -> Numbers<'a> {
        Numbers { bytes: data.split_at(self.start).1, double: equal(self.dtype, "F64") }
    }

    const fn check(&self, ours: &Placed, data: &[u8], width: usize) -> Option<Refusal> {
        if !self.has_shape(ours.shape) {
            let theirs = self.subject().str("has the shape ").shape(self.shape);
            return refuse(Mismatch::Shape, theirs.str(", and the network's has ").shape(ours.shape));
        }
        if !equal(self.dtype, "F32") && !equal(self.dtype, "F64") {
            let theirs = self.subject().str("is of type ").str(self.dtype);
            return refuse(Mismatch::Precision, theirs.str("; a network reads F32 or F64, so convert it"));
        }
        let (mut numbers, count, mut i) = (self.numbers(data), ours.count(), 0);
        // The largest weight, and the largest loss of one that is subnormal in f32, with its position and value.
        let (mut largest, mut lost, mut underflow) = (0.0, 0.0, (0, 0.0));
        while i < count {
            let x = numbers.advance();
            if width == size_of::<f32>() && numbers.double {
                let (size, loss) = (x.abs(), (x - x as f32 as f64).abs());
                largest = size.max(largest);
                if loss > lost && loss > 8.0 * f32::EPSILON as f64 * size {
                    (lost, underflow) = (loss, (i, x));
                }
            }
            if !(if width == size_of::<f32>() { x as f32 as f64 } else { x }).is_finite() {
                let theirs = self.subject().str("holds ").number(x).str(" at position ").integer(i);
                let ours = if x.is_finite() {
                    ", which is too large for the network's f32; use f64"
                } else {
                    ", and a network's weights are finite"
                };
                return refuse(Mismatch::NotFinite, theirs.str(ours));
            }
            i += 1;
        }
        if lost > 0.0 && lost / largest > negligible(ours.role) {
            let theirs =
                self.subject().str("holds ").number(underflow.1).str(" at position ").integer(underflow.0);
            return refuse(
                Mismatch::Underflow,
                theirs.str(", which is too small for the network's f32; use f64"),
            );
        }
        None
    }
}

/// The share of a tensor's largest weight below which the loss of another cannot change the map.
const fn negligible(role: Role) -> f64 {
    match role {
        // These have no unit, and count beside 1.
        Role::Bias | Role::LogAspect => f64::INFINITY,
        // These multiply neurons, or inputs that make a neuron's argument about 1.
        Role::Input | Role::Hidden | Role::Output => f32::EPSILON as f64,
        // Each multiplies another power, which may be of any size.
        Role::Coefficients | Role::GivenCoefficients => 0.0,
        // The entries have the units of different components, which are not this far apart.
        Role::Quadratic
        | Role::Linear
        | Role::GivenQuadratic
        | Role::GivenLinear
        | Role::Combination
        | Role::Offset
        | Role::Direction
        | Role::Centre
        | Role::Mixing
        | Role::Rate
        | Role::Constant(_) => 1e-30,
    }
}

/// Little-endian numbers of either precision.
struct Numbers<'a> {
    bytes: &'a [u8],
    double: bool,
}

impl Numbers<'_> {
    // Slice patterns, because the compiler's interpreter is slow at calls.
    const fn advance(&mut self) -> f64 {
        let x;
        (x, self.bytes) = match (self.double, self.bytes) {
            (true, &[a, b, c, d, e, f, g, h, ref rest @ ..]) => {
                (f64::from_le_bytes([a, b, c, d, e, f, g, h]), rest)
            }
            (false, &[a, b, c, d, ref rest @ ..]) => (f32::from_le_bytes([a, b, c, d]) as f64, rest),
            _ => panic!("a tensor lies outside the file"),
        };
        x
    }
}

impl StoredNetwork<'_> {
    const fn find(&self, name: &str) -> Option<&StoredTensor<'_>> {
        let mut candidates = self.tensors;
        while let (before, [middle, after @ ..]) = candidates.split_at(candidates.len() / 2) {
            if equal(middle.name, name) {
                return Some(middle);
            }
            candidates = if precedes(middle.name, name) { after } else { before };
        }
        None
    }

    /// The first tensor for which the layout has no place.
    const fn first_extra(&self, layout: &Layout) -> Option<&StoredTensor<'_>> {
        // Bisection keeps this from being quadratic: the first k tensors are all known exactly if k of the
        // layout's names are found among them.
        let (mut known, mut unknown) = (0, self.tensors.len());
        if self.count_known(layout, unknown) == unknown {
            return None;
        }
        while known + 1 < unknown {
            let k = known.midpoint(unknown);
            (known, unknown) = if self.count_known(layout, k) == k { (k, unknown) } else { (known, k) };
        }
        Some(&self.tensors[known])
    }

    const fn count_known(&self, layout: &Layout, first: usize) -> usize {
        let front = Self { tensors: self.tensors.split_at(first).0, ..*self };
        let (mut tensors, mut count) = (layout.tensors(), 0);
        while let Some(ours) = tensors.advance() {
            count += front.find(ours.name().as_str()).is_some() as usize;
        }
        count
    }

    pub(super) const fn check_tensors(&self, layout: &Layout, width: usize) -> Option<Refusal> {
        let (mut tensors, mut count) = (layout.tensors(), 0);
        while let Some(ours) = tensors.advance() {
            let name = ours.name();
            let Some(theirs) = self.find(name.as_str()) else {
                let mut message = say("the file lacks the network's tensor `").str(name.as_str());
                message = message.str("` of shape ").shape(ours.shape);
                // A prefix or a misspelt name shows at once beside a name that the file does have.
                if let Some(extra) = self.first_extra(layout) {
                    message = message
                        .str(", and the network lacks the file's `")
                        .excerpt(extra.name, LONGEST_NAME)
                        .str("`");
                }
                return refuse(Mismatch::MissingTensor, message);
            };
            if let Some(refusal) = theirs.check(&ours, self.data, width) {
                return Some(refusal);
            }
            count += 1;
        }
        if count < self.tensors.len()
            && let Some(extra) = self.first_extra(layout)
        {
            let theirs =
                extra.subject().str("is not in the network: the file has ").integer(self.tensors.len());
            return refuse(
                Mismatch::ExtraTensor,
                theirs.str(" tensors, and the network has ").integer(count),
            );
        }
        None
    }

    /// Writes the checked tensors as native numbers of `width` bytes.
    pub(super) const fn copy_tensors(&self, layout: &Layout, width: usize, out: &mut [u8]) {
        let mut tensors = layout.tensors();
        while let Some(ours) = tensors.advance() {
            let theirs = self.find(ours.name().as_str()).expect("the tensors were checked");
            let (mut numbers, count, mut i) = (theirs.numbers(self.data), ours.count(), 0);
            let (singles, _) = out.as_chunks_mut::<4>();
            while i < count && width == size_of::<f32>() {
                singles[ours.index(i)] = (numbers.advance() as f32).to_ne_bytes();
                i += 1;
            }
            let (doubles, _) = out.as_chunks_mut::<8>();
            while i < count {
                doubles[ours.index(i)] = numbers.advance().to_ne_bytes();
                i += 1;
            }
        }
    }
}
