//! No data file panics a reader, and what a reader accepts is sound.
#![no_main]

use symplecto::data::Reader;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let readers = [
        Reader::new().trajectory_axis(0),
        Reader::new().state([0], [1]).time(2).angles([0]).blocks().trajectory_axis(1),
    ];
    for reader in readers {
        let table = || reader.bytes("file", file);
        let Ok(shape) = table().and_then(|table| table.shape()) else { continue };
        if shape.n == 2 {
            let _ = table().and_then(|table| table.pairs::<f64, 2, 0>());
            continue;
        }
        let _ = table().and_then(|table| table.pairs::<f32, 1, 1>());
        if let Ok(data) = table().and_then(|table| table.trajectories::<f64, 1, 0>()) {
            assert!(data.iter().all(|orbit| orbit.states.len() >= 2));
            assert!(data.states().iter().all(|z| z.is_finite()));
            assert_eq!(data.pairs().len(), data.steps());
        }
    }
});
