//! Sizes that are known when the program is compiled, or only when it runs. Each kernel is written once for both.

use core::ops::{Deref, DerefMut, Index, IndexMut};

/// A number of inputs, neurons or coefficients.
pub trait Len: Copy + 'static {
    /// The number, if the compiler knows it.
    const FIXED: Option<usize>;
    /// How many vectors it fills, if the compiler knows that and not the number.
    const VECTORS: Option<usize> = None;
    /// The number.
    fn get(self) -> usize;

    /// The pieces of `span` that cover it.
    #[inline(always)]
    fn units(self, span: usize) -> usize {
        Self::VECTORS.unwrap_or(self.get().div_ceil(span))
    }
}

/// A length that arrays can have.
pub trait Dim: Len {
    /// An array, or a slice.
    type Array<L>: ?Sized + Index<usize, Output = L> + IndexMut<usize> + AsRef<[L]> + AsMut<[L]>;
    /// A temporary array: on the stack, or in borrowed memory.
    type Buffer<'a, L: 'a>: DerefMut<Target = Self::Array<L>>;

    /// The start of `slice`.
    fn view<L>(self, slice: &[L]) -> &Self::Array<L>;
    /// See [`Dim::view`].
    fn view_mut<L>(self, slice: &mut [L]) -> &mut Self::Array<L>;
    /// Copies of `fill`. A fixed length needs no `memory`.
    fn buffer<L: Copy>(self, fill: L, memory: &mut [L]) -> Self::Buffer<'_, L>;
    /// Lends `work` the numbers of `COUNT` states on this many planes, all `fill`.
    fn with_states<L: Copy, const COUNT: usize>(self, fill: L, work: impl FnOnce(&mut [L]));
}

/// A length in a type.
#[derive(Clone, Copy, Debug)]
pub struct Const<const N: usize>;

impl<const N: usize> Len for Const<N> {
    const FIXED: Option<usize> = Some(N);
    #[inline(always)]
    fn get(self) -> usize {
        N
    }
}

impl<const N: usize> Dim for Const<N> {
    type Array<L> = [L; N];
    type Buffer<'a, L: 'a> = OnStack<[L; N]>;

    #[inline(always)]
    fn view<L>(self, slice: &[L]) -> &[L; N] {
        slice.first_chunk().expect("too short")
    }
    #[inline(always)]
    fn view_mut<L>(self, slice: &mut [L]) -> &mut [L; N] {
        slice.first_chunk_mut().expect("too short")
    }
    #[inline(always)]
    fn buffer<L: Copy>(self, fill: L, _: &mut [L]) -> OnStack<[L; N]> {
        OnStack([fill; N])
    }
    #[inline(always)]
    fn with_states<L: Copy, const COUNT: usize>(self, fill: L, work: impl FnOnce(&mut [L])) {
        work([[[fill; N]; 2]; COUNT].as_flattened_mut().as_flattened_mut());
    }
}

/// A value that is used like a reference to it.
pub struct OnStack<A>(A);

impl<A> Deref for OnStack<A> {
    type Target = A;
    #[inline(always)]
    fn deref(&self) -> &A {
        &self.0
    }
}

impl<A> DerefMut for OnStack<A> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut A {
        &mut self.0
    }
}

/// A length in a value.
#[cfg(feature = "dynamic")]
#[derive(Clone, Copy, Debug)]
pub struct Dyn(pub usize);

#[cfg(feature = "dynamic")]
impl Len for Dyn {
    const FIXED: Option<usize> = None;
    #[inline(always)]
    fn get(self) -> usize {
        self.0
    }
}

#[cfg(feature = "dynamic")]
impl Dim for Dyn {
    type Array<L> = [L];
    type Buffer<'a, L: 'a> = &'a mut [L];

    #[inline(always)]
    fn view<L>(self, slice: &[L]) -> &[L] {
        &slice[..self.0]
    }
    #[inline(always)]
    fn view_mut<L>(self, slice: &mut [L]) -> &mut [L] {
        &mut slice[..self.0]
    }
    #[inline(always)]
    fn buffer<L: Copy>(self, fill: L, memory: &mut [L]) -> &mut [L] {
        let buffer = &mut memory[..self.0];
        for i in 0..self.0 {
            buffer[i] = fill;
        }
        buffer
    }
    #[inline(always)]
    fn with_states<L: Copy, const COUNT: usize>(self, fill: L, work: impl FnOnce(&mut [L])) {
        work(&mut std::vec![fill; 2 * self.0 * COUNT]);
    }
}

/// A length in a value, which is known to fill `V` of an engine's vectors.
#[cfg(feature = "dynamic")]
#[derive(Clone, Copy, Debug)]
pub struct Filling<const V: usize>(pub usize);

#[cfg(feature = "dynamic")]
impl<const V: usize> Len for Filling<V> {
    const FIXED: Option<usize> = None;
    const VECTORS: Option<usize> = Some(V);
    #[inline(always)]
    fn get(self) -> usize {
        self.0
    }
}

/// The sum of two lengths.
#[derive(Clone, Copy, Debug)]
pub struct Plus<A, B>(pub A, pub B);

impl<A: Len, B: Len> Len for Plus<A, B> {
    const FIXED: Option<usize> =
        if let (Some(a), Some(b)) = (A::FIXED, B::FIXED) { Some(a + b) } else { None };
    #[inline(always)]
    fn get(self) -> usize {
        self.0.get() + self.1.get()
    }
}

/// False if some lengths are fixed and fail a condition, as in `may_hold!(|n: N| n > 2)`. The code behind it is
/// then not even compiled.
macro_rules! may_hold {
    (|$($name:ident: $len:ty),*| $condition:expr) => {
        const {
            match ($(<$len as $crate::dim::Len>::FIXED,)*) {
                ($(Some($name),)*) => $condition,
                _ => true,
            }
        }
    };
}
pub(crate) use may_hold;
