//! Room for a kernel's intermediate values, on the stack if the compiler knows its size.

use super::Engine;

/// Runs a [`Kernel`] on at least `$units` zeros of the engine's unit.
///
/// An array's length cannot depend on generic parameters, so this picks from fixed lengths. The
/// choice is a constant, and only the chosen array takes up stack.
macro_rules! on_stack {
    ($kernel:ident, $units:expr) => {{
        $crate::engine::on_stack!(@pick $kernel, $units, 4 16 32 48 64 96 128 192 256 384 512 768 1024 2048 4096 8192 16384 32768 65536)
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

    /// Runs it on `units` of memory that the thread keeps from call to call.
    #[cfg(feature = "dynamic")]
    #[inline(always)]
    pub(crate) fn on_heap(self, units: usize) -> R {
        std::thread_local!(static MEMORY: core::cell::Cell<std::vec::Vec<u64>> = const { core::cell::Cell::new(std::vec::Vec::new()) });
        let (Self(e, kernel), mut memory) = (self, MEMORY.take());
        let needed = ((units + 1) * size_of::<E::Unit>()).div_ceil(size_of::<u64>());
        if memory.len() < needed {
            memory = std::vec![0; needed];
        }
        let numbers = &mut bytemuck::cast_slice_mut(&mut memory);
        let result = super::outline!(e, kernel(crate::flat::take(e.zero_unit(), numbers, units)));
        MEMORY.set(memory);
        result
    }

    #[cfg(not(feature = "dynamic"))]
    pub(crate) fn on_heap(self, _: usize) -> R {
        unreachable!("every size is fixed")
    }
}
