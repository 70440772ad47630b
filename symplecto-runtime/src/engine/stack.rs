//! Room for a kernel's intermediate values, on the stack.

use super::Engine;

/// Evaluates `$body` with `$scratch` bound to at least `$units` zeros of the engine's unit.
///
/// An array's length cannot depend on generic parameters, so this picks from fixed lengths. The
/// choice is a constant, and only the chosen array takes up stack.
macro_rules! on_stack {
    ($engine:expr, $units:expr, |$scratch:ident| $body:expr) => {{
        let kernel = $crate::engine::Kernel::of(
            $engine,
            #[inline(always)]
            |$scratch| $body,
        );
        on_stack!(@pick kernel, $units, 4 16 32 48 64 96 128 192 256 384 512 768 1024 2048 4096 8192 16384 32768 65536)
    }};
    (@pick $kernel:ident, $units:expr, $($size:literal)*) => {
        $(if const { $units <= $size } { $kernel.run::<$size>() } else)* { $kernel.run::<131072>() }
    };
}
pub(crate) use on_stack;

/// A kernel that waits for its scratch.
pub(crate) struct Kernel<E, F>(E, F);

impl<E: Engine, R, F: FnOnce(&mut [E::Unit]) -> R> Kernel<E, F> {
    #[inline(always)]
    pub(crate) fn of(engine: E, kernel: F) -> Self {
        Self(engine, kernel)
    }

    #[inline(always)]
    pub(crate) fn run<const SIZE: usize>(self) -> R {
        let Self(e, kernel) = self;
        e.enter(
            #[inline(always)]
            || kernel(&mut [e.zero_unit(); SIZE]),
        )
    }
}
