//! `.npy` files, written by NumPy with `fixtures/make.py`, and matrices in memory.

use symplecto::data::Reader;
use symplecto::nalgebra::SMatrix;

use crate::{numbers, read, read_with, refused};

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/fixtures/{name}.npy", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A version 1 file with this header.
pub fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn counting(range: std::ops::Range<i32>) -> Vec<f64> {
    range.map(f64::from).collect()
}

#[test]
fn npy_is_read_in_either_order_precision_and_byte_order() {
    for name in
        ["c_f8", "c_f4", "fortran_f8", "fortran_f4", "big_f8", "big_f4", "c_i8", "version_2", "fields"]
    {
        assert_eq!(numbers(&read::<1>(fixture(name)).unwrap()), [counting(-2..4)], "{name}");
    }
}

#[test]
fn three_axes_need_the_trajectory_axis() {
    refused(read::<1>(fixture("cube_c")), &["[2, 3, 2]", "trajectory_axis"]);
    for name in ["cube_c", "cube_fortran"] {
        let along =
            |axis| numbers(&read_with::<1, 0>(&Reader::new().trajectory_axis(axis), fixture(name)).unwrap());
        assert_eq!(along(0), [counting(0..6), counting(6..12)]);
        assert_eq!(along(1), [[0., 1., 6., 7.], [2., 3., 8., 9.], [4., 5., 10., 11.]]);
    }
}

#[test]
fn an_array_of_many_blocks_keeps_its_order() {
    let rows = 150_000;
    let by_column = (0..2).flat_map(|column| (0..rows).map(move |row| 2 * row + column));
    for (fortran, values) in [("False", (0..2 * rows).collect::<Vec<_>>()), ("True", by_column.collect())] {
        let data: Vec<u8> = values.into_iter().flat_map(|x| f64::from(x).to_le_bytes()).collect();
        assert!(
            numbers(&read::<1>(npy("<f8", fortran, &format!("{rows}, 2"), &data)).unwrap())
                == [counting(0..2 * rows)]
        );
    }
}

#[test]
fn a_header_that_lies_is_refused_before_anything_is_allocated() {
    refused(
        read::<1>(npy("<f8", "False", "1000000000000, 2", &[0; 32])),
        &["16000000000000 bytes, but 32 bytes follow"],
    );
    refused(read::<1>(npy("<f8", "False", "9999999999999, 9999999999999", &[0; 32])), &["more than 2⁶⁴"]);
    refused(read::<1>(npy("<f8", "False", "1, 2", &[0; 32])), &["16 bytes, but 32 bytes follow"]);
    refused(read::<1>(npy("<f8", "False", "0, 2", &[])), &["empty"]);
    refused(read::<1>(npy("<f8", "False", "4,", &[0; 32])), &["its shape is [4]"]);
    refused(read::<1>(npy("|O", "False", "2, 2", &[0; 32])), &["'|O'", "float64"]);
    refused(read::<1>(npy("<f4", "False", "2, 20000", &[0; 160_000])), &["10000 columns", "transpose"]);
    refused(read::<1>(b"\x93NUMPY\x02\x00\xff\xff\xff\xff"), &["claims 4294967295 bytes"]);
    refused(read::<1>(&fixture("c_f8")[..40]), &["cut off"]);
}

#[test]
fn matrices_slices_and_iterators_give_the_same_numbers() {
    let flat = counting(0..12);
    let reader = Reader::new().columns(["x", "px", "y", "py"]);
    let array =
        ndarray::Array2::from_shape_fn((4, 3), |(column, row)| (4 * row + column) as f32).reversed_axes();
    let matrix = SMatrix::<f64, 3, 4>::from_row_slice(&flat);
    let tables = [
        reader.rows(array.rows()),
        reader.rows(matrix.row_iter()),
        reader.rows(flat.chunks(4)),
        reader.rows((0..3).map(|row| counting(4 * row..4 * row + 4))),
    ];
    for table in tables {
        let data = table.unwrap().trajectories::<f64, 2, 0>().unwrap();
        assert_eq!(numbers(&data), [[0., 2., 1., 3., 4., 6., 5., 7., 8., 10., 9., 11.]]);
    }
    refused(
        reader.rows(flat[..11].chunks(4)).unwrap().pairs::<f64, 2, 0>(),
        &["row at index 2", "3 numbers"],
    );
}
