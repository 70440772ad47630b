//! The choice of instruction set, made once for each call.

use core::sync::atomic::{AtomicU8, Ordering};

use fearless_simd::Level;

use super::{Engine, NeuronLanes, SampleLanes};
use crate::maths::{Instructions, Real, Scalar, Vector, Wide};

/// The instruction sets that kernels are compiled for. Their results agree to rounding.
///
/// With the `std` feature the processor is asked at run time. Without it, the target's features decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum InstructionSet {
    /// No vectors.
    Scalar,
    /// Arm's 128-bit vectors.
    Neon,
    /// x86's 256-bit vectors, with fused multiply-add.
    Avx2,
    /// x86's 512-bit vectors, from Ice Lake and Zen 4 on.
    Avx512,
}

static LIMIT: AtomicU8 = AtomicU8::new(u8::MAX);

#[inline(always)]
fn level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

impl InstructionSet {
    /// Those that this processor has, the widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Avx512, Self::Avx2, Self::Neon, Self::Scalar].into_iter().filter(|set| match set {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => level().as_avx512().is_some(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => level().as_avx2().is_some(),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => level().as_neon().is_some(),
            other => *other == Self::Scalar,
        })
    }

    /// The one that kernels run on.
    pub fn current() -> Self {
        Self::available().find(|set| set.allowed()).unwrap_or(Self::Scalar)
    }

    /// Keeps every thread's kernels to this set or a narrower one, for instance to get the same bits
    /// as on another machine. Call it while no training runs.
    pub fn limit(self) {
        LIMIT.store(self as u8, Ordering::Relaxed);
    }

    #[inline(always)]
    fn allowed(self) -> bool {
        self as u8 <= LIMIT.load(Ordering::Relaxed)
    }
}

/// A register type, with its engine for one point.
pub trait Target: Vector {
    /// The engine for one point.
    type Point: Engine<Real = Self::Real, Number = Scalar<Self::Real>, Cell = Scalar<Self::Real>>;
    /// Makes that engine.
    fn point(self) -> Self::Point;
}

impl<T: Real> Target for Scalar<T> {
    type Point = SampleLanes<Self>;
    #[inline(always)]
    fn point(self) -> SampleLanes<Self> {
        SampleLanes(self)
    }
}

impl<T: Real, S: Instructions> Target for Wide<T, S> {
    type Point = NeuronLanes<Self>;
    #[inline(always)]
    fn point(self) -> NeuronLanes<Self> {
        NeuronLanes(self)
    }
}

/// Work that can run on any instruction set.
pub trait Task<T: Real> {
    /// What it gives.
    type Output;
    /// Does the work. Kernels get `W`'s instructions only inside [`Vector::outline`].
    fn run<W: Target<Real = T>>(self, vector: W) -> Self::Output;
}

/// Runs `task` on the widest instruction set.
///
/// fearless_simd's own `dispatch!` would also compile every kernel for two levels of SSE.
#[inline(always)]
pub fn dispatch<T: Real, X: Task<T>>(task: X) -> X::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = level().as_avx512().filter(|_| InstructionSet::Avx512.allowed()) {
        return task.run(Wide::zero(simd));
    } else if let Some(simd) = level().as_avx2().filter(|_| InstructionSet::Avx2.allowed()) {
        return task.run(Wide::zero(simd));
    }
    #[cfg(target_arch = "aarch64")]
    if let Some(simd) = level().as_neon().filter(|_| InstructionSet::Neon.allowed()) {
        return task.run(Wide::zero(simd));
    }
    task.run(Scalar(T::zero()))
}

/// Runs plain loops with the widest instructions, for the compiler to vectorise.
#[inline(always)]
pub fn vectorised<T: Real, R>(loops: impl FnOnce() -> R) -> R {
    struct Loops<F>(F);
    impl<T: Real, R, F: FnOnce() -> R> Task<T> for Loops<F> {
        type Output = R;
        #[inline(always)]
        fn run<W: Target<Real = T>>(self, vector: W) -> R {
            vector.outline(self.0)
        }
    }
    dispatch::<T, _>(Loops(loops))
}
