//! Views of structs as flat numbers. All `unsafe` code of the runtime is here.
//!
//! bytemuck's derive refuses generic structs, and fearless_simd's vectors are not `Pod`, since each
//! is also the proof that the processor has its instructions.
#![allow(unsafe_code)]

use core::slice;

use crate::maths::{Instructions, Pair, Real, Scalar, Wide};

/// A network, or another value that is nothing but numbers.
///
/// # Safety
/// The type is `repr(C)`, has the alignment of `T`, and holds only `T`s, any values of which are valid.
pub unsafe trait Flat<T: Real>: Sized {}

/// Says that a field's type is flat. It must be `repr(C)`, and hold only `T`s, arrays of them and flat types.
macro_rules! flat {
    ([$($generics:tt)*] $field:ty) => {
        // SAFETY: see above. A network's `WEIGHTS` checks its size and alignment against its layout.
        #[allow(unsafe_code)]
        unsafe impl<T: $crate::Real, $($generics)*> $crate::flat::Flat<T> for $field {}
    };
}
pub(crate) use flat;

// SAFETY: it is `repr(C)`, and holds two nalgebra vectors, which are `repr(C)` around a transparent array.
unsafe impl<T: Real, const N: usize> Flat<T> for crate::State<T, N> {}

// SAFETY: it is a transparent `T`.
unsafe impl<T: Real> Flat<T> for Scalar<T> {}

/// How many numbers `F` holds.
pub const fn count<T: Real, F: Flat<T>>() -> usize {
    const { assert!(align_of::<F>() == align_of::<T>() && size_of::<F>().is_multiple_of(size_of::<T>())) };
    size_of::<F>() / size_of::<T>()
}

#[inline(always)]
pub fn numbers<T: Real, F: Flat<T>>(value: &F) -> &[T] {
    // SAFETY: `F` is `count` numbers.
    unsafe { slice::from_raw_parts(core::ptr::from_ref(value).cast(), const { count::<T, F>() }) }
}

#[inline(always)]
pub fn numbers_mut<T: Real, F: Flat<T>>(value: &mut F) -> &mut [T] {
    // SAFETY: `F` is `count` numbers, and valid for any values of them.
    unsafe { slice::from_raw_parts_mut(core::ptr::from_mut(value).cast(), const { count::<T, F>() }) }
}

/// The numbers of all records, in order.
#[inline(always)]
pub fn flatten<T: Real, F: Flat<T>>(records: &[F]) -> &[T] {
    // SAFETY: each record is `count` numbers.
    unsafe { slice::from_raw_parts(records.as_ptr().cast(), records.len() * const { count::<T, F>() }) }
}

/// See [`flatten`].
#[inline(always)]
pub fn flatten_mut<T: Real, F: Flat<T>>(records: &mut [F]) -> &mut [T] {
    // SAFETY: each record is `count` numbers, and valid for any values of them.
    unsafe {
        slice::from_raw_parts_mut(records.as_mut_ptr().cast(), records.len() * const { count::<T, F>() })
    }
}

/// For constant code, which cannot write a generic number.
pub const fn bytes_mut<T: Real, F: Flat<T>>(value: &mut F) -> &mut [u8] {
    // SAFETY: `F` is numbers with no padding, and any bytes are a number.
    unsafe { slice::from_raw_parts_mut(core::ptr::from_mut(value).cast(), size_of::<F>()) }
}

#[inline(always)]
pub fn view<T: Real, F: Flat<T>>(numbers: &[T]) -> &F {
    assert_eq!(numbers.len(), count::<T, F>(), "the number of weights does not fit the network");
    // SAFETY: the length was checked, and `F` has the alignment of `T`.
    unsafe { &*numbers.as_ptr().cast() }
}

pub const fn zeroed<T: Real, F: Flat<T>>() -> F {
    // SAFETY: zero bits are the number 0.
    unsafe { core::mem::zeroed() }
}

/// Zeros on the heap, which never cross the stack.
#[cfg(feature = "std")]
pub fn zeroed_box<T: Real, F: Flat<T>>() -> std::boxed::Box<F> {
    // SAFETY: zero bits are the number 0.
    unsafe { std::boxed::Box::new_zeroed().assume_init() }
}

/// A lane type: numbers with no padding, perhaps more strictly aligned than `T`.
///
/// # Safety
/// The type holds only `T`s, at least one. Once one value of it exists, any bits are a valid value.
pub unsafe trait Packed<T>: Copy {}

// SAFETY: it is a transparent `T`.
unsafe impl<T: Real> Packed<T> for Scalar<T> {}
// SAFETY: it is a transparent `T`.
#[cfg(feature = "std")]
unsafe impl<T: Real> Packed<T> for crate::trace::Handle<T> {}
// SAFETY: it is transparent, and fearless_simd documents its vectors' layout as that of an array.
unsafe impl<T: Real, S: Instructions> Packed<T> for Wide<T, S> {}
// SAFETY: it is `repr(C)`, and two fields of one type leave no padding.
unsafe impl<T, L: Packed<T>> Packed<T> for Pair<L> {}

/// Every lane of every element, in order.
#[inline(always)]
pub fn unpack<T: Real, L: Packed<T>>(lanes: &[L]) -> &[Scalar<T>] {
    // SAFETY: `L` holds only `T`s.
    unsafe { slice::from_raw_parts(lanes.as_ptr().cast(), size_of_val(lanes) / size_of::<T>()) }
}

#[inline(always)]
pub fn unpack_mut<T: Real, L: Packed<T>>(lanes: &mut [L]) -> &mut [Scalar<T>] {
    // SAFETY: `L` holds only `T`s, and any values of them are valid.
    unsafe { slice::from_raw_parts_mut(lanes.as_mut_ptr().cast(), size_of_val(lanes) / size_of::<T>()) }
}

/// The plain numbers in `lanes`.
#[inline(always)]
pub fn reals<T: Real, L: Packed<T>>(lanes: &[L]) -> &[T] {
    let scalars = unpack(lanes);
    // SAFETY: `Scalar` is a transparent `T`.
    unsafe { slice::from_raw_parts(scalars.as_ptr().cast(), scalars.len()) }
}

/// Takes `len` aligned lanes from the front of `memory`, which needs room for the alignment too.
#[inline(always)]
pub fn take<'a, T: Real, L: Packed<T>>(_proof: L, memory: &mut &'a mut [T], len: usize) -> &'a mut [L] {
    let skip = memory.as_ptr().addr().wrapping_neg() % align_of::<L>() / size_of::<T>();
    let (front, rest) = core::mem::take(memory)[skip..].split_at_mut(len * (size_of::<L>() / size_of::<T>()));
    *memory = rest;
    // SAFETY: `front` is aligned and has the size of `len` lanes, and `_proof` makes any bits valid.
    unsafe { slice::from_raw_parts_mut(front.as_mut_ptr().cast(), len) }
}

// SAFETY: an array has the alignment of its elements, and nothing between them.
unsafe impl<T: Real, const K: usize> Flat<T> for [T; K] {}

/// `numbers` as `len` records, such as states. The length is given because a record may hold no number.
pub fn records<T: Real, F: Flat<T>>(numbers: &[T], len: usize) -> &[F] {
    assert_eq!(len.checked_mul(count::<T, F>()), Some(numbers.len()), "the numbers are not whole records");
    // SAFETY: the length was checked, and `F` has the alignment of `T`.
    unsafe { slice::from_raw_parts(numbers.as_ptr().cast(), len) }
}

/// The whole records in `numbers`.
#[inline(always)]
pub fn records_mut<T: Real, F: Flat<T>>(numbers: &mut [T]) -> &mut [F] {
    // SAFETY: that many records fit, and `F` has the alignment of `T`.
    unsafe {
        slice::from_raw_parts_mut(numbers.as_mut_ptr().cast(), numbers.len() / const { count::<T, F>() })
    }
}

/// The numbers of all records, in the same allocation.
#[cfg(feature = "std")]
pub fn into_numbers<T: Real, F: Flat<T> + Copy>(records: std::vec::Vec<F>) -> std::vec::Vec<T> {
    let size = count::<T, F>();
    if size == 0 {
        return std::vec::Vec::new();
    }
    let (start, len, capacity) = records.into_raw_parts();
    // SAFETY: `F` is `size` numbers with the alignment of `T`, so the allocation has the same layout.
    unsafe { std::vec::Vec::from_raw_parts(start.cast(), len * size, capacity * size) }
}
