//! No bytes panic a reader, and its limits hold.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use symplecto::data::Reader;

use crate::arrays::{fixture, npy};
use crate::{read, refused};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    ",", ";", "\t", " ", "\n", "\r", "\"", "#", "0", "1", "2.5", "-", "e308", "1e-320", "D", "nan", "inf", "t", "q", "p",
    "x", "id", "dt", "_next", "[", "(", ")", "'", "θ", "\u{feff}", "True", "<f4", "99999999999",
];

#[test]
fn arbitrary_bytes_give_an_error_or_sound_data() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let seeds = [
        Vec::new(),
        b"id,t,q,p,mu\n1,0,1,2,5\n2,0,3,4,5\n1,0.33,5,6,5\n2,0.33,nan,nan,5\n1,0.67,0,1,5\n".to_vec(),
        b"# dt q p Q P\n0.1 1 2 3 4\n0.1 5 6 7 8\n".to_vec(),
        b"title\n\"x\";\"px\"\n1,5;2\n\n3;4,5\n6;7\n".to_vec(),
        npy("<f4", "True", "2, 2, 2", &[1; 32]),
        fixture("fields"),
    ];
    let readers = [Reader::new(), Reader::new().blocks().trajectory_axis(1).state([0], [1])];
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut file = seeds.choose(&mut rng).unwrap().clone();
        for _ in 0..rng.random_range(1..if file.is_empty() { 60 } else { 5 }) {
            let start = rng.random_range(0..=file.len());
            let end = file.len().min(start + rng.random_range(0..3));
            let noise = [rng.random()];
            let piece =
                if rng.random_bool(0.1) { &noise } else { PIECES.choose(&mut rng).unwrap().as_bytes() };
            file.splice(start..end, piece.iter().copied());
        }
        let table = || readers[file.len() % 2].bytes("", &file);
        let _ = table().and_then(|table| table.pairs::<f32, 1, 1>());
        if let Ok(data) = table().and_then(|table| table.trajectories::<f64, 1, 0>()) {
            accepted += 1;
            assert!(
                data.iter()
                    .all(|orbit| orbit.states.len() >= 2 && orbit.states.iter().all(|z| z.is_finite()))
            );
        }
    }
    assert!(accepted > 500, "only {accepted} files got past the readers' checks");
}

#[test]
fn a_table_past_a_limit_is_refused() {
    refused(read::<1>("1".repeat(3 << 20)), &["line 1", "longer than 1048576 bytes"]);
    refused(read::<1>("1 ".repeat(10_001)), &["more than 10000 columns"]);
    refused(
        read::<1>("words\n".repeat(100_001) + "1 2\n3 4\n"),
        &["no row of data was found up to line 100000"],
    );
    refused(Reader::new().rows([std::iter::repeat(0.0_f64)]), &["more than 10000 columns"]);
}
