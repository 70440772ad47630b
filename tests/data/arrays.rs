//! `.npy` files, written by NumPy with `fixtures/make.py`, and matrices in memory.

use symplecto::data::Reader;
use symplecto::nalgebra::SMatrix;

use crate::{numbers, read, read_with, refused};

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/fixtures/{name}.npy", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A version 1 file with this header.
pub fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let descr = if descr.starts_with('[') { descr.into() } else { format!("'{descr}'") };
    let header = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    let latin1 = Vec::from_iter(header.chars().map(|c| c as u8));
    [b"\x93NUMPY\x01\x00", &(latin1.len() as u16).to_le_bytes()[..], &latin1, data].concat()
}

pub fn bytes(numbers: impl IntoIterator<Item = impl Into<f64>>) -> Vec<u8> {
    numbers.into_iter().flat_map(|x| x.into().to_le_bytes()).collect()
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
        let data = bytes(values);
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
    refused(
        read::<1>(npy("<f8", "False", &format!("{}2{}", "(".repeat(99), ",)".repeat(99)), &[])),
        &["damaged"],
    );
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
    refused(reader.rows(flat[..11].chunks(4)).unwrap().pairs::<f64, 2, 0>(), &["row 3", "3 numbers"]);
}

#[test]
fn every_header_that_numpy_writes_is_read() {
    assert_eq!(numbers(&read::<1>(npy("<f8", "False", "2L, 2L", &bytes(1..5))).unwrap()), [counting(1..5)]);
    let fields = "[('x', '<f8'), ('', '|V3'), (\"x'\", '>i2'), ('alive', '|b1'), ('particle', '|S2')]";
    let row =
        |x: i16, id: &str| [&bytes([x])[..], &[9; 3], &(-x).to_be_bytes(), &[1], id.as_bytes()].concat();
    let rows = [row(1, "ab"), row(5, "cd"), row(2, "ab"), row(6, "cd")].concat();
    let data = read::<1>(npy(fields, "False", "4,", &rows)).unwrap();
    assert_eq!(numbers(&data), [[1., -1., 2., -2.], [5., -5., 6., -6.]]);
    let degrees = npy("[('theta [°]', '<f8'), ('omega', '<f8')]", "False", "2,", &bytes(1..5));
    refused(read_with::<1, 0>(&Reader::new().angles([0]), degrees), &["theta [°]", "to radians"]);
    refused(read::<1>(npy("<c16", "False", "2, 2", &[0; 64])), &["no real numbers"]);
}

#[test]
fn a_field_of_unicode_strings_picks_rows() {
    let only = |column, name| read_with::<1, 0>(&Reader::new().only(column, name), fixture("stations"));
    for column in ["little", "big"] {
        assert_eq!(numbers(&only(column, "𝛽μ€1").unwrap()), [counting(-2..4)]);
        assert_eq!(numbers(&only(column, "BPM").unwrap()), [[8., -1., 10., 1., 12., 3.]]);
        refused(only(column, "BP"), &["=BPM", "=𝛽μ€1"]);
    }
}

#[test]
fn components_may_lie_on_any_axis() {
    // The long arrays take several blocks.
    for steps in [5, 40_000] {
        let value = |[c, particle, step]: [usize; 3]| (10 * (1 + step) + 2 * particle + c) as f64;
        let orbit = |particle| Vec::from_iter((0..2 * steps).map(|i| value([i % 2, particle, i / 2])));
        for roles in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let [a, b, c] = roles.map(|role| [2, 3, steps][role]);
            let data = bytes((0..a * b * c).map(|i| {
                let mut index = [0; 3];
                (index[roles[0]], index[roles[1]], index[roles[2]]) = (i / (b * c), i / c % b, i % c);
                value(index)
            }));
            let axis = roles.iter().position(|&role| role == 1).unwrap();
            for (fortran, shape, axis) in [("False", [a, b, c], axis), ("True", [c, b, a], 2 - axis)] {
                let file = npy("<f8", fortran, &format!("{}, {}, {}", shape[0], shape[1], shape[2]), &data);
                let read = read_with::<1, 0>(&Reader::new().columns(["q", "p"]).trajectory_axis(axis), file);
                assert!(numbers(&read.unwrap()) == [0, 1, 2].map(orbit), "{shape:?}, {fortran}");
            }
        }
    }
    let (file, reader) = (npy("<f8", "False", "2, 2, 3", &bytes(0..12)), Reader::new().columns(["q", "p"]));
    refused(read_with::<1, 0>(&reader, &file), &["axes [0, 1] could hold the components"]);
    let data = read_with::<1, 0>(&reader.component_axis(1).trajectory_axis(0), &file).unwrap();
    assert_eq!(numbers(&data)[1], [6., 9., 7., 10., 8., 11.]);
}
