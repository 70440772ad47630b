//! Python's buffers as slices. All of the module's `unsafe` code is here.
#![expect(unsafe_code, reason = "PyO3 lends a buffer only as a pointer, and a copy would double the memory")]

use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// An array's numbers, in C order. While it exists, Python can neither free nor resize them.
pub struct Buffer<T>(PyBuffer<T>);

impl<T: Element> Buffer<T> {
    /// PyO3 checks the type and the alignment.
    pub fn of(array: &Bound<'_, PyAny>) -> PyResult<Self> {
        let buffer = PyBuffer::get(array)?;
        if !buffer.is_c_contiguous() {
            return Err(PyValueError::new_err("the array is not contiguous"));
        }
        Ok(Self(buffer))
    }

    pub fn read(&self) -> &[T] {
        match self.0.item_count() {
            0 => &[],
            // SAFETY: the buffer holds this many aligned numbers in a row, and any bits are a number. As with NumPy's
            // own functions, users must not write to an array that another thread is reading.
            count => unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), count) },
        }
    }

    pub fn write(&mut self) -> PyResult<&mut [T]> {
        match self.0.item_count() {
            _ if self.0.readonly() => Err(PyValueError::new_err("the array is read-only")),
            0 => Ok(&mut []),
            // SAFETY: as in `read`. The package passes only arrays that it has just made, so nothing else sees them.
            count => Ok(unsafe { std::slice::from_raw_parts_mut(self.0.buf_ptr().cast(), count) }),
        }
    }
}

/// A copy of an array of `float64`.
pub fn numbers(array: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    Ok(Buffer::of(array)?.read().to_vec())
}

/// Numbers for `numpy.frombuffer`.
pub fn bytes<'py>(py: Python<'py>, numbers: &[f64]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, size_of_val(numbers), |bytes| {
        bytes.chunks_exact_mut(8).zip(numbers).for_each(|(place, x)| place.copy_from_slice(&x.to_ne_bytes()));
        Ok(())
    })
}
